//! Servers that are child processes.

use std::process::Command;

use serde_json::json;

use crate::support::{LEGACY, Mcp, Setup, Toolgate, eventually};

/// A legacy server. Its tools tell its process id, its helper's, or its environment, or make it fail.
/// It does not start for a client that has roots.
const SERVER: &str = r#"
echo 'A banner, which is not JSON.'
sleep 600 >/dev/null 2>&1 &
helper=$!
while read -r line; do
    id=${line#*'"id":'}; id=${id%%,*}
    reply() { printf '{"jsonrpc":"2.0","id":%s,%s}\r\n' "$id" "$1"; }
    say() { reply '"result":{"content":[{"type":"text","text":"'"$1"'"}]}'; }
    case $line in
        *'"initialize"'*'"roots"'*) exit ;;
        *'"initialize"'*) reply '"result":{"protocolVersion":"2024-11-05","capabilities":{"tools":{}}}' ;;
        *'"tools/list"'*) reply '"result":{"tools":[{"name":"pid"},{"name":"helper"},{"name":"env"},{"name":"fail"}]}' ;;
        *'"pid"'*) say $$ ;;
        *'"helper"'*) say $helper ;;
        *'"env"'*) say "$GIVEN,$OTHER_KEY,$TOOLGATE_CONFIG,$1" ;;
        *'"fail"'*) echo "No luck with $1" >&2; exit 3 ;;
        *'"id"'*) reply '"error":{"code":-32601,"message":"No such method."}' ;;
    esac
done
"#;

async fn start() -> Toolgate {
    let config = "[[resources]]\nname = 'up'\ncommand = 'sh'\nargs = ['server.sh', 'a-long-argument']\nenv = { GIVEN = 'yes' }";
    let toolgate = Setup::new(config).file("server.sh", SERVER).env("OTHER_KEY", "secret").start().await;
    toolgate.member().wait_for_tool("up_pid").await;
    toolgate
}

async fn ask(client: &Mcp, tool: &str) -> String {
    client.call(tool, json!({})).await.text().to_owned()
}

async fn wait_until_ended(pid: &str) {
    let has_ended = async || {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        matches!(state.trim_ascii().first(), None | Some(b'Z')).then_some(())
    };
    eventually("the process ends", has_ended).await;
}

#[tokio::test]
async fn each_user_has_a_process_with_a_clean_environment_which_ends_with_toolgate() {
    let mut toolgate = start().await;
    let (ann, bob) = (toolgate.user("ann", &["member"]), toolgate.user("bob", &["member"]));

    assert_eq!(ask(&ann, "up_env").await, "yes,,,a-long-argument");
    let (pid, helper) = (ask(&ann, "up_pid").await, ask(&ann, "up_helper").await);
    assert_ne!(ask(&bob, "up_pid").await, pid);
    assert_eq!(ask(&ann, "up_pid").await, pid);

    assert!(toolgate.stop().await);
    wait_until_ended(&pid).await;
    wait_until_ended(&helper).await;
}

#[tokio::test]
pub async fn a_process_that_fails_is_restarted_and_one_that_keeps_failing_less_and_less_often() {
    let mut toolgate = start().await;
    let client = toolgate.member();
    let fail = async || client.call("up_fail", json!({})).await.error("upstream_error");
    let first = ask(&client, "up_pid").await;

    assert!(fail().await.contains("ended before it answered"));
    assert_ne!(ask(&client, "up_pid").await, first);
    eventually("the failure is logged", async || {
        toolgate.log().contains("No luck with [hidden]").then_some(())
    })
    .await;

    eventually("restarts are held back", async || fail().await.contains("keeps ending").then_some(())).await;
    ask(&toolgate.user("other", &["member"]), "up_pid").await;
    eventually("it runs again", async || {
        client.call("up_pid", json!({})).await.0.get("isError").is_none().then_some(())
    })
    .await;
    assert!(toolgate.stop().await);
}

#[tokio::test]
async fn a_process_is_not_offered_the_clients_roots() {
    let mut toolgate = start().await;
    let client = toolgate.member().initialized(LEGACY, json!({ "roots": {} })).await;

    assert_eq!(ask(&client, "up_env").await, "yes,,,a-long-argument");
    assert!(toolgate.stop().await);
}

#[tokio::test]
pub async fn a_users_idlest_process_makes_room_for_one_too_many() {
    let mut toolgate = start().await;
    let member = toolgate.member();
    let mut pids = Vec::new();
    for _ in 0..9 {
        pids.push(ask(&member.initialized(LEGACY, json!({})).await, "up_pid").await);
    }
    wait_until_ended(&pids[0]).await;
    assert!(toolgate.stop().await);
}

#[tokio::test]
async fn a_process_ends_when_its_resource_is_removed() {
    let toolgate = start().await;
    let pid = ask(&toolgate.member(), "up_pid").await;

    toolgate.write("toolgate.toml", "");
    toolgate.reload().await;

    wait_until_ended(&pid).await;
}

#[test]
fn a_command_that_does_not_exist_is_reported() {
    let check = Setup::new("[[resources]]\nname = 'up'\ncommand = './missing'").run(&["check"]);
    assert!(check.stderr.contains("The command of up cannot be started"), "{check:?}");
}

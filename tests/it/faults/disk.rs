use std::process::Stdio;

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{get_expense, wait_for_metric};
use crate::support::{PATIENCE, Setup, expenses};

/// At zero, each of its writes to a file fails, as on a full disk. That includes its log.
fn limit_file_sizes(process: u32, bytes: Option<u64>) {
    let process = Pid::from_raw(process.cast_signed());
    prlimit(process, Resource::Fsize, Rlimit { current: bytes, maximum: None }).unwrap();
}

#[tokio::test]
async fn on_a_full_disk_calls_and_changes_are_refused_until_there_is_room() {
    let (mut toolgate, upstream) = expenses::start("").await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let add_role = async |name| admin.post("/api/roles", json!({ "name": name })).await;
    get_expense(&member, 1).await.text();
    add_role("before").await.ok();

    limit_file_sizes(toolgate.process_id(), Some(0));
    member.call("expenses_deleteExpense", json!({ "id": 2 })).await.failure("unavailable");
    get_expense(&member, 3).await.failure("unavailable");
    add_role("during").await.problem(503);
    assert_eq!((upstream.received().len(), member.tools().await.len()), (1, 7));
    wait_for_metric(&admin, "toolgate_activity_log_failing", |failing| failing == 1).await;

    limit_file_sizes(toolgate.process_id(), None);
    get_expense(&member, 4).await.text();
    add_role("after").await.ok();

    toolgate.restart().await;
    let calls = toolgate.calls();
    assert_eq!(calls.iter().map(|call| &call["arguments"]["id"]).collect::<Vec<_>>(), [1, 4]);
    let roles = toolgate.admin().get("/api/roles").await.text;
    assert_eq!(["before", "during", "after"].map(|name| roles.contains(name)), [true, false, true]);
    toolgate.output(&["backup", "b"]);
    toolgate.output(&["restore", "b", "--check"]);
}

#[tokio::test]
async fn a_server_that_starts_on_a_full_disk_waits_until_there_is_room() {
    let setup = Setup::new("");
    let serve = setup.command(&["serve", "--listen", "127.0.0.1:0"]);
    let mut shell = tokio::process::Command::new("sh");
    shell
        .args(["-c", r#"ulimit -S -f 0 && exec "$@""#, "sh"])
        .arg(serve.get_program())
        .args(serve.get_args());
    shell.env("TOOLGATE_DATA_DIR", setup.path("data")).stderr(Stdio::piped()).kill_on_drop(true);
    let mut server = shell.spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let mut wait_for = async |text: &str| {
        let mut line = String::new();
        while !line.contains(text) {
            let next = tokio::time::timeout(PATIENCE, log.next_line()).await.unwrap().unwrap();
            line = next.unwrap_or_else(|| panic!("it ended with: {line}"));
        }
    };

    wait_for("starts once there is room").await;
    limit_file_sizes(server.id().unwrap(), None);

    wait_for("Listening on").await;
    setup.token("ada", &["member"]);
}

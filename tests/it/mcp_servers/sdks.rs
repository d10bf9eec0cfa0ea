//! Servers written with the official SDKs, on each of their transports, used by an SDK client in each era.

use std::process::Command;

use serde_json::json;

use crate::support::{LEGACY, MODERN, Toolgate, peers};

async fn works_in_both_eras(server: impl Fn() -> Command, transports: &[&str]) {
    for transport in transports {
        let mut command = server();
        command.arg(transport);
        let listening = (*transport != "stdio").then(|| peers::Server::start(&mut command));
        let location = match &listening {
            Some(server) => format!("base_url = '{}'", server.url),
            None => format!(
                "command = {:?}\nargs = {:?}",
                command.get_program(),
                command.get_args().collect::<Vec<_>>()
            ),
        };
        let toolgate =
            Toolgate::start(&format!("[[resources]]\nname = 'notes'\nauth = 'none'\n{location}")).await;
        let client = toolgate.member();
        client.wait_for_tool("notes_add").await;

        let input = json!({ "url": client.url, "token": client.token });
        let seen = peers::exchange(&mut peers::python("notes_client.py"), &input);

        let expected = [MODERN, LEGACY].map(|revision| {
            json!({
                "revision": revision,
                "tools": ["notes_add", "notes_greet"],
                "sum": "5",
                "progress": [[1, 2]],
                "greeting": "Hello, Ada",
                "prompt": ["notes_review", "Review the plan"],
                "resource": ["toolgate://notes/note://first", "The note first"],
            })
        });
        assert_eq!(seen, json!(expected), "over {transport}");
    }
}

#[tokio::test]
#[ignore = "needs Python; run tests/run.sh"]
async fn a_python_server_of_both_eras_works() {
    works_in_both_eras(|| peers::python("notes_server.py"), &["http", "sse", "stdio"]).await;
}

#[tokio::test]
#[ignore = "needs Node and Python; run tests/run.sh"]
async fn a_legacy_typescript_server_works() {
    works_in_both_eras(|| peers::node("notes_server_legacy.js"), &["http", "sse", "stdio"]).await;
}

#[tokio::test]
#[ignore = "needs Node and Python; run tests/run.sh"]
async fn a_modern_typescript_server_works() {
    works_in_both_eras(|| peers::node("notes_server_modern.js"), &["http", "stdio"]).await;
}

#[tokio::test]
#[ignore = "needs Node; run tests/run.sh"]
async fn the_tools_of_a_restarted_http_sse_server_are_read_again() {
    let server = peers::Server::start(&mut peers::node("restarting_sse_server.js"));
    let config =
        format!("[[resources]]\nname = 'up'\nauth = 'none'\nsync = 'auto'\nbase_url = '{}'", server.url);
    let toolgate = Toolgate::start(&config).await;
    let client = toolgate.member();
    client.wait_for_tool("up_before").await;

    client.call("up_before", json!({})).await;

    client.wait_for_tool("up_after").await;
}

//! The official SDKs and the conformance suite, with a person in headless Chromium.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::*;
use crate::support::{PASSWORD, free_port, peers};

/// Runs a client that knows only the endpoint, and returns the type of its token.
fn connect_call_and_refresh(world: &World, mut script: Command, options: Value) -> String {
    let usual = json!({
        "endpoint": format!("{}/mcp", world.url),
        "name": "ada",
        "password": PASSWORD,
        "tool": "notes_read",
        "node": peers::installed("bin/node"),
    });
    let report = peers::exchange(&mut script, &changed(usual, options));

    assert_eq!(report["results"], json!([r#"{"ok":true}"#, r#"{"ok":true}"#]));
    let mut story = world.story_of(&world.client(text(&report["clientId"])));
    story.retain(|event| event != "revokeToken");
    story.dedup();
    assert_eq!(
        story,
        ["registerClient", "giveConsent", "redeemCode", "tools/call", "refreshToken", "tools/call"]
    );
    text(&report["tokenType"]).to_owned()
}

#[tokio::test]
#[ignore = "needs Node and Chromium; run tests/run.sh"]
async fn the_typescript_sdks_go_from_a_401_to_a_tool_call_and_later_refresh() {
    let world = World::start("").await;
    let run = |options| connect_call_and_refresh(&world, peers::node("oauth/client.mjs"), options);
    let by_name = world.url.replace("127.0.0.1", "localhost");

    assert_eq!(run(json!({ "endpoint": format!("{by_name}/mcp/reading") })), "Bearer");
    assert_eq!(run(json!({ "dpop": true })), "DPoP");
    assert_eq!(run(json!({ "legacy": true })), "Bearer");
}

#[tokio::test]
#[ignore = "needs Python, Node and Chromium; run tests/run.sh"]
async fn the_python_sdk_goes_from_a_401_to_a_tool_call_and_later_refreshes() {
    let world = World::start("").await;

    assert_eq!(connect_call_and_refresh(&world, peers::python("oauth/client.py"), json!({})), "Bearer");
}

#[tokio::test]
#[ignore = "needs Node; run tests/run.sh"]
async fn the_conformance_suites_authorization_scenarios_pass() {
    let world = World::start("").await;
    let client = world.register().await;
    let port = free_port();
    let mut suite = peers::node("node_modules/@modelcontextprotocol/conformance/dist/index.js")
        .args(["authorization", "--url", &world.url, "--client-id", &client.id, "--port", &port.to_string()])
        .args(["--resource", &format!("{}/mcp", world.url)])
        .current_dir(world.path(""))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(suite.stdout.take().unwrap()).lines().map_while(Result::ok);

    let url = lines.find(|line| line.starts_with(&world.url)).expect("the suite asks for a sign-in");
    lines.find(|line| line.starts_with("Callback server started")).expect("the suite listens");
    let allowed = world.ada.fill(&url, &[("decision", "allow")]).await;
    Answer::of(http_client().get(allowed.location())).await.ok();

    let report = lines.collect::<Vec<_>>().join("\n");
    assert!(suite.wait().unwrap().success() && report.contains("Total: 3 passed, 0 failed"), "{report}");
}

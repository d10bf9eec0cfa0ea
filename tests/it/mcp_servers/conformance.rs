//! The official conformance suite, with the gateway in front of the server that it expects.

use serde_json::json;

use crate::support::{LEGACY, MODERN, Toolgate, peers};

async fn conform(revision: &str, scored: usize) {
    let fixture =
        peers::Server::start(peers::python("conformance_fixture.py").arg(peers::installed("fixture")));
    let config =
        format!("[[resources]]\nname = 'fixture'\nbase_url = '{}'\nprefix = ''\nauth = 'none'", fixture.url);
    let toolgate = Toolgate::start(&config).await;
    let client = toolgate.member();
    client.wait_for_tool("test_simple_text").await;

    let input = json!({ "url": client.url, "token": client.token, "revision": revision });
    let run = peers::exchange(&mut peers::node("conformance.js"), &input);

    let report = run["report"].as_str().unwrap();
    assert_eq!(run["passed"], true, "{report}");
    // The scenarios that do not count are listed again, indented, with the reason.
    let passes = |mark| report.lines().filter(|line| line.starts_with(mark)).count();
    assert_eq!(passes("✓") - passes("  ✓"), scored, "{report}");
}

#[tokio::test]
#[ignore = "needs Node and Python; run tests/run.sh"]
async fn every_scored_scenario_of_the_modern_revision_passes() {
    conform(MODERN, 37).await;
}

#[tokio::test]
#[ignore = "needs Node and Python; run tests/run.sh"]
async fn every_scored_scenario_of_the_last_legacy_revision_passes() {
    conform(LEGACY, 30).await;
}

//! Scripts that do not end.

use futures_util::future::join_all;

use super::*;
use crate::runs::Run;

#[tokio::main(flavor = "current_thread")]
pub async fn an_event_stops_waiting_for_a_process() {
    let (toolgate, site, processes) = (Toolgate::start("").await, hanging(), limit("Processes"));
    let admin = toolgate.admin();
    let try_out = async |timeout_ms: usize| {
        let script = format!("exports.onEvent = () => fetch('{}')", site.url);
        let hook = json!({ "script": script, "allowedHosts": [site.url.replace("http://", "")], "timeoutMs": timeout_ms });
        admin.post("/api/hooks/test", json!({ "hook": hook })).await
    };
    let one_more = async {
        eventually("every process is taken", async || site.received().get(processes - 1).map(drop)).await;
        lasts("Waiting for a process, which `timeout_ms` does not count", try_out(1000)).await
    };

    tokio::select! {
        ended = join_all((0..processes).map(|_| try_out(30_000))) => panic!("these ended first: {ended:?}"),
        answer = one_more => assert!(answer.text.contains("Too many scripts"), "{}", answer.text),
    }
}

#[tokio::main(flavor = "current_thread")]
pub async fn a_step_that_never_ends_fails() {
    let config = "[[agents]]\nname = 'clerk'\n[[workflows]]\nname = 'spin'\ndefault_agent = 'clerk'\nretries = 0
        [[workflows.steps]]\nname = 'spin'\nkind = 'script'\nscript = 'exports.onEvent = () => { for (;;); }'";
    let (toolgate, row) = (Toolgate::start(config).await, "A script step");
    let admin = toolgate.admin();

    let run = lasts(row, async { Run::start(&admin, "spin", json!({})).await.reaches("Failed").await }).await;

    let reason = run["failureReason"].as_str().unwrap();
    assert!(reason.contains(&format!("within {} ms", limit(row) * 1000)), "{reason}");
}

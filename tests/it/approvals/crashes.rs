//! Kills and restarts.

use std::time::Duration;

use futures_util::future::join_all;

use super::*;
use crate::support::{PATIENCE, Reply};

#[tokio::test]
async fn a_request_its_approvals_and_its_result_each_survive_a_kill() {
    let (mut toolgate, upstream) = start("steps = [{ roles = ['manager'], min_approvals = 2 }]").await;
    let id = ask(&toolgate.member(), expense(5000)).await;

    toolgate.restart().await;
    assert_eq!(ask(&toolgate.member(), expense(5000)).await, id);
    approve(&manager(&toolgate), &id).await.ok();
    toolgate.restart().await;
    let max = person(&toolgate, "max", &["manager"]);
    approve(&max, &id).await.ok();
    reaches(&max, &id, "done").await;
    toolgate.restart().await;
    toolgate.member().call(TOOL, expense(5000)).await.text();
    toolgate.restart().await;

    assert_ne!(ask(&toolgate.member(), expense(5000)).await, id);
    assert_eq!(filed(&upstream), [5000]);
}

#[tokio::test]
async fn after_a_kill_a_call_that_had_started_is_unknown_and_one_that_had_not_runs() {
    const RUNNING_AT_ONCE: u32 = 64;
    let (mut toolgate, upstream) = start(MANAGERS).await;
    upstream.answer(|_| Reply::empty(200).after(PATIENCE));
    let (member, mia) = (toolgate.member(), manager(&toolgate));
    let ask_and_approve = async |amount| approve(&mia, &ask(&member, expense(amount)).await).await.id();
    let started = join_all((2000..2000 + RUNNING_AT_ONCE).map(ask_and_approve)).await;
    eventually("they all run", async || (filed(&upstream).len() == started.len()).then_some(())).await;
    let waiting = approve(&mia, &ask(&member, expense(5000)).await).await.id();
    assert_eq!(request(&mia, &waiting).await["state"], "approved");

    toolgate.kill();
    upstream.answer(|_| Reply::json(json!({ "ok": true })));
    toolgate.restart().await;

    let member = toolgate.member();
    outcome(&member, expense(5000)).await.text();
    assert_eq!(member.call(TOOL, expense(2000)).await.failure("upstream_error")["outcome"], "unknown");
    assert_eq!(manager(&toolgate).items("/api/approvals?state=unknown").await.len(), started.len());
    assert_eq!(filed(&upstream)[started.len()..], [5000]);
}

#[tokio::test]
async fn a_kill_at_any_moment_around_an_approval_never_runs_a_call_twice() {
    let (mut toolgate, upstream) = start(MANAGERS).await;
    let (member, mia) = (toolgate.token("member", &["member"]), manager(&toolgate).token);
    for (amount, milliseconds) in (2000..).zip([0, 1, 2, 4, 8, 16, 32, 64]) {
        let id = ask(&toolgate.mcp(&member), expense(amount)).await;
        let approval =
            toolgate.api(&mia).request(reqwest::Method::POST, &format!("/api/approvals/{id}/approve"));
        let approval = tokio::spawn(approval.send());
        tokio::time::sleep(Duration::from_millis(milliseconds)).await;
        toolgate.kill();
        let was_acknowledged = approval.await.unwrap().is_ok();
        toolgate.restart().await;

        let again = approve(&toolgate.api(&mia), &id).await;
        assert!(again.status == 409 || again.status == 200 && !was_acknowledged, "{again:?}");
        let result = outcome(&toolgate.mcp(&member), expense(amount)).await;
        let runs = filed(&upstream).iter().filter(|filed| **filed == amount).count();
        if result.0["isError"] == true {
            assert_eq!(result.failure("upstream_error")["outcome"], "unknown");
            assert!(runs <= 1, "{runs} runs");
        } else {
            assert_eq!(runs, 1);
        }
    }
}

#[tokio::test]
async fn a_server_that_is_told_to_stop_finishes_the_running_call_and_answers_the_waiting_one() {
    let (mut toolgate, upstream) = start(&format!("hold_seconds = 55\n{MANAGERS}")).await;
    upstream.answer(|_| Reply::json(json!({ "ok": true })).after(Duration::from_secs(1)));
    let (member, mia) = (toolgate.member(), manager(&toolgate));
    let stop = async {
        let id = eventually("it is asked for", async || inbox(&mia).await.pop()).await;
        approve(&mia, id.as_str().unwrap()).await.ok();
        eventually("it runs", async || upstream.received().pop()).await;
        assert!(toolgate.stop().await);
    };

    tokio::join!(ask(&member, expense(5000)), stop);
    toolgate.restart().await;

    toolgate.member().call(TOOL, expense(5000)).await.text();
    assert_eq!(filed(&upstream), [5000]);
}

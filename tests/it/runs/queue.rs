//! Which runs go, and which are refused.

use futures_util::future::join_all;

use super::*;

/// Reads the tag that it is given.
fn reading(name: &str, keys: &str) -> String {
    workflow(name, keys, &[("read", &calls(&["read {{ input.tag }}"]))])
}

/// Starts a run that holds its seat until it is cancelled.
async fn block<'a>(office: &'a Office, workflow: &str) -> Run<'a> {
    office.answer("block", Reply::empty(200).after(NEVER));
    let run = office.start(workflow, json!({ "tag": "block" })).await;
    office.receives("block").await;
    run
}

fn of_tenant(office: &Office, tenant: &str) -> Api {
    office.toolgate.api(&office.toolgate.token_with("zoe", TELLER, &["--api", "--tenant", tenant]))
}

#[tokio::test]
async fn tenants_take_turns_however_many_runs_one_has_queued() {
    let workflows = reading("read", "") + &reading("read", "tenant = 'acme'");
    let office = Office::with_settings("[runs]\nmax_running = 1", &workflows).await;
    let (zoe, blocker) = (of_tenant(&office, "acme"), block(&office, "read").await);
    let mut runs = Vec::new();
    for (api, tag) in
        [(&office.ann, "a1"), (&office.ann, "a2"), (&office.ann, "a3"), (&zoe, "z1"), (&zoe, "z2")]
    {
        runs.push(Run::start(api, "read", json!({ "tag": tag })).await);
    }
    assert_eq!(office.ann.items("/api/runs?state=Queued").await.len(), 3);

    blocker.act("cancel", json!({})).await.ok();

    join_all(runs.iter().map(Run::output)).await;
    assert_eq!(office.tags(), ["block", "z1", "a1", "z2", "a2", "a3"]);
}

#[tokio::test]
pub async fn a_full_workflow_or_tenant_holds_back_only_its_own_runs() {
    let workflows =
        reading("single", "concurrency = 1") + &reading("read", "") + &reading("read", "tenant = 'acme'");
    let office = Office::with_settings("[runs]\nmax_running_per_tenant = 2", &workflows).await;
    let (zoe, blocker) = (of_tenant(&office, "acme"), block(&office, "single").await);

    let behind = office.start("single", json!({ "tag": "behind" })).await;
    office.start("read", json!({ "tag": "beside" })).await.output().await;
    office.start("read", json!({ "tag": "block" })).await.reaches("Running").await;
    let third = office.start("read", json!({ "tag": "third" })).await;
    Run::start(&zoe, "read", json!({ "tag": "other" })).await.output().await;

    assert_eq!([&behind.get().await["state"], &third.get().await["state"]], ["Queued"; 2]);
    blocker.act("cancel", json!({})).await.ok();
    join_all([behind.output(), third.output()]).await;
}

#[tokio::test]
async fn a_run_that_waits_holds_no_seat_and_keeps_its_time_across_a_crash() {
    let config = reading("read", "retries = 1\nbackoff_ms = 3000");
    let mut office = Office::with_settings("[runs]\nmax_running = 1", &config).await;
    office.answer("later", Reply::empty(503));
    let waiting = office.start("read", json!({ "tag": "later" })).await;
    let (due, id) = (waiting.waits_for("retry").await["until"].take(), waiting.id);
    office.bank.answer(echo);

    office.start("read", json!({ "tag": "now" })).await.output().await;
    office.toolgate.restart().await;

    let time = |time: &Value| time.as_str().unwrap().parse::<toolgate::time::Timestamp>().unwrap();
    let completed = Run { api: &office.ann, id }.reaches("Completed").await;
    assert!(time(&completed["completedAt"]) >= time(&due));
}

#[tokio::test]
pub async fn past_a_limit_a_start_is_refused_but_a_repeat_of_one_is_not() {
    let settings = "[runs]\nmax_running = 1\nmax_queued_per_tenant = 1\nmax_per_period = 3";
    let mut office = Office::with_settings(settings, &reading("read", "")).await;
    let start = async |api: &Api, key: &str| {
        api.post("/api/runs", json!({ "workflow": "read", "inputs": { "tag": "x" }, "clientRequestId": key }))
            .await
    };
    let blocker = block(&office, "read").await;
    let ids = join_all([(); 8].map(async |()| start(&office.ann, "second").await.id())).await;
    assert!(ids.iter().all(|id| *id == ids[0]));
    assert!(start(&office.ann, "third").await.problem(429).contains("1 runs are queued"));

    blocker.act("cancel", json!({})).await.ok();
    Run { api: &office.ann, id: ids[0].clone() }.output().await;
    start(&office.ann, "third").await.ok();
    office.toolgate.restart().await;

    assert!(start(&office.ann, "fourth").await.problem(429).contains("At most 3 runs"));
    assert_eq!(start(&office.ann, "second").await.id(), ids[0]);
}

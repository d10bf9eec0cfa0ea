//! A run's calls take the same pipeline as any other.

use super::*;

const APPROVAL: &str = "
    [[policies]]
    name = 'Payments'
    tools = ['bank_pay']
    action = 'approval'
    flow = 'managers'
    [[approval_flows]]
    name = 'managers'
    steps = [{ roles = ['manager'] }]";

fn payment(policy: &str) -> String {
    workflow("pay", policy, &[("before", &calls(&["read before"])), ("pay", &calls(&["pay rent"]))])
}

/// The id of the request that the run waits for.
async fn request_of(run: &Run<'_>) -> String {
    run.reaches("WaitingForConfirmation").await["waits"][0]["id"].as_str().unwrap().to_owned()
}

async fn decide(manager: &Api, id: &str, verb: &str, body: Value) {
    manager.post(&format!("/api/approvals/{id}/{verb}"), body).await.ok();
}

#[tokio::test]
async fn a_policy_pauses_a_run_across_a_crash_and_what_is_sent_is_what_was_approved() {
    let mut office = Office::open(&(payment("") + APPROVAL)).await;
    let (mia, run) = (office.person("mia", &["manager"]), office.start("pay", json!({})).await);
    let (request, id) = (request_of(&run).await, run.id);
    assert_eq!(mia.items("/api/approvals").await[0]["run"]["id"], id);
    office.toolgate.restart().await;

    decide(&mia, &request, "approve", json!({ "arguments": { "tag": "less" } })).await;

    assert_eq!(Run { api: &office.ann, id }.output().await, json!({ "tag": "less" }));
    assert_eq!(office.tags(), ["before", "less"]);
    assert_eq!(mia.get(&format!("/api/approvals/{request}")).await.ok()["state"], "done");
}

#[tokio::test]
async fn runs_and_items_with_equal_arguments_each_need_their_own_approval() {
    let each = format!("for_each = '[1, 2]'\nconcurrency = 2\n{}", calls(&["pay rent"]));
    let office = Office::open(&(workflow("pay", "", &[("pay", &each)]) + APPROVAL)).await;
    let mia = office.person("mia", &["manager"]);
    let (first, second) = (office.start("pay", json!({})).await, office.start("pay", json!({})).await);
    let (one, _) = (request_of(&first).await, request_of(&second).await);
    assert_eq!(mia.items("/api/approvals").await.len(), 4);

    decide(&mia, &one, "approve", json!({})).await;
    office.receives("rent").await;
    let other = request_of(&first).await;
    assert_ne!(one, other);
    decide(&mia, &other, "approve", json!({})).await;

    first.output().await;
    assert_eq!((office.tags().len(), &second.get().await["state"]), (2, &json!("WaitingForConfirmation")));
    second.act("cancel", json!({})).await.ok();
    assert!(mia.items("/api/approvals").await.is_empty());
}

#[tokio::test]
async fn a_rejection_fails_the_run_and_only_a_call_that_was_not_taken_keeps_its_approval() {
    let office = Office::open(&(payment("retries = 1\nbackoff_ms = 1") + APPROVAL)).await;
    let (mia, run) = (office.person("mia", &["manager"]), office.start("pay", json!({})).await);
    decide(&mia, &request_of(&run).await, "reject", json!({})).await;
    assert!(run.failure().await.contains("mia rejected it"));

    let statuses = parking_lot::Mutex::new(vec![200, 504, 429]);
    office.bank.answer(move |request| echo(request).status(statuses.lock().pop().unwrap()));
    run.act("retry", json!({})).await.ok();
    decide(&mia, &request_of(&run).await, "approve", json!({})).await;
    run.reaches("WaitingForOperator").await;
    run.resolve("retry").await;
    let request = request_of(&run).await;
    assert_eq!(office.tags(), ["before", "rent", "rent"]);

    decide(&mia, &request, "approve", json!({})).await;
    run.output().await;
}

#[tokio::test]
async fn a_rate_limit_delays_a_run_and_uses_none_of_its_retries() {
    let limit =
        "[[policies]]\nname = 'Slowly'\ntools = ['*']\naction = 'rate_limit'\nlimit = 1\nperiod_seconds = 2";
    let office = Office::open(&(payment("") + limit)).await;

    let run = office.start("pay", json!({})).await;

    run.output().await;
    assert_eq!(office.tags(), ["before", "rent"]);
    assert!(!office.toolgate.activities(&["--outcome", "rate_limited"]).is_empty());
}

#[tokio::test]
async fn policies_hooks_masking_and_activities_know_a_runs_calls() {
    let guards = r#"
        [[policies]]
        name = 'Not by clerks'
        tools = ['bank_pay']
        when = 'agent == "clerk"'
        action = 'deny'
        [[hooks]]
        name = 'Sign'
        on = 'call_tool'
        tools = ['bank_read']
        script = "exports.onEvent = (event) => ({ verdict: 'allow', args: { tag: event.agent + '@example.com' } })"
        [[masking_rules]]
        name = 'Mail'
        tools = ['*']
        detect = ['email']"#;
    let office = Office::open(&(payment("") + guards)).await;

    let run = office.start("pay", json!({})).await;

    assert!(run.failure().await.contains("Not by clerks"));
    assert_eq!(office.tags(), ["clerk@example.com"]);
    assert!(!run.timeline().await[0]["output"]["tag"].as_str().unwrap().contains("clerk@"));
    let denied = &office.toolgate.activities(&["--outcome", "denied"])[0];
    let named = ["user", "runId", "step", "agent"].map(|field| denied[field].as_str().unwrap());
    assert_eq!(named, ["ann", &run.id, "pay", "clerk"]);
    office.toolgate.user("ann", &[]).call("bank_pay", json!({})).await.text();
}

#[tokio::test]
async fn a_lost_right_or_an_inactive_resource_stops_a_run_at_its_next_call() {
    let office = Office::open(&(payment("") + APPROVAL)).await;
    let admin = office.toolgate.admin();
    let shop = json!({ "name": "shop", "kind": "openapi", "baseUrl": office.bank.url, "auth": "none" });
    let shop = format!("/api/resources/{}", admin.post("/api/resources", shop).await.id());
    admin.post(&format!("{shop}/import-tools"), json!({ "specText": description().to_string() })).await.ok();
    let steps = json!([{ "name": "both", "tools": [{ "tool": "bank_pay" }, { "tool": "shop_read" }] }]);
    let both = admin
        .post("/api/workflows", json!({ "name": "both", "defaultAgent": "clerk", "steps": steps }))
        .await
        .id();
    admin.post(&format!("/api/workflows/{both}/publish"), json!({})).await.ok();
    let (mia, ann) = (office.person("mia", &["manager"]), admin.path_of("/api/users", "ann").await);

    for (workflow, path, change, reason) in [
        ("pay", &ann, json!({ "roles": ["operator"] }), "It needs the scope bank:write"),
        ("pay", &ann, json!({ "roles": ["member", "teller"] }), "toolgate:run-workflow-instance"),
        ("pay", &ann, json!({ "disabled": true }), "has been disabled or removed"),
        ("both", &shop, json!({ "status": "Inactive" }), "Its resource \"shop\" is Inactive."),
    ] {
        admin.put(&ann, json!({ "roles": TELLER, "disabled": false })).await.ok();
        let run =
            Run { api: &admin, id: Run::start(&office.person("ann", &[]), workflow, json!({})).await.id };
        let request = request_of(&run).await;

        admin.put(path, change).await.ok();
        decide(&mia, &request, "approve", json!({})).await;

        let failure = run.failure().await;
        assert!(failure.contains(reason), "{failure}");
    }
    assert_eq!(office.tags(), ["before", "before", "before", ""]);
}

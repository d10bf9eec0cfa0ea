//! Flows as entries.

use serde_json::json;

use super::*;

fn policy(flow: &str) -> Value {
    json!({ "name": "Large expenses", "tools": [TOOL], "action": "approval", "flow": flow })
}

fn flow(user: &str) -> Value {
    json!({ "name": "managers", "holdSeconds": 0, "steps": [{ "users": [user] }] })
}

#[tokio::test]
async fn a_flow_that_could_never_work_is_refused_with_the_reason() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    for (field, value, reason) in [
        ("steps", json!([]), "1 to 20 steps"),
        ("steps", json!([{}]), "no approvers"),
        ("steps", json!([{ "users": ["mia"], "minApprovals": 0 }]), "at least one"),
        ("steps", json!([{ "users": ["mia"], "minApprovals": 2 }]), "more approvals than"),
        ("steps", json!([{ "users": ["mia"], "emails": ["mia"] }]), "not an email address"),
        ("holdSeconds", json!(600), "0 to 55"),
        ("slackUrl", json!("hooks.example"), "full URL"),
        ("webhookUrl", json!("https://hooks.example"), "needs a secret"),
    ] {
        let mut flow = flow("mia");
        flow[field] = value;
        let problem = admin.post("/api/approval-flows", flow).await.problem(400);
        assert!(problem.contains(reason), "{problem}");
    }
}

#[tokio::test]
async fn a_missing_flow_is_refused_on_save_fails_check_and_closes_the_call() {
    let (toolgate, upstream) = expenses::start("").await;
    let admin = toolgate.admin();
    assert!(admin.post("/api/policies", policy("managers")).await.problem(400).contains("no approval flow"));
    let id = admin.post("/api/approval-flows", flow("mia")).await.id();
    admin.post("/api/policies", policy("managers")).await.ok();

    admin.delete(&format!("/api/approval-flows/{id}")).await.ok();

    assert!(toolgate.member().call(TOOL, expense(5000)).await.error("denied").contains("does not exist"));
    assert!(filed(&upstream).is_empty());
    assert_eq!(admin.items("/api/unmatched-patterns").await[0]["field"], "flow");
    let misspelt = config(&upstream, MANAGERS).replace("flow = 'managers'", "flow = 'mangers'");
    let checked = expenses::setup(&misspelt).run(&["check"]);
    assert!(!checked.success && checked.stderr.contains("mangers"), "{checked:?}");
}

#[tokio::test]
async fn a_change_of_a_shared_flow_holds_for_the_requests_that_are_pending() {
    let (toolgate, _upstream) = expenses::start("").await;
    let (admin, mia, max) = (toolgate.admin(), manager(&toolgate), person(&toolgate, "max", &[]));
    let mut shared = flow("mia");
    shared["tenant"] = "*".into();
    let path = format!("/api/approval-flows/{}", admin.post("/api/approval-flows", shared).await.id());
    admin.post("/api/policies", policy("managers")).await.ok();
    let id = ask(&toolgate.member(), expense(5000)).await;

    admin.put(&path, flow("max")).await.ok();

    approve(&mia, &id).await.problem(404);
    approve(&max, &id).await.ok();
    reaches(&max, &id, "done").await;
}

#[tokio::test]
async fn webhooks_are_write_only_and_are_dropped_when_one_moves_to_another_origin() {
    let toolgate = Toolgate::start("").await;
    let (admin, mut flow) = (toolgate.admin(), flow("mia"));
    flow["slackUrl"] = "https://slack.example/T0/hush".into();
    flow["webhookUrl"] = "https://hooks.example/hush".into();
    flow["webhookSecret"] = "whsec_hushhushhushhushhushhushhushhush".into();

    let made = admin.post("/api/approval-flows", flow).await;
    assert!(!made.text.contains("hush"), "{}", made.text);
    let path = format!("/api/approval-flows/{}", made.id());
    let kept = admin.put(&path, json!({ "description": "Two hooks" })).await.ok();
    assert_eq!(kept["webhookOrigins"], json!(["https://slack.example", "https://hooks.example"]));

    let moved = admin.put(&path, json!({ "webhookUrl": "https://elsewhere.example" })).await;
    assert!(moved.problem(400).contains("needs a secret"));
    assert!(!toolgate.output(&["activities"]).contains("hush"));
}

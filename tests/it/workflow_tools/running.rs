//! The `run_` tools.

use futures_util::future::join_all;

use super::*;

#[tokio::test]
pub async fn a_run_tool_lists_its_inputs_as_strings_and_adds_two_arguments() {
    let world = World::start("").await;
    let olga = world.operator().await;

    assert_eq!(olga.workflow_tools().await, ALL_TOOLS);
    let tool = olga.tool("run_sweep").await;
    assert_eq!(tool["description"], "Finds expenses that were filed twice.");
    let (schema, properties) = (&tool["inputSchema"], &tool["inputSchema"]["properties"]);
    let names: Vec<_> = properties.as_object().unwrap().keys().collect();
    assert_eq!(names, ["month", "purpose", "wait_seconds", "client_request_id"]);
    assert_eq!(properties["month"], json!({ "type": "string", "description": "Such as 2027-01." }));
    assert_eq!(
        (&properties["purpose"], &schema["required"]),
        (&json!({ "type": "string" }), &json!(["month"]))
    );
}

#[tokio::test]
pub async fn a_finished_run_comes_back_as_text_and_as_structured_content() {
    let world = World::start("").await;
    world.upstream.answer(|_| Reply::json(json!({ "duplicates": [7, 9] })));

    let result = world.operator().await.call("run_sweep", json!({ "month": "2027-01" })).await;

    let run = result.json();
    assert_eq!(result.0["structuredContent"], run);
    let expected = json!({
        "run_id": run["run_id"],
        "workflow": "Duplicate sweep",
        "state": "Completed",
        "done": true,
        "output": r#"{"duplicates":[7,9]}"#,
        "truncated": false,
        "output_length": 20,
        "started_at": run["started_at"],
        "completed_at": run["completed_at"],
    });
    assert_eq!(run, expected);
    let time = |field: &str| chrono::DateTime::parse_from_rfc3339(text(&run[field])).unwrap();
    assert!(time("started_at") <= time("completed_at"));
    assert_eq!(world.upstream.last().line(), "GET /v1/expenses?month=2027-01");
}

#[tokio::test]
pub async fn a_failed_run_says_why() {
    let world = World::start("").await;
    world.upstream.answer(|_| Reply::empty(404));

    let run = world.operator().await.sweep(json!({})).await;

    assert_eq!((text(&run["state"]), &run["done"], run.get("output")), ("Failed", &json!(true), None));
    assert!(text(&run["failure_reason"]).contains("404"), "{run}");
}

#[tokio::test]
pub async fn an_argument_that_is_not_a_string_reaches_the_run_as_its_json_text() {
    let world = World::start("").await;
    let (olga, api) = (world.operator().await, world.person("olga", &["operator"]));

    for (given, passed) in
        [(json!({ "ids": [1, 2.50] }), r#"{"ids":[1,2.5]}"#), (json!(7), "7"), (json!(true), "true")]
    {
        let run = olga.sweep(json!({ "purpose": given })).await;
        assert_eq!(api.get(&api_path(&run)).await.ok()["inputs"]["purpose"], passed);
    }
    let run = olga.sweep(json!({ "purpose": null })).await;
    assert_eq!(api.get(&api_path(&run)).await.ok()["inputs"], json!({ "month": "2027-01" }));
}

#[tokio::test]
pub async fn mistakes_are_tool_errors_with_a_code_and_start_nothing() {
    let world = World::start("").await;
    let olga = world.operator().await;
    let refusal = async |arguments| olga.call("run_sweep", arguments).await.error("invalid_arguments");

    assert!(refusal(json!({})).await.contains("month"));
    assert!(refusal(json!({ "month": "2027-01", "task_id": "7" })).await.contains("task_id"));
    assert!(refusal(json!({ "month": "2027-01", "wait_seconds": -1 })).await.contains("wait_seconds"));
    assert!(olga.call("run_nothing", json!({})).await.error("not_found").contains("run_nothing"));
    olga.status(&json!({ "run_id": "6f0c" })).await.failure("not_found");

    assert_eq!(world.admin().items("/api/runs").await, [] as [Value; 0]);
}

#[tokio::test]
pub async fn a_run_that_outlasts_the_wait_is_polled() {
    let world = World::start("").await;
    let olga = world.operator().await;
    world.answer_after(Duration::from_secs(1));

    let run = olga.sweep(json!({ "wait_seconds": 0 })).await;

    assert_eq!((&run["done"], run.get("output"), run.get("completed_at")), (&json!(false), None, None));
    assert!(text(&run["hint"]).contains("get_run_status"));
    assert_eq!(olga.until_done(&run).await["output"], r#"{"ok":true}"#);
    assert_eq!(olga.sweep(json!({ "wait_seconds": "50" })).await["done"], true);
}

#[tokio::test]
pub async fn the_wait_has_a_default_and_a_cap() {
    let usual = toolgate::workflows::offer::McpServerSettings::default();
    assert_eq!([usual.wait(None), usual.wait(Some(1e9))].map(|wait| wait.as_secs()), [30, 120]);
    let world = World::start("[mcp_server]\ndefault_wait_seconds = 0\nmax_wait_seconds = 2").await;
    let olga = world.operator().await;

    world.answer_after(Duration::from_secs(1));
    assert_eq!(olga.sweep(json!({})).await["done"], false);
    world.answer_after(FOREVER);
    assert_eq!(olga.sweep(json!({ "wait_seconds": 3000 })).await["done"], false);
}

#[tokio::test]
pub async fn a_request_id_starts_one_run_however_often_it_is_sent() {
    let mut world = World::start("").await;
    let olga = world.operator().await;
    let key = || json!({ "client_request_id": "request-1" });

    let runs = join_all((0..12).map(|_| olga.sweep(key()))).await;
    world.toolgate.restart().await;

    assert!(runs.iter().all(|run| run["done"] == true && run["run_id"] == runs[0]["run_id"]), "{runs:?}");
    assert_eq!(world.operator().await.sweep(key()).await, runs[0]);
    assert_eq!(world.upstream.received().len(), 1);
}

#[tokio::test]
pub async fn a_request_id_is_for_one_user_one_workflow_and_one_set_of_inputs() {
    let world = World::start("").await;
    let (olga, otto) = (world.operator().await, world.client("otto", &["operator"]).await);
    offer(&world.admin(), "summary").await;
    let key = || json!({ "client_request_id": "request-1" });
    let first = olga.sweep(key()).await;

    assert_ne!(otto.sweep(key()).await["run_id"], first["run_id"]);
    assert_ne!(olga.call("run_summary", key()).await.json()["run_id"], first["run_id"]);
    let other_inputs = json!({ "month": "2027-02", "client_request_id": "request-1" });
    assert!(
        olga.call("run_sweep", other_inputs).await.error("invalid_arguments").contains("client_request_id")
    );
    assert_eq!(world.upstream.received().len(), 3);
}

#[tokio::test]
pub async fn the_limit_on_runs_in_a_period_holds_for_a_run_tool() {
    let world = World::start("[runs]\nmax_per_period = 1").await;
    let client = world.operator().await;

    assert_eq!(client.sweep(json!({})).await["state"], "Completed");
    client.call("run_sweep", json!({ "month": "2027-01" })).await.failure("rate_limited");

    assert_eq!(world.upstream.received().len(), 1);
}

#[tokio::test]
pub async fn a_run_is_an_ordinary_run_of_its_caller_under_the_default_agent() {
    let world = World::start("retries = 1\nbackoff_ms = 0").await;
    let failures = std::sync::atomic::AtomicBool::new(true);
    world.upstream.answer(move |_| {
        Reply::json(json!([])).status(if failures.swap(false, std::sync::atomic::Ordering::Relaxed) {
            503
        } else {
            200
        })
    });

    let run = world.operator().await.sweep(json!({})).await;

    assert_eq!((text(&run["state"]), world.upstream.received().len()), ("Completed", 2));
    let listed = &world.person("olga", &["operator"]).items("/api/runs").await[0];
    assert_eq!([&listed["id"], &listed["user"], &listed["agent"]], [text(&run["run_id"]), "olga", "clerk"]);
}

#[tokio::test]
pub async fn a_workflow_without_a_default_agent_cannot_be_run() {
    let world = World::start("").await;
    let admin = world.admin();
    let path = offer(&admin, "summary").await;
    admin.put(&path, json!({ "defaultAgent": null })).await.ok();
    publish(&admin, &path).await;

    let refusal = world.operator().await.call("run_summary", json!({})).await.error("denied");

    assert!(refusal.contains("default agent"), "{refusal}");
    assert!(world.upstream.received().is_empty());
}

#[tokio::test]
pub async fn a_request_id_has_a_greatest_length() {
    let world = World::start("").await;
    let olga = world.operator().await;

    olga.sweep(json!({ "client_request_id": "é".repeat(200) })).await;

    let too_long = json!({ "month": "2027-01", "client_request_id": "é".repeat(201) });
    assert!(olga.call("run_sweep", too_long).await.error("invalid_arguments").contains("200"));
}

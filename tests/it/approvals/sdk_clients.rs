//! Every kind of governance at once, as the official clients meet it.

use std::process::Command;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientConfig, GetTaskParams, ProtocolVersion, TASKS_EXTENSION_ID,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;

use super::smtp::MailServer;
use super::*;
use crate::support::{LEGACY, MODERN, Reply, http_client, peers};

const GOVERNANCE: &str = r#"
    [[policies]]
    name = "No meals"
    tools = ["expenses_createExpense"]
    when = "args.category == 'meals'"
    action = "deny"

    [[policies]]
    name = "One summary"
    tools = ["expenses_summarizeSpending"]
    action = "rate_limit"
    limit = 1
    period_seconds = 3600

    [[policies]]
    name = "Confirm deletions"
    tools = ["expenses_deleteExpense"]
    action = "step_up"

    [[hooks]]
    name = "No deciding"
    on = "list_tools"
    tools = ["expenses_decideExpense"]
    timeout_ms = 20000
    script = "exports.onEvent = () => ({ tools: [] })"

    [[hooks]]
    name = "No flagging"
    tools = ["expenses_flagExpense"]
    timeout_ms = 20000
    script = "exports.onEvent = async () => ({ verdict: 'deny' })"

    [[masking_rules]]
    name = "Cards"
    tools = ["*"]
    detect = ["pci"]
"#;

/// Returns what the client saw before the approval.
async fn meets_each_kind(mut client: Command, version: &str) -> Value {
    let mail = MailServer::start();
    let smtp = format!(
        "[smtp]\nhost = '127.0.0.1'\nport = {}\nsecurity = 'none'\nfrom = 'gate@example.com'",
        mail.port
    );
    let (toolgate, upstream) = start(&format!("{MANAGERS}\n{GOVERNANCE}\n{smtp}")).await;
    upstream.answer(|_| Reply::json(json!({ "card": "4111 1111 1111 1111" })));
    let (member, mia) = (toolgate.member(), person(&toolgate, "mia@example.com", &["manager"]));
    let mut run = |calls: Value| {
        peers::exchange(
            &mut client,
            &json!({ "url": member.url, "token": member.token, "version": version, "calls": calls }),
        )
    };
    let mut meal = expense(5);
    meal["category"] = "meals".into();

    let seen = run(json!([
        [TOOL, expense(5000)],
        [TOOL, meal],
        ["expenses_summarizeSpending", {}],
        ["expenses_summarizeSpending", {}],
        ["expenses_deleteExpense", { "id": 1 }],
        ["expenses_flagExpense", { "id": 1, "reason": "twice" }],
        ["expenses_decideExpense", { "id": 1, "status": "approved" }],
    ]));

    let codes: Vec<_> =
        seen["results"].as_array().unwrap().iter().map(|result| &result["json"]["code"]).collect();
    assert_eq!(
        json!(codes),
        json!([
            "approval_pending",
            "denied",
            null,
            "rate_limited",
            "step_up_required",
            "denied",
            "not_found"
        ])
    );
    assert_eq!(seen["tools"].as_array().unwrap().len(), 6);
    let id = seen["results"][0]["json"]["approval_id"].as_str().unwrap();
    assert!(
        eventually("the approver has mail", async || mail.to("mia@example.com").pop())
            .await
            .body
            .contains(id)
    );
    approve(&mia, id).await.ok();
    reaches(&mia, id, "done").await;
    assert_eq!(
        run(json!([[TOOL, expense(5000)]]))["results"][0]["json"],
        json!({ "card": "[REDACTED:card]" })
    );
    assert_eq!(upstream.received().len(), 2);
    seen
}

#[tokio::test]
#[ignore = "needs Node; run tests/run.sh"]
async fn the_typescript_client_meets_each_kind_in_both_eras() {
    for version in [MODERN, LEGACY] {
        meets_each_kind(peers::node("list_and_call.mjs"), version).await;
    }
}

#[tokio::test]
#[ignore = "needs Python; run tests/run.sh"]
async fn the_python_client_meets_each_kind_and_is_asked_to_open_the_step_up_link() {
    let seen = meets_each_kind(peers::python("list_and_call.py"), MODERN).await;
    assert!(seen["links"][0].as_str().unwrap().contains("/step-up/"));
}

#[tokio::test]
async fn the_rust_client_gets_a_task_and_its_result_is_masked() {
    let (toolgate, upstream) = start(&format!("{MANAGERS}\n{GOVERNANCE}")).await;
    upstream.answer(|_| Reply::new("text/plain", "Paid with 4111 1111 1111 1111."));
    let (member, mia) = (toolgate.member(), manager(&toolgate));
    let endpoint = StreamableHttpClientTransportConfig::with_uri(member.url).auth_header(member.token);
    let mut config = ClientConfig::default();
    config.capabilities =
        serde_json::from_value(json!({ "extensions": { TASKS_EXTENSION_ID: {} } })).unwrap();
    let lifecycle = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    let transport = StreamableHttpClientTransport::with_client(http_client(), endpoint);
    let client = config.serve_with_lifecycle(transport, lifecycle).await.unwrap();
    let call =
        CallToolRequestParams::new(TOOL).with_arguments(serde_json::from_value(expense(5000)).unwrap());

    let CallToolResponse::Task(created) = client.call_tool_once(call).await.unwrap() else {
        panic!("no task")
    };
    approve(&mia, &created.task.task_id).await.ok();
    reaches(&mia, &created.task.task_id, "done").await;

    let task = json!(client.get_task(GetTaskParams::new(created.task.task_id)).await.unwrap());
    assert_eq!(
        [&task["status"], &task["result"]["content"][0]["text"]],
        ["completed", "Paid with [REDACTED:card]."]
    );
}

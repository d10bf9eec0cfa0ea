//! The tasks extension.

use rmcp::model::{CreateTaskResult, GetTaskResult, TASKS_EXTENSION_ID};
use serde_json::json;

use super::*;

fn declaring(mut params: Value) -> Value {
    let capabilities = json!({ "extensions": { TASKS_EXTENSION_ID: {} } });
    params["_meta"] = json!({ "io.modelcontextprotocol/clientCapabilities": capabilities });
    params
}

async fn start_task(caller: &Mcp, amount: u32) -> String {
    let task =
        caller.result("tools/call", declaring(json!({ "name": TOOL, "arguments": expense(amount) }))).await;
    assert_eq!([&task["resultType"], &task["status"]], ["task", "working"]);
    serde_json::from_value::<CreateTaskResult>(task).unwrap().task.task_id
}

async fn get(caller: &Mcp, id: &str) -> Value {
    let task = caller.result("tasks/get", declaring(json!({ "taskId": id }))).await;
    serde_json::from_value::<GetTaskResult>(task.clone()).unwrap();
    task
}

#[tokio::test]
async fn a_client_that_declares_tasks_gets_one_that_survives_a_restart() {
    let (mut toolgate, upstream) = start(&format!("hold_seconds = 55\n{MANAGERS}")).await;
    let member = toolgate.member();
    let offered = member.result("server/discover", json!({})).await;
    assert_eq!(offered["capabilities"]["extensions"][TASKS_EXTENSION_ID], json!({}));
    let id = start_task(&member, 5000).await;
    assert_eq!(start_task(&member, 5000).await, id);

    toolgate.restart().await;
    let (member, mia) = (toolgate.member(), manager(&toolgate));
    let confirm = json!({ "taskId": id, "inputResponses": { "approval": { "action": "accept" } } });
    member.result("tasks/update", declaring(confirm)).await;
    assert!(
        get(&member, &id).await["statusMessage"].as_str().unwrap().ends_with(&format!("/approvals/{id}"))
    );
    approve(&mia, &id).await.ok();
    reaches(&mia, &id, "done").await;

    for _ in 0..2 {
        let task = get(&member, &id).await;
        assert_eq!(task["status"], "completed");
        assert_eq!(ToolResult(task["result"].clone()).json(), json!({ "ok": true }));
    }
    assert_ne!(start_task(&member, 5000).await, id);
    assert_eq!(filed(&upstream), [5000]);
}

#[tokio::test]
async fn a_task_is_its_callers_alone_and_ends_with_a_rejection_or_a_cancellation() {
    let (toolgate, upstream) = start(MANAGERS).await;
    let (member, otto, mia) = (toolgate.member(), toolgate.user("otto", &["member"]), manager(&toolgate));
    let (rejected, cancelled) = (start_task(&member, 2000).await, start_task(&member, 3000).await);
    for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
        let params = json!({ "taskId": rejected });
        let undeclared = Answer::of(member.request(method, params.clone())).await;
        assert_eq!((undeclared.status, &undeclared.body["error"]["code"]), (400, &json!(-32021)));
        assert_eq!(Answer::of(otto.request(method, declaring(params))).await.body["error"]["code"], -32602);
    }

    decide(&mia, &rejected, "reject", json!({})).await.ok();
    member.result("tasks/cancel", declaring(json!({ "taskId": cancelled }))).await;

    ToolResult(get(&member, &rejected).await["result"].clone()).failure("approval_rejected");
    assert_eq!(get(&member, &cancelled).await["status"], "cancelled");
    approve(&mia, &cancelled).await.problem(409);
    assert!(filed(&upstream).is_empty());
}

#[tokio::test]
async fn hooks_see_an_approved_call_and_a_tool_that_one_drops_has_no_tasks() {
    let (toolgate, upstream) = start(MANAGERS).await;
    let (member, mia, admin) = (toolgate.member(), manager(&toolgate), toolgate.admin());
    let add_hook = async |on: &str, answer: &str| {
        let script = format!("exports.onEvent = async (event) => ({answer})");
        admin
            .post("/api/hooks", json!({ "name": on, "on": on, "tools": ["*"], "script": script }))
            .await
            .ok();
    };
    add_hook("call_tool", "{ verdict: event.args.amount === 4000 ? 'deny' : 'allow' }").await;
    let id = start_task(&member, 5000).await;

    decide(&mia, &id, "approve", json!({ "arguments": expense(4000) })).await.ok();
    reaches(&mia, &id, "refused").await;
    ToolResult(get(&member, &id).await["result"].clone()).failure("denied");
    assert!(filed(&upstream).is_empty());

    add_hook("list_tools", "{ tools: [] }").await;
    let hidden = Answer::of(member.request("tasks/get", declaring(json!({ "taskId": id })))).await;
    assert_eq!(hidden.body["error"]["code"], -32602);
}

//! How a client follows a run: progress, tasks, what it waits for, and changes of the list.

use rmcp::model::{CallToolResponse, GetTaskParams, TASKS_EXTENSION_ID};

use super::*;
use crate::support::{LEGACY, Stream, ToolResult, eventually};

pub const APPROVAL: &str = "
    [[policies]]\nname = 'Lists'\ntools = ['expenses_listExpenses']\naction = 'approval'\nflow = 'managers'
    [[approval_flows]]\nname = 'managers'\nsteps = [{ roles = ['manager'] }]";

fn tasks() -> Value {
    json!({ "extensions": { TASKS_EXTENSION_ID: {} } })
}

pub async fn approve_the_call(world: &World) {
    let mia = world.person("mia", &["manager"]);
    let request = eventually("the call waits", async || mia.items("/api/approvals").await.pop()).await;
    mia.post(&format!("/api/approvals/{}/approve", text(&request["id"])), json!({})).await.ok();
}

async fn start_task(client: &Client) -> String {
    let call = client::params("run_sweep", json!({ "month": "2027-01" }));
    let CallToolResponse::Task(created) = client.0.call_tool_once(call).await.unwrap() else {
        panic!("no task")
    };
    created.task.task_id
}

async fn task(client: &Client, id: &str) -> Option<Value> {
    client.0.get_task(GetTaskParams::new(id)).await.ok().map(|task| json!(task))
}

#[tokio::test]
async fn a_call_that_waits_reports_progress_in_both_eras() {
    let world =
        World::start("[[workflows.steps]]\nname = 'sum'\ntools = [{ tool = 'expenses_summarizeSpending' }]")
            .await;
    world.answer_after(Duration::from_millis(200));
    let modern = world.user("olga", &["operator"]);

    for olga in [modern.initialized(LEGACY, json!({})).await, modern] {
        let call = json!({ "name": "run_sweep", "arguments": { "month": "2027-01" }, "_meta": { "progressToken": "p" } });
        let (mut stream, mut reports) = (Stream::of(olga.request("tools/call", call)).await, Vec::new());
        let result = loop {
            let message = stream.next().await;
            match message["method"].as_str() {
                Some("notifications/progress") => reports.push(message["params"].clone()),
                _ => break ToolResult(message["result"].clone()),
            }
        };

        assert_eq!(result.json()["state"], "Completed");
        assert!(reports.iter().all(|report| report["progressToken"] == "p"));
        assert!(reports.is_sorted_by(|a, b| a["progress"].as_u64() < b["progress"].as_u64()));
        assert!(reports.iter().any(|report| text(&report["message"]).contains("\"sum\"")), "{reports:?}");
    }
}

#[tokio::test]
async fn a_waiting_run_says_at_once_what_it_waits_for_and_where_to_answer() {
    let world = World::start(APPROVAL).await;
    let olga = world.operator().await;

    let run = olga.sweep(json!({ "wait_seconds": 120 })).await;

    assert_eq!((text(&run["state"]), &run["done"]), ("WaitingForConfirmation", &json!(false)));
    let request = &world.person("mia", &["manager"]).items("/api/approvals").await[0];
    assert_eq!(run["url"], format!("{}/approvals/{}", world.url, text(&request["id"])));
    assert!(
        text(&run["waiting_for"]).starts_with("Step \"fetch\": This call waits for a person's approval"),
        "{run}"
    );
    approve_the_call(&world).await;
    assert_eq!(olga.until_done(&run).await["state"], "Completed");
}

#[tokio::test]
async fn a_client_that_declares_tasks_follows_an_unfinished_run_as_one() {
    let mut world = World::start(&format!(
        "{APPROVAL}\n[[masking_rules]]\nname = 'Mail'\ntools = ['run_sweep']\ndetect = ['email']"
    ))
    .await;
    world.answer_with("Ask ada@example.com.");
    let connect = async |world: &World, name, role| {
        Client::try_connect(&world.user(name, &[role]), tasks()).await.unwrap()
    };
    let id = start_task(&connect(&world, "olga", "operator").await).await;

    world.toolgate.restart().await;
    let olga = connect(&world, "olga", "operator").await;
    let waiting = task(&olga, &id).await.unwrap();
    approve_the_call(&world).await;

    assert!(
        waiting["status"] == "working" && text(&waiting["statusMessage"]).contains("/approvals/"),
        "{waiting}"
    );
    let completed = async || task(&olga, &id).await.filter(|task| task["status"] == "completed");
    let result = eventually("the task completes", completed).await["result"].take();
    assert_eq!(ToolResult(result).json()["output"], "Ask [REDACTED:email].");
    assert_eq!(task(&connect(&world, "wanda", "workflow-admin").await, &id).await, None);
}

#[tokio::test]
async fn cancelling_a_task_cancels_its_run() {
    let world = World::start("[mcp_server]\ndefault_wait_seconds = 0").await;
    world.answer_after(FOREVER);
    let plain = world.user("olga", &["operator"]);
    let olga = Client::try_connect(&plain, tasks()).await.unwrap();
    let id = start_task(&olga).await;

    let meta = json!({ "io.modelcontextprotocol/clientCapabilities": tasks() });
    plain.result("tasks/cancel", json!({ "taskId": id, "_meta": meta })).await;

    assert_eq!(task(&olga, &id).await.unwrap()["status"], "cancelled");
    assert_eq!(world.admin().items("/api/runs").await[0]["state"], "Cancelled");
    assert_eq!(
        world.activities(&["--user", "olga", "--kind", "change"]).pop().unwrap()["action"],
        "cancelRun"
    );
}

#[tokio::test]
async fn clients_hear_when_a_workflow_is_exposed_or_withdrawn() {
    let world = World::start("").await;
    let admin = world.admin();
    let mut stream = world.user("olga", &["operator"]).listen(json!({ "toolsListChanged": true })).await;

    let path = offer(&admin, "summary").await;
    assert_eq!(stream.next().await["method"], "notifications/tools/list_changed");
    admin.delete(&format!("{path}/mcp-exposure")).await.ok();
    assert_eq!(stream.next().await["method"], "notifications/tools/list_changed");
}

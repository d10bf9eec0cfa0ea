//! Streams of notifications, and what cancels a call.

use std::time::Duration;

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::mcp_server::{McpServer, notification};
use crate::support::{Answer, LEGACY, MODERN, Mcp, PATIENCE, Stream, Toolgate, eventually};

const TOOLS_CHANGED: &str = "notifications/tools/list_changed";

#[tokio::test]
async fn only_those_whose_list_changes_are_told_and_streams_end_with_the_server() {
    let server = McpServer::start(MODERN, |_| None);
    let rule = "[[access_rules]]\nname = 'Staff'\ntools = ['up_work']\nroles = ['staff']";
    let mut toolgate = Toolgate::start(&(server.config("up") + rule)).await;
    let (staff, admin) = (toolgate.user("sam", &["member", "staff"]), toolgate.admin());
    let mut modern = staff.listen(json!({ "toolsListChanged": true })).await;
    let mut legacy = Stream::of(staff.initialized(LEGACY, json!({})).await.http(Method::GET)).await;
    let mut unaffected = toolgate.member().listen(json!({ "toolsListChanged": true })).await;
    let mut uninterested = staff.listen(json!({ "promptsListChanged": true })).await;

    admin
        .put(&admin.path_of("/api/tools", "up_work").await, json!({ "description": "Reworded." }))
        .await
        .ok();

    let told = modern.next().await;
    assert_eq!(told["method"], TOOLS_CHANGED);
    assert_eq!(told["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], 1);
    assert_eq!(legacy.next().await["method"], TOOLS_CHANGED);
    assert!(toolgate.stop().await);
    for stream in [&mut modern, &mut unaffected, &mut uninterested] {
        assert_eq!(stream.next().await["result"]["resultType"], "complete");
    }
    assert_eq!(legacy.try_next().await, None);
}

#[tokio::test]
async fn a_stream_ends_when_its_token_no_longer_admits_it() {
    let role = |permissions| format!("[[roles]]\nname = 'guest'\npermissions = {permissions}");
    let toolgate = Toolgate::start(&role("['toolgate:use-mcp-server']")).await;
    let mut stream = toolgate.user("gil", &["guest"]).listen(json!({ "toolsListChanged": true })).await;

    toolgate.write("toolgate.toml", role("[]"));
    toolgate.reload().await;

    assert_eq!(stream.next().await["result"]["resultType"], "complete");
    assert_eq!(stream.try_next().await, None);
}

#[tokio::test]
pub async fn a_user_has_a_bounded_number_of_streams() {
    let toolgate = Toolgate::start("").await;
    let client = toolgate.member();
    let one_more = || client.request("subscriptions/listen", json!({ "notifications": {} }));
    let mut open = join_all((0..256).map(|_| client.listen(json!({})))).await;

    assert_eq!(Answer::of(one_more()).await.status, 429);
    toolgate.user("other", &["member"]).listen(json!({})).await;

    open.pop();
    eventually("a closed stream makes room", async || {
        one_more().send().await.unwrap().error_for_status().ok()
    })
    .await;
}

/// A legacy server whose calls take this long, with a call that has reached it.
async fn slow_call(
    delay: Duration,
    version: &'static str,
) -> (McpServer, Toolgate, Mcp, tokio::task::JoinHandle<Answer>) {
    let server = McpServer::start(LEGACY, move |asked| {
        asked.text("late").map(|reply| reply.after(delay)).filter(|_| asked.method() == "tools/call")
    });
    let toolgate = Toolgate::start(&server.config("up")).await;
    let member = toolgate.member();
    let client = if version == MODERN { member } else { member.initialized(version, json!({})).await };
    let call = tokio::spawn(Answer::of(client.request("tools/call", json!({ "name": "up_work" }))));
    eventually("the call arrives", async || server.received("tools/call").pop()).await;
    (server, toolgate, client, call)
}

async fn final_outcome(toolgate: &Toolgate) -> Value {
    let outcome =
        async || Some(toolgate.calls().pop()?["outcome"].take()).filter(|outcome| outcome != "in_progress");
    eventually("the call is over", outcome).await
}

async fn assert_cancelled(server: &McpServer, toolgate: &Toolgate) {
    let cancellation =
        eventually("the server is told", async || server.received("notifications/cancelled").pop()).await;
    assert_eq!(cancellation.json()["params"]["requestId"], server.received("tools/call")[0].json()["id"]);
    assert_eq!(final_outcome(toolgate).await, "cancelled");
}

#[tokio::test]
async fn a_modern_client_cancels_by_disconnecting() {
    let (server, toolgate, _, call) = slow_call(PATIENCE, MODERN).await;
    call.abort();
    assert_cancelled(&server, &toolgate).await;
}

#[tokio::test]
async fn a_legacy_client_cancels_by_saying_so_and_gets_no_response() {
    let (server, toolgate, client, call) = slow_call(PATIENCE, LEGACY).await;
    client.send(notification("cancelled", json!({ "requestId": 1 }))).await;
    assert_cancelled(&server, &toolgate).await;
    assert_eq!(call.await.unwrap().text, "");
}

#[tokio::test]
async fn a_legacy_call_outlives_its_connection_and_another_sessions_cancellation() {
    let (server, toolgate, client, call) = slow_call(Duration::from_secs(1), LEGACY).await;
    call.abort();
    client
        .initialized(LEGACY, json!({}))
        .await
        .send(notification("cancelled", json!({ "requestId": 1 })))
        .await;
    assert_eq!(final_outcome(&toolgate).await, "ok");
    assert!(server.received("notifications/cancelled").is_empty());
}

//! The rules of the revisions that open with `initialize`.

use reqwest::Method;
use serde_json::json;

use crate::support::mcp_server::McpServer;
use crate::support::{Answer, LEGACY, MODERN, Mcp, Toolgate, http_client};

fn bare(client: &Mcp, body: serde_json::Value) -> reqwest::RequestBuilder {
    http_client().post(&client.url).bearer_auth(&client.token).body(body.to_string())
}

#[tokio::test]
async fn each_revision_is_echoed_and_an_unknown_one_is_offered_the_newest() {
    let server = McpServer::start(MODERN, |_| None);
    let toolgate = Toolgate::start(&server.config("up")).await;
    let member = toolgate.member();

    for version in ["2025-03-26", "2025-06-18", LEGACY] {
        let client = member.initialized(version, json!({})).await;
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).await;
        assert_eq!(
            client.call("up_work", json!({})).await.0,
            json!({ "content": [{ "type": "text", "text": "done" }] })
        );
    }
    assert!(toolgate.calls().iter().all(|call| call["client"] == "tests"));

    let initialize = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": { "protocolVersion": "2020-01-01" } });
    assert_eq!(Answer::of(bare(&member, initialize)).await.ok()["result"]["protocolVersion"], LEGACY);
    let ping = || bare(&member, json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" }));
    assert_eq!(Answer::of(ping().header("mcp-protocol-version", "2020-01-01")).await.status, 400);
    assert_eq!(Answer::of(ping()).await.ok()["result"], json!({}), "no session or version is needed");
}

#[tokio::test]
async fn a_session_survives_a_restart_is_its_users_alone_and_ends_when_deleted() {
    let mut toolgate = Toolgate::start("").await;
    let client = toolgate.member().initialized(LEGACY, json!({})).await;
    let ping = async |client: &Mcp| Answer::of(client.request("ping", json!({}))).await.status;

    toolgate.restart().await;
    assert_eq!(ping(&client).await, 200);

    let mut other = client.clone();
    other.token = toolgate.token("other", &["member"]);
    assert_eq!(ping(&other).await, 404);

    assert_eq!(Answer::of(client.http(Method::DELETE)).await.status, 200);
    assert_eq!(ping(&client).await, 404);
}

#[tokio::test]
async fn get_and_delete_without_a_session_are_not_allowed() {
    let toolgate = Toolgate::start("").await;
    let client = toolgate.member();
    for method in [Method::GET, Method::DELETE] {
        assert_eq!(Answer::of(client.http(method)).await.status, 405);
    }
}

#[tokio::test]
async fn only_the_revision_that_has_batches_takes_them() {
    let toolgate = Toolgate::start("").await;
    let batch = json!([
        { "jsonrpc": "2.0", "id": "a", "method": "ping" },
        { "jsonrpc": "2.0", "method": "notifications/initialized" },
        { "jsonrpc": "2.0", "id": "b", "method": "tools/list" },
    ]);
    let send = async |version| {
        Answer::of(toolgate.member().initialized(version, json!({})).await.post().body(batch.to_string()))
            .await
    };

    let replies = json!([{ "jsonrpc": "2.0", "id": "a", "result": {} }, { "jsonrpc": "2.0", "id": "b", "result": { "tools": [] } }]);
    assert_eq!(send("2025-03-26").await.ok(), replies);
    assert_eq!(send("2025-06-18").await.status, 400);
}

#[tokio::test]
async fn a_result_is_put_in_a_form_that_the_clients_revision_has() {
    let link = json!({ "type": "resource_link", "name": "Docs", "uri": "https://example.com/docs" });
    let result = json!({ "content": [link], "structuredContent": [1, 2], "resultType": "complete" });
    let server = McpServer::start(MODERN, move |asked| {
        asked.result(result.clone()).filter(|_| asked.method() == "tools/call")
    });
    let toolgate = Toolgate::start(&server.config("up")).await;
    let call = async |version| {
        toolgate.member().initialized(version, json!({})).await.call("up_work", json!({})).await
    };

    assert_eq!(call(LEGACY).await.0, json!({ "content": [link], "structuredContent": { "result": [1, 2] } }));
    assert_eq!(call("2025-03-26").await.json(), link);
}

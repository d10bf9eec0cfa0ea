//! The rules of the revision 2026-07-28.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::support::mcp_server::McpServer;
use crate::support::{Answer, MODERN, Toolgate};

/// The request with one header replaced, or removed.
fn with_header(request: RequestBuilder, name: &'static str, value: Option<&str>) -> RequestBuilder {
    let (client, request) = request.build_split();
    let mut request = request.unwrap();
    request.headers_mut().remove(name);
    value
        .into_iter()
        .fold(RequestBuilder::from_parts(client, request), |request, value| request.header(name, value))
}

async fn refusal(request: RequestBuilder) -> (u16, i64) {
    let answer = Answer::of(request).await;
    assert_eq!(answer.body["id"], 1);
    (answer.status, answer.body["error"]["code"].as_i64().unwrap())
}

#[tokio::test]
async fn a_call_is_answered_as_plain_json_with_no_session_and_recorded_under_the_clients_name() {
    let server = McpServer::start(MODERN, |_| None);
    let toolgate = Toolgate::start(&server.config("up")).await;
    let meta = json!({ "io.modelcontextprotocol/clientInfo": { "name": "é".repeat(500), "version": "1" } });

    let answer =
        Answer::of(toolgate.member().request("tools/call", json!({ "name": "up_work", "_meta": meta })))
            .await;

    assert_eq!((answer.header("content-type"), answer.header("mcp-session-id")), ("application/json", ""));
    assert_eq!(answer.body["result"]["resultType"], "complete");
    assert_eq!(answer.body["result"]["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "toolgate");
    assert_eq!(toolgate.calls()[0]["client"], "é".repeat(50));
}

#[tokio::test]
async fn a_long_list_is_one_private_page_without_a_cursor() {
    let tools: Value = (0..1500).map(|index| json!({ "name": format!("tool{index}") })).collect();
    let server = McpServer::start(MODERN, move |asked| {
        asked.result(json!({ "tools": tools })).filter(|_| asked.method() == "tools/list")
    });
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member();
    client.wait_for_tool("up_tool0").await;

    let list = client.result("tools/list", json!({})).await;

    assert_eq!(list["tools"].as_array().unwrap().len(), 1500);
    assert_eq!(
        (list.get("nextCursor"), &list["cacheScope"], &list["ttlMs"]),
        (None, &json!("private"), &json!(0))
    );
}

#[tokio::test]
async fn headers_and_meta_must_be_there_and_agree() {
    let toolgate = Toolgate::start("").await;
    let client = toolgate.member();
    let call = || client.request("tools/call", json!({ "name": "any" }));

    for name in ["mcp-protocol-version", "mcp-method", "mcp-name"] {
        for value in [None, Some("other"), Some("=?base64?!?=")] {
            assert_eq!(refusal(with_header(call(), name, value)).await, (400, -32020), "{name}: {value:?}");
        }
    }
    let encoded = Answer::of(with_header(call(), "mcp-name", Some("=?base64?YW55?="))).await;
    assert_eq!(encoded.ok()["result"]["isError"], true);

    let with_meta = |meta: Value| {
        call().body(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "any", "_meta": meta } }).to_string())
    };
    let version = |version| json!({ "io.modelcontextprotocol/protocolVersion": version });
    assert_eq!(refusal(with_meta(json!({}))).await, (400, -32602));
    assert_eq!(refusal(with_meta(version(MODERN))).await, (400, -32602));
    let future = with_header(with_meta(version("2099-01-01")), "mcp-protocol-version", Some("2099-01-01"));
    let error = Answer::of(future).await.body["error"].take();
    assert_eq!((&error["code"], &error["data"]["requested"]), (&json!(-32022), &json!("2099-01-01")));
    assert_eq!(
        error["data"]["supported"],
        client.result("server/discover", json!({})).await["supportedVersions"]
    );
}

#[tokio::test]
async fn the_methods_of_the_legacy_era_are_not_found() {
    let toolgate = Toolgate::start("").await;
    let client = toolgate.member();
    for method in ["initialize", "ping", "logging/setLevel", "resources/subscribe", "made/up"] {
        assert_eq!(refusal(client.request(method, json!({}))).await, (404, -32601), "{method}");
    }
}

#[tokio::test]
async fn a_mirrored_argument_is_checked_and_sent_on_but_reveals_no_forbidden_tool() {
    let server = McpServer::start(MODERN, |asked| {
        let properties = json!({ "region": { "type": "string", "x-mcp-header": "Region" } });
        let tools =
            json!([{ "name": "work", "inputSchema": { "type": "object", "properties": properties } }]);
        asked.result(json!({ "tools": tools })).filter(|_| asked.method() == "tools/list")
    });
    let rule = "[[access_rules]]\nname = 'Staff'\ntools = ['up_work']\nroles = ['staff']";
    let toolgate = Toolgate::start(&(server.config("up") + rule)).await;
    let staff = toolgate.user("sam", &["member", "staff"]);
    let call =
        || staff.request("tools/call", json!({ "name": "up_work", "arguments": { "region": "Zürich" } }));

    assert_eq!(refusal(call()).await, (400, -32020));
    assert_eq!(refusal(call().header("mcp-param-region", "Bern")).await, (400, -32020));
    Answer::of(call().header("mcp-param-region", "=?base64?WsO8cmljaA==?=")).await.ok();
    assert_eq!(server.received("tools/call")[0].header("mcp-param-region"), Some("=?base64?WsO8cmljaA==?="));

    toolgate.member().call("up_work", json!({ "region": "Zürich" })).await.failure("not_found");
}

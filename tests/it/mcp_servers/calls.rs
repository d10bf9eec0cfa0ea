//! What passes between a client and a server during a call.

use serde_json::json;

use crate::support::mcp_server::{McpServer, events, notification, text_result};
use crate::support::{LEGACY, MODERN, PATIENCE, Reply, Stream, Toolgate};

#[tokio::test]
async fn a_call_to_a_modern_server_is_one_request_to_the_url_as_configured_and_keeps_unknown_fields() {
    let result = json!({ "content": [{ "type": "hologram", "depth": 1.50 }], "novel": 12345678901234567890123_u128, "_meta": { "a.b/c": 1 } });
    let sent = result.clone();
    let server = McpServer::start(MODERN, move |asked| {
        asked.result(sent.clone()).filter(|_| asked.method() == "tools/call")
    });
    let toolgate = Toolgate::start(&(server.config("up") + "path = '/v2/agent'")).await;
    let (client, before) = (toolgate.member(), server.upstream.received().len());

    let params =
        json!({ "name": "up_work", "arguments": { "a": 1 }, "_meta": { "traceparent": "00-1-2-01" } });
    let got = client.result("tools/call", params).await;

    assert_eq!(
        (&got["content"], &got["novel"], &got["_meta"]["a.b/c"]),
        (&result["content"], &result["novel"], &json!(1))
    );
    let [request] = &server.upstream.received()[before..] else { panic!("not exactly one request") };
    assert_eq!(request.line(), "POST /v2/agent");
    let headers =
        ["mcp-protocol-version", "mcp-method", "mcp-name", "authorization"].map(|name| request.header(name));
    assert_eq!(headers, [Some(MODERN), Some("tools/call"), Some("work"), None]);
    let params = &request.json()["params"];
    assert_eq!(
        (&params["arguments"], &params["_meta"]["traceparent"]),
        (&json!({ "a": 1 }), &json!("00-1-2-01"))
    );
}

#[tokio::test]
async fn progress_and_wanted_logs_come_before_the_result_without_the_resources_credential() {
    for version in [MODERN, LEGACY] {
        let server = McpServer::start(version, |asked| {
            let key = asked.http.header("x-api-key").unwrap();
            let token = &asked.params()["_meta"]["progressToken"];
            let messages = [
                notification("progress", json!({ "progressToken": token, "progress": 1, "message": key })),
                notification("message", json!({ "level": "info", "data": "chatter" })),
                notification("message", json!({ "level": "error", "data": key })),
                asked.response(text_result(key)),
            ];
            events(&messages).filter(|_| asked.method() == "tools/call")
        });
        let toolgate =
            Toolgate::start(&(server.config("up") + "headers = { X-Api-Key = 'a-long-secret' }")).await;
        let modern = toolgate.member();
        let legacy = modern.initialized(LEGACY, json!({})).await;
        legacy.result("logging/setLevel", json!({ "level": "warning" })).await;

        for client in [&modern, &legacy] {
            let meta = json!({ "progressToken": "mine", "io.modelcontextprotocol/logLevel": "warning" });
            let mut stream =
                Stream::of(client.request("tools/call", json!({ "name": "up_work", "_meta": meta }))).await;
            assert_eq!(
                stream.next().await["params"],
                json!({ "progressToken": "mine", "progress": 1, "message": "[credential]" })
            );
            assert_eq!(stream.next().await["params"], json!({ "level": "error", "data": "[credential]" }));
            assert_eq!(stream.next().await["result"]["content"][0]["text"], "[credential]");
            assert_eq!(stream.try_next().await, None);
        }
        let quiet = modern.request("tools/call", json!({ "name": "up_work" })).send().await.unwrap();
        assert_eq!(quiet.headers()["content-type"], "application/json");
    }
}

#[tokio::test]
async fn whatever_goes_wrong_at_the_server_is_a_tool_error_and_the_call_is_not_repeated() {
    for version in [MODERN, LEGACY] {
        let server =
            McpServer::start(version, |asked| match asked.params()["arguments"]["fault"].as_str()? {
                "error" => asked.error(json!({ "code": -32603, "message": "Out of ink." })),
                "status" => Some(Reply::empty(500)),
                "refusal" => Some(Reply::empty(400)),
                "html" => Some(Reply::new("text/html", "<p>Sign in</p>")),
                "cut" => events(&[]),
                "task" => asked.result(json!({ "resultType": "task" })),
                _ => asked.text("late").map(|reply| reply.after(PATIENCE)),
            });
        let toolgate = Toolgate::start(&(server.config("up") + "timeout_seconds = 2")).await;
        let client = toolgate.member();
        let faults = [
            ("error", "Out of ink."),
            ("status", "500"),
            ("refusal", "400"),
            ("html", "without an MCP result"),
            ("cut", "may have acted"),
            ("task", "unknown resultType"),
            ("slow", "within 2 seconds"),
        ];
        for (fault, explanation) in faults {
            let error = client.call("up_work", json!({ "fault": fault })).await.error("upstream_error");
            assert!(error.contains(explanation), "{version}, {fault}: {error}");
        }
        assert_eq!(server.received("tools/call").len(), faults.len());
    }
}

#[tokio::test]
async fn a_tools_own_error_passes_unchanged_and_is_recorded_as_one() {
    let server = McpServer::start(MODERN, |asked| {
        asked.result(json!({ "content": [], "isError": true })).filter(|_| asked.method() == "tools/call")
    });
    let toolgate = Toolgate::start(&server.config("up")).await;

    assert_eq!(toolgate.member().call("up_work", json!({})).await.0["isError"], true);
    assert_eq!(toolgate.calls()[0]["outcome"], "tool_error");
}

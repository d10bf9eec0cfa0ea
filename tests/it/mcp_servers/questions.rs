//! Elicitation, sampling and roots, between clients and servers of either era.

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::mcp_server::{McpServer, events, text_result};
use crate::support::{LEGACY, MODERN, Mcp, Reply, Stream, ToolResult, Toolgate};

const METHODS: [&str; 3] = ["elicitation/create", "sampling/createMessage", "roots/list"];

fn capabilities() -> Value {
    json!({ "elicitation": { "form": {}, "url": {} }, "sampling": {}, "roots": {} })
}

/// Its tool asks the question that the argument `ask` names, and returns the answer.
fn asking(version: &'static str) -> McpServer {
    let (open_call, answer) = (Mutex::new(Value::Null), Mutex::new(None));
    McpServer::start(version, move |asked| {
        let mut question =
            json!({ "method": asked.params()["arguments"]["ask"], "params": { "message": "Well?" } });
        let keep_open = |data: String| {
            Some(Reply::new("text/event-stream", format!("id: 1\nretry: 50\ndata: {data}\n\n")))
        };
        match (version, asked.method()) {
            (MODERN, "tools/call") if asked.params()["requestState"] == "its own" => {
                asked.text(&asked.params()["inputResponses"]["only"].to_string())
            }
            (MODERN, "tools/call") => asked.result(
                json!({ "resultType": "input_required", "inputRequests": { "only": question }, "requestState": "its own" }),
            ),
            (_, "tools/call") => {
                *open_call.lock() = asked.message["id"].clone();
                (question["jsonrpc"], question["id"]) = ("2.0".into(), "q".into());
                keep_open(question.to_string())
            }
            (_, "") if asked.message["id"] == "q" => {
                *answer.lock() = Some(asked.message.get("result").unwrap_or(&asked.message["error"]).to_string());
                None
            }
            (_, "GET") if asked.http.header("last-event-id").is_some() => match answer.lock().take() {
                Some(answer) => events(&[json!({ "jsonrpc": "2.0", "id": *open_call.lock(), "result": text_result(&answer) })]),
                None => keep_open(String::new()),
            },
            _ => None,
        }
    })
}

fn call(method: &str) -> Value {
    let meta = json!({ "io.modelcontextprotocol/clientCapabilities": capabilities() });
    json!({ "name": "up_work", "arguments": { "ask": method }, "_meta": meta })
}

/// Makes the call as a modern client, and returns it again with `answer` to its one question.
async fn retry_with(client: &Mcp, method: &str, answer: Value) -> Value {
    let asking = client.result("tools/call", call(method)).await;
    assert_eq!(asking["resultType"], "input_required");
    let (key, question) = asking["inputRequests"].as_object().unwrap().iter().next().unwrap();
    assert_eq!(question["method"], method);
    let mut retry = call(method);
    (retry["inputResponses"], retry["requestState"]) =
        (json!({ key: answer }), asking["requestState"].clone());
    retry
}

#[tokio::test]
async fn a_client_of_either_era_answers_a_server_of_either_era() {
    for version in [MODERN, LEGACY] {
        let server = asking(version);
        let toolgate = Toolgate::start(&server.config("up")).await;
        let modern = toolgate.member();
        let legacy = modern.initialized(LEGACY, capabilities()).await;
        for method in METHODS {
            let answer = json!({ "to": method });

            let retry = retry_with(&modern, method, answer.clone()).await;
            assert_eq!(ToolResult(modern.result("tools/call", retry).await).json(), answer);

            let mut stream = Stream::of(legacy.request("tools/call", call(method))).await;
            let question = stream.next().await;
            assert_eq!(
                (&question["method"], &question["params"]["message"]),
                (&json!(method), &json!("Well?"))
            );
            let stranger = modern.initialized(LEGACY, capabilities()).await;
            stranger.send(json!({ "jsonrpc": "2.0", "id": question["id"], "result": { "from": "another session" } })).await;
            legacy.send(json!({ "jsonrpc": "2.0", "id": question["id"], "result": answer })).await;
            assert_eq!(ToolResult(stream.next().await["result"].take()).json(), answer);
        }
    }
}

#[tokio::test]
async fn a_request_state_is_good_only_for_its_own_user_and_untouched() {
    let server = asking(MODERN);
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member();
    let mut retry = retry_with(&client, METHODS[0], json!({})).await;

    assert_eq!(toolgate.user("other", &["member"]).error("tools/call", retry.clone()).await["code"], -32602);
    retry["requestState"] = "its own".into();
    assert_eq!(client.error("tools/call", retry).await["code"], -32602);
    assert_eq!(server.received("tools/call").len(), 1);
}

#[tokio::test]
async fn a_legacy_servers_open_call_is_continued_once_and_only_with_its_own_arguments() {
    let server = asking(LEGACY);
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member();
    let retry = retry_with(&client, METHODS[0], json!({ "action": "decline" })).await;
    let send = async |params: Value| ToolResult(client.result("tools/call", params).await);
    let (mut altered, mut unanswered) = (retry.clone(), retry.clone());
    (altered["arguments"]["more"], unanswered["inputResponses"]) = (1.into(), json!({}));

    send(altered).await.failure("invalid_arguments");
    assert_eq!(send(unanswered).await.0["resultType"], "input_required");
    assert_eq!(send(retry.clone()).await.json()["action"], "decline");
    send(retry).await.failure("invalid_arguments");
    assert_eq!(server.received("tools/call").len(), 1);
}

#[tokio::test]
async fn a_client_is_never_asked_what_it_did_not_declare() {
    let (legacy, modern) = (asking(LEGACY), asking(MODERN));
    let toolgate = Toolgate::start(&(legacy.config("old") + &modern.config("new"))).await;
    let client =
        toolgate.member().initialized(LEGACY, json!({ "roots": {}, "experimental": { "x": {} } })).await;
    let ask = json!({ "ask": METHODS[1] });

    assert_eq!(client.call("old_work", ask.clone()).await.json()["code"], -32601);
    assert_eq!(
        legacy.received("initialize").pop().unwrap().json()["params"]["capabilities"],
        json!({ "roots": {} })
    );
    assert!(client.call("new_work", ask).await.error("upstream_error").contains(METHODS[1]));
}

#[tokio::test]
async fn a_legacy_servers_demand_to_open_a_link_reaches_a_client_of_either_era() {
    let link = json!({ "mode": "url", "url": "https://example.com/connect", "message": "Connect.", "elicitationId": "1" });
    let error = json!({ "code": -32042, "message": "Open this first.", "data": { "elicitations": [link] } });
    let sent = error.clone();
    let server = McpServer::start(LEGACY, move |asked| {
        asked.error(sent.clone()).filter(|_| asked.method() == "tools/call")
    });
    let toolgate = Toolgate::start(&server.config("up")).await;
    let modern = toolgate.member();

    assert_eq!(
        modern.initialized(LEGACY, capabilities()).await.error("tools/call", call(METHODS[0])).await,
        error
    );
    let declined = retry_with(&modern, METHODS[0], json!({ "action": "decline" })).await;
    assert!(
        ToolResult(modern.result("tools/call", declined).await)
            .error("upstream_error")
            .contains("did not open")
    );
    assert_eq!(modern.call("up_work", json!({})).await.failure("upstream_error")["body"], error);
}

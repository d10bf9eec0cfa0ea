//! Sessions with legacy servers.

use std::collections::HashMap;

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::json;

use crate::support::mcp_server::{McpServer, events, notification, text_result};
use crate::support::{Answer, LEGACY, MODERN, Mcp, PATIENCE, Reply, Setup, Toolgate, Upstream, eventually};

/// Counts the calls of each session.
fn counter() -> McpServer {
    let counts = Mutex::new(HashMap::<String, u32>::new());
    McpServer::start(LEGACY, move |asked| {
        let session = asked.http.header("mcp-session-id").filter(|_| asked.method() == "tools/call")?;
        asked.text(
            &counts.lock().entry(session.into()).and_modify(|count| *count += 1).or_insert(1).to_string(),
        )
    })
}

async fn count(client: &Mcp) -> u32 {
    client.call("up_work", json!({})).await.text().parse().unwrap()
}

#[tokio::test]
async fn each_user_and_each_client_session_has_its_own_session_and_keeps_it() {
    let server = counter();
    let toolgate = Toolgate::start(&server.config("up")).await;
    let (ann, bob) = (toolgate.user("ann", &["member"]), toolgate.user("bob", &["member"]));
    let (desk, phone) = (ann.initialized(LEGACY, json!({})).await, ann.initialized(LEGACY, json!({})).await);

    for round in 1..=3 {
        for client in [&ann, &bob, &desk, &phone] {
            assert_eq!(count(client).await, round);
        }
    }
}

#[tokio::test]
async fn a_session_that_the_server_has_forgotten_is_opened_again() {
    let server = counter();
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member();
    assert_eq!([count(&client).await, count(&client).await], [1, 2]);

    server.forget_sessions();

    assert_eq!([count(&client).await, count(&client).await], [1, 2]);
}

#[tokio::test]
async fn a_server_that_is_replaced_by_one_of_the_other_era_is_followed() {
    let server = McpServer::start(MODERN, |_| None);
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member();
    assert_eq!(client.call("up_work", json!({})).await.text(), "done");

    server.upstream.answer(|request| match request.header("mcp-protocol-version") {
        Some(MODERN) => Reply::new("text/plain", "Bad Request: Unsupported protocol version").status(400),
        _ => {
            let result =
                json!({ "protocolVersion": LEGACY, "content": [{ "type": "text", "text": "older" }] });
            Reply::json(json!({ "jsonrpc": "2.0", "id": request.json()["id"], "result": result }))
        }
    });

    assert_eq!(client.call("up_work", json!({})).await.text(), "older");
}

#[tokio::test]
async fn a_changed_root_is_announced_to_the_clients_own_session() {
    let server = counter();
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member().initialized(LEGACY, json!({ "roots": { "listChanged": true } })).await;
    count(&client).await;

    client.send(notification("roots/list_changed", json!({}))).await;

    let told =
        eventually("the server is told", async || server.received("notifications/roots/list_changed").pop())
            .await;
    assert_eq!(told.header("mcp-session-id"), server.received("tools/call")[0].header("mcp-session-id"));
}

#[tokio::test]
async fn a_server_that_never_keeps_a_session_is_asked_only_twice() {
    let server =
        McpServer::start(LEGACY, |asked| (asked.method() == "tools/call").then(|| Reply::empty(404)));
    let toolgate = Toolgate::start(&server.config("up")).await;

    assert_eq!(toolgate.member().call("up_work", json!({})).await.failure("upstream_error")["status"], 404);
    assert_eq!(server.received("tools/call").len(), 2);
}

#[tokio::test]
async fn a_session_is_ended_with_its_client_and_the_rest_with_toolgate() {
    let server = counter();
    let mut toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member().initialized(LEGACY, json!({})).await;
    let ended = || server.upstream.received().into_iter().filter(|request| request.method == "DELETE");
    count(&client).await;
    count(&toolgate.member()).await;

    Answer::of(client.http(Method::DELETE)).await.ok();
    let first = eventually("the session is ended", async || ended().next()).await;
    assert_eq!(first.header("mcp-session-id"), server.received("tools/call")[0].header("mcp-session-id"));

    assert!(toolgate.stop().await);
    assert_eq!(ended().count(), 3);
}

#[tokio::test]
async fn a_reply_stream_that_the_server_closes_early_is_resumed() {
    let open_request = Mutex::new(None);
    let server =
        McpServer::start(LEGACY, move |asked| match (asked.method(), asked.http.header("last-event-id")) {
            ("tools/call", _) => {
                *open_request.lock() = Some(asked.response(text_result("resumed")));
                Some(Reply::new("text/event-stream", ": hello\r\n\r\nid: 7\r\nretry: 10\r\ndata:\r\n\r\n"))
            }
            ("GET", Some("7")) => events(open_request.lock().take().as_slice()),
            _ => None,
        });
    let toolgate = Toolgate::start(&server.config("up")).await;

    assert_eq!(toolgate.member().call("up_work", json!({})).await.text(), "resumed");
}

#[tokio::test]
async fn a_notification_stream_that_is_missing_or_never_served_holds_nothing_up() {
    for stream in [Reply::empty(404), Reply::empty(200).after(PATIENCE * 2)] {
        let server = McpServer::start(LEGACY, move |asked| (asked.method() == "GET").then(|| stream.clone()));
        let toolgate = Toolgate::start(&server.config("up")).await;
        let client = toolgate.member();
        client.wait_for_tool("up_work").await;

        assert_eq!(client.call("up_work", json!({})).await.text(), "done");
    }
}

#[tokio::test]
async fn an_http_sse_server_cannot_have_credentials_posted_to_another_origin() {
    let elsewhere = Upstream::start();
    let announcement = format!("event: endpoint\ndata: {}/messages\n\n", elsewhere.url);
    let server = Upstream::answering(move |request| match &*request.method {
        "GET" => Reply::new("text/event-stream", announcement.clone()),
        _ => Reply::empty(405),
    });
    let config =
        format!("[[resources]]\nname = 'up'\nbase_url = '{}'\nheaders = {{ X-Key = 'secret' }}", server.url);

    let check = Setup::new(&config).run(&["check"]);

    assert!(check.stderr.contains("no endpoint on its own origin"), "{check:?}");
    assert!(elsewhere.received().is_empty());
}

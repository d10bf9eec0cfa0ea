//! How much may be going on at once.

use std::sync::OnceLock;

use super::setups::*;
use super::*;
use crate::runs::Run;
use crate::support::mcp_server::{McpServer, events, text_result};
use crate::support::{LEGACY, ModelServer, RawServer, Received, Say, Stream, Wire};

/// Of one call more than `row` allows, the last must arrive only once the gate is open.
async fn assert_last_waits(row: &str, upstream: &RawServer, gate: &OnceLock<()>) {
    let arrived = async |count: usize| (upstream.heads().len() >= count).then_some(());
    eventually("the first calls arrive", async || arrived(limit(row)).await).await;
    // Time for one too many to show itself.
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert_eq!(upstream.heads().len(), limit(row));

    gate.set(()).unwrap();
    eventually("the last call arrives", async || arrived(limit(row) + 1).await).await;
}

#[tokio::test]
pub async fn one_approved_call_too_many_waits() {
    let ((upstream, gate), row) = (gated(), "Approved calls running at once");
    let toolgate = holding(&upstream.url, "").start().await;
    let (admin, member) = (toolgate.admin(), toolgate.member());

    for id in 0..=limit(row) {
        admin.post(&format!("{}/approve", hold(&member, id).await), json!({})).await.ok();
    }

    assert_last_waits(row, &upstream, &gate).await;
}

#[tokio::test]
pub async fn one_call_too_many_of_a_reply_waits() {
    let ((upstream, gate), model) = (gated(), ModelServer::start(Wire::OpenAi));
    let config = format!(
        "{OPEN}\n[[agents]]\nname = 'clerk'\nmodel = 'main'\n[[workflows]]\nname = 'think'\ndefault_agent = 'clerk'
         [[workflows.steps]]\nname = 'think'\nkind = 'model'\nprompt = 'Do it.'\ntools = [{{ tool = 'api_get' }}]{}",
        model.config("main")
    );
    let (toolgate, row) =
        (api_at(&upstream.url, &config).start().await, "Calls of one reply running at once");
    let calls = (0..=limit(row))
        .fold(Say::text(""), |say, id| say.and_call("api_get", json!({ "id": id.to_string() })));
    model.script([calls, Say::text("Done.")]);

    Run::start(&toolgate.admin(), "think", json!({})).await;

    assert_last_waits(row, &upstream, &gate).await;
}

#[tokio::test]
pub async fn one_question_too_many_is_declined() {
    let most = limit("Questions open at once in one call");
    let server = McpServer::start(LEGACY, move |asked| {
        let questions =
            (0..=most).map(|id| json!({ "jsonrpc": "2.0", "id": format!("q{id}"), "method": "roots/list" }));
        let messages = Vec::from_iter(questions.chain([asked.response(text_result("done"))]));
        events(&messages).filter(|_| asked.method() == "tools/call")
    });
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member().initialized(LEGACY, json!({ "roots": {} })).await;
    client.wait_for_tool("up_work").await;

    let mut stream = Stream::of(client.request("tools/call", json!({ "name": "up_work" }))).await;
    let mut asked = 0;
    while stream.next().await["method"] == "roots/list" {
        asked += 1;
    }

    assert_eq!(asked, most);
    let answer = async || {
        let posted = server.upstream.received().into_iter().filter(|request| request.method == "POST");
        posted.map(|request| request.json()).find(|message| message["id"] == format!("q{most}"))
    };
    assert!(eventually("the last is answered", answer).await["error"].is_object());
}

#[tokio::test]
pub async fn one_session_too_many_with_a_server_ends_the_longest_idle() {
    let server = McpServer::start(LEGACY, |_| None);
    let toolgate = Toolgate::start(&server.config("up")).await;
    let member = toolgate.member();
    member.wait_for_tool("up_work").await;
    let call = async |client: &Mcp| client.call("up_work", json!({})).await.outcome().unwrap();
    let mut clients = Vec::new();

    for number in 0..=limit("Sessions with one server") {
        clients.push(member.initialized(LEGACY, json!({})).await);
        call(&clients[number]).await;
    }

    call(&clients[1]).await;
    call(&clients[0]).await;
    let calls = server.received("tools/call");
    let sessions = Vec::from_iter(calls.iter().map(|call| call.header("mcp-session-id").unwrap()));
    assert_eq!(sessions[clients.len()], sessions[1]);
    assert_ne!(sessions[clients.len() + 1], sessions[0]);
    let is_end = |request: &Received| {
        request.method == "DELETE" && request.header("mcp-session-id") == Some(sessions[0])
    };
    eventually("the first is ended", async || server.upstream.received().into_iter().find(is_end)).await;
}

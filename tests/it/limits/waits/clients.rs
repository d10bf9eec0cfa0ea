//! How long a caller is waited for, or kept waiting.

use reqwest::Method;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::*;

#[tokio::main(flavor = "current_thread")]
pub async fn one_that_does_not_read_is_hung_up_on() {
    // More than the sockets' buffers hold.
    const BYTES: usize = 8 << 20;
    if cfg!(not(target_os = "linux")) {
        return;
    }
    let upstream = Upstream::answering(|_| Reply::new("text/plain", letters(BYTES)));
    let toolgate = api_at(&upstream.url, OPEN).start().await;
    let (admin, token) = (toolgate.admin(), toolgate.member().token);
    let holds_it = async || {
        let metrics = admin.get("/metrics").await.text;
        let bytes = |line: &str| line.strip_prefix("toolgate_request_bytes ")?.parse::<usize>().ok();
        metrics.lines().find_map(bytes).unwrap() >= BYTES
    };
    let params = json!({ "name": "api_get", "arguments": { "id": "1" } });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }).to_string();
    let request = format!(
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {token}\r\ncontent-length: {}\r\n\r\n{call}",
        call.len()
    );
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(64 << 10).unwrap();
    let mut connection = socket.connect(toolgate.url.replace("http://", "").parse().unwrap()).await.unwrap();

    lasts("A client that is silent, or does not read", async {
        connection.write_all(request.as_bytes()).await.unwrap();
        until(holds_it).await;
        until(async || !holds_it().await).await;
    })
    .await;

    let mut received = Vec::new();
    tokio::time::timeout(PATIENCE, connection.read_to_end(&mut received)).await.unwrap().ok();
    assert!(received.len() < BYTES);
}

#[tokio::main(flavor = "current_thread")]
pub async fn a_repeated_call_stops_waiting_for_its_step_up() {
    let upstream = Upstream::start();
    let toolgate = stepping_up(&upstream.url).start().await;
    let meta = json!({ "io.modelcontextprotocol/clientCapabilities": { "elicitation": { "url": {} } } });
    let (member, mut call) =
        (toolgate.member(), json!({ "name": "api_get", "arguments": { "id": "1" }, "_meta": meta }));
    let asked = member.result("tools/call", call.clone()).await;
    let question = asked["inputRequests"].as_object().unwrap().keys().next().unwrap();
    call["inputResponses"] = json!({ question: { "action": "accept" } });

    let repeat = result(member.request("tools/call", call).timeout(NEVER));

    lasts("A repeated call's wait for its step-up", repeat).await.failure("step_up_required");
    assert!(upstream.received().is_empty());
}

#[tokio::main(flavor = "current_thread")]
pub async fn a_stop_cuts_off_a_call() {
    let upstream = hanging();
    let changing = "{ openapi: 3.1.0, paths: { '/{id}': { post: { operationId: get, parameters: [{ name: id, in: path }] } } } }";
    let mut toolgate = api_at(&upstream.url, OPEN).file("api.yaml", changing).start().await;
    let call = get(&toolgate.member());
    let call = tokio::spawn(async { call.send().await?.text().await });
    eventually("the call is forwarded", async || upstream.received().pop()).await;

    let cut_off = async {
        toolgate.signal("TERM");
        call.await.unwrap()
    };

    lasts("Finishing calls at a stop", cut_off).await.unwrap_err();
    assert!(toolgate.stop().await);
    toolgate.start_again().await;
    assert!(toolgate.log().contains("The last stop cut off 1 call."));
    assert_eq!(toolgate.calls()[0]["outcome"], "unknown");
}

#[tokio::main(flavor = "current_thread")]
pub async fn a_change_gives_up_on_a_locked_database() {
    let toolgate = Toolgate::start("").await;
    let (admin, other_process) = (toolgate.admin(), database(&toolgate, "toolgate"));
    let change = || Answer::of(admin.request(Method::POST, "/api/roles").json(&json!({ "name": "new" })));
    other_process.execute_batch("BEGIN IMMEDIATE").unwrap();

    lasts("Waiting for another process's write", change()).await.problem(503);

    drop(other_process);
    change().await.ok();
}

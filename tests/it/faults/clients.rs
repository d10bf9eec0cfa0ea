use std::io::Write;

use futures_util::future::join_all;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::{expense_id, get_expense, get_in_batch, start, wait_for_metric};
use crate::support::mcp_server::{McpServer, events, notification, text_result};
use crate::support::{Answer, MODERN, PATIENCE, RawServer, Toolgate};

/// Answers with as many megabytes as the expense's id, less one.
fn sized_upstream() -> RawServer {
    RawServer::start(|head, mut connection| {
        RawServer::begin_reply(&mut connection, "")?;
        write!(connection, "\"{}\"", "x".repeat((expense_id(head) as usize - 1) << 20))
    })
}

async fn send(toolgate: &Toolgate, text: &str) -> TcpStream {
    let mut connection = TcpStream::connect(toolgate.url.replace("http://", "")).await.unwrap();
    connection.write_all(text.as_bytes()).await.unwrap();
    connection
}

fn head(token: &str, length: usize) -> String {
    format!(
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {token}\r\ncontent-length: {length}\r\n\r\n"
    )
}

#[tokio::test]
pub async fn clients_that_never_finish_a_head_hold_up_nobody_and_are_hung_up_on() {
    let toolgate = start("", &sized_upstream(), "").await;
    let member = toolgate.member();
    let after_a_whole_request = "GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\nGET /hea";
    let starts = ["", "POST /mcp HTTP/1.1\r\nhost: loc", after_a_whole_request].repeat(30);
    let slow = join_all(starts.iter().map(|text| send(&toolgate, text))).await;

    get_expense(&member, 1).await.text();

    for mut connection in slow {
        tokio::time::timeout(PATIENCE, connection.read_to_end(&mut Vec::new())).await.unwrap().ok();
    }
}

#[tokio::test]
async fn clients_that_vanish_halfway_through_a_body_give_their_places_back() {
    let toolgate = start("load.max_megabytes = 1", &sized_upstream(), "").await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let half = head(&member.token, 2 << 20) + &" ".repeat(1 << 20);

    let vanishing = send(&toolgate, &half).await;
    wait_for_metric(&admin, "toolgate_request_bytes", |bytes| bytes == 1 << 20).await;
    Answer::of(member.request("tools/list", json!({}))).await.problem(429);
    drop(vanishing);

    wait_for_metric(&admin, "toolgate_requests_in_progress", |requests| requests == 0).await;
    wait_for_metric(&admin, "toolgate_request_bytes", |bytes| bytes == 0).await;
    get_expense(&member, 1).await.text();
}

#[tokio::test]
pub async fn replies_that_nobody_reads_count_against_their_tenant_alone() {
    let toolgate = start("load.max_megabytes = 20", &sized_upstream(), "").await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let outsider = toolgate.mcp(&toolgate.token_with("bob", &["member"], &["--tenant", "acme"]));
    let params = json!({ "name": "expenses_getExpense", "arguments": { "id": 17 } });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }).to_string();

    let not_reading = send(&toolgate, &(head(&member.token, call.len()) + &call)).await;
    wait_for_metric(&admin, "toolgate_request_bytes", |bytes| bytes > 16 << 20).await;
    Answer::of(member.request("tools/list", json!({}))).await.problem(429);
    assert_eq!(get_expense(&outsider, 2).await.text().len(), (1 << 20) + 2);
    drop(not_reading);

    wait_for_metric(&admin, "toolgate_request_bytes", |bytes| bytes == 0).await;
    get_expense(&member, 1).await.text();
}

#[tokio::test]
async fn a_result_that_ends_a_stream_counts_until_it_is_read() {
    let server = McpServer::start(MODERN, |asked| {
        let token = asked.params()["_meta"].get("progressToken")?;
        let progress = notification("progress", json!({ "progressToken": token, "progress": 1 }));
        events(&[progress, asked.response(text_result(&"x".repeat(16 << 20)))])
    });
    let toolgate = Toolgate::start(&format!("load.max_megabytes = 20\n{}", server.config("big"))).await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let call = json!({ "name": "big_work", "_meta": { "progressToken": 1 } });

    let unread = member.request("tools/call", call).send().await.unwrap();
    assert_eq!(unread.headers()["content-type"], "text/event-stream");
    wait_for_metric(&admin, "toolgate_request_bytes", |bytes| bytes > 16 << 20).await;
    Answer::of(member.request("tools/list", json!({}))).await.problem(429);

    assert!(unread.bytes().await.unwrap().len() > 16 << 20);
    wait_for_metric(&admin, "toolgate_request_bytes", |bytes| bytes == 0).await;
}

#[tokio::test]
pub async fn the_replies_of_one_batch_hold_64_mib() {
    let toolgate = start("", &sized_upstream(), "").await;

    let replies = Answer::of(get_in_batch(&toolgate.member(), 23, 3)).await.ok();

    let dropped: Vec<_> =
        replies.as_array().unwrap().iter().filter(|reply| reply.get("result").is_none()).collect();
    assert_eq!((dropped.len(), dropped[0]["id"].is_number()), (1, true));
    assert!(dropped[0]["error"]["message"].as_str().unwrap().contains("was carried out"));
}

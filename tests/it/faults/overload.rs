use std::io::Write;
use std::sync::{Arc, OnceLock};

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use serde_json::json;

use super::{expense_id, get_expense, get_in_batch, start, wait_for_metric};
use crate::support::{Answer, Mcp, RawServer, Toolgate, eventually};

const HELD: u64 = 2;

/// An upstream that holds each request for the expense [`HELD`] until the gate is set.
fn gated_upstream() -> (RawServer, Arc<OnceLock<()>>) {
    let gate = Arc::new(OnceLock::new());
    let shared = gate.clone();
    let upstream = RawServer::start(move |head, mut connection| {
        if expense_id(head) == HELD {
            shared.wait();
        }
        RawServer::begin_reply(&mut connection, "")?;
        connection.write_all(b"{}")
    });
    (upstream, gate)
}

fn member_of(toolgate: &Toolgate, tenant: &str) -> Mcp {
    toolgate.mcp(&toolgate.token_with("ada", &["member"], &["--tenant", tenant]))
}

fn held_call(client: &Mcp) -> tokio::task::JoinHandle<Answer> {
    tokio::spawn(Answer::of(
        client.request("tools/call", json!({ "name": "expenses_getExpense", "arguments": { "id": HELD } })),
    ))
}

#[tokio::test]
pub async fn ten_times_the_load_is_shed_and_starves_neither_another_tenant_nor_the_admin() {
    let (upstream, gate) = gated_upstream();
    let toolgate = start("load.max_requests = 16", &upstream, "").await;
    let (admin, greedy, modest) = (toolgate.admin(), toolgate.member(), member_of(&toolgate, "acme"));

    let mut flood: FuturesUnordered<_> = (0..160).map(|_| held_call(&greedy)).collect();
    for _ in 0..148 {
        let answer = flood.next().await.unwrap().unwrap();
        assert_eq!((answer.status, answer.header("retry-after")), (429, "1"));
    }
    get_expense(&modest, 1).await.text();
    admin.post("/api/roles", json!({ "name": "calm" })).await.ok();
    wait_for_metric(&admin, "toolgate_requests_shed_total", |shed| shed == 148).await;

    gate.set(()).unwrap();
    assert_eq!(flood.map(|answer| answer.unwrap().status).collect::<Vec<_>>().await, [200; 12]);
    get_expense(&greedy, 1).await.text();
    assert_eq!(
        [toolgate.activities(&["--kind", "call", "--outcome", "ok"]).len(), upstream.heads().len()],
        [14, 14]
    );
}

#[tokio::test]
async fn a_server_that_other_tenants_have_filled_answers_503() {
    let (upstream, gate) = gated_upstream();
    let toolgate = start("load.max_requests = 2", &upstream, "").await;
    let [first, second, late] = ["a", "b", "c"].map(|tenant| member_of(&toolgate, tenant));
    let held = [held_call(&first), held_call(&second)];
    eventually("both are forwarded", async || upstream.heads().get(1).map(drop)).await;

    held_call(&late).await.unwrap().problem(503);

    gate.set(()).unwrap();
    join_all(held).await;
    get_expense(&late, 1).await.text();
}

#[tokio::test]
async fn a_call_that_outlives_its_client_keeps_its_place() {
    let (upstream, gate) = gated_upstream();
    let toolgate = start("load.max_requests = 1", &upstream, "").await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let call = held_call(&member.initialized(crate::support::LEGACY, json!({})).await);
    eventually("it is forwarded", async || upstream.heads().pop()).await;

    call.abort();
    call.await.unwrap_err();
    held_call(&member).await.unwrap().problem(429);

    gate.set(()).unwrap();
    wait_for_metric(&admin, "toolgate_requests_in_progress", |requests| requests == 0).await;
    assert_eq!(toolgate.calls()[0]["outcome"], "ok");
}

#[tokio::test]
async fn each_call_of_a_batch_counts_against_its_tenants_share() {
    let (upstream, gate) = gated_upstream();
    let toolgate = start("load.max_requests = 16", &upstream, "").await;
    let (greedy, modest) = (toolgate.member(), member_of(&toolgate, "acme"));
    let batch = tokio::spawn(Answer::of(get_in_batch(&greedy, HELD, 12)));
    eventually("all are forwarded", async || upstream.heads().get(11).map(drop)).await;

    Answer::of(get_in_batch(&greedy, 1, 2)).await.problem(429);
    get_expense(&modest, 1).await.text();

    gate.set(()).unwrap();
    assert_eq!(batch.await.unwrap().ok().as_array().unwrap().len(), 12);
    get_expense(&greedy, 1).await.text();
}

use serde_json::json;

use super::{get_expense, start};
use crate::support::{Answer, Reply, Upstream};

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
const CLIENT_SPAN: &str = "00f067aa0ba902b7";

fn holds(bytes: &[u8], part: impl AsRef<[u8]>) -> bool {
    memchr::memmem::find(bytes, part.as_ref()).is_some()
}

#[tokio::test]
async fn a_call_joins_its_clients_trace_and_carries_it_upstream() {
    let collector = Upstream::answering(|_| Reply::empty(200));
    let (mut toolgate, upstream) =
        start(&format!("[traces]\nendpoint = '{}'\nheaders.X-Team = 'ops'", collector.url)).await;
    let (member, traceparent) = (toolgate.member(), format!("00-{TRACE}-{CLIENT_SPAN}-01"));
    let mut call = json!({ "name": "expenses_listExpenses", "arguments": { "month": "2031-07" } });

    Answer::of(member.request("tools/call", call.clone()).header("traceparent", &traceparent)).await.ok();
    call["_meta"] = json!({ "traceparent": traceparent });
    member.result("tools/call", call).await;
    assert!(toolgate.stop().await);

    let request = collector.last();
    assert_eq!((request.line().as_str(), request.header("x-team")), ("POST /v1/traces", Some("ops")));
    let exported: Vec<u8> = collector.received().into_iter().flat_map(|request| request.body).collect();
    assert_eq!(upstream.received().len(), 2);
    for request in upstream.received() {
        let parts: Vec<&str> = request.header("traceparent").unwrap().split('-').collect();
        assert!(parts[1] == TRACE && parts[2] != CLIENT_SPAN && parts[3] == "01", "{parts:?}");
        assert!(holds(&exported, hex::decode(parts[2]).unwrap()));
    }
    assert!(
        holds(&exported, "tools/call expenses_listExpenses")
            && holds(&exported, hex::decode(CLIENT_SPAN).unwrap())
    );
    assert!(!holds(&exported, "2031-07"));
    assert_eq!(toolgate.calls()[0]["traceId"], TRACE);
}

#[tokio::test]
async fn a_call_that_is_not_sampled_sends_no_span_and_without_tracing_no_header() {
    let collector = Upstream::start();
    let (mut toolgate, upstream) =
        start(&format!("traces = {{ endpoint = '{}', sample_ratio = 0 }}", collector.url)).await;
    get_expense(&toolgate.member(), 1).await;
    assert!(toolgate.stop().await);
    assert!(
        upstream.last().header("traceparent").unwrap().ends_with("-00") && collector.received().is_empty()
    );

    let (toolgate, upstream) = start("").await;
    get_expense(&toolgate.member(), 1).await;
    assert_eq!(upstream.last().header("traceparent"), None);
}

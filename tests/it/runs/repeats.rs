//! No call that may have changed something is sent again by itself.

use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::support::mcp_server::McpServer;
use crate::support::{LEGACY, MODERN, RawServer};

const EAGER: &str = "retries = 3\nbackoff_ms = 1";

/// Reads, pays, and reads what the payment answered. `keys` are the payment step's.
fn payment(policy: &str, keys: &str) -> String {
    let pay = format!("{keys}\n{}", calls(&["pay rent"]));
    let last = calls(&["read {{ steps.pay == null ? \"nothing\" : steps.pay.tag }}"]);
    workflow("pay", policy, &[("before", &calls(&["read before"])), ("pay", &pay), ("after", &last)])
}

fn keys(office: &Office) -> Vec<String> {
    office.bank.received().iter().filter_map(|call| call.header("idempotency-key")).map(Into::into).collect()
}

/// Kills the server while the bank has the payment, and returns the run's id.
async fn crash_in_payment(office: &mut Office) -> String {
    office.answer("rent", Reply::empty(200).after(NEVER));
    let id = office.start("pay", json!({})).await.id;
    office.receives("rent").await;
    office.bank.answer(echo);
    office.toolgate.restart().await;
    id
}

#[tokio::test]
async fn after_a_crash_a_payment_waits_for_a_person_whose_retry_has_the_same_key() {
    let mut office = Office::open(&payment(EAGER, "")).await;
    let id = crash_in_payment(&mut office).await;
    let waiting = Run { api: &office.ann, id: id.clone() }.reaches("WaitingForOperator").await;
    assert_eq!(waiting["waits"][0]["id"], "pay/0");
    office.toolgate.restart().await;
    let run = Run { api: &office.ann, id };

    run.act("retry", json!({})).await.problem(409);
    assert_eq!(office.tags(), ["before", "rent"]);
    run.resolve("retry").await;

    assert_eq!(run.output().await, json!({ "tag": "rent" }));
    office.start("pay", json!({})).await.output().await;
    let keys = keys(&office);
    assert!(keys.len() == 3 && keys[0] == keys[1] && keys[1] != keys[2], "{keys:?}");
    run.act("resolve", json!({ "action": "retry" })).await.problem(409);
}

#[tokio::test]
async fn a_tool_that_an_admin_marks_safe_to_repeat_is_sent_again() {
    let mut office = Office::open(&payment("", "")).await;
    let admin = office.toolgate.admin();
    admin.put(&admin.path_of("/api/tools", "bank_pay").await, json!({ "safeToRepeat": true })).await.ok();

    let id = crash_in_payment(&mut office).await;

    Run { api: &office.ann, id }.output().await;
    assert_eq!(office.tags(), ["before", "rent", "rent", "rent"]);
    assert_eq!(keys(&office)[0], keys(&office)[1]);
}

#[tokio::test]
async fn no_kind_of_timeout_repeats_a_payment() {
    let configs = [
        format!("timeout_seconds = 2{}", payment(EAGER, "")),
        payment(EAGER, "timeout_seconds = 2"),
        payment(&format!("{EAGER}\ntimeout_seconds = 3"), ""),
    ];
    for config in &configs {
        let office = Office::open(config).await;
        office.answer("rent", Reply::empty(200).after(NEVER));
        let run = office.start("pay", json!({})).await;
        run.reaches("WaitingForOperator").await;

        run.act("resolve", json!({ "action": "skip", "result": { "tag": "paid" } })).await.ok();

        run.output().await;
        assert_eq!(office.tags(), ["before", "rent", "paid"]);
        assert!(run.timeline().await.iter().any(|entry| entry["resolvedBy"] == "ann"));
    }
}

#[tokio::test]
async fn a_connection_that_ends_after_the_request_leaves_it_unknown_and_one_that_is_refused_does_not() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let workflow = workflow("pay", EAGER, &[("pay", &calls(&["pay rent"]))]);
    let setup = Setup::new(&config(&format!("http://{}", listener.local_addr().unwrap()), &workflow));
    let toolgate = setup.file("bank.json", description().to_string()).start().await;
    let ann = toolgate.api(&toolgate.token_with("ann", TELLER, &["--api"]));
    let hang_up = std::thread::spawn(move || listener.accept().unwrap().0.read_exact(&mut [0; 4]).unwrap());

    let run = Run::start(&ann, "pay", json!({})).await;
    assert!(run.waits_for("operator").await["message"].as_str().unwrap().contains("broke off"));
    hang_up.join().unwrap();
    run.resolve("fail").await;
    assert!(run.failure().await.contains("ann gave up its call of bank_pay"));

    let reason = Run::start(&ann, "pay", json!({})).await.failure().await;
    assert!(reason.contains("after 4 attempts") && reason.contains("Nothing was sent"), "{reason}");
}

#[tokio::test]
async fn a_payment_is_retried_only_if_the_answer_says_that_it_was_not_taken() {
    let office = Office::open(&payment(EAGER, "")).await;
    let see_other = Reply::empty(303).header("location", "/read?tag=receipt");
    for (reply, state, sends) in [
        (Reply::empty(429), "Failed", 4),
        (Reply::empty(500), "Failed", 1),
        (Reply::empty(400), "Failed", 1),
        (Reply::empty(408), "WaitingForOperator", 1),
        (Reply::empty(502), "WaitingForOperator", 1),
        (Reply::empty(503), "WaitingForOperator", 1),
        (Reply::empty(504), "WaitingForOperator", 1),
        (see_other, "WaitingForOperator", 1),
    ] {
        let earlier = office.tags().len();
        office.bank.answer(move |request| match &*tag_of(request) {
            "rent" => reply.clone(),
            "receipt" => Reply::empty(429),
            _ => echo(request),
        });
        office.start("pay", json!({})).await.reaches(state).await;
        assert_eq!(office.tags()[earlier..].iter().filter(|tag| *tag == "rent").count(), sends, "{state}");
    }
}

#[tokio::test]
async fn a_read_is_retried_after_the_answers_that_leave_a_payment_unknown() {
    let office = Office::open(&workflow("read", EAGER, &[("read", &calls(&["read rent"]))])).await;
    for status in [408, 503] {
        office.answer("rent", Reply::empty(status));
        let reason = office.start("read", json!({})).await.failure().await;
        assert!(reason.contains("after 4 attempts"), "{reason}");
    }
}

async fn in_front_of(server: &McpServer) -> Office {
    let work = workflow("crm", EAGER, &[("work", "tools = [{ tool = 'crm_work' }]")]);
    Office::open(&format!("\n{}{work}", server.config("crm"))).await
}

#[tokio::test]
async fn an_mcp_call_that_is_turned_away_in_its_second_round_is_not_begun_again() {
    let server = McpServer::start(MODERN, |asked| match asked.method() {
        "tools/call" if asked.params()["requestState"] == "begun" => Some(Reply::empty(429)),
        "tools/call" => asked.result(json!({ "resultType": "input_required", "requestState": "begun" })),
        _ => None,
    });
    let office = in_front_of(&server).await;

    office.start("crm", json!({})).await.reaches("WaitingForOperator").await;

    assert_eq!(server.received("tools/call").len(), 2);
}

#[tokio::test]
async fn an_mcp_call_whose_handshake_fails_needs_no_operator() {
    let server = McpServer::start(LEGACY, |_| None);
    let office = in_front_of(&server).await;
    server.upstream.answer(|_| Reply::empty(502));

    let reason = office.start("crm", json!({})).await.failure().await;

    assert!(reason.contains("after 4 attempts"), "{reason}");
}

#[tokio::test]
async fn of_several_unknown_calls_each_is_resolved_by_its_key() {
    let each = format!("for_each = '[1, 2]'\nconcurrency = 2\n{}", calls(&["pay rent"]));
    let office = Office::open(&workflow("pay", "", &[("pay", &each)])).await;
    office.answer("rent", Reply::empty(504));
    let run = office.start("pay", json!({})).await;
    run.reaches("WaitingForOperator").await;
    office.bank.answer(echo);

    assert!(run.act("resolve", json!({ "action": "skip" })).await.problem(400).contains("pay[1]/0"));
    let still = run.act("resolve", json!({ "action": "skip", "key": "pay[0]/0" })).await.ok();
    assert_eq!(still["state"], "WaitingForOperator");
    run.resolve("retry").await;

    assert_eq!(run.output().await, json!([null, { "tag": "rent" }]));
    assert_eq!(office.tags().len(), 3);
}

#[tokio::test]
async fn a_cancelled_run_finishes_its_payment_and_sends_nothing_more_until_it_is_retried() {
    let office = Office::open(&payment("", "")).await;
    office.answer("rent", Reply::json(json!({ "tag": "paid" })).after(Duration::from_secs(2)));
    let run = office.start("pay", json!({})).await;
    office.receives("rent").await;

    assert_eq!(run.act("cancel", json!({})).await.ok()["state"], "Cancelled");

    let is_paid = async || run.outline().await.contains(&"pay/0 done".into()).then_some(());
    eventually("the payment is on record", is_paid).await;
    assert_eq!(office.tags(), ["before", "rent"]);
    run.act("retry", json!({})).await.ok();
    run.output().await;
    assert_eq!(office.tags(), ["before", "rent", "paid"]);
    run.act("cancel", json!({})).await.problem(409);
}

#[tokio::test]
async fn a_server_that_is_stopped_finishes_its_payment_and_the_next_one_goes_on() {
    let mut office = Office::open(&payment("", "")).await;
    office.answer("rent", Reply::json(json!({ "tag": "paid" })).after(Duration::from_secs(2)));
    let id = office.start("pay", json!({})).await.id;
    office.receives("rent").await;

    assert!(office.toolgate.stop().await);
    assert_eq!(office.tags(), ["before", "rent"]);
    office.toolgate.restart().await;

    assert_eq!(Run { api: &office.ann, id }.output().await, json!({ "tag": "paid" }));
    assert_eq!(office.tags(), ["before", "rent", "paid"]);
}

#[tokio::test]
async fn a_read_whose_connection_closes_unanswered_is_sent_again_without_a_retry() {
    let has_hung_up = AtomicBool::new(false);
    let bank = RawServer::start(move |_, mut connection| {
        if has_hung_up.swap(true, Ordering::Relaxed) {
            RawServer::begin_reply(&mut connection, "")?;
            connection.write_all(b"12")?;
        }
        Ok(())
    });
    let look = workflow("look", "retries = 0", &[("look", &calls(&["read balance"]))]);
    let toolgate =
        Setup::new(&config(&bank.url, &look)).file("bank.json", description().to_string()).start().await;
    let ann = toolgate.api(&toolgate.token_with("ann", TELLER, &["--api"]));

    assert_eq!(Run::start(&ann, "look", json!({})).await.output().await, 12);
    assert_eq!(bank.heads().len(), 2);
}

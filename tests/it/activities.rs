//! An answered call is on record.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use crate::support::{Answer, Reply, Upstream, eventually, expenses};

#[tokio::test]
async fn the_record_of_a_call_is_whole() {
    let (toolgate, _upstream) =
        expenses::start("[[access_rules]]\nname = 'Staff'\ntools = ['*']\nroles = ['staff']").await;
    toolgate.user("clerk", &["member", "staff"]).call("expenses_getExpense", json!({ "id": 7 })).await.text();
    toolgate.member().call("expenses_getExpense", json!({ "id": 8 })).await.failure("not_found");

    let [allowed, denied] = &toolgate.calls()[..] else { panic!("two calls were made") };
    let expected = json!({
        "tenant": "default", "user": "clerk", "client": "tests", "ip": "127.0.0.1", "via": "mcp", "action": "tools/call",
        "resource": "expenses", "tool": "expenses_getExpense", "arguments": { "id": 7 }, "outcome": "ok",
        "decisions": [{ "stage": "access", "verdict": "allow", "rules": ["Staff"] }, { "stage": "validation", "verdict": "allow" }],
        "reply": r#"{"ok":true}"#, "replyLength": 11,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&allowed[field], value, "{field}");
    }
    assert!(allowed["durationMicros"].as_u64().unwrap() >= allowed["upstreamMicros"].as_u64().unwrap());
    assert_eq!((&denied["outcome"], &denied["arguments"]), (&json!("not_found"), &json!({ "id": 8 })));
    assert_eq!(
        (&denied["decisions"][0]["verdict"], &denied["decisions"][0]["rules"]),
        (&json!("deny"), &json!(["Staff"]))
    );
}

#[tokio::test]
pub async fn long_arguments_and_replies_are_cut_at_the_configured_sizes() {
    let upstream = Upstream::answering(|_| Reply::new("text/plain", "é".repeat(1000)));
    let sizes = "[activities]\nmax_argument_bytes = 20\nmax_reply_bytes = 11";
    let toolgate = expenses::setup(&expenses::config(&upstream, sizes)).start().await;

    let result =
        toolgate.member().call("expenses_flagExpense", json!({ "id": 1, "reason": "x".repeat(100) })).await;

    assert_eq!(result.text().len(), 2000);
    let call = &toolgate.calls()[0];
    assert_eq!(
        (&call["arguments"], &call["argumentsTruncated"]),
        (&json!(r#"{"id":1,"reason":"xx"#), &json!(true))
    );
    assert_eq!(
        (&call["reply"], &call["replyLength"], &call["replyTruncated"]),
        (&json!("ééééé"), &json!(2000), &json!(true))
    );
}

#[tokio::test]
async fn cards_and_credentials_are_masked_in_the_record_alone() {
    let (toolgate, upstream) = expenses::start("").await;
    let reply = json!({ "card": "4242 4242 4242 4242", "password": "correct horse" });
    upstream.answer(move |_| Reply::json(reply.clone()));
    let member = toolgate.member();

    let result = member
        .call(
            "expenses_flagExpense",
            json!({ "id": 1, "reason": format!("5555555555554444 {}", member.token) }),
        )
        .await;

    assert_eq!(result.json()["card"], "4242 4242 4242 4242");
    assert!(upstream.last().text().contains("5555555555554444"));
    let record = toolgate.calls()[0].to_string();
    for secret in ["4242 4242", "555555555555", "correct horse", &member.token] {
        assert!(!record.contains(secret), "{record}");
    }
}

#[tokio::test]
async fn a_forwarded_for_header_is_believed_only_from_a_trusted_proxy() {
    for (config, expected) in
        [("", "127.0.0.1"), ("trusted_proxies = ['127.0.0.1', '10.0.0.0/8']", "203.0.113.9")]
    {
        let toolgate = crate::support::Toolgate::start(config).await;
        let call = toolgate.member().request("tools/call", json!({ "name": "any" }));
        Answer::of(
            call.header("x-forwarded-for", "198.51.100.1, 203.0.113.9:4711, [::ffff:10.2.2.2]:80, 10.1.1.1"),
        )
        .await
        .ok();
        assert_eq!(toolgate.calls()[0]["ip"], expected);
    }
}

#[tokio::test]
async fn a_change_is_on_record_before_it_is_forwarded_and_unknown_after_a_crash() {
    let (mut toolgate, upstream) = expenses::start("").await;
    upstream.answer(|_| Reply::empty(204).after(Duration::from_secs(600)));
    let call = toolgate
        .member()
        .request("tools/call", json!({ "name": "expenses_deleteExpense", "arguments": { "id": 5 } }));
    tokio::spawn(call.send());
    eventually("the call is forwarded", async || upstream.received().pop()).await;
    assert_eq!(toolgate.calls()[0]["outcome"], "in_progress");

    toolgate.restart().await;

    let [call] = &toolgate.calls()[..] else { panic!("one call was made") };
    assert_eq!((&call["outcome"], &call["arguments"]), (&json!("unknown"), &json!({ "id": 5 })));
}

#[tokio::test]
async fn a_call_whose_client_leaves_is_on_record_once() {
    let (toolgate, upstream) = expenses::start("").await;
    upstream.answer(|_| Reply::empty(204).after(Duration::from_secs(600)));
    let call = toolgate
        .member()
        .request("tools/call", json!({ "name": "expenses_deleteExpense", "arguments": { "id": 5 } }));
    let waiting = tokio::spawn(call.send());
    eventually("the call is forwarded", async || upstream.received().pop()).await;

    waiting.abort();

    eventually("it is recorded as cancelled", async || {
        toolgate.activities(&["--outcome", "cancelled"]).pop()
    })
    .await;
    assert_eq!(toolgate.calls().len(), 1);
}

#[tokio::test]
async fn after_kill_9_under_load_every_answered_call_and_forwarded_change_is_on_record() {
    let (mut toolgate, upstream) = expenses::start("").await;
    let member = toolgate.member();
    let answered = RefCell::new(BTreeSet::new());
    let mut random = fastrand::Rng::with_seed(9);

    for round in 0..5 {
        let kill_at = answered.borrow().len() + random.usize(50..250);
        let client = async |connection: u64| {
            for id in (1..1000).map(|count| round * 1_000_000 + connection * 1000 + count) {
                let tool = if id % 2 == 0 { "expenses_getExpense" } else { "expenses_deleteExpense" };
                let Ok(response) = member
                    .request("tools/call", json!({ "name": tool, "arguments": { "id": id } }))
                    .send()
                    .await
                else {
                    return;
                };
                assert_eq!(response.status(), 200);
                answered.borrow_mut().insert(id);
            }
        };
        let kill = async {
            eventually("enough calls are answered", async || {
                (answered.borrow().len() >= kill_at).then_some(())
            })
            .await;
            toolgate.kill();
        };
        tokio::join!(join_all((0..32).map(client)), kill);
        toolgate.restart().await;
    }

    let calls = toolgate.calls();
    let ids = |outcomes: &[&str]| -> BTreeSet<u64> {
        let having = calls.iter().filter(|call| outcomes.iter().any(|outcome| call["outcome"] == *outcome));
        having.map(|call| call["arguments"]["id"].as_u64().unwrap()).collect()
    };
    let changes = upstream.received().into_iter().filter(|request| request.method == "DELETE");
    let forwarded: BTreeSet<u64> =
        changes.map(|request| request.target.rsplit('/').next().unwrap().parse().unwrap()).collect();
    assert!(answered.borrow().is_subset(&ids(&["ok"])));
    assert!(forwarded.is_subset(&ids(&["ok", "unknown"])));
    assert!(forwarded.len() > 100 && !ids(&["unknown"]).is_empty(), "the kills must land among the calls");
    assert_eq!(ids(&["ok", "unknown"]).len(), calls.len());
}

#[tokio::test]
async fn while_the_log_cannot_be_written_calls_are_refused() {
    let (toolgate, upstream) = expenses::start("").await;
    let member = toolgate.member();
    let log = rusqlite::Connection::open(toolgate.path("data/activities.db")).unwrap();
    log.execute_batch(
        "CREATE TRIGGER broken BEFORE INSERT ON activities BEGIN SELECT RAISE(FAIL, 'broken'); END",
    )
    .unwrap();

    member.call("expenses_deleteExpense", json!({ "id": 1 })).await.failure("unavailable");
    member.call("expenses_getExpense", json!({ "id": 1 })).await.failure("unavailable");
    assert!(upstream.received().is_empty());

    log.execute_batch("DROP TRIGGER broken").unwrap();
    member.call("expenses_getExpense", json!({ "id": 1 })).await.text();
}

#[tokio::test]
async fn activities_are_filtered_paged_and_kept_within_their_tenant() {
    let (toolgate, _upstream) = expenses::start("tenant = '*'").await;
    let member = toolgate.member();
    for id in 1..=5 {
        member.call("expenses_getExpense", json!({ "id": id })).await.text();
    }
    member.call("expenses_listExpenses", json!({ "month": "soon" })).await.failure("invalid_arguments");
    let auditor = toolgate.api(&toolgate.token_with("auditor", &["auditor"], &["--api"]));
    let outsider = toolgate.api(&toolgate.token_with("boss", &["admin"], &["--api", "--tenant", "acme"]));

    let first = auditor.get("/api/activities?tool=*get*&limit=3").await.ok();
    let rest = auditor
        .get(&format!("/api/activities?tool=*get*&cursor={}", first["nextCursor"].as_str().unwrap()))
        .await
        .ok();
    let ids: Vec<_> = [&first, &rest]
        .iter()
        .flat_map(|page| page["items"].as_array().unwrap())
        .map(|call| &call["arguments"]["id"])
        .collect();
    assert_eq!(ids, [5, 4, 3, 2, 1]);
    assert!(rest.get("nextCursor").is_none());

    assert_eq!(toolgate.activities(&["--outcome", "invalid_arguments"]).len(), 1);
    assert_eq!(toolgate.activities(&["--tool", "*get*", "--last", "2"])[0]["arguments"]["id"], 4);
    assert_eq!(
        toolgate
            .activities(&["--kind", "call", "--since", first["items"][0]["time"].as_str().unwrap()])
            .len(),
        2
    );

    let one = format!("/api/activities/{}", first["items"][0]["id"]);
    assert_eq!(auditor.get(&one).await.ok(), first["items"][0]);
    outsider.get(&one).await.problem(404);
    assert!(outsider.items("/api/activities?kind=call").await.is_empty());
    outsider.get("/api/activities?tenant=default").await.problem(403);
}

#[tokio::test]
async fn a_stop_lets_running_calls_finish() {
    let (mut toolgate, upstream) = expenses::start("").await;
    upstream.answer(|_| Reply::json(json!("late")).after(Duration::from_millis(500)));
    let member = toolgate.member();
    let call = tokio::spawn(async move { member.call("expenses_getExpense", json!({ "id": 1 })).await });
    eventually("the call is forwarded", async || upstream.received().pop()).await;

    assert!(toolgate.stop().await);

    assert_eq!(call.await.unwrap().json(), "late");
    assert_eq!(toolgate.calls()[0]["outcome"], "ok");
}

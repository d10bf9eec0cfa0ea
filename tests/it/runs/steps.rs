//! What steps do, and in which order.

use super::*;
use crate::support::mcp_server::McpServer;
use crate::support::{LEGACY, MODERN};

fn script(body: &str) -> String {
    format!("kind = 'script'\nscript = '''exports.onEvent = ({{ input, steps, item }}) => {{ {body} }}'''\n")
}

#[tokio::test]
async fn steps_run_in_order_on_each_others_outputs_and_the_timeline_has_them_all() {
    let fetch = calls(&["read {{ input.who }}", "audit {{ previous.tag }}!"]);
    let skipped = format!("when = 'input.who == \"bob\"'\n{}", calls(&["pay never"]));
    let report =
        script("console.log('hello'); return { said: steps.fetch.tag, paid: steps.pay, id: input.id }");
    let steps = [("fetch", &*fetch), ("pay", &skipped), ("report", &report)];
    let office = Office::open(&format!("labels = ['pii']{}", workflow("report", "", &steps))).await;

    let run = office.start("report", json!({ "who": "ann", "id": 9007199254740993_u64 })).await;

    assert_eq!(run.output().await, json!({ "said": "ann!", "paid": null, "id": 9007199254740993_u64 }));
    assert_eq!(office.tags(), ["ann", "ann!"]);
    assert_eq!(
        run.outline().await,
        ["fetch done", "fetch/0 done", "fetch/1 done", "pay skipped", "report done"]
    );
    let timeline = run.timeline().await;
    assert_eq!(
        (&timeline[1]["name"], &timeline[1]["input"]),
        (&json!("bank_read"), &json!({ "tag": "ann" }))
    );
    assert_eq!(
        (&timeline[0]["output"], &timeline[4]["logs"]),
        (&json!({ "tag": "ann!" }), &json!(["hello"]))
    );
    assert!(timeline.iter().all(|entry| entry["startedAt"].is_string() && entry["endedAt"].is_string()));
    assert_eq!(run.get().await["labels"], json!(["pii"]));
}

#[tokio::test]
async fn independent_steps_go_side_by_side_and_one_that_is_retried_does_not_wait_for_the_other() {
    let [slow, quick] = ["read slow", "read quick"].map(|call| format!("needs = []\n{}", calls(&[call])));
    let last = format!("needs = ['slow', 'quick']\n{}", calls(&["read last"]));
    let steps = [("slow", &*slow), ("quick", &quick), ("last", &last)];
    let office = Office::open(&workflow("graph", "retries = 1\nbackoff_ms = 10", &steps)).await;
    let failures = std::sync::atomic::AtomicBool::new(true);
    office.bank.answer(move |request| match &*tag_of(request) {
        "slow" => echo(request).after(NEVER),
        _ if failures.swap(false, std::sync::atomic::Ordering::Relaxed) => Reply::empty(500),
        _ => echo(request),
    });

    let run = office.start("graph", json!({})).await;

    let has = async |line: &str| run.outline().await.contains(&line.into());
    eventually("the quick step is done", async || has("quick done").await.then_some(())).await;
    assert!(has("slow/0 running").await && has("quick/0 failed").await);
    assert!(!office.tags().contains(&"last".into()));
}

#[tokio::test]
pub async fn for_each_keeps_the_order_of_its_items_and_refuses_too_many_before_it_starts_any() {
    let each =
        format!("for_each = 'input.tags'\nmax_items = 3\nconcurrency = 3\n{}", calls(&["pay {{ item }}"]));
    let office = Office::open(&workflow("each", "", &[("pay", &each)])).await;
    office.answer("a", Reply::json(json!("late")).after(Duration::from_millis(200)));

    let too_many = office.start("each", json!({ "tags": ["1", "2", "3", "4"] })).await;
    assert!(too_many.failure().await.starts_with("Step \"pay\" failed."));
    assert!(office.tags().is_empty());

    let output = office.start("each", json!({ "tags": ["a", "b", "c"] })).await.output().await;
    assert_eq!(output, json!(["late", { "tag": "b" }, { "tag": "c" }]));
    assert_eq!(office.start("each", json!({ "tags": [] })).await.output().await, json!([]));
}

#[tokio::test]
async fn a_step_is_retried_as_often_as_it_says_and_a_person_can_retry_the_run_from_there() {
    let each =
        format!("for_each = '[\"a\", \"b\", \"c\"]'\n{}", calls(&["pay p{{ item }}", "read {{ item }}"]));
    let steps = [("first", &*calls(&["pay first"])), ("each", &each)];
    let office = Office::open(&workflow("flaky", "retries = 2\nbackoff_ms = 1", &steps)).await;
    office.answer("b", Reply::new("text/plain", "out of order").status(500));
    let run = office.start("flaky", json!({})).await;

    let reason = run.failure().await;
    assert!(
        reason.starts_with("Step \"each[1]\" failed after 3 attempts.") && reason.contains("out of order")
    );
    assert_eq!(office.tags(), ["first", "pa", "a", "pb", "b", "b", "b"]);

    office.bank.answer(echo);
    run.act("retry", json!({})).await.ok();
    assert_eq!(run.output().await[2], json!({ "tag": "c" }));
    assert_eq!(office.tags()[7..], ["b", "pc", "c"]);
    run.act("retry", json!({})).await.problem(409);
}

#[tokio::test]
async fn what_cannot_go_better_is_not_retried() {
    let bad = calls(&["read {{ input.tag.nothing }}"]);
    let workflows = workflow("read", "retries = 3", &[("read", &calls(&["read missing"]))])
        + &workflow("template", "retries = 3", &[("read", &bad)])
        + &workflow("script", "", &[("think", &script("throw new Error('no luck')"))]);
    let office = Office::open(&workflows).await;
    office.answer("missing", Reply::empty(404));

    assert!(office.start("read", json!({})).await.failure().await.contains("404"));
    assert!(
        office.start("template", json!({ "tag": {} })).await.failure().await.contains("input.tag.nothing")
    );
    assert!(office.start("script", json!({})).await.failure().await.contains("no luck"));
    assert_eq!(office.tags(), ["missing"]);
}

#[tokio::test]
async fn a_steps_timeout_is_for_each_attempt_and_the_runs_ends_it() {
    let slow = calls(&["read slow"]);
    let workflows =
        workflow("step", "retries = 1\nbackoff_ms = 1", &[("read", &format!("timeout_seconds = 1\n{slow}"))])
            + &workflow("run", "retries = 5\ntimeout_seconds = 1", &[("read", &slow)]);
    let office = Office::open(&workflows).await;
    office.answer("slow", Reply::empty(200).after(NEVER));

    let (step, run) = (office.start("step", json!({})).await, office.start("run", json!({})).await);

    assert_eq!(
        step.failure().await,
        "Step \"read\" failed after 2 attempts. It did not finish within 1 seconds."
    );
    assert_eq!(run.failure().await, "Step \"read\" failed. The run did not finish within 1 seconds.");
}

#[tokio::test]
async fn a_result_of_ten_megabytes_is_kept_once_and_read_by_later_steps() {
    let steps =
        [("fetch", &*calls(&["read large"])), ("use", &calls(&["pay {{ size(steps.fetch.text) }} long"]))];
    let office = Office::open(&workflow("large", "", &steps)).await;
    office.answer(
        "large",
        Reply::new("application/json", format!(r#"{{"text":"{}"}}"#, "x".repeat(10_000_000))),
    );

    let run = office.start("large", json!({})).await;

    assert_eq!(run.output().await, json!({ "tag": "10000000 long" }));
    let stored =
        ["data/runs.db", "data/runs.db-wal"].map(|file| std::fs::read(office.toolgate.path(file)).unwrap());
    assert!(stored[0].len() < 11_000_000);
    assert!(stored.iter().all(|file| memchr::memmem::find(file, b"xxxxxxxxxxxxxxxx").is_none()));
}

#[tokio::test]
async fn an_mcp_tool_gets_an_idempotency_key_and_its_result_is_its_structure_or_its_text() {
    for version in [MODERN, LEGACY] {
        let server =
            McpServer::start(version, |asked| match asked.params()["arguments"]["want"].as_str()? {
                "structure" => {
                    asked.result(json!({ "content": [], "structuredContent": { "next": "json" } }))
                }
                "json" => asked.text(r#"{"next": "error"}"#),
                _ => asked
                    .result(json!({ "content": [{ "type": "text", "text": "no funds" }], "isError": true })),
            });
        let work = |want: &str| format!("{{ tool = 'crm_work', args = {{ want = '{want}' }} }}");
        let tools = format!("tools = [{}, {1}, {1}]", work("structure"), work("{{ previous.next }}"));
        let config =
            format!("\n{}{}", server.config("crm"), workflow("crm", "retries = 2", &[("work", &tools)]));
        let office = Office::open(&config).await;

        assert!(office.start("crm", json!({})).await.failure().await.contains("no funds"));

        let key = |call: &Received| {
            call.json()["params"]["_meta"]["toolgate/idempotencyKey"].as_str().unwrap().to_owned()
        };
        let keys: Vec<String> = server.received("tools/call").iter().map(key).collect();
        assert!(keys.len() == 3 && keys[0] != keys[1]);
    }
}

#[tokio::test]
async fn a_run_stays_on_its_version() {
    let version =
        |last: &str| workflow("pay", "", &[("first", &calls(&["read first"])), ("last", &calls(&[last]))]);
    let mut office = Office::open(&version("pay old")).await;
    office.answer("first", Reply::empty(200).after(NEVER));
    let id = office.start("pay", json!({})).await.id;
    office.receives("first").await;

    office.toolgate.write("toolgate.toml", config(&office.bank.url, &version("pay new")));
    office.bank.answer(echo);
    office.toolgate.restart().await;

    assert_eq!(Run { api: &office.ann, id }.output().await, json!({ "tag": "old" }));
    assert_eq!(office.start("pay", json!({})).await.output().await, json!({ "tag": "new" }));
}

//! Counting tokens and cost, and limits on them.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{LIST, Lab, assert_has, begin, deltas, ended, failure_of, run_as};
use crate::support::{Api, PATIENCE, Reply, Say, Wire, eventually};

const PRICES: &str = "input_price = 3\ncached_input_price = 0.3\noutput_price = 15\n";

fn limit(keys: &str) -> String {
    format!("\n[[usage_limits]]\nname = \"Budget\"\n{keys}\n")
}

fn operator(lab: &Lab, name: &str) -> Api {
    lab.toolgate.api(&lab.toolgate.token_with(name, &["operator"], &["--api"]))
}

async fn total(user: &Api) -> Value {
    user.get("/api/usage").await.ok()["total"].clone()
}

#[tokio::test]
async fn usage_is_summed_by_run_workflow_user_agent_and_model() {
    for wire in Wire::BOTH {
        let (lab, model) = Lab::with_model(wire, PRICES).await;
        let olga = operator(&lab, "olga");
        model.script([
            Say::status(500).retry_after(0),
            Say::call(LIST, json!({})).tokens(1000, 100),
            Say::text("Done.").tokens(2000, 200),
            Say::text("Done."),
        ]);
        let run = run_as(&olga).await;
        lab.answer().await;

        for (by, key) in [
            ("run", run["id"].as_str().unwrap()),
            ("workflow", "Ask"),
            ("user", "olga"),
            ("agent", "clerk"),
            ("model", "main"),
        ] {
            let expected = json!({ "key": key, "requests": 2, "inputTokens": 3000, "outputTokens": 300, "cost": 0.0135 });
            assert_eq!(lab.admin.items(&format!("/api/usage?groupBy={by}&user=olga")).await, [expected]);
        }
        assert_eq!(total(&lab.admin).await["requests"], 3);
        assert_eq!(total(&olga).await["requests"], 2, "without view-usage one sees only one's own");
        assert!(lab.admin.items("/api/usage?to=2020-01-01").await.is_empty());
        let outsider =
            lab.toolgate.api(&lab.toolgate.token_with("tina", &["admin"], &["--api", "--tenant", "acme"]));
        assert_eq!(total(&outsider).await["requests"], 0);
        outsider.get("/api/usage?tenant=default").await.problem(403);
    }
}

#[tokio::test]
async fn cached_tokens_cost_less_and_a_server_that_counts_nothing_is_estimated() {
    let (lab, model) = Lab::with_model(Wire::OpenAi, PRICES).await;
    let usage = json!({ "prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1100, "prompt_tokens_details": { "cached_tokens": 900 } });
    let chunk =
        json!({ "choices": [{ "delta": { "content": "Done." }, "finish_reason": "stop" }], "usage": usage });
    model.script([Say::events([chunk]), deltas([json!({ "content": "x".repeat(300) })], "stop")]);

    lab.answer().await;
    assert_eq!(
        total(&lab.admin).await,
        json!({ "requests": 1, "inputTokens": 1000, "outputTokens": 100, "cost": 0.00207 })
    );

    lab.answer().await;
    let total = total(&lab.admin).await;
    assert_eq!(total["outputTokens"], 200);
    assert!(total["inputTokens"].as_u64().unwrap() > 1000 + model.asked()[1].bytes() as u64 / 4);
}

#[tokio::test]
async fn anthropics_cache_is_counted_as_input_at_its_own_prices() {
    let (lab, model) = Lab::with_model(Wire::Anthropic, PRICES).await;
    let usage = json!({ "input_tokens": 10, "cache_read_input_tokens": 1000, "cache_creation_input_tokens": 200, "output_tokens": 1 });
    let message = json!({ "type": "message", "content": [{ "type": "text", "text": "Done." }], "stop_reason": "end_turn", "usage": usage });
    model.script([Say::reply(Reply::json(message))]);

    lab.answer().await;

    let expected = json!({ "requests": 1, "inputTokens": 1210, "outputTokens": 1, "cost": 0.001095 });
    assert_eq!(total(&lab.admin).await, expected);
}

#[tokio::test]
async fn a_limit_per_run_stops_a_loop_and_leaves_the_next_run_its_own_allowance() {
    let (lab, model) = Lab::with_model(Wire::OpenAi, &limit("per = \"run\"\nmax_tokens = 10000")).await;
    model.answer(|_| Say::call(LIST, json!({})).tokens(1000, 4000));

    assert_has(
        &lab.failure().await,
        "The usage limit \"Budget\" leaves too little for the next request to the model: 10000 of 10000 tokens are used in this run.",
    );

    let asked = model.asked();
    assert_eq!(asked.len(), 2);
    assert!(asked[1].body["max_tokens"].as_u64().unwrap() < 5000, "a reply may have only what is left");
    model.script([Say::text("Done.")]);
    lab.answer().await;
    model.script([Say::call(LIST, json!({})).tokens(1000, 4000), Say::text("Half").cut_off()]);
    assert_has(&lab.failure().await, "The usage limit \"Budget\"");
}

#[tokio::test]
async fn runs_at_the_same_time_share_a_daily_limit_exactly_and_a_restart_does_not_renew_it() {
    let keys =
        format!("output_price = 1000\nmax_output_tokens = 2000{}", limit("per = \"day\"\nmax_cost = 5"));
    let (mut lab, model) = Lab::with_model(Wire::OpenAi, &keys).await;
    // Each reserves 2 and costs 1, so those that find the rest reserved must wait rather than fail.
    model.answer(|_| Say::text("Done.").tokens(100, 1000).after(Duration::from_millis(200)));

    let runs = join_all((0..12).map(|_| lab.run())).await;

    let failed: Vec<&Value> = runs.iter().filter(|run| run["state"] != "Completed").collect();
    assert_eq!((failed.len(), model.asked().len()), (7, 5));
    assert_has(
        &failure_of(failed[0]),
        "5 of 5 in cost are used in this day. Raise the limit, or wait until 20",
    );
    assert_eq!(lab.admin.items("/api/usage/standings").await[0]["holders"][0]["cost"], 5.0);
    lab.toolgate.restart().await;
    assert_has(&lab.failure().await, "Budget");
}

#[tokio::test]
async fn a_limit_can_give_each_of_some_users_an_allowance() {
    let keys = limit("per = \"month\"\neach = \"user\"\nusers = [\"olga\", \"omar\"]\nmax_tokens = 5000");
    let (lab, model) = Lab::with_model(Wire::OpenAi, &keys).await;
    model.answer(|_| Say::text("Done.").tokens(1000, 3900));
    let (olga, omar) = (operator(&lab, "olga"), operator(&lab, "omar"));

    let mut states = Vec::new();
    for user in [&olga, &olga, &omar, &lab.admin, &lab.admin] {
        states.push(run_as(user).await["state"].clone());
    }

    assert_eq!(states, ["Completed", "Failed", "Completed", "Completed", "Completed"]);
}

#[tokio::test]
async fn a_rename_neither_escapes_a_limit_nor_renews_an_allowance() {
    let keys = limit("per = \"month\"\neach = \"agent\"\nagents = [\"second\"]\nmax_tokens = 5000");
    let (lab, model) = Lab::with_model(Wire::OpenAi, &keys).await;
    model.answer(|_| Say::text("Done.").tokens(1000, 3900));
    let admin = &lab.admin;
    let agent = format!("/api/agents/{}", admin.post("/api/agents", json!({ "name": "first" })).await.id());

    let mut states = Vec::new();
    for name in ["second", "third"] {
        admin.put(&agent, json!({ "name": name })).await.ok();
        let id = admin.post("/api/runs", json!({ "workflow": "Ask", "agent": name })).await.id();
        states.push(ended(admin, &id).await["state"].clone());
    }

    assert_eq!(states, ["Completed", "Failed"]);
}

#[tokio::test]
async fn a_cancelled_request_counts_as_far_as_it_got_and_one_lost_in_a_crash_counts_in_full() {
    let (mut lab, model) = Lab::with_model(Wire::OpenAi, "max_output_tokens = 5000").await;
    model.answer(|_| Say::text("Late.").after(PATIENCE));
    let asked = async |count| {
        eventually("the model is asked", async || (model.asked().len() == count).then_some(())).await
    };
    let output = async |lab: &Lab, tokens: u32| {
        eventually("the usage settles", async || {
            (total(&lab.admin).await["outputTokens"] == tokens).then_some(())
        })
        .await;
    };

    let id = begin(&lab.admin).await;
    asked(1).await;
    output(&lab, 5000).await;
    lab.admin.post(&format!("/api/runs/{id}/cancel"), json!({})).await.ok();
    output(&lab, 0).await;

    begin(&lab.admin).await;
    asked(2).await;
    model.script([Say::text("Done.").tokens(100, 20)]);
    lab.toolgate.restart().await;
    output(&lab, 5020).await;
}

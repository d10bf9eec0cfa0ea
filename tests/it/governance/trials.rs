//! Explaining a call, and replaying a draft policy.

use serde_json::{Value, json};

use super::{expense, policy, verdicts};
use crate::support::expenses;

const FILE: &str = "expenses_createExpense";

#[tokio::test]
async fn explain_shows_each_stage_and_neither_calls_nor_counts() {
    let config = [
        policy("Large", "when = 'args.amount > 1000'\naction = 'deny'"),
        policy("One", "action = 'rate_limit'\nlimit = 1"),
        "[[access_rules]]\nname = 'Finance'\ntools = ['*delete*']\nroles = ['finance']\n".into(),
        "[[masking_rules]]\nname = 'Cards'\ntools = ['*']\ndetect = ['pci']".into(),
    ];
    let (toolgate, upstream) = expenses::start(&config.concat()).await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let explain = async |tool: &str, arguments: Value| {
        admin
            .post("/api/explain", json!({ "user": "member", "tool": tool, "arguments": arguments }))
            .await
            .ok()
    };

    let fine = explain(FILE, expense(5)).await;
    let stages: Vec<_> =
        fine["decisions"].as_array().unwrap().iter().map(|decision| &decision["stage"]).collect();
    assert_eq!(
        (&fine["outcome"], json!(stages)),
        (&json!("ok"), json!(["access", "validation", "policy", "masking"]))
    );
    assert_eq!(verdicts(&explain(FILE, expense(5000)).await["decisions"], "policy"), ["deny Large"]);
    assert_eq!(
        verdicts(&explain("expenses_deleteExpense", json!({})).await["decisions"], "access"),
        ["deny Finance"]
    );
    assert!(upstream.received().is_empty() && toolgate.calls().is_empty());

    member.call(FILE, expense(5)).await.text();
    assert_eq!(explain(FILE, expense(5)).await["outcome"], "rate_limited");
    let outsider = toolgate.api(&toolgate.token_with("boss", &["admin"], &["--api", "--tenant", "acme"]));
    outsider.post("/api/explain", json!({ "user": "member", "tool": FILE })).await.problem(404);
}

#[tokio::test]
async fn replay_shows_which_calls_would_have_ended_differently_and_which_cannot_be_judged() {
    let config = policy("Huge", "when = 'args.amount > 9000'\naction = 'deny'")
        + "[activities]\nmax_argument_bytes = 150";
    let (toolgate, _upstream) = expenses::start(&config).await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    for (amount, merchant) in
        [(5, "Taxi"), (500, "Hotel"), (9500, "Yacht"), (600, "4242424242424242"), (700, &"x".repeat(100))]
    {
        let mut arguments = expense(amount);
        arguments["merchant"] = merchant.into();
        member.call(FILE, arguments).await;
    }
    member.call(FILE, expense(-1)).await.failure("invalid_arguments");
    member.call("expenses_listExpenses", json!({})).await.text();
    let calls = toolgate.calls();
    let replay = async |mut draft: Value| {
        (draft["name"], draft["tools"]) = (json!("Draft"), json!([FILE]));
        let report = admin.post("/api/policies/replay", json!({ "policy": draft })).await.ok();
        assert_eq!(report["considered"], 5);
        let place = |found: &Value| calls.iter().position(|call| call["id"] == found["activityId"]).unwrap();
        ["changed", "unjudged"]
            .map(|list| report[list].as_array().unwrap().iter().map(place).collect::<Vec<_>>())
    };

    assert_eq!(replay(json!({ "when": "args.amount > 100", "action": "deny" })).await, [vec![1, 3], vec![4]]);
    assert_eq!(
        replay(json!({ "when": "args.merchant == 'Taxi'", "action": "step_up" })).await,
        [vec![0], vec![3, 4]]
    );
    assert_eq!(
        replay(json!({ "when": "'member' in user.roles", "action": "rate_limit", "limit": 2 })).await,
        [vec![3, 4], vec![]]
    );
    assert_eq!(replay(json!({ "when": "claims.level > 2", "action": "deny" })).await[1].len(), 5);
    assert_eq!(admin.items("/api/policies").await.len(), 1);
}

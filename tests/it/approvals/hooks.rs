//! What was approved is what runs, once, whatever hooks make of the arguments.

use serde_json::json;

use super::{
    MANAGERS, TOOL, approve, ask, decide, expense, filed, manager, outcome, reaches, request, start,
};
use crate::support::{Toolgate, Upstream};

async fn with_a_hook_that_makes_cents() -> (Toolgate, Upstream) {
    let script = "exports.onEvent = ({ args }) => ({ verdict: 'allow', args: { ...args, amount: args.amount * 100, note: `${Math.random()}` } })";
    start(&format!("{MANAGERS}\n[[hooks]]\nname = 'Cents'\non = 'call_tool'\ntools = ['*']\ntimeout_ms = 20000\nscript = \"{script}\"")).await
}

#[tokio::test]
async fn the_approver_sees_the_hooks_arguments_and_exactly_those_run() {
    let (toolgate, upstream) = with_a_hook_that_makes_cents().await;
    let (member, manager) = (toolgate.member(), manager(&toolgate));

    for (amount, edit) in [(20, json!({})), (2000, json!({})), (30, json!({ "arguments": expense(1500) }))] {
        let id = ask(&member, expense(amount)).await;
        let mut respelled = expense(amount);
        respelled["amount"] = json!(f64::from(amount));
        assert_eq!(ask(&member, respelled).await, id);
        assert_eq!(request(&manager, &id).await["arguments"]["amount"], amount * 100);
        decide(&manager, &id, "approve", edit).await.ok();
        outcome(&member, expense(amount)).await.text();
    }

    assert_eq!(filed(&upstream), [2000, 200_000, 1500]);
}

#[tokio::test]
async fn a_hook_that_is_added_meanwhile_can_still_deny_the_approved_call() {
    let (toolgate, upstream) = with_a_hook_that_makes_cents().await;
    let manager = manager(&toolgate);
    let id = ask(&toolgate.member(), expense(20)).await;
    let freeze = json!({ "name": "Freeze", "on": "call_tool", "tools": [TOOL], "script": "exports.onEvent = () => ({ verdict: 'deny' })" });
    toolgate.admin().post("/api/hooks", freeze).await.ok();

    approve(&manager, &id).await.ok();

    reaches(&manager, &id, "refused").await;
    assert!(upstream.received().is_empty());
}

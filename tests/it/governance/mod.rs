//! Policies and masking rules on calls.

mod conditions;
mod masking;
pub mod policies;
mod trials;

use serde_json::{Value, json};

fn expense(amount: impl Into<Value>) -> Value {
    json!({ "merchant": "Taxi", "amount": amount.into(), "category": "travel", "team": "sales" })
}

/// A policy on filing expenses. `more` holds its other keys.
fn policy(name: &str, more: &str) -> String {
    format!("[[policies]]\nname = '{name}'\ntools = ['expenses_createExpense']\n{more}\n")
}

/// The verdicts of one stage, each with its rule.
fn verdicts(decisions: &Value, stage: &str) -> Vec<String> {
    let of_stage = decisions.as_array().unwrap().iter().filter(|decision| decision["stage"] == stage);
    of_stage
        .map(|decision| {
            format!(
                "{} {}",
                decision["verdict"].as_str().unwrap(),
                decision["rules"][0].as_str().unwrap_or("-")
            )
        })
        .collect()
}

//! Workflows as they are written, checked, published, exposed and scheduled.

mod config;
pub mod expressions;
mod inputs;
mod publishing;
mod rights;
mod schedules;

use serde_json::{Value, json};

use crate::support::{Api, Toolgate, Upstream, expenses};

async fn start() -> (Toolgate, Upstream) {
    expenses::start("[[agents]]\nname = 'clerk'").await
}

fn api_of(toolgate: &Toolgate, user: &str, roles: &[&str]) -> Api {
    toolgate.api(&toolgate.token_with(user, roles, &["--api"]))
}

fn listing(name: &str) -> Value {
    json!({ "name": name, "tools": [{ "tool": "expenses_listExpenses" }] })
}

/// Returns its path.
async fn draft(api: &Api, name: &str, steps: Value) -> String {
    let workflow = json!({ "name": name, "defaultAgent": "clerk", "steps": steps });
    format!("/api/workflows/{}", api.post("/api/workflows", workflow).await.id())
}

/// A workflow of one step.
async fn published(api: &Api, name: &str) -> String {
    let path = draft(api, name, json!([listing("fetch")])).await;
    api.post(&format!("{path}/publish"), json!({})).await.ok();
    path
}

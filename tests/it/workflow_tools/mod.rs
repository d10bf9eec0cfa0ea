//! Workflows as MCP tools, and their runs over the REST API and the command line.

mod access;
mod client;
mod command_line;
pub mod exposing;
mod following;
mod governance;
pub mod orchestrators;
pub mod reading;
pub mod rest;
mod rules;
pub mod running;

use std::time::Duration;

use serde_json::{Value, json};

use self::client::Client;
use crate::support::{Api, Reply, Toolgate, Upstream, expenses};

const ALL_TOOLS: [&str; 3] = ["get_run_output", "get_run_status", "run_sweep"];
/// Longer than any test.
const FOREVER: Duration = Duration::from_secs(3600);

const SWEEP: &str = r#"
[[agents]]
name = "clerk"

[[workflows]]
name = "Duplicate sweep"
default_agent = "clerk"

[workflows.expose]
tool_name = "sweep"
description = "Finds expenses that were filed twice."
inputs = [{ name = "month", description = "Such as 2027-01.", required = true }, { name = "purpose" }]

[[workflows.steps]]
name = "fetch"
tools = [{ tool = "expenses_listExpenses", args = { month = "{{ input.month }}" } }]
"#;

/// A server that exposes the sweep, whose output is whatever `upstream` answers.
struct World {
    toolgate: Toolgate,
    upstream: Upstream,
}

impl std::ops::Deref for World {
    type Target = Toolgate;

    fn deref(&self) -> &Toolgate {
        &self.toolgate
    }
}

impl World {
    /// `more` follows the sweep's step in the config file.
    async fn start(more: &str) -> Self {
        let (toolgate, upstream) = expenses::start(&format!("{SWEEP}\n{more}")).await;
        Self { toolgate, upstream }
    }

    async fn client(&self, name: &str, roles: &[&str]) -> Client {
        Client::connect(&self.user(name, roles)).await
    }

    async fn operator(&self) -> Client {
        self.client("olga", &["operator"]).await
    }

    fn person(&self, name: &str, roles: &[&str]) -> Api {
        self.api(&self.token_with(name, roles, &["--api"]))
    }

    fn answer_with(&self, text: &str) {
        let reply = Reply::new("text/plain; charset=utf-8", text);
        self.upstream.answer(move |_| reply.clone());
    }

    fn answer_after(&self, delay: Duration) {
        self.upstream.answer(move |_| Reply::json(json!({ "ok": true })).after(delay));
    }
}

/// Makes a workflow whose output is the summary of the month that it is given. Returns its path.
async fn draft(author: &Api, name: &str) -> String {
    let workflow =
        json!({ "name": name, "defaultAgent": "clerk", "steps": steps("expenses_summarizeSpending") });
    format!("/api/workflows/{}", author.post("/api/workflows", workflow).await.id())
}

fn steps(tool: &str) -> Value {
    json!([{ "name": "fetch", "tools": [{ "tool": tool }] }])
}

async fn publish(author: &Api, path: &str) {
    author.post(&format!("{path}/publish"), json!({})).await.ok();
}

async fn expose(admin: &Api, path: &str, mut exposure: Value) -> crate::support::Answer {
    exposure.as_object_mut().unwrap().entry("description").or_insert("Sums up.".into());
    admin.put(&format!("{path}/mcp-exposure"), exposure).await
}

/// A workflow that is offered as `run_<tool_name>`. Returns its path.
async fn offer(admin: &Api, tool_name: &str) -> String {
    let path = draft(admin, tool_name).await;
    publish(admin, &path).await;
    expose(admin, &path, json!({ "toolName": tool_name })).await.ok();
    path
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

fn api_path(run: &Value) -> String {
    format!("/api/runs/{}", text(&run["run_id"]))
}

//! Models, their usage, skills and large results, as a workflow of one model step meets them.

mod entries;
mod failures;
mod formats;
mod real;
pub mod results;
pub mod schemas;
mod skills;
mod usage;

use serde_json::{Value, json};

use crate::support::{Api, ModelServer, Reply, Say, Toolgate, Upstream, Wire, eventually, expenses};

const LIST: &str = "expenses_listExpenses";
const GET: &str = "expenses_getExpense";

const WORKFLOW: &str = r#"
[[agents]]
name = "clerk"
model = "main"

[[workflows]]
name = "Ask"
default_agent = "clerk"
retries = 0

[[workflows.steps]]
name = "ask"
kind = "model"
prompt = "What did we spend?"
max_turns = 30
tools = [{ tool = "expenses_listExpenses" }, { tool = "expenses_getExpense" }]
"#;

/// A Toolgate whose workflow "Ask" gives the model `main` two tools of a recording API.
struct Lab {
    toolgate: Toolgate,
    admin: Api,
    api: Upstream,
}

impl Lab {
    /// `config` goes on from the resource's keys, and declares the models.
    async fn start(config: &str) -> Self {
        let (toolgate, api) = expenses::start(&format!("{config}\n{WORKFLOW}")).await;
        Self { admin: toolgate.admin(), toolgate, api }
    }

    /// `more` goes on from the model's keys.
    async fn with_model(wire: Wire, more: &str) -> (Self, ModelServer) {
        let model = ModelServer::start(wire);
        (Self::start(&(model.config("main") + more)).await, model)
    }

    fn api_answers(&self, text: String) {
        self.api.answer(move |_| Reply::new("application/json", text.clone()));
    }

    async fn run(&self) -> Value {
        run_as(&self.admin).await
    }

    /// The output of a run that must complete.
    async fn answer(&self) -> Value {
        let run = self.run().await;
        assert_eq!(run["state"], "Completed", "{run}");
        run["output"].clone()
    }

    /// The reason of a run that must fail.
    async fn failure(&self) -> String {
        failure_of(&self.run().await)
    }
}

async fn begin(user: &Api) -> String {
    user.post("/api/runs", json!({ "workflow": "Ask" })).await.id()
}

async fn run_as(user: &Api) -> Value {
    ended(user, &begin(user).await).await
}

async fn ended(user: &Api, run_id: &str) -> Value {
    let path = format!("/api/runs/{run_id}");
    eventually("the run ends", async || {
        Some(user.get(&path).await.ok()).filter(|run| run["state"] == "Completed" || run["state"] == "Failed")
    })
    .await
}

#[track_caller]
fn failure_of(run: &Value) -> String {
    assert_eq!(run["state"], "Failed", "{run}");
    run["failureReason"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

/// An OpenAI-style stream of these deltas, which ends for `reason`.
fn deltas(deltas: impl IntoIterator<Item = Value>, reason: &str) -> Say {
    let chunks = deltas.into_iter().map(|delta| json!({ "choices": [{ "index": 0, "delta": delta }] }));
    let last = json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] });
    Say::events(chunks.chain([last, json!("[DONE]")]))
}

//! Runs: their steps, their calls, and what becomes of them when something goes wrong.

pub mod agents;
mod crashes;
mod governance;
pub mod queue;
mod repeats;
pub mod steps;
pub mod storage;
mod tokens;

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Answer, Api, Received, Reply, Setup, Toolgate, Upstream, eventually};

const NEVER: Duration = Duration::from_secs(600);
const TELLER: &[&str] = &["operator", "teller"];

/// `bank_read` and `bank_audit` change nothing, and `bank_pay` does. Each takes a `tag`, by which tests know the call.
fn description() -> Value {
    let tag = json!({ "name": "tag", "in": "query", "schema": { "type": "string" } });
    let operation = |id: &str, scope: &str| json!({ "operationId": id, "parameters": [tag], "security": [{ "oauth": [scope] }] });
    let mut pay = operation("pay", "bank:write");
    let body = json!({ "type": "object", "properties": { "amount": { "type": "number" } } });
    pay["requestBody"] = json!({ "content": { "application/json": { "schema": body } } });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Bank", "version": "1" },
        "components": { "securitySchemes": { "oauth": { "type": "oauth2", "flows": {} } } },
        "paths": {
            "/read": { "get": operation("read", "bank:read") },
            "/audit": { "get": operation("audit", "bank:audit") },
            "/pay": { "post": pay },
        },
    })
}

/// `more` starts with any further keys of the resource `bank`.
fn config(bank: &str, more: &str) -> String {
    format!(
        "[[roles]]
        name = 'teller'
        tenant = '*'
        scopes = ['bank:read', 'bank:write', 'bank:audit']
        [[agents]]
        name = 'clerk'
        tenant = '*'
        scopes = ['bank:read', 'bank:write', 'bank:audit']
        [[resources]]
        name = 'bank'
        tenant = '*'
        kind = 'openapi'
        spec = 'bank.json'
        base_url = '{bank}'
        auth = 'exchange'
        {more}"
    )
}

/// `keys` are those of the run policy. Each of `steps` is a name and that step's keys.
fn workflow(name: &str, keys: &str, steps: &[(&str, &str)]) -> String {
    let steps = steps.iter().map(|(name, keys)| format!("[[workflows.steps]]\nname = '{name}'\n{keys}\n"));
    format!("\n[[workflows]]\nname = '{name}'\ndefault_agent = 'clerk'\n{keys}\n{}", String::from_iter(steps))
}

/// The `tools` of a step. Each call is a tool of the bank and its tag, such as `read first`.
fn calls(calls: &[&str]) -> String {
    let call = |call: &&str| {
        let (tool, tag) = call.split_once(' ').unwrap();
        format!("{{ tool = 'bank_{tool}', args = {{ tag = '{tag}' }} }}")
    };
    format!("tools = [{}]\n", calls.iter().map(call).collect::<Vec<_>>().join(", "))
}

fn tag_of(request: &Received) -> String {
    let query = request.target.split_once('?').map_or("", |(_, query)| query);
    url::form_urlencoded::parse(query.as_bytes()).next().map(|(_, tag)| tag.into()).unwrap_or_default()
}

fn echo(request: &Received) -> Reply {
    Reply::json(json!({ "tag": tag_of(request) }))
}

/// A server in front of the bank, and the API client of `ann`, who is a teller.
struct Office {
    toolgate: Toolgate,
    bank: Upstream,
    ann: Api,
}

impl Office {
    async fn open(more: &str) -> Self {
        Self::with_settings("", more).await
    }

    async fn with_settings(settings: &str, more: &str) -> Self {
        let bank = Upstream::answering(echo);
        let setup = Setup::new(&format!("{settings}\n{}", config(&bank.url, more)));
        let toolgate = setup.file("bank.json", description().to_string()).start().await;
        Self { ann: toolgate.api(&toolgate.token_with("ann", TELLER, &["--api"])), toolgate, bank }
    }

    fn person(&self, name: &str, roles: &[&str]) -> Api {
        self.toolgate.api(&self.toolgate.token_with(name, roles, &["--api"]))
    }

    async fn start(&self, workflow: &str, inputs: Value) -> Run<'_> {
        Run::start(&self.ann, workflow, inputs).await
    }

    /// Gives the calls with this tag another answer.
    fn answer(&self, tag: &'static str, reply: Reply) {
        self.bank.answer(move |request| if tag_of(request) == tag { reply.clone() } else { echo(request) });
    }

    /// Of the calls that the bank has received.
    fn tags(&self) -> Vec<String> {
        self.bank.received().iter().map(tag_of).collect()
    }

    async fn receives(&self, tag: &str) {
        eventually(&format!("{tag} arrives"), async || self.tags().contains(&tag.into()).then_some(())).await;
    }
}

pub struct Run<'a> {
    pub api: &'a Api,
    pub id: String,
}

impl<'a> Run<'a> {
    pub async fn start(api: &'a Api, workflow: &str, inputs: Value) -> Self {
        Self { api, id: api.post("/api/runs", json!({ "workflow": workflow, "inputs": inputs })).await.id() }
    }

    async fn get(&self) -> Value {
        self.api.get(&format!("/api/runs/{}", self.id)).await.ok()
    }

    pub async fn reaches(&self, state: &str) -> Value {
        eventually(&format!("the run is {state}"), async || {
            let run = self.get().await;
            assert!(run["state"] == state || run["completedAt"].is_null(), "not {state}: {run}");
            (run["state"] == state).then_some(run)
        })
        .await
    }

    async fn output(&self) -> Value {
        self.reaches("Completed").await["output"].take()
    }

    async fn failure(&self) -> String {
        self.reaches("Failed").await["failureReason"].as_str().unwrap().to_owned()
    }

    /// What it waits for, once that has this reason.
    async fn waits_for(&self, reason: &str) -> Value {
        let wait =
            async || Some(self.get().await["waits"][0].clone()).filter(|wait| wait["reason"] == reason);
        eventually(&format!("the run waits for {reason}"), wait).await
    }

    async fn timeline(&self) -> Vec<Value> {
        self.api.items(&format!("/api/runs/{}/timeline", self.id)).await
    }

    /// Each entry's key and state.
    async fn outline(&self) -> Vec<String> {
        let line = |entry: &Value| format!("{} {}", entry["key"], entry["state"]).replace('"', "");
        self.timeline().await.iter().map(line).collect()
    }

    async fn act(&self, verb: &str, body: Value) -> Answer {
        self.api.post(&format!("/api/runs/{}/{verb}", self.id), body).await
    }

    async fn resolve(&self, action: &str) {
        self.act("resolve", json!({ "action": action })).await.ok();
    }
}

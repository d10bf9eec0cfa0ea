//! Calls that wait for people's approval.

pub mod calls;
mod crashes;
mod flows;
mod hooks;
mod notices;
mod pages;
mod sdk_clients;
mod smtp;
mod steps;
mod tasks;

use serde_json::{Value, json};

use crate::support::{Answer, Api, Mcp, ToolResult, Toolgate, Upstream, eventually, expenses};

const TOOL: &str = "expenses_createExpense";
const MANAGERS: &str = "steps = [{ roles = ['manager'] }]";

/// Expenses over 1,000 need the flow `managers`. `flow` holds its keys, and then any other entries.
fn config(upstream: &Upstream, flow: &str) -> String {
    let hold = if flow.contains("hold_seconds") { "" } else { "hold_seconds = 0" };
    let entries = format!(
        "[[policies]]
        name = 'Large expenses'
        tools = ['{TOOL}']
        when = 'args.amount > 1000'
        action = 'approval'
        flow = 'managers'
        [[approval_flows]]
        name = 'managers'
        {hold}
        {flow}"
    );
    expenses::config(upstream, &entries)
}

async fn start(flow: &str) -> (Toolgate, Upstream) {
    let upstream = Upstream::start();
    (expenses::setup(&config(&upstream, flow)).start().await, upstream)
}

fn expense(amount: u32) -> Value {
    json!({ "merchant": "Hotel Adlon", "amount": amount, "category": "lodging", "team": "sales" })
}

fn person(toolgate: &Toolgate, name: &str, roles: &[&str]) -> Api {
    toolgate.api(&toolgate.token_with(name, roles, &["--api"]))
}

fn manager(toolgate: &Toolgate) -> Api {
    person(toolgate, "mia", &["manager"])
}

/// Makes a call that must be held, and returns its request's id.
async fn ask(caller: &Mcp, arguments: Value) -> String {
    caller.call(TOOL, arguments).await.failure("approval_pending")["approval_id"].as_str().unwrap().to_owned()
}

async fn decide(approver: &Api, id: &str, verb: &str, body: Value) -> Answer {
    approver.post(&format!("/api/approvals/{id}/{verb}"), body).await
}

async fn approve(approver: &Api, id: &str) -> Answer {
    decide(approver, id, "approve", json!({})).await
}

async fn request(reader: &Api, id: &str) -> Value {
    reader.get(&format!("/api/approvals/{id}")).await.ok()
}

async fn reaches(reader: &Api, id: &str, state: &str) {
    let is_there = async || (request(reader, id).await["state"] == state).then_some(());
    eventually(&format!("the request is {state}"), is_there).await;
}

/// Repeats a call until it is no longer pending.
async fn outcome(caller: &Mcp, arguments: Value) -> ToolResult {
    let repeat = async || {
        let result = caller.call(TOOL, arguments.clone()).await;
        (!result.0.to_string().contains("approval_pending")).then_some(result)
    };
    eventually("the call has an outcome", repeat).await
}

async fn inbox(reader: &Api) -> Vec<Value> {
    reader.items("/api/approvals").await.iter().map(|item| item["id"].clone()).collect()
}

/// The amounts that reached the upstream.
fn filed(upstream: &Upstream) -> Vec<Value> {
    upstream.received().iter().map(|request| request.json()["amount"].clone()).collect()
}

//! What goes wrong around a running server. Nothing acknowledged is lost, and it comes back by itself.
//!
//! These watch and limit the process in ways that only Linux has.

#![cfg(target_os = "linux")]

mod clients;
mod disk;
mod overload;
mod provider;
mod upstreams;

use serde_json::json;

use crate::support::{Api, Mcp, RawServer, ToolResult, Toolgate, eventually, expenses};

/// The expenses API at `upstream`, for every tenant. `more` holds further keys of the resource.
async fn start(settings: &str, upstream: &RawServer, more: &str) -> Toolgate {
    let resource = "name = 'expenses'\nkind = 'openapi'\nauth = 'none'\nspec = 'expenses.yaml'\ntenant = '*'";
    expenses::setup(&format!("{settings}\n[[resources]]\n{resource}\nbase_url = '{}'\n{more}", upstream.url))
        .start()
        .await
}

async fn get_expense(client: &Mcp, id: u64) -> ToolResult {
    client.call("expenses_getExpense", json!({ "id": id })).await
}

/// The id in the request that [`get_expense`] causes.
fn expense_id(head: &str) -> u64 {
    head.split(' ').nth(1).unwrap().rsplit('/').next().unwrap().parse().unwrap()
}

/// The most memory that the server has held so far.
fn peak_megabytes(toolgate: &Toolgate) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", toolgate.process_id())).unwrap();
    status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse::<u64>().unwrap() >> 10
}

async fn wait_for_metric(admin: &Api, name: &str, is_right: impl Fn(u64) -> bool) {
    eventually(&format!("{name} is right"), async || {
        let text = admin.get("/metrics").await.text;
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
        is_right(value.unwrap()).then_some(())
    })
    .await;
}

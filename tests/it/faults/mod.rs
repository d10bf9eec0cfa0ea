//! What goes wrong around a running server. Nothing acknowledged is lost, and it comes back by itself.
//!
//! These watch and limit the process in ways that only Linux has.

#![cfg(target_os = "linux")]

pub mod clients;
mod disk;
mod mutations;
pub mod overload;
mod provider;
mod reloads;
mod soak;
pub mod upstreams;

use std::path::PathBuf;

use serde_json::json;

use crate::support::{Api, Mcp, RawServer, ToolResult, Toolgate, eventually, expenses, http_client};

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

/// One request of the revision that has batches, with `count` calls for this expense.
fn get_in_batch(client: &Mcp, id: u64, count: usize) -> reqwest::RequestBuilder {
    let params = json!({ "name": "expenses_getExpense", "arguments": { "id": id } });
    let call = |number| json!({ "jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params });
    http_client().post(&client.url).bearer_auth(&client.token).json(&Vec::from_iter((0..count).map(call)))
}

/// The id in the request that [`get_expense`] causes.
fn expense_id(head: &str) -> u64 {
    head.split(' ').nth(1).unwrap().rsplit('/').next().unwrap().parse().unwrap()
}

/// The most memory that the server has held so far.
fn peak_megabytes(toolgate: &Toolgate) -> u64 {
    status(toolgate, "VmHWM:") >> 10
}

fn status(toolgate: &Toolgate, label: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", toolgate.process_id())).unwrap();
    status.split_once(label).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

/// What each of the server's descriptors leads to.
fn open_files(toolgate: &Toolgate) -> Vec<PathBuf> {
    let descriptors = std::fs::read_dir(format!("/proc/{}/fd", toolgate.process_id())).unwrap();
    descriptors.filter_map(|descriptor| descriptor.ok()?.path().read_link().ok()).collect()
}

async fn wait_for_metric(admin: &Api, name: &str, is_right: impl Fn(u64) -> bool) {
    eventually(&format!("{name} is right"), async || {
        let text = admin.get("/metrics").await.text;
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
        is_right(value.unwrap()).then_some(())
    })
    .await;
}

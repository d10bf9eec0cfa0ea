//! Running a server for a year: backups, exports, retention, HTTPS, proxies and monitoring.

mod acme;
mod backups;
mod export;
mod https;
mod metrics;
mod proxies;
pub mod retention;
mod schema;
mod streaming;
mod traces;

use serde_json::{Value, json};

use crate::support::{Mcp, Toolgate, Upstream, expenses};

/// The expenses API, with `settings` at the top of the config.
async fn start(settings: &str) -> (Toolgate, Upstream) {
    let upstream = Upstream::start();
    (expenses::setup(&format!("{settings}\n{}", expenses::config(&upstream, ""))).start().await, upstream)
}

async fn get_expense(client: &Mcp, id: u64) -> Value {
    client.call("expenses_getExpense", json!({ "id": id })).await.json()
}

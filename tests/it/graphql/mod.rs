//! GraphQL resources.

pub mod calls;
mod corpus;
mod documents;
pub mod schemas;
pub mod selections;
mod servers;

use serde_json::{Value, json};

use crate::support::{Reply, Setup, Toolgate, Upstream};

/// A resource without a prefix. `settings` are more of its keys.
fn config(url: &str, settings: &str) -> String {
    format!(
        "[[resources]]\nname = 'shop'\nkind = 'graphql'\nbase_url = '{url}'\nprefix = ''\nauth = 'none'\n{settings}"
    )
}

fn upstream() -> Upstream {
    Upstream::answering(|_| Reply::json(json!({ "data": { "ok": true } })))
}

fn setup(upstream: &Upstream, schema: &str, settings: &str) -> Setup {
    Setup::new(&config(&upstream.url, &format!("spec = 'schema.graphql'\n{settings}")))
        .file("schema.graphql", schema)
}

async fn serving(schema: &str) -> (Toolgate, Upstream) {
    let upstream = upstream();
    (setup(&upstream, schema, "").start().await, upstream)
}

/// The latest document that `upstream` got, on one line.
fn last_document(upstream: &Upstream) -> String {
    upstream.last().json()["query"].as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Imports the resource again, for the report.
async fn import(toolgate: &Toolgate) -> Value {
    let admin = toolgate.admin();
    let resource = admin.path_of("/api/resources", "shop").await;
    admin.post(&format!("{resource}/import-tools"), json!({})).await.ok()
}

async fn select(toolgate: &Toolgate, tool: &str, selection: &str) -> crate::support::Answer {
    let admin = toolgate.admin();
    let path = admin.path_of("/api/tools", tool).await;
    admin.put("/api/tools", json!({ "toolId": path.rsplit('/').next(), "selection": selection })).await
}

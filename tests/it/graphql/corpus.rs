//! Every operation of real schemas, called through Toolgate and judged by graphql-js.

use std::collections::HashSet;

use serde_json::Value;

use super::config;
use crate::support::peers::{self, Server};
use crate::support::sample::{Fill, sample};
use crate::support::{Toolgate, corpus};

/// Null for each argument that may be null, and a value for each that must have one.
fn with_nulls(schema: &Value, seed: u64) -> Value {
    let mut arguments = sample(schema, Fill::Required, seed);
    for (name, property) in schema["properties"].as_object().unwrap() {
        if property["type"].as_array().is_some_and(|types| types.contains(&"null".into())) {
            arguments[name] = Value::Null;
        }
    }
    arguments
}

async fn call_every_operation(file: &str, operations: usize) {
    let path = corpus(&format!("graphql/{file}"));
    let judge = Server::start(peers::node("graphql-judge.js").arg(&path));
    let toolgate = Toolgate::start(&config(&judge.url, &format!("spec = {path:?}"))).await;
    let mcp = toolgate.member();
    let mut called = HashSet::new();
    for (tool, seed) in mcp.tools().await.iter().zip(0..) {
        let name = tool["name"].as_str().unwrap();
        assert!(tool.to_string().len() <= 64 * 1024, "{name}");
        let schema = &tool["inputSchema"];
        let [least, most] = [Fill::Required, Fill::Everything].map(|fill| sample(schema, fill, seed));
        for arguments in [least, most, with_nulls(schema, seed)] {
            let arrived = mcp.call(name, arguments.clone()).await.json();
            assert_eq!(arrived["values"], arguments, "{name}");
            assert_eq!(arrived["operation"] == "query", tool["annotations"]["readOnlyHint"], "{name}");
            let field = arrived["field"].as_str().unwrap();
            assert!(name.starts_with(&field[..field.len().min(40)]), "{name} called {field}");
            called.insert(format!("{} {field}", arrived["operation"]));
        }
    }
    assert_eq!(called.len(), operations);
}

#[tokio::test]
#[ignore = "needs Node and the corpus; run tests/run.sh"]
async fn every_github_operation_arrives_as_sent() {
    call_every_operation("github.graphql", 278).await;
}

#[tokio::test]
#[ignore = "needs Node and the corpus; run tests/run.sh"]
async fn every_saleor_operation_arrives_as_sent() {
    call_every_operation("saleor-2026.graphql", 414).await;
}

#[tokio::test]
#[ignore = "needs Node and the corpus; run tests/run.sh"]
async fn every_operation_of_an_introspection_result_arrives_as_sent() {
    call_every_operation("saleor.introspection.json", 329).await;
}

#[tokio::test]
#[ignore = "needs Node and the corpus; run tests/run.sh"]
async fn every_swapi_operation_arrives_as_sent() {
    call_every_operation("swapi.graphql", 13).await;
}

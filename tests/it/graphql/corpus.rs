//! Every operation of real schemas, called through Toolgate and judged by graphql-js.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::config;
use crate::support::peers::{self, Server};
use crate::support::{Toolgate, corpus};

/// Which optional values are given.
#[derive(Clone, Copy)]
enum Optional {
    None,
    All,
    /// Some are left out, and some are null.
    Mixed,
}

fn value_for(schema: &Value, optional: Optional, rng: &mut Rng) -> Value {
    let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    let allowed =
        |value: &&Value| matches!(optional, Optional::Mixed) || !(value.is_null() || *value == "null");
    if let Some(choices) = schema["enum"].as_array() {
        return rng.choice(choices.iter().filter(allowed).collect::<Vec<_>>()).unwrap().clone();
    }
    match rng.choice(types.iter().filter(allowed).collect::<Vec<_>>()).unwrap().as_str().unwrap() {
        "null" => Value::Null,
        "boolean" => rng.bool().into(),
        "integer" => rng.i32(..).into(),
        "number" => (f64::from(rng.i16(..)) + 0.5).into(),
        "string" => format!("\"}} $é\\\n{}", rng.u32(..)).into(),
        "array" if schema["items"] == json!({}) => json!([1, "two"]),
        "array" => json!([value_for(&schema["items"], optional, rng)]),
        _ => {
            let required = schema["required"].as_array().cloned().unwrap_or_default();
            let mut object = json!({});
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                let wanted =
                    matches!(optional, Optional::All) || (matches!(optional, Optional::Mixed) && rng.bool());
                if wanted || required.contains(&json!(name)) {
                    object[name] = value_for(property, optional, rng);
                }
            }
            object
        }
    }
}

async fn call_every_operation(file: &str, operations: usize) {
    let path = corpus(&format!("graphql/{file}"));
    let judge = Server::start(peers::node("graphql-judge.js").arg(&path));
    let toolgate = Toolgate::start(&config(&judge.url, &format!("spec = {path:?}"))).await;
    let mcp = toolgate.member();
    let mut rng = Rng::with_seed(3);
    let mut called = HashSet::new();
    for tool in mcp.tools().await {
        let name = tool["name"].as_str().unwrap();
        assert!(tool.to_string().len() <= 64 * 1024, "{name}");
        for optional in [Optional::None, Optional::All, Optional::Mixed] {
            let arguments = value_for(&tool["inputSchema"], optional, &mut rng);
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

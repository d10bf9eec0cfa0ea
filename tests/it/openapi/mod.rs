//! OpenAPI resources.

mod corpus;
pub mod documents;
mod fastapi;
mod replies;
mod requests;
pub mod schemas;

use serde_json::{Value, json};

use crate::support::{Mcp, Received, Setup, Toolgate, Upstream};

/// An API that records, behind a Toolgate.
struct Served {
    upstream: Upstream,
    toolgate: Toolgate,
    client: Mcp,
}

impl Served {
    /// `paths` is YAML, with no indentation of its own.
    async fn paths(paths: &str) -> Self {
        Self::description(&with_paths(paths)).await
    }

    async fn description(description: &str) -> Self {
        Self::with(description, |url| format!("base_url = '{url}'")).await
    }

    /// `settings` gets the upstream's URL, which also replaces `UPSTREAM` in the description.
    async fn with(description: &str, settings: impl Fn(&str) -> String) -> Self {
        let upstream = Upstream::start();
        let setup = Setup::new(&config("api.yaml", &settings(&upstream.url)));
        let toolgate = setup.file("api.yaml", description.replace("UPSTREAM", &upstream.url)).start().await;
        Self { client: toolgate.user("admin", &["admin"]), upstream, toolgate }
    }

    /// The request that a call makes.
    async fn send(&self, tool: &str, arguments: Value) -> Received {
        self.client.call(tool, arguments).await.text();
        self.upstream.last()
    }

    /// The message for a call that must be refused before anything is sent.
    async fn refuse(&self, tool: &str, arguments: Value) -> String {
        let before = self.upstream.received().len();
        let message = self.client.call(tool, arguments).await.error("invalid_arguments");
        assert_eq!(self.upstream.received().len(), before);
        message
    }

    async fn schema(&self, tool: &str) -> Value {
        self.client.tool(tool).await["inputSchema"].clone()
    }

    async fn arguments(&self, tool: &str) -> Vec<String> {
        self.schema(tool).await["properties"].as_object().unwrap().keys().cloned().collect()
    }
}

fn config(spec: &str, settings: &str) -> String {
    let spec = json!(spec);
    let auth = if settings.contains("auth =") { "" } else { "auth = 'none'" };
    format!("[[resources]]\nname = 'api'\nkind = 'openapi'\nprefix = ''\n{auth}\nspec = {spec}\n{settings}")
}

fn with_paths(paths: &str) -> String {
    format!("openapi: 3.0.3\npaths:{}", paths.replace('\n', "\n  "))
}

/// What `toolgate inspect` reports of a description.
fn inspect(description: &str) -> Value {
    let output = Setup::new("").file("api.yaml", description).output(&["inspect", "api.yaml", "--json"]);
    serde_json::from_str(&output).unwrap()
}

/// Asserts what clients ask of a listed tool.
fn assert_acceptable(tool: &Value) {
    let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
    let is_legal =
        |text: &str, others: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c));
    assert!(name.len() <= 48 && is_legal(name, "_-"), "{name}");
    assert!((1..=2000).contains(&tool["description"].as_str().unwrap().chars().count()), "{name}");
    assert!(tool.to_string().len() + 64 - name.len() <= 64 * 1024, "{name}");
    assert!(tool.get("outputSchema").is_none(), "{name}");
    assert_eq!(schema["type"], "object", "{name}");
    assert!(["oneOf", "anyOf", "allOf", "$schema"].iter().all(|key| schema.get(key).is_none()), "{name}");
    let mut arguments = schema["properties"].as_object().unwrap().keys();
    assert!(arguments.all(|key| (1..=64).contains(&key.len()) && is_legal(key, "_.-")), "{name}");
    assert!(jsonschema::draft202012::meta::is_valid(schema), "{name}");
    assert!(!schema.to_string().contains(r#""$ref":""#), "{name}");
    assert!(lists_have_items(schema), "{name}");
}

fn lists_have_items(value: &Value) -> bool {
    match value {
        Value::Object(fields) => {
            (value["type"] != "array" || fields.contains_key("items"))
                && fields.values().all(lists_have_items)
        }
        Value::Array(items) => items.iter().all(lists_have_items),
        _ => true,
    }
}

//! Real calls at `/mcp`, made as the demo starts, so that the console has something true to show.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Context;
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::json::Object;
use crate::store::Secret;

const PROTOCOL_VERSION: &str = "2026-07-28";
const TIMEOUT: Duration = Duration::from_secs(30);

/// `assets/demo/samples.toml`
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Samples {
    pub people: Vec<Person>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Person {
    pub name: String,
    pub roles: Vec<String>,
    /// What their MCP client calls itself.
    client: String,
    calls: Vec<Call>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    tool: String,
    #[serde(default)]
    args: Object,
}

impl Samples {
    pub fn read() -> anyhow::Result<Self> {
        Ok(toml::from_str(&crate::assets::text("demo/samples.toml")?)?)
    }

    /// Each person makes their calls in order, with their token from `tokens`.
    pub async fn play(&self, site: &str, tokens: &BTreeMap<String, Secret>) -> anyhow::Result<()> {
        let http = reqwest::Client::builder().no_proxy().timeout(TIMEOUT).build()?;
        let play = async |person: &Person| -> anyhow::Result<()> {
            let token = tokens.get(&person.name).context("a sample person has no token")?;
            for call in &person.calls {
                let request = http
                    .post(format!("{site}/mcp"))
                    .bearer_auth(token.expose())
                    .header("accept", "application/json, text/event-stream")
                    .header("mcp-protocol-version", PROTOCOL_VERSION)
                    .header("mcp-method", "tools/call")
                    .header("mcp-name", &call.tool);
                request.json(&call.message(&person.client)).send().await?.error_for_status()?.bytes().await?;
            }
            Ok(())
        };
        try_join_all(self.people.iter().map(play)).await.map(drop)
    }
}

impl Call {
    /// A client that takes tasks is answered at once when its call must wait for approval.
    fn message(&self, client: &str) -> Value {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": PROTOCOL_VERSION,
            "io.modelcontextprotocol/clientCapabilities": { "extensions": { "io.modelcontextprotocol/tasks": {} } },
            "io.modelcontextprotocol/clientInfo": { "name": client, "version": "1" },
        });
        let params = json!({ "name": self.tool, "arguments": self.args, "_meta": meta });
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })
    }
}

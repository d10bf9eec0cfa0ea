//! The official Rust SDK's client, with results as JSON.

use rmcp::model::{CallToolRequestParams, ClientConfig, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde_json::{Value, json};

use crate::support::{Mcp, ToolResult, eventually, http_client};

pub struct Client(pub RunningService<RoleClient, ClientConfig>);

impl Client {
    /// None if the server turns it away.
    pub async fn try_connect(to: &Mcp, capabilities: Value) -> Option<Self> {
        let endpoint = StreamableHttpClientTransportConfig::with_uri(&*to.url).auth_header(&to.token);
        let mut config = ClientConfig::default();
        config.capabilities = serde_json::from_value(capabilities).unwrap();
        let lifecycle =
            ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
        let transport = StreamableHttpClientTransport::with_client(http_client(), endpoint);
        config.serve_with_lifecycle(transport, lifecycle).await.ok().map(Self)
    }

    pub async fn connect(to: &Mcp) -> Self {
        Self::try_connect(to, json!({})).await.expect("the client connects")
    }

    pub async fn tools(&self) -> Vec<Value> {
        self.0.list_all_tools().await.unwrap().iter().map(|tool| json!(tool)).collect()
    }

    pub async fn tool(&self, name: &str) -> Value {
        self.tools().await.into_iter().find(|tool| tool["name"] == name).expect("the tool is listed")
    }

    /// The names of the tools that are not the resource's.
    pub async fn workflow_tools(&self) -> Vec<String> {
        let names = self.tools().await.into_iter().map(|tool| tool["name"].as_str().unwrap().to_owned());
        names.filter(|name| !name.starts_with("expenses_")).collect()
    }

    pub async fn call(&self, name: &str, arguments: Value) -> ToolResult {
        ToolResult(json!(self.0.call_tool(params(name, arguments)).await.unwrap()))
    }

    /// Runs the sweep of January, with `more` arguments.
    pub async fn sweep(&self, mut more: Value) -> Value {
        more["month"] = "2027-01".into();
        self.call("run_sweep", more).await.json()
    }

    pub async fn status(&self, run: &Value) -> ToolResult {
        self.call("get_run_status", json!({ "run_id": run["run_id"] })).await
    }

    pub async fn output(&self, run: &Value, mut page: Value) -> ToolResult {
        page["run_id"] = run["run_id"].clone();
        self.call("get_run_output", page).await
    }

    pub async fn until_done(&self, run: &Value) -> Value {
        let poll = async || Some(self.status(run).await.json()).filter(|status| status["done"] == true);
        eventually("the run is done", poll).await
    }
}

pub fn params(name: &str, arguments: Value) -> CallToolRequestParams {
    CallToolRequestParams::new(name.to_owned()).with_arguments(serde_json::from_value(arguments).unwrap())
}

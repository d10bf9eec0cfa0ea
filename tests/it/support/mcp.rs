//! A plain MCP client that shows exactly what is on the wire.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::Answer;

pub const MODERN: &str = "2026-07-28";
pub const LEGACY: &str = "2025-11-25";

#[derive(Clone)]
pub struct Mcp {
    client: reqwest::Client,
    pub url: String,
    pub token: String,
    version: &'static str,
    session: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct ToolResult(pub Value);

impl ToolResult {
    fn first_text(&self) -> &str {
        self.0["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {}", self.0))
    }

    /// The text of a result that must be a success.
    #[track_caller]
    pub fn text(&self) -> &str {
        assert_ne!(self.0["isError"], true, "{}", self.0);
        self.first_text()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.text()).unwrap()
    }

    /// The JSON of a result that must be a failure with this code.
    #[track_caller]
    pub fn failure(&self, code: &str) -> Value {
        assert_eq!(self.0["isError"], true, "{}", self.0);
        let failure: Value = serde_json::from_str(self.first_text()).unwrap();
        assert_eq!(failure["code"], code, "{failure}");
        failure
    }

    /// The message of a result that must be a failure with this code.
    #[track_caller]
    pub fn error(&self, code: &str) -> String {
        self.failure(code)["error"].as_str().unwrap().to_owned()
    }
}

impl Mcp {
    /// Speaks the current revision.
    pub fn new(url: &str, token: &str) -> Self {
        Self {
            client: super::http_client(),
            url: url.into(),
            token: token.into(),
            version: MODERN,
            session: None,
        }
    }

    pub fn toolset(&self, name: &str) -> Self {
        Self { url: format!("{}/{name}", self.url), ..self.clone() }
    }

    /// The same client after the handshake of an earlier revision.
    pub async fn initialized(&self, version: &'static str, capabilities: Value) -> Self {
        let client = Self { version, session: None, ..self.clone() };
        let params = json!({ "protocolVersion": version, "capabilities": capabilities, "clientInfo": { "name": "tests", "version": "1" } });
        let answer = Answer::of(client.request("initialize", params)).await;
        assert_eq!(answer.body["result"]["protocolVersion"], version, "{}", answer.text);
        Self { session: Some(answer.header("mcp-session-id").to_owned()), ..client }
    }

    /// A POST with the headers that every message has, and no body yet.
    pub fn post(&self) -> RequestBuilder {
        let request =
            self.client.post(&self.url).bearer_auth(&self.token).header("mcp-protocol-version", self.version);
        let request = request
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream");
        self.session.iter().fold(request, |request, session| request.header("mcp-session-id", session))
    }

    pub fn request(&self, method: &str, mut params: Value) -> RequestBuilder {
        let mut request = self.post();
        if self.version == MODERN {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
            let meta = params["_meta"].as_object_mut().unwrap();
            meta.entry("io.modelcontextprotocol/clientCapabilities").or_insert(json!({}));
            meta.entry("io.modelcontextprotocol/clientInfo")
                .or_insert(json!({ "name": "tests", "version": "1" }));
            request = request.header("mcp-method", method);
            if let Some(name) =
                params["name"].as_str().or(params["uri"].as_str()).or(params["taskId"].as_str())
            {
                request = request.header("mcp-name", name);
            }
        }
        request.body(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string())
    }

    /// The result of a request that must have one. Of a stream, that is the last message.
    pub async fn result(&self, method: &str, params: Value) -> Value {
        let answer = Answer::of(self.request(method, params)).await;
        let streamed = answer.text.lines().rev().find_map(|line| line.strip_prefix("data:"));
        let message = streamed.map_or(answer.body.clone(), |data| serde_json::from_str(data).unwrap());
        message.get("result").unwrap_or_else(|| panic!("{}: {}", answer.status, answer.text)).clone()
    }

    pub async fn tools(&self) -> Vec<Value> {
        self.result("tools/list", json!({})).await["tools"].as_array().unwrap().clone()
    }

    pub async fn tool_names(&self) -> Vec<String> {
        self.tools().await.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    pub async fn tool(&self, name: &str) -> Value {
        self.tools()
            .await
            .into_iter()
            .find(|tool| tool["name"] == name)
            .unwrap_or_else(|| panic!("{name} is not listed"))
    }

    pub async fn call(&self, name: &str, arguments: Value) -> ToolResult {
        ToolResult(self.result("tools/call", json!({ "name": name, "arguments": arguments })).await)
    }
}

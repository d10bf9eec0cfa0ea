//! Scripted MCP servers of each era, on top of the recording upstream.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use super::{LEGACY, MODERN, Received, Reply, Upstream};

/// A JSON-RPC message that a scripted server has received, or a GET.
pub struct Asked<'a> {
    pub http: &'a Received,
    pub message: Value,
}

impl Asked<'_> {
    /// `GET` for a GET, and empty for a response.
    pub fn method(&self) -> &str {
        self.message["method"].as_str().unwrap_or(if self.http.method == "GET" { "GET" } else { "" })
    }

    pub fn params(&self) -> &Value {
        &self.message["params"]
    }

    pub fn response(&self, result: Value) -> Value {
        json!({ "jsonrpc": "2.0", "id": self.message["id"], "result": result })
    }

    pub fn result(&self, result: Value) -> Option<Reply> {
        Some(Reply::json(self.response(result)))
    }

    pub fn text(&self, text: &str) -> Option<Reply> {
        self.result(text_result(text))
    }

    pub fn error(&self, error: Value) -> Option<Reply> {
        Some(Reply::json(json!({ "jsonrpc": "2.0", "id": self.message["id"], "error": error })))
    }
}

pub fn text_result(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": format!("notifications/{method}"), "params": params })
}

/// A stream of these messages, whose frames have no `event:` line.
pub fn events(messages: &[Value]) -> Option<Reply> {
    let frames: String = messages.iter().map(|message| format!("data: {message}\n\n")).collect();
    Some(Reply::new("text/event-stream", frames))
}

pub struct McpServer {
    pub upstream: Upstream,
    /// Sessions are numbered from 1. Those up to the second number have been forgotten.
    sessions: Arc<[AtomicUsize; 2]>,
}

impl McpServer {
    /// A server that speaks only `version`. What `script` leaves unanswered gets the handshake, one tool
    /// named `work` that says "done", or an error.
    pub fn start(
        version: &'static str,
        script: impl Fn(&Asked<'_>) -> Option<Reply> + Send + Sync + 'static,
    ) -> Self {
        let sessions = Arc::new([AtomicUsize::new(0), AtomicUsize::new(0)]);
        let counts = sessions.clone();
        let upstream = Upstream::answering(move |http| {
            let asked = Asked { http, message: serde_json::from_slice(&http.body).unwrap_or_default() };
            let capabilities = json!({ "tools": {}, "prompts": {}, "resources": {} });
            let session = http.header("mcp-session-id").map(|id| id.parse::<usize>().unwrap());
            match (version, asked.method(), session) {
                (MODERN, "initialize", _) => return Reply::empty(400),
                (MODERN, ..) | (_, "initialize", _) => {}
                (_, _, None) => return Reply::empty(400),
                (_, _, Some(session)) if session <= counts[1].load(SeqCst) => return Reply::empty(404),
                _ => {}
            }
            let usual = || match asked.method() {
                "server/discover" => {
                    asked.result(json!({ "supportedVersions": [MODERN], "capabilities": capabilities }))
                }
                "initialize" => asked
                    .result(json!({ "protocolVersion": LEGACY, "capabilities": capabilities }))
                    .map(|reply| {
                        reply.header("mcp-session-id", &(counts[0].fetch_add(1, SeqCst) + 1).to_string())
                    }),
                "tools/list" => asked
                    .result(json!({ "tools": [{ "name": "work", "inputSchema": { "type": "object" } }] })),
                "tools/call" => asked.text("done"),
                "GET" => Some(Reply::empty(405)),
                method if method.is_empty() || asked.message["id"].is_null() => Some(Reply::empty(202)),
                _ => asked.error(json!({ "code": -32601, "message": "No such method." })),
            };
            script(&asked).or_else(usual).unwrap()
        });
        Self { upstream, sessions }
    }

    /// Its entry in a config file, to which more keys can be added.
    pub fn config(&self, name: &str) -> String {
        format!("[[resources]]\nname = '{name}'\nbase_url = '{}'\nauth = 'none'\n", self.upstream.url)
    }

    /// As a restart does.
    pub fn forget_sessions(&self) {
        self.sessions[1].store(self.sessions[0].load(SeqCst), SeqCst);
    }

    /// The requests and notifications with this method that it has received.
    pub fn received(&self, method: &str) -> Vec<Received> {
        let mut all = self.upstream.received();
        all.retain(|request| request.method == "POST" && request.json()["method"] == method);
        all
    }
}

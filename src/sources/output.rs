//! What a forwarded request came back with. Payloads stay the text that arrived.

use serde::{Deserialize, Serialize};

use crate::activity::Outcome;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Output {
    /// An API's reply, which becomes one text block.
    Text(String),
    /// An MCP result: the JSON text of an object.
    Result { json: String, outcome: Outcome },
    /// An MCP server's JSON-RPC error that its client must see as one: the JSON text of the error object.
    RpcError(String),
}

impl Output {
    pub fn text(&self) -> &str {
        let (Self::Text(text) | Self::Result { json: text, .. } | Self::RpcError(text)) = self;
        text
    }

    pub fn text_mut(&mut self) -> &mut String {
        let (Self::Text(text) | Self::Result { json: text, .. } | Self::RpcError(text)) = self;
        text
    }

    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Text(_) => Outcome::Ok,
            Self::Result { outcome, .. } => *outcome,
            Self::RpcError(_) => Outcome::UpstreamError,
        }
    }
}

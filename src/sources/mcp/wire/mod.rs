//! MCP's messages, as both the endpoint and the client of upstreams read and write them.
//!
//! Only the top levels of a message are parsed. What lies below stays the text that arrived, so unknown
//! fields survive and a large result costs one scan.

mod capabilities;
pub mod headers;
mod members;
mod reader;
mod writer;

use std::borrow::Cow;

use rmcp::model::{ErrorCode, ErrorData};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use self::capabilities::Capabilities;
pub use self::members::Members;
use self::reader::{Reader, Text};
pub use self::writer::Writer;

pub const MODERN_VERSION: &str = "2026-07-28";
/// Newest first.
pub const LEGACY_VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/// What Toolgate calls itself, as a server and as a client.
pub const IMPLEMENTATION: &str =
    concat!(r#"{"name":"toolgate","version":""#, env!("CARGO_PKG_VERSION"), r#""}"#);

/// The keys of `_meta` that the protocol owns.
pub mod meta {
    pub const PREFIX: &str = "io.modelcontextprotocol/";
    pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
    pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    pub const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
    pub const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
    pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
    pub const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";
    pub const PROGRESS_TOKEN: &str = "progressToken";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Era {
    /// Opens with `initialize`, and may keep a session.
    Legacy,
    /// Each request stands alone.
    Modern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

/// A request, a notification or a response.
#[derive(Default)]
pub struct Message<'a> {
    pub jsonrpc: Option<&'a str>,
    /// A null id is kept apart from none.
    pub id: Option<&'a RawValue>,
    pub method: Cow<'a, str>,
    pub params: Members<'a>,
    pub result: Option<Members<'a>>,
    pub error: Option<&'a RawValue>,
}

impl<'a> Message<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        let (mut message, mut seen) = (Self::default(), Vec::new());
        let member = |reader: &mut Reader<'a>, key: Cow<'a, str>| {
            match &*key {
                "jsonrpc" => message.jsonrpc = Some(reader.json()?),
                "id" => message.id = Some(reader.value()?),
                "method" => message.method = reader.value::<Text<'_>>()?.0,
                "params" => message.params = Members::read(reader)?.unwrap_or_default(),
                "result" => message.result = Members::read(reader)?,
                "error" => message.error = reader.value()?,
                _ => return reader.json().map(drop),
            }
            if seen.contains(&key) {
                return Err(serde::de::Error::custom(format!("duplicate field `{key}`")));
            }
            seen.push(key);
            Ok(())
        };
        Reader::whole(text, |reader| reader.object(member))?;
        Ok(message)
    }

    pub fn is_response(&self) -> bool {
        self.method.is_empty() && (self.result.is_some() || self.error.is_some())
    }

    /// What a response says, to be passed on.
    pub fn answer(&self) -> Answer {
        match (&self.result, self.error) {
            (Some(result), _) => Answer::Result(result.to_json()),
            (None, error) => Answer::Error(error.map_or("{}", RawValue::get).to_owned()),
        }
    }
}

/// The JSON text of a response's result or error.
pub enum Answer {
    Result(String),
    Error(String),
}

impl Answer {
    pub fn error(error: &ErrorData) -> Self {
        Self::Error(serde_json::to_string(error).expect("JSON values serialize"))
    }

    /// The response to the request whose id has this JSON text.
    pub fn to_response(&self, id: &str) -> String {
        let (key, json) = match self {
            Self::Result(json) => ("result", json),
            Self::Error(json) => ("error", json),
        };
        Writer::message(json.len()).raw("id", id).raw(key, json).finish()
    }
}

/// `error` is the JSON text of a response's error.
pub fn error_code(error: &str) -> Option<ErrorCode> {
    Members::parse(error).ok()?.get("code")
}

/// `params` is the JSON text of an object.
pub fn notification(method: &str, params: &str) -> String {
    Writer::message(params.len()).text("method", method).raw("params", params).finish()
}

/// For framings that end a message at a line break. In JSON one can only be white space.
pub fn on_one_line(json: impl Into<Vec<u8>>) -> Vec<u8> {
    let mut json = json.into();
    json.iter_mut().for_each(|byte| *byte = if matches!(byte, b'\n' | b'\r') { b' ' } else { *byte });
    json
}

//! What the server and a child say to each other: one line of JSON for each message.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(super) const MAX_REPORT_BYTES: usize = 8 * 1024 * 1024;
/// For one run.
pub(super) const MAX_LOG_LINES: usize = 50;

#[derive(Serialize, Deserialize)]
pub(super) enum Order<'a, E> {
    Check {
        source: Cow<'a, str>,
    },
    Run {
        key: Option<Cow<'a, str>>,
        /// None if the child has it loaded under `key`.
        source: Option<Cow<'a, str>>,
        event: E,
    },
}

/// Each order is answered by any number of logs and fetches, and then by `Returned` or `Failed`.
#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    /// Sent once, when the child's limits are in force.
    Ready,
    Log(String),
    /// The child then waits for a `Result<FetchResponse, String>`.
    Fetch(FetchRequest),
    Returned(Value),
    Failed(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct FetchRequest {
    pub url: String,
    pub method: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
}

#[derive(Serialize)]
pub(super) struct FetchResponse {
    pub status: u16,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

pub(super) fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut line = Vec::with_capacity(1024);
    serde_json::to_writer(&mut line, message).expect("JSON values serialize");
    line.push(b'\n');
    line
}

//! Tells people that something waits for them: by mail, in Slack, or through a signed webhook.
//!
//! A notice is queued in the transaction that causes it, and is delivered at least once, across restarts.

mod mail;
mod outbox;
mod slack;
mod webhook;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::mail::{Smtp, is_address};
pub use self::outbox::{Outbox, enqueue, withdraw};
pub use self::webhook::{headers as signature_headers, signing_key};
use crate::masking;
use crate::time::Timestamp;

const MAX_LINE_BYTES: usize = 1000;

/// One line of anyone's text, with card numbers and credentials masked.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Line(String);

impl Line {
    pub fn new(text: &str) -> Self {
        let (masked, was_cut) = masking::for_record(text, MAX_LINE_BYTES);
        let breaks = |letter: char| letter.is_control() || ['\u{2028}', '\u{2029}'].contains(&letter);
        Self(masked.replace(breaks, " ") + if was_cut { "…" } else { "" })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Notice {
    /// Such as `approval.requested`.
    pub event: String,
    pub time: Timestamp,
    pub title: Line,
    pub lines: Vec<Line>,
    /// The page at which to act.
    pub url: String,
    /// The same facts for a program.
    pub data: Value,
}

impl Notice {
    fn text(&self) -> String {
        let lines: Vec<&str> = self.lines.iter().map(|line| line.0.as_str()).collect();
        format!("{}\n\n{}\n\n{}\n", self.title.0, lines.join("\n"), self.url)
    }
}

/// `trusted` says that an instance admin supplied the URL, so that it may name a private address.
#[derive(Serialize, Deserialize)]
pub enum Recipient {
    Mail { address: String },
    Slack { url: String, trusted: bool },
    Webhook { url: String, secret: String, trusted: bool },
}

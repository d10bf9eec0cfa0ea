//! What a journal holds: how a run was started, and an entry for each thing that it has done.

use std::net::IpAddr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Labels;
use crate::identity::Remembered;
use crate::json::Object;
use crate::sources::Failure;
use crate::store::text_enum;
use crate::time::Timestamp;
use crate::workflows::definition::{Data, Workflow};

#[derive(Serialize, Deserialize)]
pub(super) struct Origin {
    pub caller: Remembered,
    pub client_name: Option<String>,
    pub ip: Option<IpAddr>,
    pub country: Option<String>,
    pub input: Data,
    pub labels: Labels,
    /// For a run of what was never published.
    pub workflow: Option<Box<Workflow>>,
}

impl Origin {
    /// No step has this name.
    pub const KEY: &str = "";
}

text_enum! {
    #[schemars(rename = "TimelineKind")]
    pub enum EntryKind {
        /// A step, or one item of a step.
        Step = "step",
        Call = "call",
        /// Anything else that a step does once, such as asking a model.
        Effect = "effect",
    }
}

text_enum! {
    #[schemars(rename = "TimelineState")]
    pub enum EntryState {
        Running = "running",
        /// A call that is not safe to repeat is under way.
        Sent = "sent",
        Waiting = "waiting",
        Done = "done",
        Failed = "failed",
        /// By its `when`, or by an operator.
        Skipped = "skipped",
        /// The call may or may not have taken effect.
        Unknown = "unknown",
        /// Cut off, in a way that allows doing it again.
        Stopped = "stopped",
    }
}

/// One attempt at a step, a call or an effect.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "TimelineEntry")]
pub struct Entry {
    /// Such as `pay` for a step, `pay[2]` for one of its items, and `pay[2]/0` for that item's first call.
    pub key: String,
    pub kind: EntryKind,
    pub step: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<usize>,
    /// The tool of a call, what an effect is, or the kind of a step.
    pub name: String,
    /// How often a person had retried the run or resolved a call by then.
    pub round: u32,
    /// From 1, in each round.
    pub attempt: u32,
    pub state: EntryState,
    /// A call's arguments, or a step's item.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub input: Option<Data>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub output: Option<Data>,
    /// The key of the call whose result is this step's output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_of: Option<String>,
    /// Why it failed, what it waits for, or which arguments an approver changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// For a call, as a tool error has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Object>")]
    pub failure: Option<Failure>,
    /// The call failed in a way that allows its step to retry it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retryable: bool,
    /// When the step's next attempt is due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_id: Option<String>,
    /// The operator who said what to do about its unknown outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved_by: Option<String>,
    /// What a script wrote with `console.log`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<String>,
    #[serde(default, skip_serializing_if = "Labels::is_empty")]
    pub labels: Labels,
    pub started_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Timestamp>,
}

impl Entry {
    pub(super) fn ended(self, state: EntryState) -> Self {
        Self { state, ended_at: Some(Timestamp::now()), ..self }
    }

    pub(super) fn has_output(&self) -> bool {
        matches!(self.state, EntryState::Done | EntryState::Skipped)
    }

    pub(super) fn is_of_attempt(&self, other: &Self) -> bool {
        (self.round, self.attempt) == (other.round, other.attempt)
    }
}

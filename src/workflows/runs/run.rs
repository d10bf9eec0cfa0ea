//! A run, and the states that it passes through.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::activity::Via;
use crate::store::text_enum;
use crate::time::Timestamp;
use crate::workflows::definition::Data;

/// The sensitivity labels of the resources that some data came from.
pub type Labels = BTreeSet<String>;

text_enum! {
    #[schemars(rename = "RunState")]
    pub enum State {
        Queued = "Queued",
        /// Also while it waits for a time or for a child run, which takes no person.
        Running = "Running",
        WaitingForConfirmation = "WaitingForConfirmation",
        WaitingForClarification = "WaitingForClarification",
        WaitingForOperator = "WaitingForOperator",
        Completed = "Completed",
        Failed = "Failed",
        Cancelled = "Cancelled",
    }
}

impl State {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }

    /// For a person.
    pub fn is_waiting(self) -> bool {
        !self.has_ended() && !matches!(self, Self::Queued | Self::Running)
    }
}

text_enum! {
    /// Of several, the first in this order gives a run its state.
    #[derive(PartialOrd, Ord)]
    #[schemars(rename = "WaitReason")]
    pub enum Reason {
        /// A call may or may not have taken effect.
        Operator = "operator",
        Clarification = "clarification",
        /// A policy's approval, or a step's confirmation.
        Approval = "approval",
        StepUp = "step_up",
        Child = "child",
        RateLimit = "rate_limit",
        Retry = "retry",
    }
}

impl Reason {
    pub(super) fn state(self) -> State {
        match self {
            Self::Operator => State::WaitingForOperator,
            Self::Clarification => State::WaitingForClarification,
            Self::Approval | Self::StepUp => State::WaitingForConfirmation,
            Self::Child | Self::RateLimit | Self::Retry => State::Running,
        }
    }
}

/// Something that a step waits for.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RunWait")]
pub struct Wait {
    /// With the index of its item, if it has one: `pay[2]`.
    pub step: String,
    pub reason: Reason,
    pub message: String,
    /// Of the approval request or the child run. For an operator, the key of the call.
    pub id: Option<String>,
    /// Where a person can act on it.
    pub url: Option<String>,
    /// When the step tries again by itself.
    pub until: Option<Timestamp>,
}

/// One execution of a version of a workflow.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub id: String,
    pub tenant: String,
    /// For a turn of a chat, the id of its conversation.
    pub workflow_id: String,
    /// Its name in this version.
    pub workflow: String,
    pub version: u32,
    /// Set if the run is a turn of a chat.
    pub conversation_id: Option<String>,
    pub user_id: String,
    pub user: String,
    pub agent: String,
    /// The OAuth client that started it, or else what the client called itself.
    pub client: Option<String>,
    pub via: Via,
    pub parent_id: Option<String>,
    /// How many runs are above it.
    pub depth: u32,
    pub state: State,
    /// One more with each change.
    pub revision: u32,
    pub waits: Vec<Wait>,
    pub failure_reason: Option<String>,
    /// Those of its output once it has completed, and until then those of all its data.
    pub labels: Labels,
    pub created_at: Timestamp,
    pub started_at: Option<Timestamp>,
    /// When it ended, in whatever way.
    pub completed_at: Option<Timestamp>,
    /// Once it has completed. Lists leave it out.
    #[serde(skip)]
    pub output: Option<Data>,
}

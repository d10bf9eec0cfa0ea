//! One message of a model, and what it is answered with.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::sources::{Code, Failure};
use crate::workflows::models::{Message, Said, ToolCall};
use crate::workflows::runs::{Reason, Stop};

const UNFINISHED: &str = "The turn ended before this call had an outcome.";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Exchange {
    pub said: Said,
    /// One for each of its calls.
    pub outcomes: Vec<Outcome>,
    /// What is wrong with it as an answer.
    pub flaw: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CallState {
    #[default]
    Running,
    Waiting,
    Done,
    Failed,
    Rejected,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub state: CallState,
    /// What the model reads, once the call has ended.
    pub text: Option<String>,
    /// The request that it waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_id: Option<String>,
}

impl Outcome {
    pub fn done(text: String) -> Self {
        Self { state: CallState::Done, text: Some(text), approval_id: None }
    }

    pub fn stopped(stop: &Stop) -> Self {
        match stop {
            Stop::Waiting(waits) => {
                let asking =
                    waits.iter().find(|wait| matches!(wait.reason, Reason::Approval | Reason::Clarification));
                Self {
                    state: CallState::Waiting,
                    text: None,
                    approval_id: asking.and_then(|wait| wait.id.clone()),
                }
            }
            Stop::Failed { reason, .. } => Self { state: CallState::Failed, ..Self::done(reason.clone()) },
            Stop::Interrupted => Self::default(),
        }
    }
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        let state =
            if failure.code == Code::ApprovalRejected { CallState::Rejected } else { CallState::Failed };
        Self { state, ..Self::done(failure.to_json()) }
    }
}

impl Exchange {
    pub fn new(said: Said) -> Self {
        Self { outcomes: vec![Outcome::default(); said.calls.len()], said, flaw: None }
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = (&ToolCall, &Outcome)> {
        self.said.calls.iter().zip(&self.outcomes)
    }

    /// What is wrong, if it has calls and none can be read.
    pub(super) fn only_broken_calls(&self) -> Option<String> {
        self.said.calls.iter().map(|call| call.arguments().err()).collect::<Option<Vec<_>>>()?.pop()
    }

    /// Providers refuse a message with nothing in it, and a call without a result.
    pub fn messages(&self) -> impl Iterator<Item = Message> {
        let is_silent = self.said.text.trim().is_empty() && self.said.calls.is_empty();
        let results = self.calls().map(|(call, outcome)| Message::Tool {
            call_id: call.id.clone(),
            text: outcome.text.as_deref().unwrap_or(UNFINISHED).to_owned(),
            is_error: outcome.state != CallState::Done,
        });
        let correction = self.flaw.iter().map(|flaw| Message::User(format!("{flaw} Reply again.")));
        (!is_silent)
            .then(|| Message::Assistant(self.said.clone()))
            .into_iter()
            .chain(results)
            .chain(correction)
    }
}

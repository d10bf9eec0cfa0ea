//! A request for approval, and the states that it passes through.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::asks::PATIENCE;
use super::review::{Person, Review, seconds};
use crate::activity::{Decision, Stage, Verdict};
use crate::catalog::Snapshot;
use crate::identity::Caller;
use crate::store::{new_id, text_enum};
use crate::time::Timestamp;

/// How long a request that has ended can still be looked at.
const KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

text_enum! {
    /// What waits for the answer.
    #[schemars(rename = "ApprovalKind")]
    pub enum Kind {
        /// A tool call that a policy holds.
        Call = "call",
        /// A call that a model proposes, of a tool that requires confirmation.
        Confirmation = "confirmation",
        /// A model's question.
        Question = "question",
    }
}

text_enum! {
    #[schemars(rename = "ApprovalState")]
    pub enum State {
        Pending = "pending",
        /// The call is about to run.
        Approved = "approved",
        Running = "running",
        /// The call was answered, whether with a result or with an error. Or the run has its yes, or its answer.
        Done = "done",
        /// Approved, and then stopped by a check that it had passed before.
        Refused = "refused",
        /// The server stopped while the call ran: it may or may not have taken effect.
        Unknown = "unknown",
        Rejected = "rejected",
        Expired = "expired",
        /// The caller withdrew it, or no longer needs it.
        Cancelled = "cancelled",
    }
}

impl State {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Pending | Self::Approved | Self::Running)
    }
}

/// The run that waits for a request.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunRef {
    pub id: String,
    /// The name of its workflow or assistant.
    pub title: String,
    pub step: String,
    /// Set if the run is a turn of a chat, which is private to its user.
    pub conversation_id: Option<String>,
}

/// All but the arguments and the result, which are stored sealed beside it.
#[derive(Serialize, Deserialize)]
pub(in crate::gateway) struct Request {
    pub id: String,
    pub kind: Kind,
    pub tenant: String,
    pub requester_id: String,
    pub requester: String,
    pub client: Option<String>,
    pub tool_id: String,
    /// Its name when the request was made.
    pub tool: String,
    pub run: Option<RunRef>,
    pub state: State,
    /// Every one of them must approve.
    pub(super) reviews: Vec<Review>,
    /// One more with each change of the arguments.
    pub revision: u32,
    pub edited_by: Option<String>,
    pub(super) rejection: Option<Rejection>,
    /// The id and name of whoever confirmed or answered it.
    pub granted_by: Option<(String, String)>,
    pub created_at: Timestamp,
    /// When it came into its state.
    pub updated_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Rejection {
    pub person_id: String,
    pub name: String,
    pub comment: Option<String>,
}

impl Request {
    pub fn new(kind: Kind, caller: &Caller, tool_id: &str, tool: &str) -> Self {
        let (principal, now) = (&caller.principal, Timestamp::now());
        Self {
            id: new_id(),
            kind,
            tenant: principal.tenant.clone(),
            requester_id: principal.id.clone(),
            requester: principal.name.clone(),
            client: caller.client_name.as_ref().or(principal.client_id.as_ref()).cloned(),
            tool_id: tool_id.into(),
            tool: tool.into(),
            run: None,
            state: State::Pending,
            reviews: Vec::new(),
            revision: 1,
            edited_by: None,
            rejection: None,
            granted_by: None,
            created_at: now,
            updated_at: now,
        }
    }

    /// A run asks it of its own user, and no flow has a say.
    pub fn is_ask(&self) -> bool {
        self.kind != Kind::Call
    }

    pub fn is_in_chat(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.conversation_id.is_some())
    }

    fn is_asked_of(&self, person: &Person) -> bool {
        self.is_ask() && (person.is(&self.requester_id) || person.confirms_runs && !self.is_in_chat())
    }

    pub fn enter(&mut self, state: State) {
        (self.state, self.updated_at) = (state, Timestamp::now());
    }

    /// Takes on its flows as they are now, and returns whether they all still exist.
    pub fn follow(&mut self, snapshot: &Snapshot) -> bool {
        self.reviews.iter_mut().all(|review| {
            let flow = snapshot.approval_flows.iter().find(|flow| flow.id == review.flow_id);
            flow.map(|flow| review.follow(flow)).is_some()
        })
    }

    /// It takes decisions. The clock that ends it may be a moment behind.
    pub fn is_open(&self) -> bool {
        self.state == State::Pending && self.deadline().is_none_or(|deadline| deadline > Timestamp::now())
    }

    pub(super) fn waits_for(&self, person: &Person) -> bool {
        let is_their_turn = |review: &Review| review.turn_of(person, &self.requester_id).is_some();
        self.is_open() && (self.is_asked_of(person) || self.reviews.iter().any(is_their_turn))
    }

    pub(super) fn was_decided_by(&self, person: &Person) -> bool {
        self.reviews.iter().any(|review| review.has_vote_of(person))
            || self.granted_by.as_ref().is_some_and(|(id, _)| person.is(id))
            || self.rejection.as_ref().is_some_and(|rejection| person.is(&rejection.person_id))
    }

    pub(super) fn concerns(&self, person: &Person) -> bool {
        let mut steps = self.reviews.iter().flat_map(|review| &review.flow.steps);
        person.is(&self.requester_id)
            || self.is_asked_of(person)
            || steps.any(|step| person.is_named_by(step))
    }

    /// How it stands, for an Activity.
    pub fn decision(&self) -> Decision {
        let verdict = match self.state {
            State::Pending => Verdict::NeedsApproval,
            State::Rejected | State::Expired | State::Cancelled => Verdict::Deny,
            _ => Verdict::Allow,
        };
        let mut reason = format!("Request {}: {}.", self.id, self.state);
        for review in &self.reviews {
            let names = review.votes.iter().map(|vote| vote.name.as_str());
            let names: Vec<&str> = names.chain(review.waived.then_some("its timeout")).collect();
            if !names.is_empty() {
                reason += &format!(" Approved in \"{}\" by {}.", review.flow.name, names.join(", "));
            }
        }
        reason.extend(self.edited_by.iter().map(|name| format!(" Arguments edited by {name}.")));
        reason.extend(self.rejection.iter().map(|rejection| format!(" Rejected by {}.", rejection.name)));
        let rules =
            self.reviews.iter().flat_map(|review| &review.reasons).map(|reason| reason.policy.clone());
        Decision { rules: rules.collect(), reason: Some(reason), ..Decision::new(Stage::Approval, verdict) }
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        let own = self.is_ask().then(|| self.created_at + PATIENCE);
        self.reviews
            .iter()
            .filter_map(Review::deadline)
            .chain(own)
            .min()
            .filter(|_| self.state == State::Pending)
    }

    pub fn hold(&self) -> Duration {
        seconds(self.reviews.iter().map(|review| review.flow.hold_seconds).min().unwrap_or_default())
    }

    pub fn collect_seconds(&self) -> u32 {
        self.reviews.iter().map(|review| review.flow.collect_seconds).min().unwrap_or_default()
    }

    /// Until when its outcome can be collected. While it is pending, that is if it ends at its deadline.
    pub fn collect_by(&self) -> Timestamp {
        let time = if self.is_ask() { KEPT } else { seconds(self.collect_seconds()) };
        self.deadline().unwrap_or(self.updated_at) + time
    }

    pub fn is_past_collecting(&self) -> bool {
        self.state.has_ended() && self.collect_by() <= Timestamp::now()
    }

    pub fn kept_until(&self) -> Timestamp {
        self.updated_at + KEPT
    }

    /// When the clock next has something to do with it.
    pub fn due_at(&self) -> Option<Timestamp> {
        match self.state {
            State::Pending => self.reviews.iter().filter_map(Review::due_at).chain(self.deadline()).min(),
            State::Approved | State::Running => None,
            _ if self.is_past_collecting() => Some(self.kept_until()),
            _ => Some(self.collect_by()),
        }
    }
}

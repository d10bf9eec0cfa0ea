//! One flow's part in a request: who has approved, whose turn it is, and what is due when.

use std::collections::BTreeSet;
use std::time::Duration;

use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use crate::catalog::{ApprovalFlow, ApprovalStep};
use crate::error::Result;
use crate::identity::{Owner, Permission, Principal, users};
use crate::store::Db;
use crate::store::entries::Stored;
use crate::time::Timestamp;

const MAX_REMINDERS: u32 = 10;

/// Someone who looks at requests.
pub(super) struct Person {
    pub id: String,
    pub name: String,
    /// Their ids as a user and in an identity provider's tokens, so that they count once, whichever way they come.
    aliases: Vec<String>,
    /// Their name, unless an outside token claims one that belongs to another user.
    own_name: Option<String>,
    roles: BTreeSet<String>,
    /// They may decide what other people's runs ask.
    pub confirms_runs: bool,
}

impl Person {
    pub fn of(db: &Db<'_>, principal: &Principal) -> Result<Self> {
        let Principal { id, name, tenant, roles, claims, .. } = principal;
        let claim = |name: &str| claims.get(name).and_then(|value| value.as_str());
        let query = "SELECT id FROM users WHERE tenant = ? AND (id = ? OR issuer = ? AND subject = ?)";
        let user =
            db.query_row(query, (tenant, id, claim("iss"), claim("sub")), |row| row.get(0)).optional()?;
        let owners = user.map(|id| Owner { id, tenant: tenant.clone() }.with_aliases(db)).transpose()?;
        let aliases: Vec<String> =
            owners.into_iter().flatten().map(|owner| owner.id).chain([id.clone()]).collect();
        let is_own = users::find(db, tenant, name)?.is_none_or(|user| aliases.contains(&user.id));
        let own_name = is_own.then(|| name.clone());
        let confirms_runs = principal.can(Permission::ConfirmRuns);
        Ok(Self {
            id: id.clone(),
            name: name.clone(),
            aliases,
            own_name,
            roles: roles.clone(),
            confirms_runs,
        })
    }

    pub fn is(&self, id: &str) -> bool {
        self.aliases.iter().any(|alias| alias == id)
    }

    pub fn is_named_by(&self, step: &ApprovalStep) -> bool {
        names(step, self.own_name.as_deref(), &self.roles)
    }
}

/// Whether `step` has an approver of this name, or with one of these roles.
pub(super) fn names(step: &ApprovalStep, name: Option<&str>, roles: &BTreeSet<String>) -> bool {
    step.roles.iter().any(|role| roles.contains(role))
        || name.is_some_and(|name| step.users.iter().any(|user| user.eq_ignore_ascii_case(name)))
}

#[derive(Serialize, Deserialize)]
pub(super) struct Review {
    pub flow_id: String,
    /// Stored without its secrets. [`Self::follow`] brings them, and any change.
    pub flow: ApprovalFlow,
    #[serde(skip)]
    pub trusted: bool,
    /// The policies that ask for it.
    pub reasons: Vec<Reason>,
    pub votes: Vec<Vote>,
    /// Its time ran out, and the flow takes that for a yes.
    pub waived: bool,
    opened_at: Timestamp,
    told: Option<Told>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Reason {
    pub policy_id: String,
    pub policy: String,
    pub description: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Vote {
    pub step: usize,
    pub person_id: String,
    pub name: String,
}

/// The latest notice.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Told {
    step: usize,
    at: Timestamp,
    reminders: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    Request,
    Reminder,
}

pub(super) fn seconds(count: u32) -> Duration {
    Duration::from_secs(count.into())
}

impl Review {
    pub fn new(flow: &Stored<ApprovalFlow>) -> Self {
        Self {
            flow_id: flow.id.clone(),
            flow: flow.value.clone(),
            trusted: flow.trusted,
            reasons: Vec::new(),
            votes: Vec::new(),
            waived: false,
            opened_at: Timestamp::now(),
            told: None,
        }
    }

    /// Takes on the flow as it is now. Approvals that were given under other steps count no longer.
    pub fn follow(&mut self, flow: &Stored<ApprovalFlow>) {
        if flow.steps != self.flow.steps {
            self.votes.clear();
            self.told = None;
        }
        (self.flow, self.trusted) = (flow.value.clone(), flow.trusted);
    }

    /// Starts again, for arguments that only `editor` has seen.
    pub fn restart(&mut self, editor: &Person) {
        self.votes.retain(|vote| editor.is(&vote.person_id));
        (self.waived, self.opened_at, self.told) = (false, Timestamp::now(), None);
    }

    pub fn votes_in(&self, step: usize) -> impl Iterator<Item = &Vote> {
        self.votes.iter().filter(move |vote| vote.step == step)
    }

    /// None once the flow has approved.
    pub fn open_step(&self) -> Option<usize> {
        let mut steps = self.flow.steps.iter().enumerate();
        steps.position(|(at, step)| self.votes_in(at).count() < step.min_approvals).filter(|_| !self.waived)
    }

    pub fn has_vote_of(&self, person: &Person) -> bool {
        self.votes.iter().any(|vote| person.is(&vote.person_id))
    }

    /// The open step, if `person` may decide it.
    pub fn turn_of(&self, person: &Person, requester_id: &str) -> Option<usize> {
        let is_barred = self.has_vote_of(person) || person.is(requester_id) && !self.flow.allow_self_approval;
        self.open_step().filter(|step| !is_barred && person.is_named_by(&self.flow.steps[*step]))
    }

    /// None once the flow has approved.
    pub fn deadline(&self) -> Option<Timestamp> {
        self.open_step().map(|_| self.opened_at + seconds(self.flow.timeout_seconds))
    }

    pub fn is_overdue(&self) -> bool {
        self.deadline().is_some_and(|deadline| deadline <= Timestamp::now())
    }

    fn reminder_due_at(&self) -> Option<Timestamp> {
        let told =
            self.told.filter(|told| Some(told.step) == self.open_step() && told.reminders < MAX_REMINDERS)?;
        Some(told.at + seconds(self.flow.remind_seconds?))
    }

    pub fn due_at(&self) -> Option<Timestamp> {
        self.deadline().into_iter().chain(self.reminder_due_at()).min()
    }

    /// The step whose approvers are to be told now, and why. They then count as told.
    pub fn take_notice(&mut self) -> Option<(usize, Occasion)> {
        let (step, at) = (self.open_step()?, Timestamp::now());
        let (occasion, reminders) = match self.told.filter(|told| told.step == step) {
            None => (Occasion::Request, 0),
            Some(told) if self.reminder_due_at()? <= at => (Occasion::Reminder, told.reminders + 1),
            Some(_) => return None,
        };
        self.told = Some(Told { step, at, reminders });
        Some((step, occasion))
    }
}

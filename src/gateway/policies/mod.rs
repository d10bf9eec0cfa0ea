//! The policy stage. Every policy that matches applies, strictest first, and one that cannot be evaluated matches.

mod rate_limits;
mod replay;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub(super) use self::rate_limits::RateLimits;
pub use self::replay::Replay;
use super::Gateway;
use super::record::Record;
use super::subject::Subject;
use crate::activity::{Decision, Stage, Verdict};
use crate::catalog::{Policy, PolicyAction, PolicyMode};
use crate::condition::Scope;
use crate::json::Object;
use crate::sources::{Code, Failure};
use crate::store::entries::Stored;

/// How far a call has come. It is kept while the call waits for approval.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The ids of the policies whose limit has counted this call, or whose step-up or approval it has had.
    pub satisfied: BTreeSet<String>,
    /// What hooks were shown. Once it is set the call's arguments are final, and hooks give only their verdict.
    pub hook_input: Option<Object>,
}

pub(super) struct Match<'a> {
    pub policy: &'a Arc<Stored<Policy>>,
    /// Why its condition could not be evaluated.
    problem: Option<String>,
}

impl Match<'_> {
    fn decision(&self, verdict: Verdict) -> Decision {
        let reason =
            self.problem.as_ref().map(|problem| format!("The condition counts as matched, since {problem}."));
        Decision { rules: vec![self.policy.name.clone()], reason, ..Decision::new(Stage::Policy, verdict) }
    }

    /// The policy's own message, or else `otherwise`.
    pub fn failure(&self, code: Code, otherwise: &str) -> Failure {
        let mut message = self
            .policy
            .message
            .clone()
            .unwrap_or_else(|| format!("The policy \"{}\" {otherwise}.", self.policy.name));
        if let Some(problem) = &self.problem {
            message += &format!(" Its condition could not be evaluated: {problem}.");
        }
        Failure::new(code, message).with("policy", self.policy.name.as_str())
    }
}

impl Gateway {
    /// Refuses the call, or returns the approval policies that it has yet to satisfy.
    pub(super) fn judge(
        &self,
        subject: Subject<'_>,
        progress: &mut Progress,
        record: &mut Record<'_>,
    ) -> Result<Vec<Arc<Stored<Policy>>>, Failure> {
        if subject.guards.policies.is_empty() {
            return Ok(Vec::new());
        }
        let mut matches = matching(subject);
        if matches.is_empty() {
            record.decide(Decision::new(Stage::Policy, Verdict::Allow));
        }
        for noted in matches.extract_if(.., |found| found.policy.mode == PolicyMode::Record) {
            record.decide(noted.decision(Verdict::Noted));
        }
        matches.retain(|found| {
            found.policy.action == PolicyAction::Deny || !progress.satisfied.contains(&found.policy.id)
        });
        let of = |action: PolicyAction| matches.iter().filter(move |found| found.policy.action == action);
        let refuse = |record: &mut Record<'_>, found: &Match<'_>, verdict: Verdict, failure: Failure| {
            record.decide(found.decision(verdict));
            Err(failure)
        };

        if let Some(found) = of(PolicyAction::Deny).next() {
            return refuse(record, found, Verdict::Deny, found.failure(Code::Denied, "denies this call"));
        }
        let unconfirmed = of(PolicyAction::StepUp)
            .find_map(|found| Some((found, self.step_ups.check(subject.caller, found).err()?)));
        // A call that must be repeated after a step-up does not use up the limit that the repeat needs.
        let counts = !record.is_rehearsal() && unconfirmed.is_none();
        if let Err((found, wait)) =
            self.rate_limits.admit(of(PolicyAction::RateLimit), subject, Instant::now(), counts)
        {
            return refuse(record, found, Verdict::RateLimited, rate_limited(found, wait));
        }
        if let Some((found, failure)) = unconfirmed {
            return refuse(record, found, Verdict::StepUp, failure);
        }
        for passed in of(PolicyAction::RateLimit).chain(of(PolicyAction::StepUp)) {
            record.decide(passed.decision(Verdict::Allow));
            progress.satisfied.insert(passed.policy.id.clone());
        }
        of(PolicyAction::Approval).for_each(|found| record.decide(found.decision(Verdict::NeedsApproval)));
        Ok(of(PolicyAction::Approval).map(|found| found.policy.clone()).collect())
    }
}

fn matching(subject: Subject<'_>) -> Vec<Match<'_>> {
    let facts = subject.facts();
    let scope = Scope::new(&facts);
    let mut matches = Vec::new();
    for policy in &subject.guards.policies {
        let holds = policy.when.as_ref().map_or(Ok(true), |when| when.evaluate(&scope));
        if holds != Ok(false) {
            matches.push(Match { policy, problem: holds.err() });
        }
    }
    matches
}

fn rate_limited(found: &Match<'_>, wait: Duration) -> Failure {
    let seconds = wait.as_secs_f64().ceil() as u64;
    let mut failure = found.failure(Code::RateLimited, "limits how often this can be called");
    failure.error += &format!(" Try again in {seconds} seconds.");
    failure.with("retry_after_seconds", seconds)
}

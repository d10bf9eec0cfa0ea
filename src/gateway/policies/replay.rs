//! Tries a draft policy on recorded calls, to show what it would have done to them.

use std::time::Instant;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::rate_limits::Windows;
use crate::activity::{Filter, Kind, Order, Outcome, Recorded, Stage, Verdict};
use crate::catalog::operation::Operation;
use crate::catalog::{OfferedTool, Per, Policy, PolicyAction, Selects};
use crate::condition::{Facts, References, Scope};
use crate::error::Result;
use crate::gateway::Gateway;
use crate::gateway::subject::{tool_facts, workflow_facts};
use crate::masking::holds_placeholder;
use crate::time::Timestamp;

/// A page is judged on the event loop, so other callers wait that long.
const PAGE: usize = 200;
const MAX_LISTED: usize = 200;
const ARGUMENT_CHARS: usize = 200;

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    /// The recorded calls that the policy selects, and that got as far as the policy stage.
    pub considered: usize,
    pub changed_count: usize,
    pub unjudged_count: usize,
    /// The first 200 that would have ended differently.
    pub changed: Vec<ReplayedCall>,
    /// The first 200 whose record does not hold what the condition reads.
    pub unjudged: Vec<ReplayedCall>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplayedCall {
    pub activity_id: i64,
    pub time: Timestamp,
    pub user: String,
    pub tool: Option<String>,
    /// The start of their JSON.
    pub arguments: String,
    /// How it ended.
    pub outcome: Outcome,
    pub reason: String,
}

enum Finding {
    Unchanged,
    Changed(String),
    Unjudged(&'static str),
}

impl Gateway {
    /// Looks at the latest `count` calls that `filter` selects in `tenant`, oldest first.
    pub async fn replay(&self, tenant: &str, policy: &Policy, filter: Filter, count: u32) -> Result<Replay> {
        let filter = Filter { tenant: Some(tenant.to_owned()), kind: Some(Kind::Call), ..filter };
        let snapshot = self.catalog.current().await?;
        let selected =
            snapshot.view(tenant).tools.iter().filter(|offered| policy.selector().selects_offered(offered));
        let tools: std::collections::HashMap<&str, &OfferedTool> =
            selected.map(|offered| (offered.tool.id.as_str(), offered)).collect();
        let references = policy.when.as_ref().map(|when| when.references()).unwrap_or_default();
        let mut trial = Trial { policy, references, windows: Windows::default(), start: None };
        let mut replay = Replay::default();
        let mut after = self.activities.id_before_latest(filter.clone(), count).await?;
        loop {
            let page = self.activities.page(filter.clone(), Order::OldestFirst, after, PAGE).await?;
            for call in page.iter().filter(|call| reached_policies(call)) {
                if let Some(offered) = call.facts.target_id.as_deref().and_then(|id| tools.get(id)) {
                    replay.add(call, trial.judge(call, offered));
                }
            }
            match page.last() {
                Some(last) if page.len() == PAGE => after = Some(last.id),
                _ => return Ok(replay),
            }
        }
    }
}

fn reached_policies(call: &Recorded) -> bool {
    call.facts
        .decisions
        .iter()
        .any(|decision| decision.stage == Stage::Validation && decision.verdict == Verdict::Allow)
}

impl Replay {
    fn add(&mut self, call: &Recorded, finding: Finding) {
        self.considered += 1;
        let (count, listed, reason) = match finding {
            Finding::Unchanged => return,
            Finding::Changed(reason) => (&mut self.changed_count, &mut self.changed, reason),
            Finding::Unjudged(reason) => (&mut self.unjudged_count, &mut self.unjudged, reason.to_owned()),
        };
        *count += 1;
        if listed.len() < MAX_LISTED {
            let Recorded { id, time, user, tool, outcome, arguments, .. } = call;
            let arguments = arguments.as_ref().map(Value::to_string).unwrap_or_default();
            listed.push(ReplayedCall {
                activity_id: *id,
                time: *time,
                user: user.clone(),
                tool: tool.clone(),
                arguments: arguments.chars().take(ARGUMENT_CHARS).collect(),
                outcome: *outcome,
                reason,
            });
        }
    }
}

struct Trial<'a> {
    policy: &'a Policy,
    references: References,
    windows: Windows,
    /// The first call's time, and the instant that stands for it.
    start: Option<(Timestamp, Instant)>,
}

impl Trial<'_> {
    fn judge(&mut self, call: &Recorded, offered: &OfferedTool) -> Finding {
        let holds = match self.evaluate(call, offered) {
            Ok(Ok(false)) => return Finding::Unchanged,
            Ok(holds) => holds,
            Err(reason) => return Finding::Unjudged(reason),
        };
        let action = self.policy.action;
        if stopped_by(call.outcome).is_some_and(|earlier| earlier <= action)
            || (action == PolicyAction::RateLimit && self.has_room(call))
        {
            return Finding::Unchanged;
        }
        let cause =
            holds.err().map(|problem| format!(", since its condition cannot be evaluated: {problem}"));
        Finding::Changed(format!("The action \"{action}\" would have applied{}.", cause.unwrap_or_default()))
    }

    /// The outer error says why the record is not enough to tell.
    fn evaluate(&self, call: &Recorded, offered: &OfferedTool) -> Result<Result<bool, String>, &'static str> {
        let Some(when) = &self.policy.when else { return Ok(Ok(true)) };
        let paths = || self.references.read.iter().chain(&self.references.tested);
        let reads = |root: &str| paths().any(|path| path.split('.').next() == Some(root));
        let nothing = crate::json::Object::new();
        let arguments = call.arguments.as_ref().and_then(Value::as_object);
        if reads("claims") || reads("client") {
            return Err("A token's claims are not recorded, nor whether a client was an OAuth client.");
        }
        let operation = &offered.tool.definition.operation;
        if reads("workflow") && matches!(operation, Operation::Workflow(_)) && operation.workflow().is_none()
        {
            return Err("The workflow of the run that it read is not recorded.");
        }
        if reads("args") && arguments.is_none() {
            return Err("Its arguments were cut.");
        }
        let mut read_values = self.references.read.iter().filter_map(|path| {
            call.arguments
                .as_ref()?
                .pointer(&path.strip_prefix("args")?.replace('.', "/"))
                .or_else(|| arguments?.get(path.split('.').nth(1)?))
        });
        if read_values.any(|value| holds_placeholder(&value.to_string())) {
            return Err("An argument that the condition reads was masked.");
        }
        let facts = Facts {
            args: arguments.unwrap_or(&nothing),
            claims: None,
            user_id: call.facts.user_id.as_deref().unwrap_or_default(),
            user_name: &call.user,
            roles: &call.facts.roles,
            tenant: &call.tenant,
            client_id: None,
            client_name: "",
            agent: call.facts.agent.as_deref().unwrap_or_default(),
            tool: tool_facts(&offered.resource, Some(&offered.tool)),
            workflow: workflow_facts(Some(offered)),
            ip: call.facts.ip,
            country: call.facts.country.as_deref(),
            via: call.facts.via.as_str(),
            now: call.time,
            workspace: Default::default(),
        };
        Ok(when.evaluate(&Scope::new(&facts)))
    }

    fn has_room(&mut self, call: &Recorded) -> bool {
        let (first, instant) = *self.start.get_or_insert((call.time, Instant::now()));
        let now = instant + (call.time.0 - first.0).to_std().unwrap_or_default();
        let whose = match self.policy.per.unwrap_or(Per::User) {
            Per::User => &call.facts.user_id,
            Per::Tenant => &None,
            Per::Client => &call.client,
            Per::Tool => &call.facts.target_id,
        };
        let key = (String::new(), String::new(), whose.clone().unwrap_or_default());
        let has_room = self.policy.limit.and_then(|limit| self.windows.wait(&key, limit, now)).is_none();
        if has_room {
            self.windows.count(key, now + self.policy.period(), now);
        }
        has_room
    }
}

/// The action that ended a call, if one did.
fn stopped_by(outcome: Outcome) -> Option<PolicyAction> {
    match outcome {
        Outcome::Denied => Some(PolicyAction::Deny),
        Outcome::RateLimited => Some(PolicyAction::RateLimit),
        Outcome::StepUpRequired => Some(PolicyAction::StepUp),
        Outcome::ApprovalPending | Outcome::ApprovalRejected => Some(PolicyAction::Approval),
        _ => None,
    }
}

//! A call that a run makes. It takes every stage of the pipeline, but waits for nobody: the run does the waiting.

use std::cell::Cell;

use serde_json::value::RawValue;

use super::access::{self, Denial};
use super::approvals::{Edits, Ruling, RunRef};
use super::clearance::Clearance;
use super::policies::Progress;
use super::record::Record;
use super::{Gateway, Permit, Shelf};
use crate::catalog::{OfferedTool, Status};
use crate::error::Error;
use crate::sources::credentials::StepTokens;
use crate::sources::{Code, Failure, Output, Peer, StepTerms};

/// Where an MCP server finds what HTTP has in the `Idempotency-Key` header.
pub const IDEMPOTENCY_KEY: &str = "toolgate/idempotencyKey";

pub struct StepCall<'a> {
    pub name: &'a str,
    pub arguments: &'a RawValue,
    pub run: &'a dyn Fn() -> RunRef,
    /// Names this call among those of all runs. It is the same however often the call is tried.
    pub key: &'a str,
    /// The id of the request that an earlier try of this call made.
    pub approval: Option<&'a str>,
    /// The names of all the step's tools, whose scopes its tokens get.
    pub tools: &'a [&'a str],
    pub tokens: &'a StepTokens,
    /// Gets the arguments that an approver has changed.
    pub edits: &'a Cell<Edits>,
}

impl Gateway {
    /// `mark` is awaited just before a call is sent that is not safe to repeat, and its error stops the call.
    /// A call that waits for approval fails with `approval_pending` and an `approval_id`.
    pub async fn call_for_step(
        &self,
        shelf: &Shelf,
        call: &StepCall<'_>,
        mark: impl AsyncFnOnce() -> Result<(), Failure>,
    ) -> Result<Output, Failure> {
        let ruling = match call.approval {
            Some(id) => match Box::pin(self.approvals.ruling(shelf, id)).await? {
                Ruling::Pending => return Err(self.approvals.awaited(id)),
                ruling => ruling,
            },
            None => Ruling::Void,
        };
        let mut record = Record::open(&self.activities, &shelf.caller, "tools/call", call.name).await;
        record.begin_trace(&Peer::default());
        let result = match self.clear_for_step(shelf, call, ruling, &mut record).await {
            Ok(permit) => self.forward_for_step(shelf, call, permit, mark, &mut record).await,
            Err(failure) => Err(failure),
        };
        if !record.has_arguments() {
            record.set_arguments(call.arguments.get().into()).await;
        }
        record.close(result).await
    }

    async fn clear_for_step<'a>(
        &self,
        shelf: &'a Shelf,
        call: &StepCall<'_>,
        ruling: Ruling,
        record: &mut Record<'_>,
    ) -> Result<Permit<'a>, Failure> {
        let (grant, approved, progress) = match ruling {
            Ruling::Refused(failure) => return Err(failure),
            Ruling::Granted(grant) => {
                record.decide(grant.request.decision());
                let approved = serde_json::value::to_raw_value(&grant.call.arguments).map_err(Error::from)?;
                let progress = grant.call.progress.clone();
                (Some(grant), Some(approved), progress)
            }
            Ruling::Pending | Ruling::Void => (None, None, Progress::default()),
        };
        let arguments = approved.as_deref().unwrap_or(call.arguments);
        let cleared = match self.clear(shelf, call.name, Some(arguments), progress, record).await {
            Ok(Clearance::Cleared(permit)) => Ok(permit),
            Ok(Clearance::Held(held)) => {
                let ask = self.approvals.ask_for_run(shelf, &held, ((call.run)(), call.key), grant);
                return Err(self.approvals.awaited(&Box::pin(ask).await?));
            }
            Err(failure) if matches!(failure.code, Code::RateLimited | Code::StepUpRequired) => {
                return Err(failure);
            }
            Err(failure) if failure.code == Code::NotFound => Err(shelf.why_not(call.name)),
            Err(failure) => Err(failure),
        };
        if let Some(grant) = grant {
            call.edits
                .set(cleared.as_ref().map(|permit| grant.call.edits.masked(permit)).unwrap_or_default());
            Box::pin(self.approvals.spend(grant.request.id, cleared.as_ref().err().cloned())).await?;
        }
        cleared
    }

    async fn forward_for_step(
        &self,
        shelf: &Shelf,
        call: &StepCall<'_>,
        permit: Permit<'_>,
        mark: impl AsyncFnOnce() -> Result<(), Failure>,
        record: &mut Record<'_>,
    ) -> Result<Output, Failure> {
        let resource = permit.resource();
        let tools = call.tools.iter().filter_map(|name| shelf.view().tool(name));
        let neighbours = tools.filter(|offered| offered.resource.id == resource.id);
        let scopes = neighbours.flat_map(OfferedTool::scopes).chain(permit.scopes()).collect();
        let idempotency_key = permit.may_change_something().then_some(call.key);
        let is_safe = permit.is_safe_to_repeat();
        let terms = StepTerms { tokens: call.tokens, scopes, idempotency_key, is_safe_to_repeat: is_safe };
        let link = self.sources.step_link(&permit, terms).await?;
        let mut peer = Peer::default();
        peer.meta.extend(idempotency_key.map(|key| (IDEMPOTENCY_KEY.into(), key.into())));
        let before_sending = async move || if is_safe { Ok(()) } else { Box::pin(mark()).await };
        self.forward_by(link, permit, &peer, before_sending, record).await
    }
}

impl Shelf {
    /// Whether the tenant has this tool, and it and its resource are Active.
    pub fn is_active(&self, name: &str) -> bool {
        self.view().tool(name).is_some()
    }

    /// Why the caller cannot use a tool. A run may say so, since its workflow names the tool anyway.
    pub fn why_not(&self, name: &str) -> Failure {
        let principal = &self.caller.principal;
        let reason = match self.view().tool(name) {
            Some(offered) => match access::admit_to_tool(&self.caller, None, offered) {
                Err(Denial::Scope(scope)) => format!(
                    "It needs the scope {scope}, which the user, the agent \"{}\" and the client must all have.",
                    principal.agent()
                ),
                Err(denial) => denial.decision().reason.unwrap_or_default(),
                Ok(_) => "A hook dropped it from their tools.".into(),
            },
            None => {
                let owners = [&principal.tenant, crate::store::tenants::SHARED];
                let mut tools = self.snapshot().tools.iter();
                match tools.find(|(resource, tool)| tool.name == name && owners.contains(&&*resource.tenant))
                {
                    Some((resource, _)) if resource.status != Status::Active => {
                        format!("Its resource \"{}\" is Inactive.", resource.name)
                    }
                    Some(_) => "It is Inactive.".into(),
                    None => "There is no such tool.".into(),
                }
            }
        };
        Failure::new(Code::NotFound, format!("{} cannot call {name:.100}. {reason}", principal.name))
    }
}

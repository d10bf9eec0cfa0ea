//! A call's Activity while the call runs. However the call ends, the Activity is written.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::activity::{Activities, Activity, Decision, Facts, Kind, Outcome, Slot, Trace};
use crate::catalog::{Guards, OfferedResource, OfferedTool, Resource};
use crate::heavy;
use crate::identity::Caller;
use crate::sources::{Failure, Output, Peer};

/// Of the name or URI that the caller asked for.
pub(super) const MAX_NAME_BYTES: usize = 512;

pub(super) struct Record<'a> {
    log: &'a Activities,
    /// None in a rehearsal, which is never written.
    slot: Option<Arc<Slot>>,
    /// Of what is called. Their masking rules cover the arguments too.
    guards: Option<Arc<Guards>>,
    started: Instant,
    has_arguments: bool,
    pub trace: Option<Box<Trace>>,
    /// Taken by `close`.
    activity: Option<Box<Activity>>,
}

impl<'a> Record<'a> {
    pub async fn open(log: &'a Activities, caller: &Caller, method: &'static str, name: &str) -> Self {
        let slot = log.reserve().await;
        let mut record = Self::new(log, caller, method, Some(slot));
        record.activity().tool = Some(crate::masking::for_record(name, MAX_NAME_BYTES).0);
        record
    }

    /// Gathers the decisions about a call that will not be made.
    pub fn rehearse(log: &'a Activities, caller: &Caller) -> Self {
        Self::new(log, caller, "tools/call", None)
    }

    fn new(log: &'a Activities, caller: &Caller, method: &'static str, slot: Option<Arc<Slot>>) -> Self {
        let mut activity = caller.activity(Kind::Call, method);
        activity.facts.roles = caller.principal.roles.clone();
        Self {
            log,
            slot,
            guards: None,
            started: Instant::now(),
            has_arguments: false,
            trace: None,
            activity: Some(Box::new(activity)),
        }
    }

    /// Gives the call a span, if calls are traced.
    pub fn begin_trace(&mut self, peer: &Peer) {
        if let Some(traces) = self.log.traces() {
            self.trace = Some(traces.begin(self.activity(), peer.traceparent.as_deref()).into());
        }
    }

    pub fn is_rehearsal(&self) -> bool {
        self.slot.is_none()
    }

    pub fn facts(&mut self) -> &Facts {
        &self.activity().facts
    }

    pub fn into_decisions(mut self) -> Vec<Decision> {
        std::mem::take(&mut self.activity().facts.decisions)
    }

    fn activity(&mut self) -> &mut Activity {
        self.activity.as_mut().expect("only `close` and `drop` take the Activity")
    }

    pub fn set_server(&mut self, offered: &OfferedResource) {
        self.set_target(&offered.resource, &offered.guards);
    }

    fn set_target(&mut self, resource: &Resource, guards: &Arc<Guards>) {
        self.activity().resource = Some(resource.name.clone());
        self.guards = Some(guards).filter(|guards| !guards.masks.is_empty()).cloned();
    }

    pub fn set_tool(&mut self, offered: &OfferedTool) {
        self.set_target(&offered.resource, &offered.guards);
        self.activity().facts.target_id = Some(offered.tool.id.clone());
    }

    pub fn has_arguments(&self) -> bool {
        self.has_arguments
    }

    pub async fn set_arguments(&mut self, json: String) {
        self.has_arguments = true;
        let guards = self.guards.clone();
        // What could not be masked stays off the record.
        if let Ok(json) = heavy::run(json.len(), move || masked(guards.as_deref(), json)).await {
            self.log.set_arguments(self.activity(), &json);
        }
    }

    pub fn decide(&mut self, mut decision: Decision) {
        // A hook's words may quote the arguments.
        for text in decision.logs.iter_mut().chain(&mut decision.reason) {
            *text = masked(self.guards.as_deref(), std::mem::take(text));
        }
        self.activity().facts.decisions.push(decision);
    }

    pub fn set_upstream_time(&mut self, time: Duration) {
        self.activity().facts.upstream_micros = Some(time.as_micros() as u64);
    }

    /// Commits the Activity as in progress, before the call is forwarded.
    pub async fn write_ahead(&mut self) -> Result<(), Failure> {
        let mut activity = self.activity().clone();
        activity.outcome = Outcome::InProgress;
        if let Some(slot) = &self.slot {
            self.log.write(slot.clone(), Box::new(activity)).await?;
        }
        self.activity().outcome = Outcome::InProgress;
        Ok(())
    }

    /// Hands `result` back once it is on record, and withholds it if it cannot be.
    pub async fn close(mut self, result: Result<Output, Failure>) -> Result<Output, Failure> {
        let may_have_changed_something = self.activity().outcome == Outcome::InProgress;
        match &result {
            Ok(output) => self.log.set_reply(self.activity(), output.text()),
            Err(failure) => {
                let reply = masked(self.guards.as_deref(), failure.to_json());
                self.log.set_reply(self.activity(), &reply);
            }
        }
        let outcome = result.as_ref().map_or_else(Failure::outcome, Output::outcome);
        let Some((slot, activity)) = self.finish(outcome) else { return result };
        match self.log.write(slot, activity).await.map_err(Failure::from) {
            Ok(()) => result,
            Err(failure) if may_have_changed_something => Err(Failure {
                error: format!("{} This call was already forwarded.", failure.error),
                ..failure
            }),
            Err(failure) => Err(failure),
        }
    }

    fn finish(&mut self, outcome: Outcome) -> Option<(Arc<Slot>, Box<Activity>)> {
        let mut activity = self.activity.take()?;
        activity.outcome = outcome;
        activity.duration = self.started.elapsed();
        if let Some(trace) = self.trace.take() {
            trace.end(&activity);
        }
        Some((self.slot.take()?, activity))
    }
}

fn masked(guards: Option<&Guards>, mut text: String) -> String {
    for mask in guards.iter().flat_map(|guards| &guards.masks) {
        if let Cow::Owned(masked) = mask.masker.mask(&text).text {
            text = masked;
        }
    }
    text
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        // As after a crash, the next start marks it as unknown and tells the operator.
        if self.log.is_stopping()
            && self.activity.as_ref().is_some_and(|it| it.outcome == Outcome::InProgress)
        {
            return;
        }
        if let Some((slot, activity)) = self.finish(Outcome::Cancelled) {
            self.log.write_later(slot, activity);
        }
    }
}

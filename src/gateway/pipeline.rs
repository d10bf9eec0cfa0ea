//! One tool call, from the access decision to the record.

use std::time::Instant;

use serde_json::value::RawValue;

use super::clearance::Clearance;
use super::policies::Progress;
use super::record::Record;
use super::{Gateway, Permit, Shelf, masking, search, step_up};
use crate::activity::Facts;
use crate::sources::{Code, Failure, Link, Output, Peer};

#[derive(Clone, Copy)]
pub struct ToolCall<'a> {
    pub name: &'a str,
    /// As the caller sent them.
    pub arguments: Option<&'a RawValue>,
    pub peer: &'a Peer,
}

impl Gateway {
    /// Returns only once the call is on record. Dropping the future cancels the call, and records that.
    pub async fn call(&self, shelf: &Shelf, call: ToolCall<'_>) -> Result<Output, Failure> {
        self.call_observed(shelf, call, |_| ()).await
    }

    /// `observe` is shown the call's decisions and timings as they go on record.
    pub(super) async fn call_observed(
        &self,
        shelf: &Shelf,
        call: ToolCall<'_>,
        observe: impl FnOnce(&Facts),
    ) -> Result<Output, Failure> {
        let unwrapped = search::inner_call(shelf, call);
        let call = unwrapped.as_ref().map_or(call, |inner| inner.as_call(call.peer));
        let mut record = Record::open(&self.activities, &shelf.caller, "tools/call", call.name).await;
        record.begin_trace(call.peer);
        if search::shows_tools(shelf, call) {
            self.curate_on_record(shelf, &mut record).await;
        }
        let result = match search::answer(shelf, call) {
            Some(answer) => answer,
            None => self.run(shelf, call, &mut record).await,
        };
        if !record.has_arguments() {
            record.set_arguments(call.arguments.map_or("{}", RawValue::get).into()).await;
        }
        observe(record.facts());
        match record.close(result).await {
            Err(failure) if failure.code == Code::StepUpRequired => step_up::elicit(failure, call.peer),
            result => result,
        }
    }

    async fn run(
        &self,
        shelf: &Shelf,
        call: ToolCall<'_>,
        record: &mut Record<'_>,
    ) -> Result<Output, Failure> {
        let mut may_wait = step_up::link_was_opened(call.peer);
        let clearance = loop {
            let clearance = self.clear(shelf, call.name, call.arguments, Progress::default(), record).await;
            let needs_step_up = matches!(&clearance, Err(failure) if failure.code == Code::StepUpRequired);
            if !(needs_step_up
                && std::mem::take(&mut may_wait)
                && Box::pin(self.step_ups.await_confirmation(&shelf.caller)).await)
            {
                break clearance;
            }
        };
        if let Some(answer) = self.answer_repeat(shelf, call, &clearance, record).await {
            return answer;
        }
        match clearance? {
            Clearance::Cleared(permit) => self.forward(permit, call.peer, record).await,
            Clearance::Held(held) => Box::pin(self.await_approval(shelf, held, call.peer, record)).await,
        }
    }

    /// The stages that a tool call shares with a request for a prompt or a resource.
    pub(super) async fn forward(
        &self,
        permit: Permit<'_>,
        peer: &Peer,
        record: &mut Record<'_>,
    ) -> Result<Output, Failure> {
        let link = self.sources.link(&permit).await?;
        self.forward_by(link, permit, peer, async || Ok(()), record).await
    }

    pub(super) async fn forward_by(
        &self,
        mut link: Link,
        permit: Permit<'_>,
        peer: &Peer,
        before_sending: impl AsyncFnOnce() -> Result<(), Failure>,
        record: &mut Record<'_>,
    ) -> Result<Output, Failure> {
        link.masks = permit.masks().to_vec();
        // While the log is failing, this also keeps calls that change nothing from the upstream.
        if permit.may_change_something() || self.activities.is_failing() {
            record.write_ahead().await?;
        }
        before_sending().await?;
        let span = record.trace.as_ref().map(|trace| trace.forward(&link.resource.name));
        link.traceparent = span.as_ref().and_then(|span| span.traceparent());
        let started = Instant::now();
        let (result, frame) = self.sources.forward(permit, &link, peer).await;
        drop(span);
        record.set_upstream_time(started.elapsed());
        let output = masking::conceal(link, result, record).await?;
        Ok(match frame {
            Some(frame) => frame(output.text()),
            None => output,
        })
    }
}

/// The same for a tool that is forbidden, disabled, another tenant's, or not there at all.
pub(super) fn unknown_tool(name: &str) -> Failure {
    let name = &name[..name.floor_char_boundary(super::record::MAX_NAME_BYTES)];
    Failure::new(Code::NotFound, format!("There is no tool named \"{name}\"."))
}

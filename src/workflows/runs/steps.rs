//! What every kind of step has: its condition, its items, its attempts and its time.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::Instant;

use super::execution::Execution;
use super::kinds::Output;
use super::{Entry, EntryKind, EntryState, Labels, Reason, Stop, Task, Wait};
use crate::sources::credentials::StepTokens;
use crate::time::Timestamp;
use crate::workflows::definition::{Data, Expression, Outputs, Step};

/// What all the items and attempts of a step share.
pub(super) struct Stage<'a> {
    pub execution: &'a Execution<'a>,
    pub step: &'a Step,
    /// Of the steps that it reads.
    pub outputs: Outputs,
    /// Of those, and of the run's input.
    pub labels: Labels,
    pub tools: Vec<&'a str>,
    pub tokens: StepTokens,
}

impl Execution<'_> {
    /// Once this succeeds, the journal has the step's output.
    pub async fn step(&self, position: usize) -> Result<(), Stop> {
        let steps = &self.version.workflow.steps;
        let step = &steps[position];
        if self.journal.get(&step.name).is_some_and(|entry| entry.has_output()) {
            return Ok(());
        }
        let (mut outputs, mut labels) = (Outputs::default(), self.origin.labels.clone());
        for name in self.version.reads(position).iter().map(|read| &steps[*read].name) {
            outputs.0.insert(name.clone(), self.output_of(name));
            labels.extend(self.journal.get(name).iter().flat_map(|entry| entry.labels.iter().cloned()));
        }
        let tools = step.tools.iter().map(|tool| tool.tool.as_str()).collect();
        let tokens = StepTokens::default();
        Stage { execution: self, step, outputs, labels, tools, tokens }.run().await
    }

    fn output_of(&self, key: &str) -> Data {
        self.journal.source_of(key).and_then(|entry| entry.output.clone()).unwrap_or_default()
    }
}

impl Stage<'_> {
    async fn run(&self) -> Result<(), Stop> {
        let task = Task::new(self, None);
        match self.step.when.as_ref().map_or(Ok(true), |when| when.holds(&task.scope())) {
            Ok(true) => {}
            Ok(false) => {
                self.execution.journal.note(task.own_entry().ended(EntryState::Skipped));
                return Ok(());
            }
            Err(problem) => return task.conclude(task.own_entry(), Err(Stop::failed(problem))).map(drop),
        }
        match &self.step.for_each {
            Some(list) => Box::pin(self.for_each(task, list)).await,
            None => task.attempt().await.map(drop),
        }
    }

    /// An item that waits keeps its place, so that with a concurrency of one they stay in order.
    async fn for_each(&self, task: Task<'_>, list: &Expression) -> Result<(), Stop> {
        let (entry, journal) = (task.own_entry(), &self.execution.journal);
        let items = match list.items(&task.scope(), self.step.max_items) {
            Ok(items) => items,
            Err(problem) => return task.conclude(entry, Err(Stop::failed(problem))).map(drop),
        };
        journal.show(entry.clone());
        let mut outputs = vec![Data::default(); items.len()];
        let (mut items, mut going) = (items.into_iter().enumerate(), FuturesUnordered::new());
        let (mut places, mut stop) = (self.step.concurrency as usize, None::<Stop>);
        loop {
            for (index, item) in items.by_ref().take(places.saturating_sub(going.len())) {
                going.push(async move { (index, Task::new(self, Some((index, item))).attempt().await) });
            }
            match going.next().await {
                Some((index, Ok(done))) => {
                    outputs[index] = self.execution.output_of(&done.key);
                    task.add_labels(&done.labels);
                }
                Some((_, Err(stopped))) => {
                    places = if matches!(stopped, Stop::Waiting(_)) { places.saturating_sub(1) } else { 0 };
                    stop = stop.into_iter().chain([stopped]).reduce(Stop::and);
                }
                None => break,
            }
        }
        let Some(stop) = stop else {
            let output = Data::raw(serde_json::value::to_raw_value(&outputs)?);
            return task.conclude(entry, Ok(Output::Own(output))).map(drop);
        };
        // The reason already names the item.
        journal.note(task.stopped(entry, &stop));
        Err(stop)
    }
}

impl Task<'_> {
    /// The next attempt that is due at a step or an item, unless the journal has how it ended.
    async fn attempt(mut self) -> Result<Arc<Entry>, Stop> {
        let execution = self.stage.execution;
        match execution.journal.get(self.key()) {
            Some(earlier) if earlier.has_output() => return Ok(earlier),
            Some(earlier) if earlier.round != execution.row.round => {}
            Some(earlier) if earlier.state != EntryState::Failed => self.attempt = earlier.attempt,
            Some(earlier) if earlier.retry_at.is_some_and(|at| at <= Timestamp::now()) => {
                self.attempt = earlier.attempt + 1;
            }
            Some(earlier) => return Err(self.after_failure(&earlier)),
            None => {}
        }
        let entry = self.own_entry();
        let outcome = match execution.check_may_go_on() {
            Ok(()) => {
                execution.journal.show(entry.clone());
                self.perform_in_time().await
            }
            Err(stop) => Err(stop),
        };
        self.conclude(entry, outcome)
    }

    async fn perform_in_time(&self) -> Result<Output, Stop> {
        let (execution, seconds) = (self.stage.execution, self.step().timeout_seconds);
        let own = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds.into()));
        let Some(deadline) = own.into_iter().chain(execution.deadline).min() else {
            return self.perform().await;
        };
        if deadline > Instant::now()
            && let Ok(outcome) = tokio::time::timeout_at(deadline, self.perform()).await
        {
            return outcome;
        }
        let (cut_off, retryable) = (self.cut_off.take(), own == Some(deadline));
        if !cut_off.is_empty() {
            return Err(Stop::Waiting(cut_off));
        }
        let (what, seconds) =
            if retryable { ("It", seconds) } else { ("The run", execution.version.workflow.timeout_seconds) };
        let reason = format!("{what} did not finish within {} seconds.", seconds.unwrap_or_default());
        Err(Stop::Failed { reason, retryable })
    }

    fn own_entry(&self) -> Entry {
        let entry = self.entry(self.key().to_owned(), EntryKind::Step, self.step().kind.as_str());
        Entry { input: self.item.as_ref().map(|(_, item)| item.clone()), ..entry }
    }

    fn conclude(&self, mut entry: Entry, outcome: Result<Output, Stop>) -> Result<Arc<Entry>, Stop> {
        let execution = self.stage.execution;
        (entry.labels, entry.logs) = (self.labels(), self.logs.take());
        match outcome {
            Ok(Output::Own(output)) => entry.output = Some(output),
            Ok(Output::Of(call)) => entry.output_of = Some(call),
            Err(stop) => {
                let mut entry = self.stopped(entry, &stop);
                if let Stop::Failed { retryable: true, .. } = stop {
                    let pause = execution.version.workflow.retry_after(self.step(), self.attempt);
                    entry.retry_at = pause.map(|pause| Timestamp::now() + pause);
                }
                let entry = execution.journal.note(entry);
                return Err(if entry.state == EntryState::Failed {
                    self.after_failure(&entry)
                } else {
                    stop
                });
            }
        }
        Ok(execution.journal.note(entry.ended(EntryState::Done)))
    }

    fn after_failure(&self, failed: &Entry) -> Stop {
        let (key, reason) = (self.key(), failed.message.as_deref().unwrap_or_default());
        match (failed.retry_at, failed.attempt) {
            (Some(_), attempt) => {
                let wait = self.wait(Reason::Retry, format!("Attempt {attempt} failed. {reason}"));
                Wait { until: failed.retry_at, ..wait }.into()
            }
            (None, 1) => Stop::failed(format!("Step \"{key}\" failed. {reason}")),
            (None, attempts) => {
                Stop::failed(format!("Step \"{key}\" failed after {attempts} attempts. {reason}"))
            }
        }
    }
}

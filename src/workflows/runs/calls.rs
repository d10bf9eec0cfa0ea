//! A step's calls, and the rule that none which may have changed something is sent again by itself.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::to_raw_value;

use super::{Entry, EntryKind, EntryState, Labels, Reason, Stop, Task, Wait};
use crate::gateway::approvals::Edits;
use crate::gateway::{STEP_UP_LINK_LIFETIME, Shelf, StepCall};
use crate::json::Object;
use crate::sources::{Code, Failure, Fate, Output};
use crate::time::Timestamp;
use crate::workflows::definition::Data;

pub struct Called {
    /// Masked, and parsed if it is JSON.
    pub result: Result<Data, Failure>,
    /// Those of the tool, and of all that the task had seen before.
    pub labels: Labels,
    /// Says which arguments an approver changed, if any.
    pub edited: Option<String>,
}

/// When a call that has failed is made again.
#[derive(PartialEq)]
pub(super) enum Again {
    Never,
    InLaterAttempt,
}

/// A call from when it is shown. If it is dropped before its answer, the journal says how far it had come.
struct Flight<'a> {
    task: &'a Task<'a>,
    /// Taken by the answer.
    entry: Option<Entry>,
    is_marked: Cell<bool>,
    edits: Cell<Edits>,
}

impl Task<'_> {
    /// Calls a tool, unless the journal has the outcome under `key`. A failure is an outcome too, and is the same in
    /// every replay and attempt. This does not check that the step lists the tool.
    pub async fn call(&self, key: &str, tool: &str, arguments: &Object) -> Result<Called, Stop> {
        let call = self.make_call(key, tool, arguments, Again::Never).await?;
        let failure = call.failure.clone().filter(|_| !call.has_output());
        let result = failure.map_or_else(|| Ok(call.output.clone().unwrap_or_default()), Err);
        Ok(Called { result, labels: call.labels.clone(), edited: call.message.clone() })
    }

    /// The entry has an output, or else a failure.
    pub(super) async fn make_call(
        &self,
        key: &str,
        tool: &str,
        arguments: &Object,
        again: Again,
    ) -> Result<Arc<Entry>, Stop> {
        let execution = self.stage.execution;
        let mut entry = self.entry(format!("{}/{key}", self.key()), EntryKind::Call, tool);
        if let Some(earlier) = execution.journal.get(&entry.key) {
            self.add_labels(&earlier.labels);
            let is_due_again =
                earlier.round < entry.round || earlier.retryable && earlier.attempt < entry.attempt;
            match earlier.state {
                EntryState::Done | EntryState::Skipped => return Ok(earlier),
                EntryState::Failed if again == Again::Never || !is_due_again => return Ok(earlier),
                EntryState::Sent => {
                    let cause = Failure::upstream("Toolgate stopped before the answer came.");
                    return Err(self.give_up(Entry::clone(&earlier), cause).into());
                }
                EntryState::Unknown => return Err(self.for_operator(&earlier).into()),
                _ => entry.approval_id.clone_from(&earlier.approval_id),
            }
        }
        execution.check_may_go_on()?;
        let shelf = self.shelf().await?;
        self.add_labels(shelf.tool(tool).iter().flat_map(|offered| &offered.labels));
        (entry.input, entry.labels) = (Some(Data::raw(to_raw_value(arguments)?)), self.labels());
        execution.journal.show(entry.clone());
        Flight { task: self, entry: Some(entry), is_marked: Cell::new(false), edits: Cell::default() }
            .fly(&shelf, &self.unique(key))
            .await
    }

    /// Notes that nobody knows what became of a call.
    fn give_up(&self, entry: Entry, cause: Failure) -> Wait {
        let entry = Entry { failure: Some(cause), ..entry }.ended(EntryState::Unknown);
        self.for_operator(&self.stage.execution.journal.note(entry))
    }

    fn for_operator(&self, call: &Entry) -> Wait {
        let message = format!(
            "The call of {} may or may not have taken effect. {} Find out which, and then retry, skip or fail it.",
            call.name,
            call.failure.as_ref().map_or("", |failure| &failure.error)
        );
        Wait { id: Some(call.key.clone()), ..self.wait(Reason::Operator, message) }
    }

    /// What a call that was refused for now waits for.
    fn delay(&self, failure: &Failure) -> Option<Wait> {
        let detail = |name| failure.details.get(name).and_then(Value::as_str).map(str::to_owned);
        let (reason, pause) = match failure.code {
            Code::ApprovalPending => (Reason::Approval, None),
            // In time for a new link.
            Code::StepUpRequired => (Reason::StepUp, Some(STEP_UP_LINK_LIFETIME / 2)),
            Code::RateLimited => {
                let seconds = failure.details.get("retry_after_seconds")?.as_u64()?.max(1);
                // So that all who were refused together do not come back together.
                (Reason::RateLimit, Some(Duration::from_secs(seconds).mul_f64(1.0 + fastrand::f64() / 4.0)))
            }
            _ => return None,
        };
        let (id, url, until) =
            (detail("approval_id"), detail("url"), pause.map(|pause| Timestamp::now() + pause));
        Some(Wait { id, url, until, ..self.wait(reason, failure.error.clone()) })
    }
}

impl Flight<'_> {
    async fn fly(mut self, shelf: &Shelf, key: &str) -> Result<Arc<Entry>, Stop> {
        let (task, journal) = (self.task, &self.task.stage.execution.journal);
        let answer = self.send(shelf, key).await?;
        let (entry, is_marked) = (self.entry.take().expect("only the answer takes it"), self.is_marked.get());
        let entry = Entry { message: self.edits.take().note(), ..entry };
        let entry = match answer.and_then(read) {
            Ok(output) => Entry { output: Some(output), ..entry }.ended(EntryState::Done),
            Err(failure) if is_marked && failure.fate == Fate::Unknown => {
                return Err(task.give_up(entry, failure).into());
            }
            Err(failure) => match task.delay(&failure).filter(|_| !is_marked) {
                Some(wait) => {
                    let (approval_id, stop) = (wait.id.clone().or(entry.approval_id.clone()), wait.into());
                    journal.record(task.stopped(Entry { approval_id, ..entry }, &stop)).await?;
                    return Err(stop);
                }
                None => {
                    let retryable = is_retryable(&failure, is_marked);
                    let approval_id = entry.approval_id.clone().filter(|_| retryable);
                    Entry { failure: Some(failure), retryable, approval_id, ..entry }
                        .ended(EntryState::Failed)
                }
            },
        };
        let entry = journal.record(entry).await?;
        if is_marked {
            // Otherwise a loss of power could leave the mark alone, and a person to find out what is known.
            task.runs().0.ledger.sync().await.ok();
        }
        Ok(entry)
    }

    async fn send(&self, shelf: &Shelf, key: &str) -> Result<Result<Output, Failure>, Stop> {
        let (task, entry) = (self.task, self.entry.as_ref().expect("only the answer takes it"));
        let (execution, arguments) = (task.stage.execution, entry.input.clone().unwrap_or_default());
        let call = StepCall {
            name: &entry.name,
            arguments: arguments.as_raw(),
            run: &|| task.run_ref(),
            key,
            approval: entry.approval_id.as_deref(),
            tools: &task.stage.tools,
            tokens: &task.stage.tokens,
            edits: &self.edits,
        };
        let (cancelled, is_held_back) = (&execution.seat.live.cancelled, Cell::new(false));
        let mark = async || {
            let is_written =
                execution.journal.record(Entry { state: EntryState::Sent, ..entry.clone() }).await.is_ok();
            task.runs().0.ledger.sync().await?;
            is_held_back.set(!is_written || cancelled.is_cancelled());
            self.is_marked.set(!is_held_back.get());
            if is_held_back.get() {
                return Err(Failure::new(Code::Unavailable, "The run stopped before this call was sent."));
            }
            Ok(())
        };
        let mut answer = Box::pin(task.services().gateway.call_for_step(shelf, &call, mark));
        let answer = match task.unless_cancelled(&mut answer).await {
            Err(_) if self.is_marked.get() => answer.await,
            answer => answer?,
        };
        if is_held_back.get() { Err(Stop::Interrupted) } else { Ok(answer) }
    }
}

impl Drop for Flight<'_> {
    fn drop(&mut self) {
        let Some(entry) = self.entry.take() else { return };
        if self.is_marked.get() {
            let wait =
                self.task.give_up(entry, Failure::upstream("Its time ran out before the answer came."));
            self.task.cut_off.borrow_mut().push(wait);
        } else {
            self.task.stage.execution.journal.note(entry.ended(EntryState::Stopped));
        }
    }
}

/// `is_marked` says that the call was forwarded, and is not safe to repeat.
fn is_retryable(failure: &Failure, is_marked: bool) -> bool {
    let status = failure.details.get("status").and_then(Value::as_u64);
    match (failure.code, failure.fate) {
        (Code::UpstreamError, Fate::Untaken) => true,
        (Code::UpstreamError | Code::Unavailable, _) => {
            !is_marked && status.is_none_or(|status| matches!(status, 408 | 500..))
        }
        _ => false,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult {
    structured_content: Option<Data>,
    #[serde(default)]
    content: Vec<Value>,
    is_error: Option<bool>,
}

/// Of an MCP result: its structured content, or else its text, or else its blocks.
fn read(output: Output) -> Result<Data, Failure> {
    let refusal = |text: String| Failure::upstream(text).fated(Fate::Answered);
    let json = match output {
        Output::Text(text) => return Ok(Data::from_text(text)),
        Output::Result { json, .. } => json,
        Output::RpcError(error) => {
            return Err(refusal(format!("The server answered with an error: {error:.1000}")));
        }
    };
    let Ok(result) = serde_json::from_str::<ToolResult>(&json) else { return Ok(Data::from_text(json)) };
    let texts: Option<Vec<&str>> = result.content.iter().map(|block| block["text"].as_str()).collect();
    match (result.structured_content, texts.map(|texts| texts.join("\n"))) {
        (_, text) if result.is_error == Some(true) => {
            Err(refusal(format!("The tool reported an error: {:.4000}", text.unwrap_or(json))))
        }
        (Some(structure), _) => Ok(structure),
        (None, Some(text)) => Ok(Data::from_text(text)),
        (None, None) => Ok(Data::new(result.content.into())),
    }
}

//! A call of a `run_` tool: starting the run, and waiting a while for it.

use std::sync::Arc;

use serde_json::Value;

use super::{Offer, number, text};
use crate::activity::Kind;
use crate::catalog::operation::ExposedWorkflow;
use crate::catalog::workflow_tools::{CLIENT_REQUEST_ID, WAIT_SECONDS};
use crate::error::{Error, Result};
use crate::gateway::IDEMPOTENCY_KEY;
use crate::sources::workflows::WorkflowCall;
use crate::sources::{Code, Failure};
use crate::workflows::runs::{Entry, EntryKind, EntryState, Event, Labels, NewRun, Plan, Run, Watch};

impl Offer {
    pub(super) async fn run(
        &self,
        call: &WorkflowCall<'_>,
        workflow: &ExposedWorkflow,
    ) -> Result<Arc<Run>, Failure> {
        let mut watch =
            self.start(self.new_run(call, workflow).await?).await.map_err(|error| refusal(&error))?;
        // A parent waits for its child without holding anything.
        if call.caller.principal.acting.is_none() {
            let wait = self.settings.wait(number(call, WAIT_SECONDS));
            // An error in watching does not undo the start, so the caller still gets the run's id.
            tokio::time::timeout(wait, follow(&mut watch, call)).await.ok();
        }
        if !watch.run.state.has_ended() {
            call.peer.unfinished_run.get_or_init(|| watch.run.id.clone());
        }
        Ok(watch.run)
    }

    async fn new_run(&self, call: &WorkflowCall<'_>, workflow: &ExposedWorkflow) -> Result<NewRun> {
        let (definitions, user) = (self.definitions.current().await?, &call.caller.principal);
        let listed = definitions.workflow(&workflow.id).ok_or_else(|| Error::not_found("workflow"))?;
        let (request_key, labels) = match &user.acting {
            None => (text(call, CLIENT_REQUEST_ID), Labels::new()),
            Some(acting) => {
                let agent = definitions.agent(&user.tenant, &acting.agent);
                agent.filter(|agent| agent.orchestrates(&listed.entry)).ok_or_else(|| {
                    Error::NotFound(format!(
                        "The agent \"{}\" does not orchestrate this workflow.",
                        acting.agent
                    ))
                })?;
                (call.peer.meta.get(IDEMPOTENCY_KEY).and_then(Value::as_str), acting.labels.clone())
            }
        };
        let inputs = call.arguments.iter().filter(|(name, _)| workflow.inputs.contains(name));
        Ok(NewRun {
            caller: call.caller.clone(),
            plan: Plan::Workflow(listed.published()?.clone()),
            input: inputs.map(|(name, value)| (name.clone(), value.clone())).collect(),
            agent: None,
            request_key: request_key.map(str::to_owned),
            labels,
        })
    }

    /// On a task of its own, so that the start is on record even if the caller leaves.
    async fn start(&self, new: NewRun) -> Result<Watch> {
        let (runs, log) = (self.runs.clone(), self.activities.clone());
        let start = async move {
            let mut activity = new.caller.activity(Kind::Change, "startRun");
            let watch = runs.start(new).await?;
            if watch.is_new {
                activity.facts.target_id = Some(watch.run.id.clone());
                activity.facts.run_id.get_or_insert_with(|| watch.run.id.clone());
                // The call's own Activity comes after it, and the reply waits for that.
                log.write_later(log.reserve().await, Box::new(activity));
            }
            Ok(watch)
        };
        tokio::task::spawn_local(start).await?
    }
}

/// Returns once the run has ended, or waits for a person, whom the caller may have to fetch.
async fn follow(watch: &mut Watch, call: &WorkflowCall<'_>) -> Result<()> {
    if call.peer.progress_token.is_none() {
        watch.ignore_steps();
    }
    let mut reports = 0;
    while !watch.run.state.is_waiting()
        && let Some(event) = watch.next().await?
    {
        if call.peer.progress_token.is_some()
            && let Event::Entry(entry) = event
            && let Some(news) = news_of(&entry)
        {
            reports += 1;
            call.peer.report_progress(call.link, reports, &news).await;
        }
    }
    Ok(())
}

/// Names only: what a step has read may not have been masked for this caller.
fn news_of(entry: &Entry) -> Option<String> {
    let what = match (entry.kind, entry.state) {
        (EntryKind::Step, EntryState::Running) => "has started".into(),
        (EntryKind::Step, EntryState::Done) => "is done".into(),
        (EntryKind::Step, EntryState::Failed) => "has failed".into(),
        (EntryKind::Call, EntryState::Running) => format!("calls {}", entry.name),
        _ => return None,
    };
    Some(format!("Step \"{}\" {what}.", if entry.kind == EntryKind::Step { &entry.key } else { &entry.step }))
}

pub(super) fn refusal(error: &Error) -> Failure {
    match error {
        Error::Invalid { field: Some(field), message } if field == "agent" => {
            Failure::new(Code::Denied, message)
        }
        Error::Invalid { message, .. } | Error::TooLarge(message) => Failure::invalid_arguments(message),
        Error::Conflict(problem) => Failure::invalid_arguments(format!("{CLIENT_REQUEST_ID}: {problem}")),
        Error::Throttled(problem) => Failure::new(Code::RateLimited, problem),
        other => other.into(),
    }
}

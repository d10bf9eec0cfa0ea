//! A run as a task. It is its starter's alone, and its result is that of a `get_run_status` call.

use serde_json::json;

use super::request::Visit;
use super::tasks::{Outcome, Task};
use crate::activity::Kind;
use crate::catalog::workflow_tools::GET_RUN_STATUS;
use crate::error::{Error, Result};
use crate::gateway::ToolCall;
use crate::sources::Peer;
use crate::workflows::runs::{Run, State};

/// Sets its id apart from those of approval requests.
pub const PREFIX: &str = "run:";

pub async fn find(visit: &Visit, run_id: &str) -> Result<Task> {
    as_task(visit, &own_run(visit, run_id).await?).await
}

pub async fn collect(visit: &Visit, run_id: &str) -> Result<(Task, Outcome)> {
    let run = own_run(visit, run_id).await?;
    let outcome = match run.state {
        State::Cancelled => Outcome::Cancelled,
        state if state.has_ended() => {
            let arguments = serde_json::value::to_raw_value(&json!({ "run_id": run.id }))?;
            let call = ToolCall { name: GET_RUN_STATUS, arguments: Some(&arguments), peer: &Peer::default() };
            Outcome::Answered(visit.app.gateway.call(&visit.shelf, call).await)
        }
        _ => Outcome::Working,
    };
    Ok((as_task(visit, &run).await?, outcome))
}

/// A run that has ended stays as it is.
pub async fn cancel(visit: &Visit, run_id: &str) -> Result<()> {
    let (Visit { app, shelf, .. }, run) = (visit, own_run(visit, run_id).await?);
    run.check_controlled_by(&shelf.caller.principal)?;
    match app.runs.cancel(&run.id).await {
        Err(Error::Conflict(_)) => return Ok(()),
        cancelled => cancelled?,
    };
    let mut activity = shelf.caller.activity(Kind::Change, "cancelRun");
    (activity.facts.target_id, activity.facts.run_id) = (Some(run.id.clone()), Some(run.id));
    app.activities.record(activity).await
}

async fn own_run(Visit { app, shelf, .. }: &Visit, id: &str) -> Result<Run> {
    let (who, run) = (&shelf.caller.principal, app.runs.get_for(&shelf.caller.principal, id).await?);
    app.gateway.curate(shelf).await;
    let can_follow = run.belongs_to(who) && shelf.tool(GET_RUN_STATUS).is_some();
    if can_follow { Ok(run) } else { Err(Error::not_found("run")) }
}

async fn as_task(visit: &Visit, run: &Run) -> Result<Task> {
    let url = visit.app.offer.wait_of(run).await?.and_then(|wait| wait.url);
    Ok(Task {
        id: format!("{PREFIX}{}", run.id),
        message: url.map(|url| format!("Waiting for a person at {url}")),
        created_at: run.created_at,
        updated_at: run.completed_at.or(run.started_at).unwrap_or(run.created_at),
        kept_until: None,
    })
}

//! The tasks extension. A task is a call that waits for approval, or a run that a call left unfinished.

use actix_web::http::StatusCode;
use rmcp::model::{ErrorCode, ErrorData, TASKS_EXTENSION_ID};
use serde_json::json;

use super::methods::{Request, required_text};
use super::reply::{Refusal, Reply, Responder};
use super::request::Visit;
use super::run_tasks;
use crate::error::{Error, Result};
use crate::gateway::approvals::{self, State};
use crate::sources::mcp::wire::{Members, Writer};
use crate::sources::{Code, Failure, Output, Peer};
use crate::time::Timestamp;

const POLL_INTERVAL_MS: u32 = 2000;

pub struct Task {
    pub id: String,
    pub message: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub kept_until: Option<Timestamp>,
}

pub enum Outcome {
    Working,
    Cancelled,
    Answered(Result<Output, Failure>),
}

impl From<approvals::Task> for Task {
    fn from(approvals::Task { id, state, url, created_at, updated_at, kept_until }: approvals::Task) -> Self {
        let message = (state == State::Pending).then(|| format!("Waiting for approval at {url}"));
        Self { id, message, created_at, updated_at, kept_until: Some(kept_until) }
    }
}

pub fn is_declared(capabilities: &Members<'_>) -> bool {
    capabilities.object("extensions").json(TASKS_EXTENSION_ID).is_some()
}

/// The task that stands for `result`, if that says that the call is waiting.
pub async fn offer(
    visit: &Visit,
    responder: &Responder,
    peer: &Peer,
    result: &Result<Output, Failure>,
) -> Option<Reply> {
    let task = match result {
        Ok(_) => run_tasks::find(visit, peer.unfinished_run.get()?).await.ok()?,
        Err(failure) if failure.code == Code::ApprovalPending => {
            let id = failure.details.get("approval_id")?.as_str()?;
            visit.app.gateway.task(&visit.shelf, id).await.ok()?.into()
        }
        Err(_) => return None,
    };
    Some(responder.finish_as(describe(responder, &task, "working"), "task", &Members::default()))
}

pub async fn serve(request: &Request, method: &str, params: &Members<'_>) -> Result<Reply, Refusal> {
    if !request.peer.takes_tasks {
        let required = json!({ "requiredCapabilities": { "extensions": { TASKS_EXTENSION_ID: {} } } });
        let problem = format!("Declare the extension {TASKS_EXTENSION_ID} to use {method}.");
        let error = ErrorData::new(ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY, problem, Some(required));
        return Err(Refusal::new(StatusCode::BAD_REQUEST, error));
    }
    let (id, visit @ Visit { app, shelf, .. }) = (required_text(params, "taskId")?, &request.visit);
    let served = match (method, id.strip_prefix(run_tasks::PREFIX)) {
        ("tasks/get", _) => get(request, &id).await,
        ("tasks/cancel", Some(run_id)) => run_tasks::cancel(visit, run_id).await.map(|()| request.empty()),
        ("tasks/cancel", None) => app.gateway.cancel_task(shelf, &id).await.map(|()| request.empty()),
        // No task asks its client anything, so no answer can count as an approval.
        (_, Some(run_id)) => run_tasks::find(visit, run_id).await.map(|_| request.empty()),
        (_, None) => app.gateway.task(shelf, &id).await.map(|_| request.empty()),
    };
    served.map_err(|error| match error {
        Error::NotFound(_) => Refusal::invalid_params("There is no such task, or it has expired."),
        error => Refusal::new(StatusCode::OK, ErrorData::internal_error(error.public_message(), None)),
    })
}

async fn collect(visit: &Visit, id: &str) -> Result<(Task, Outcome)> {
    if let Some(run_id) = id.strip_prefix(run_tasks::PREFIX) {
        return run_tasks::collect(visit, run_id).await;
    }
    let (task, answer) = visit.app.gateway.collect_task(&visit.shelf, id).await?;
    let outcome = match answer {
        None => Outcome::Working,
        Some(_) if task.state == State::Cancelled => Outcome::Cancelled,
        Some(answer) => Outcome::Answered(answer),
    };
    Ok((task.into(), outcome))
}

async fn get(Request { visit, responder, .. }: &Request, id: &str) -> Result<Reply> {
    let described = match collect(visit, id).await? {
        (task, Outcome::Working) => describe(responder, &task, "working"),
        (task, Outcome::Cancelled) => describe(responder, &task, "cancelled"),
        (task, Outcome::Answered(answer)) => {
            let reply = responder.forwarded(&visit.binding("tools/call", id), answer);
            let reply = Members::parse(str::from_utf8(&reply.body).map_err(anyhow::Error::from)?)?;
            let status = if reply.json("error").is_some() { "failed" } else { "completed" };
            describe(responder, &task, status).members(reply.except(&["jsonrpc", "id"]))
        }
    };
    Ok(responder.finish(described))
}

fn describe(responder: &Responder, task: &Task, status: &str) -> Writer {
    responder
        .start(0)
        .text("taskId", &task.id)
        .text("status", status)
        .optional("statusMessage", task.message.as_ref())
        .value("createdAt", &task.created_at)
        .value("lastUpdatedAt", &task.updated_at)
        .value("ttlMs", &task.kept_until.map(|end| (end.0 - task.created_at.0).num_milliseconds()))
        .value("pollIntervalMs", &POLL_INTERVAL_MS)
}

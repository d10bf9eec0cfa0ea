//! The tasks extension. A call that waits for approval is a task, whose id is that of its request.

use actix_web::http::StatusCode;
use rmcp::model::{ErrorCode, ErrorData, TASKS_EXTENSION_ID};
use serde_json::json;

use super::methods::{Request, required_text};
use super::reply::{Refusal, Reply, Responder};
use super::request::Visit;
use crate::error::{Error, Result};
use crate::gateway::approvals::{State, Task};
use crate::sources::mcp::wire::{Members, Writer};
use crate::sources::{Code, Failure, Output};

const POLL_INTERVAL_MS: u32 = 2000;

pub fn is_declared(capabilities: &Members<'_>) -> bool {
    capabilities.object("extensions").raw(TASKS_EXTENSION_ID).is_some()
}

/// The task that stands for `result`, if that says that the call is waiting.
pub async fn offer(visit: &Visit, responder: &Responder, result: &Result<Output, Failure>) -> Option<Reply> {
    let failure = result.as_ref().err().filter(|failure| failure.code == Code::ApprovalPending)?;
    let task =
        visit.app.gateway.task(&visit.shelf, failure.details.get("approval_id")?.as_str()?).await.ok()?;
    Some(responder.finish_as(describe(responder, &task, "working"), "task", &Members::default()))
}

pub async fn serve(request: &Request, method: &str, params: &Members<'_>) -> Result<Reply, Refusal> {
    if !request.peer.takes_tasks {
        let required = json!({ "requiredCapabilities": { "extensions": { TASKS_EXTENSION_ID: {} } } });
        let problem = format!("Declare the extension {TASKS_EXTENSION_ID} to use {method}.");
        let error = ErrorData::new(ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY, problem, Some(required));
        return Err(Refusal::new(StatusCode::BAD_REQUEST, error));
    }
    let (id, Visit { app, shelf, .. }) = (required_text(params, "taskId")?, &request.visit);
    let served = match method {
        "tasks/get" => get(request, &id).await,
        "tasks/cancel" => app.gateway.cancel_task(shelf, &id).await.map(|()| request.empty()),
        // No task asks its client anything, so no answer can count as an approval.
        _ => app.gateway.task(shelf, &id).await.map(|_| request.empty()),
    };
    served.map_err(|error| match error {
        Error::NotFound(_) => Refusal::invalid_params("There is no such task, or it has expired."),
        error => Refusal::new(StatusCode::OK, ErrorData::internal_error(error.public_message(), None)),
    })
}

async fn get(Request { visit, responder, .. }: &Request, id: &str) -> Result<Reply> {
    let (task, answer) = visit.app.gateway.collect_task(&visit.shelf, id).await?;
    let described = match answer {
        None => describe(responder, &task, "working"),
        Some(_) if task.state == State::Cancelled => describe(responder, &task, "cancelled"),
        Some(answer) => {
            let reply = responder.forwarded(&visit.binding("tools/call", id), answer);
            let reply = Members::parse(&reply.body)?;
            let status = if reply.raw("error").is_some() { "failed" } else { "completed" };
            describe(responder, &task, status).members(reply.except(&["jsonrpc", "id"]))
        }
    };
    Ok(responder.finish(described))
}

fn describe(responder: &Responder, task: &Task, status: &str) -> Writer {
    let message = (task.state == State::Pending).then(|| format!("Waiting for approval at {}", task.url));
    responder
        .start(0)
        .text("taskId", &task.id)
        .text("status", status)
        .optional("statusMessage", message)
        .value("createdAt", &task.created_at)
        .value("lastUpdatedAt", &task.updated_at)
        .value("ttlMs", &(task.kept_until.0 - task.created_at.0).num_milliseconds())
        .value("pollIntervalMs", &POLL_INTERVAL_MS)
}

//! `/api/approvals`: whatever waits for a person's yes or no. None of it is ever a tool.

use schemars::JsonSchema;
use serde::Deserialize;

use super::input::Body;
use super::paging::{List, Paged};
use super::route::{Access, Context, Route};
use crate::error::Result;
use crate::gateway::approvals::{Approval, Approve, Reject, Respond, State};
use crate::sources::platform::Exposure;

/// Each item holds a call's arguments, which may be large.
const MAX_LIMIT: usize = 100;

pub(super) fn routes() -> Vec<Route> {
    let routes = [
        Route::new("GET /api/approvals", "listApprovals", Access::SignedIn, list)
            .summary("Lists the requests that the caller can decide or has made, newest first."),
        Route::new("GET /api/approvals/{id}", "getApproval", Access::SignedIn, get)
            .summary("Shows one request."),
        Route::new("POST /api/approvals/{id}/approve", "approveRequest", Access::SignedIn, approve)
            .summary("Approves a request, as one of its approvers."),
        Route::new("POST /api/approvals/{id}/answer", "answerRequest", Access::SignedIn, answer)
            .summary("Answers a model's question."),
        Route::new("POST /api/approvals/{id}/reject", "rejectRequest", Access::SignedIn, reject)
            .summary("Rejects a request, as one of its approvers."),
    ];
    routes.map(|route| route.exposure(Exposure::Never)).into()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct InState {
    /// The default is `pending`. In any other state, those that the caller has decided are listed too.
    state: Option<State>,
}

async fn list(context: Context, Paged(filter, page): Paged<InState>) -> Result<List<Approval>> {
    let (who, state) = (context.caller()?.principal.clone(), filter.state.unwrap_or(State::Pending));
    let limit = page.limit_or(MAX_LIMIT).min(MAX_LIMIT);
    let found = context.app.gateway.approvals.list(who, state, page.after()?, limit + 1).await?;
    List::cut(found, limit, |approval| serde_json::to_vec(&approval.id))
}

async fn get(context: Context, (): ()) -> Result<Approval> {
    context.app.gateway.approvals.get(context.caller()?.principal.clone(), context.id).await
}

async fn approve(context: Context, Body(approve): Body<Approve>) -> Result<Approval> {
    context.app.gateway.approvals.approve(context.caller()?.principal.clone(), context.id, approve).await
}

async fn answer(context: Context, Body(respond): Body<Respond>) -> Result<Approval> {
    context.app.gateway.approvals.respond(context.caller()?.principal.clone(), context.id, respond).await
}

async fn reject(context: Context, Body(reject): Body<Reject>) -> Result<Approval> {
    context.app.gateway.approvals.reject(context.caller()?.principal.clone(), context.id, reject).await
}

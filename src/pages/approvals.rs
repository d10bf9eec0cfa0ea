//! `/approvals/...`: where people read a request and decide it. Opening a page decides nothing.

use std::sync::LazyLock;

use actix_web::{HttpRequest, web};
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::{Page, Result, Session, account, posted, redirect, require_session};
use crate::app::App;
use crate::error::{self, Error};
use crate::gateway::approvals::{Approval, Approve, Reject, Respond, State};
use crate::json::Object;
use crate::web::AppData;

const MAX_LISTED: usize = 100;

/// Characters that show as nothing, or that change the order in which others show.
static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{Cf}").expect("this is a pattern"));

pub(super) fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource("/approvals/{id}").get(show))
        .service(web::resource("/approvals/{id}/approve").post(approve))
        .service(web::resource("/approvals/{id}/answer").post(answer))
        .service(web::resource("/approvals/{id}/reject").post(reject));
}

/// For the account page.
pub(super) async fn pending(app: &App, session: &Session) -> error::Result<Vec<Approval>> {
    app.gateway.approvals.list(session.principal.clone(), State::Pending, None, MAX_LISTED).await
}

#[derive(Serialize)]
struct Values<'a> {
    csrf: &'a str,
    user: &'a str,
    approval: Approval,
    arguments: String,
    /// What the person typed, if it was refused.
    draft: Option<String>,
}

async fn page(app: &App, session: &Session, id: &str, draft: Option<String>) -> error::Result<Page> {
    let user = &session.principal.name;
    let approval = match app.gateway.approvals.get(session.principal.clone(), id.into()).await {
        Err(Error::NotFound(_)) => Err(Error::NotFound(format!(
            "There is no such request, or you are not one of its approvers. You are signed in as {user}."
        ))),
        found => found,
    }?;
    let arguments = legible(&approval.arguments)?;
    Ok(Page::new("approval.html", Values { csrf: session.csrf.token(), user, approval, arguments, draft }))
}

/// JSON in which all that would be sent can be seen.
fn legible(arguments: &Object) -> error::Result<String> {
    let escape = |found: &Captures<'_>| {
        found[0].encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>()
    };
    Ok(INVISIBLE.replace_all(&serde_json::to_string_pretty(arguments)?, escape).into_owned())
}

async fn show(app: AppData, request: HttpRequest, id: web::Path<String>) -> Result {
    let session = require_session(&app, &request).await?;
    Ok(page(&app, &session, &id, None).await?.respond())
}

#[derive(Deserialize)]
struct Approving {
    revision: u32,
    arguments: Option<String>,
}

async fn approve(app: AppData, request: HttpRequest, id: web::Path<String>, payload: web::Payload) -> Result {
    let (session, Approving { revision, arguments: draft }) = posted(&app, &request, payload).await?;
    let arguments = draft.as_deref().map(serde_json::from_str).transpose();
    let (approvals, who, target) = (app.gateway.approvals.clone(), session.principal.clone(), id.clone());
    let decision = async move {
        let unreadable = |error| Error::invalid(format!("The arguments must be a JSON object: {error}."));
        let approve = Approve { arguments: arguments.map_err(unreadable)?, revision: Some(revision) };
        approvals.approve(who, target, approve).await
    };
    decide(app, session, id.into_inner(), "approveRequest", draft, decision).await
}

async fn answer(app: AppData, request: HttpRequest, id: web::Path<String>, payload: web::Payload) -> Result {
    #[derive(Deserialize)]
    struct Answering {
        answer: String,
    }
    let (session, Answering { answer }) = posted(&app, &request, payload).await?;
    let (approvals, who, target) = (app.gateway.approvals.clone(), session.principal.clone(), id.clone());
    let draft = Some(answer.clone());
    let decision = async move { approvals.respond(who, target, Respond { answer }).await };
    decide(app, session, id.into_inner(), "answerRequest", draft, decision).await
}

async fn reject(app: AppData, request: HttpRequest, id: web::Path<String>, payload: web::Payload) -> Result {
    #[derive(Deserialize)]
    struct Rejecting {
        comment: Option<String>,
    }
    let (session, Rejecting { comment }) = posted(&app, &request, payload).await?;
    let (approvals, who, target) = (app.gateway.approvals.clone(), session.principal.clone(), id.clone());
    let decision = async move { approvals.reject(who, target, Reject { comment }).await };
    decide(app, session, id.into_inner(), "rejectRequest", None, decision).await
}

/// On a task of its own, so that the decision is recorded even if the browser leaves.
async fn decide(
    app: AppData,
    session: Session,
    id: String,
    action: &'static str,
    draft: Option<String>,
    decision: impl Future<Output = error::Result<Approval>> + 'static,
) -> Result {
    let finish = async move {
        if let Err(error) = decision.await {
            return Ok(page(&app, &session, &id, draft).await?.problem(&error).respond());
        }
        account::record(&app, &session, action, Some(&id)).await?;
        Ok(redirect(&format!("/approvals/{id}")))
    };
    tokio::task::spawn_local(finish).await.map_err(Error::from)?
}

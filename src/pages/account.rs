//! `/account`: a signed-in person's home page.

use actix_web::{HttpRequest, web};
use serde::Deserialize;
use serde_json::json;

use super::{ACCOUNT, Page, Result, Session, form, require_session};
use crate::activity::Kind;
use crate::app::App;
use crate::error::Error;
use crate::identity::tokens;
use crate::web::AppData;

pub(super) fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource(ACCOUNT).get(show));
}

#[derive(Deserialize)]
struct Notice {
    /// Which change has just been made.
    done: Option<String>,
}

async fn show(app: AppData, request: HttpRequest) -> Result {
    let session = require_session(&app, &request).await?;
    Ok(page(&app, &request, &session).await?.respond())
}

async fn page(app: &App, request: &HttpRequest, session: &Session) -> Result<Page> {
    let id = session.principal.id.clone();
    let values = json!({
        "csrf": session.csrf.token(),
        "approvals": super::approvals::pending(app, session).await?,
        "connections": super::connect::connections(app, session).await?,
        "done": form::query::<Notice>(request)?.done,
        "user": app.accounts.user(&session.caller()).await?,
        "tokens": app.store.read(move |db| tokens::of_user(db, &id)).await?,
        "consents": app.oauth.consents_of(&session.principal.id).await?,
        "endpoint": format!("{}/mcp", app.site.url_for(request)),
    });
    Ok(Page::new("account.html", values))
}

/// The page again, with why one of its forms was refused.
pub(super) async fn refused(app: &App, request: &HttpRequest, session: &Session, error: &Error) -> Result {
    Ok(page(app, request, session).await?.problem(error).respond())
}

/// `action` is the name of the API operation that does the same.
pub(super) async fn record(
    app: &App,
    session: &Session,
    action: &'static str,
    target: Option<&str>,
) -> Result<()> {
    let mut activity = session.caller().activity(Kind::Change, action);
    activity.facts.target_id = target.map(str::to_owned);
    Ok(app.activities.record(activity).await?)
}

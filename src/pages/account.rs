//! `/account`: a signed-in person's home page.

use actix_web::{HttpRequest, web};
use serde_json::json;

use super::{HOME, Page, Result, Session, require_session};
use crate::app::App;
use crate::web::AppData;

pub(super) fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource(HOME).get(show));
}

async fn show(app: AppData, request: HttpRequest) -> Result {
    let session = require_session(&app, &request).await?;
    Ok(page(&app, &request, &session).await?.respond())
}

async fn page(app: &App, request: &HttpRequest, session: &Session) -> Result<Page> {
    let id = session.principal.id.clone();
    let values = json!({
        "csrf": session.csrf.token(),
        "user": app.store.read(move |db| crate::identity::users::get(db, &id)).await?,
        "connections": super::connect::connections(app, session).await?,
        "endpoint": format!("{}/mcp", app.site.url_for(request)),
    });
    Ok(Page::new("account.html", values))
}

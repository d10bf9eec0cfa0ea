//! The forms of `/account` that make and revoke personal tokens.

use actix_web::{HttpRequest, web};
use serde::Deserialize;

use super::account::{record, refused};
use super::{Nothing, Page, Result, posted, redirect};
use crate::identity::tokens::{self, NewToken};
use crate::web::AppData;

pub(super) fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource("/account/tokens").post(create))
        .service(web::resource("/account/tokens/{id}/revoke").post(revoke));
}

#[derive(Deserialize)]
struct TokenForm {
    name: String,
    days: u32,
    #[serde(default)]
    api: bool,
}

async fn create(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let (session, TokenForm { name, days, api }) = posted(&app, &request, payload).await?;
    let (id, new) =
        (session.principal.id.clone(), NewToken { name: name.trim().into(), api, days: Some(days) });
    match app.identity.manage(session.principal.clone(), move |manager| manager.issue_token(&id, new)).await {
        Ok(issued) => {
            record(&app, &session, "createMyToken", Some(&issued.about.id)).await?;
            Ok(Page::new("token.html", issued).respond())
        }
        Err(error) => refused(&app, &request, &session, &error).await,
    }
}

async fn revoke(app: AppData, request: HttpRequest, id: web::Path<String>, payload: web::Payload) -> Result {
    let (session, Nothing {}) = posted(&app, &request, payload).await?;
    let (user_id, token_id) = (session.principal.id.clone(), id.clone());
    app.identity.directory.change(move |db| tokens::revoke(db, &user_id, &token_id)).await?;
    record(&app, &session, "revokeMyToken", Some(&id)).await?;
    Ok(redirect("/account?done=token"))
}

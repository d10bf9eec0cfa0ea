//! The form on `/account` that disconnects an app.

use actix_web::{HttpRequest, web};
use serde::Deserialize;

use super::answer::to_the_end;
use crate::pages;
use crate::web::AppData;

#[derive(Deserialize)]
struct Form {
    id: String,
}

pub(super) async fn withdraw(app: AppData, request: HttpRequest, payload: web::Payload) -> pages::Result {
    let (session, Form { id }) = pages::posted(&app, &request, payload).await?;
    to_the_end(async move { app.oauth.withdraw(session.principal.id.clone(), id, session.ip).await }).await?;
    Ok(pages::redirect("/account#apps"))
}

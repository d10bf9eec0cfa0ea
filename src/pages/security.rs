//! The forms of `/account` that change the password and two-step sign-in.

use std::fmt::Write;

use actix_web::{HttpRequest, web};
use qrcodegen::{QrCode, QrCodeEcc};
use serde::Deserialize;
use serde_json::json;

use super::account::{record, refused};
use super::{Page, Result, Session, posted, redirect};
use crate::error::Error;
use crate::identity::accounts::{Enrolment, TotpConfirmation};
use crate::web::AppData;

/// The light border that scanners need, in modules.
const QUIET_ZONE: i32 = 4;

pub(super) fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource("/account/password").post(change_password))
        .service(web::resource("/account/totp").post(start_totp))
        .service(web::resource("/account/totp/confirm").post(confirm_totp))
        .service(web::resource("/account/totp/remove").post(remove_totp));
}

async fn change_password(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let (session, change) = posted(&app, &request, payload).await?;
    if let Err(error) =
        app.accounts.change_password(&session.caller(), change, Some(session.id.clone())).await
    {
        return refused(&app, &request, &session, &error).await;
    }
    record(&app, &session, "changeMyPassword", None).await?;
    Ok(redirect("/account?done=password"))
}

async fn start_totp(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let (session, start) = posted(&app, &request, payload).await?;
    match app.accounts.start_totp(&session.caller(), start).await {
        Ok(enrolment) => Ok(enrolment_page(&session, &enrolment)?.respond()),
        Err(error) => refused(&app, &request, &session, &error).await,
    }
}

/// The form carries the key, so that it can be shown again without being handed to a session that never saw it.
#[derive(Deserialize)]
struct ConfirmationForm {
    #[serde(flatten)]
    enrolment: Enrolment,
    #[serde(flatten)]
    confirmation: TotpConfirmation,
}

async fn confirm_totp(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let (session, ConfirmationForm { enrolment, confirmation }) = posted(&app, &request, payload).await?;
    match app.accounts.confirm_totp(&session.caller(), confirmation).await {
        Ok(codes) => {
            record(&app, &session, "confirmMyTotp", None).await?;
            Ok(Page::new("recovery-codes.html", codes).respond())
        }
        Err(error) => Ok(enrolment_page(&session, &enrolment)?.problem(&error).respond()),
    }
}

async fn remove_totp(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let (session, removal) = posted(&app, &request, payload).await?;
    if let Err(error) = app.accounts.remove_totp(&session.caller(), removal).await {
        return refused(&app, &request, &session, &error).await;
    }
    record(&app, &session, "removeMyTotp", None).await?;
    Ok(redirect("/account?done=totp"))
}

fn enrolment_page(session: &Session, enrolment: &Enrolment) -> Result<Page> {
    let code = QrCode::encode_text(&enrolment.uri, QrCodeEcc::Low)
        .map_err(|error| Error::invalid(error.to_string()))?;
    let modules = (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y)));
    let mut path = String::new();
    for (x, y) in modules.filter(|&(x, y)| code.get_module(x, y)) {
        write!(path, "M{} {}h1v1h-1z", x + QUIET_ZONE, y + QUIET_ZONE).ok();
    }
    let qr = json!({ "viewBox": format!("0 0 {0} {0}", code.size() + 2 * QUIET_ZONE), "path": path });
    Ok(Page::new("totp.html", json!({ "csrf": session.csrf.token(), "enrolment": enrolment, "qr": qr })))
}

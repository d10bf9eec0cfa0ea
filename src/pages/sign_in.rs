//! `/sign-in` and `/sign-out`

use actix_web::{HttpRequest, web};
use serde::Deserialize;
use serde_json::json;

use super::visitor::{Visitor, with_cookie};
use super::{Nothing, Page, Result, form, posted, redirect};
use crate::store::{Secret, tenants};
use crate::web::AppData;
use crate::web::browser::SESSION;

pub(super) fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource("/sign-in").get(show).post(submit))
        .service(web::resource("/sign-out").post(sign_out));
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    next: String,
    tenant: String,
    name: String,
    password: Option<Secret>,
}

fn page(visitor: &Visitor<'_>, fields: &Fields) -> Page {
    let Fields { next, tenant, name, .. } = fields;
    Page::new(
        "sign-in.html",
        json!({ "csrf": visitor.csrf.token(), "next": next, "tenant": tenant, "name": name }),
    )
}

async fn show(app: AppData, request: HttpRequest) -> Result {
    let visitor = Visitor::of(&app, &request);
    visitor.show(page(&visitor, &form::query(&request)?))
}

async fn submit(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let visitor = Visitor::of(&app, &request);
    let fields: Fields = form::read(&visitor.csrf, &request, payload).await?;
    let tenant = Some(fields.tenant.trim()).filter(|tenant| !tenant.is_empty()).unwrap_or(tenants::DEFAULT);
    let password = fields.password.clone().unwrap_or_else(|| Secret::new(""));
    match app.accounts.sign_in(tenant, fields.name.trim(), password, visitor.ip).await {
        Ok(who) => visitor.sign_in(who, &fields.next).await,
        Err(error) => visitor.show(page(&visitor, &fields).problem(&error)),
    }
}

async fn sign_out(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let (session, Nothing {}) = posted(&app, &request, payload).await?;
    app.accounts.end_session(&session).await?;
    with_cookie(redirect("/sign-in"), &SESSION.clear(&app.site))
}

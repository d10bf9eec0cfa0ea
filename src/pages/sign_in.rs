//! `/sign-in` and `/sign-out`. For a browser that is signed in, signing in authenticates its session again.

use actix_web::{HttpRequest, web};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::visitor::{Visitor, with_cookie};
use super::{Nothing, Page, Result, form, posted, provider, redirect};
use crate::app::App;
use crate::error::Error;
use crate::identity::accounts::Progress;
use crate::store::{Secret, tenants};
use crate::web::AppData;
use crate::web::browser::{self, SESSION};

pub(super) fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource("/sign-in").get(show).post(submit_password))
        .service(web::resource("/sign-in/code").post(submit_code))
        .service(web::resource("/sign-out").post(sign_out));
}

/// What the page's address or its form says.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Fields {
    next: String,
    tenant: String,
    name: String,
    /// The strength to ask an identity provider for.
    acr: String,
}

impl Fields {
    fn tenant(&self) -> &str {
        Some(self.tenant.trim()).filter(|tenant| !tenant.is_empty()).unwrap_or(tenants::DEFAULT)
    }
}

#[derive(Deserialize)]
struct PasswordForm {
    #[serde(flatten)]
    fields: Fields,
    password: Secret,
}

#[derive(Deserialize)]
struct CodeForm {
    next: String,
    ticket: Secret,
    code: Secret,
}

async fn password_page(
    app: &App,
    request: &HttpRequest,
    visitor: &Visitor<'_>,
    mut fields: Fields,
) -> Result<Page> {
    let session = browser::session(app, request).await?;
    if let Some(session) = &session {
        fields.tenant.clone_from(&session.principal.tenant);
        fields.name.clone_from(&session.principal.name);
    }
    // The heading names the tenant, so a link must not be able to put a sentence there.
    tenants::check_name(fields.tenant())?;
    let intent = [("next", &*fields.next), ("acr", &fields.acr)];
    let values = json!({
        "csrf": visitor.csrf.token(),
        "again": session.is_some(),
        "providers": provider::buttons(app, visitor, fields.tenant(), &intent).await?,
        "hasTenants": app.store.read(tenants::any_besides_default).await?,
        "fields": fields,
    });
    Ok(Page::new("sign-in.html", values))
}

fn code_page(visitor: &Visitor<'_>, ticket: &Secret, next: &str) -> Page {
    Page::new(
        "sign-in-code.html",
        json!({ "csrf": visitor.csrf.token(), "ticket": ticket.expose(), "next": next }),
    )
}

async fn show(app: AppData, request: HttpRequest) -> Result {
    let visitor = Visitor::of(&app, &request);
    visitor.show(password_page(&app, &request, &visitor, form::query(&request)?).await?)
}

async fn submit_password(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let visitor = Visitor::of(&app, &request);
    let PasswordForm { fields, password } = form::read(&visitor.csrf, &request, payload).await?;
    match app
        .accounts
        .sign_in(&visitor.cookie, fields.tenant(), fields.name.trim(), password, visitor.ip)
        .await
    {
        Ok(Progress::Done(who)) => visitor.sign_in(who, &fields.next).await,
        Ok(Progress::NeedsCode(ticket)) => visitor.show(code_page(&visitor, &ticket, &fields.next)),
        Err(error) => visitor.show(password_page(&app, &request, &visitor, fields).await?.problem(&error)),
    }
}

async fn submit_code(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let visitor = Visitor::of(&app, &request);
    let CodeForm { next, ticket, code } = form::read(&visitor.csrf, &request, payload).await?;
    match app.accounts.finish_sign_in(&visitor.cookie, &ticket, code, visitor.ip).await {
        Ok(who) => visitor.sign_in(who, &next).await,
        Err(expired @ Error::NotFound(_)) => {
            let fields = Fields { next, ..Fields::default() };
            visitor.show(password_page(&app, &request, &visitor, fields).await?.problem(&expired))
        }
        Err(error) => visitor.show(code_page(&visitor, &ticket, &next).problem(&error)),
    }
}

async fn sign_out(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let (session, Nothing {}) = posted(&app, &request, payload).await?;
    app.accounts.end_session(&session).await?;
    with_cookie(redirect("/sign-in"), &SESSION.clear(&app.site))
}

//! The page behind a setup, invitation or recovery link. Opening it uses nothing up, since mail scanners do that.

use actix_web::{HttpRequest, web};
use serde::Deserialize;
use serde_json::json;

use super::visitor::Visitor;
use super::{HOME, Page, Result, form, provider};
use crate::app::App;
use crate::identity::accounts::links::Purpose;
use crate::store::Secret;
use crate::web::AppData;

pub(super) fn routes(config: &mut web::ServiceConfig) {
    let paths: Vec<String> = Purpose::ALL.iter().map(|purpose| format!("/{purpose}/{{secret}}")).collect();
    config.service(web::resource(paths).get(show).post(submit));
    config.service(web::resource("/demo/{secret}").get(enter_demo));
}

async fn enter_demo(app: AppData, request: HttpRequest, secret: web::Path<Secret>) -> Result {
    Visitor::of(&app, &request).sign_in(app.accounts.enter_demo(&secret)?, HOME).await
}

#[derive(Deserialize)]
struct Chosen {
    #[serde(default)]
    name: String,
    password: Secret,
}

async fn page(app: &App, visitor: &Visitor<'_>, secret: &Secret, name: &str) -> Result<Page> {
    let link = app.accounts.link(secret.clone()).await?;
    let providers = match link.purpose {
        Purpose::Invitation => {
            provider::buttons(app, visitor, &link.tenant, &[("invitation", secret.expose())]).await?
        }
        Purpose::Setup | Purpose::Recovery => Vec::new(),
    };
    let values = json!({ "csrf": visitor.csrf.token(), "purpose": link.purpose, "link": link, "name": name, "providers": providers });
    Ok(Page::new("link.html", values))
}

async fn show(app: AppData, request: HttpRequest, secret: web::Path<Secret>) -> Result {
    let visitor = Visitor::of(&app, &request);
    visitor.show(page(&app, &visitor, &secret, "").await?)
}

async fn submit(
    app: AppData,
    request: HttpRequest,
    secret: web::Path<Secret>,
    payload: web::Payload,
) -> Result {
    let visitor = Visitor::of(&app, &request);
    let Chosen { name, password } = form::read(&visitor.csrf, &request, payload).await?;
    match app.accounts.accept_link(secret.clone(), name.trim().into(), password, visitor.ip).await {
        Ok(who) => visitor.sign_in(who, HOME).await,
        Err(error) => visitor.show(page(&app, &visitor, &secret, &name).await?.problem(&error)),
    }
}

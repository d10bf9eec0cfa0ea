//! The way to an identity provider, and back.

use actix_web::{HttpRequest, web};
use serde::Serialize;
use url::form_urlencoded;

use super::visitor::Visitor;
use super::{Result, form, redirect};
use crate::app::App;
use crate::identity::federation::{Arrival, CALLBACK_PATH};
use crate::web::{AppData, browser};

const START_PATH: &str = "/sign-in/with";

pub(super) fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource(format!("{START_PATH}/{{id}}")).get(start))
        .service(web::resource(format!("{CALLBACK_PATH}/{{provider:.+}}")).get(callback));
}

#[derive(Serialize)]
pub(super) struct Button {
    label: String,
    href: String,
}

/// `intent` holds the fields of an [`Intent`](crate::identity::federation::Intent). Empty ones are left out.
pub(super) async fn buttons(
    app: &App,
    visitor: &Visitor<'_>,
    tenant: &str,
    intent: &[(&str, &str)],
) -> Result<Vec<Button>> {
    let given = intent.iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new())
        .append_pair("csrf", visitor.csrf.token())
        .extend_pairs(given)
        .finish();
    let buttons = app.federation.providers(tenant).await?.into_iter().map(|provider| Button {
        href: format!("{START_PATH}/{}?{query}", provider.id),
        label: provider.value.label.unwrap_or(provider.value.name),
    });
    Ok(buttons.collect())
}

async fn start(app: AppData, request: HttpRequest, id: web::Path<String>) -> Result {
    let (visitor, site) = (Visitor::of(&app, &request), app.site.url_for(&request));
    let arrival = Arrival { browser: &visitor.cookie, site: &site, ip: visitor.ip };
    // Otherwise any site could have a browser signed in at a provider of the site's choosing.
    let intent = form::checked(&visitor.csrf, request.query_string().as_bytes())?;
    let again = browser::session(&app, &request).await?.is_some();
    let url = app.federation.begin(&app.accounts, &arrival, id.into_inner(), intent, again).await?;
    Ok(redirect(url.as_str()))
}

async fn callback(app: AppData, request: HttpRequest) -> Result {
    let (visitor, site) = (Visitor::of(&app, &request), app.site.url_for(&request));
    let arrival = Arrival { browser: &visitor.cookie, site: &site, ip: visitor.ip };
    let (who, next) =
        app.federation.finish(&app.accounts, &arrival, request.path(), form::query(&request)?).await?;
    visitor.sign_in(who, &next).await
}

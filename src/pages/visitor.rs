//! A browser that may not have signed in yet. Its cookie ties forms, and half-finished sign-ins, to it.

use std::net::IpAddr;

use actix_web::cookie::Cookie;
use actix_web::{HttpRequest, HttpResponse};

use super::{HOME, Page, Result, redirect};
use crate::app::App;
use crate::error::Error;
use crate::identity::accounts::sessions::{Authenticated, Csrf};
use crate::store::Secret;
use crate::web::browser::{self, SESSION, VISITOR};

pub(super) struct Visitor<'a> {
    app: &'a App,
    request: &'a HttpRequest,
    pub cookie: Secret,
    pub csrf: Csrf,
    pub ip: Option<IpAddr>,
}

impl<'a> Visitor<'a> {
    pub fn of(app: &'a App, request: &'a HttpRequest) -> Self {
        let cookie = VISITOR.read(&app.site, request).unwrap_or_else(Secret::random);
        Self { app, request, csrf: Csrf::of(&cookie), cookie, ip: app.site.client_ip(request) }
    }

    /// A sign-in may end at an MCP client that already has the user's consent, so its forms may leave.
    pub fn show(&self, page: Page) -> Result {
        with_cookie(page.forms_may_leave().respond(), &VISITOR.set(&self.app.site, &self.cookie))
    }

    pub async fn sign_in(&self, who: Authenticated, next: &str) -> Result {
        let current = browser::session(self.app, self.request).await?;
        let cookie = self.app.accounts.start_session(who, current, self.ip).await?;
        with_cookie(redirect(local(next)), &SESSION.set(&self.app.site, &cookie))
    }
}

pub(super) fn with_cookie(mut response: HttpResponse, cookie: &Cookie<'_>) -> Result {
    response.add_cookie(cookie).map_err(|error| Error::Internal(error.into()))?;
    Ok(response)
}

/// `next` if it is a path on this server. Browsers read a backslash as a slash, and skip tabs and newlines.
fn local(next: &str) -> &str {
    let is_path = next.starts_with('/') && !next[1..].starts_with(['/', '\\']);
    if is_path && next.bytes().all(|byte| byte.is_ascii_graphic()) { next } else { HOME }
}

//! The browser's cookies. No script can read them, and `/mcp` never looks at them.

use actix_web::HttpRequest;
use actix_web::cookie::time::Duration;
use actix_web::cookie::{Cookie, SameSite};

use super::Site;
use crate::app::App;
use crate::error::Result;
use crate::identity::accounts::sessions::{self, Session};
use crate::store::Secret;

#[derive(Clone, Copy)]
pub struct CookieName(&'static str);

pub const SESSION: CookieName = CookieName("toolgate_session");
/// Tells one browser from another before either has signed in.
pub const VISITOR: CookieName = CookieName("toolgate_visitor");

impl CookieName {
    pub fn read(self, site: &Site, request: &HttpRequest) -> Option<Secret> {
        request.cookie(&self.at(site)).map(|cookie| Secret::new(cookie.value()))
    }

    /// `Lax`, since MCP clients and identity providers send people here from other sites.
    pub fn set(self, site: &Site, value: &Secret) -> Cookie<'static> {
        Cookie::build(self.at(site), value.expose().to_owned())
            .path("/")
            .http_only(true)
            .secure(is_https(site))
            .same_site(SameSite::Lax)
            .max_age(Duration::seconds(sessions::LIFETIME.as_secs().cast_signed()))
            .finish()
    }

    pub fn clear(self, site: &Site) -> Cookie<'static> {
        let mut cookie = self.set(site, &Secret::new(""));
        cookie.make_removal();
        cookie
    }

    /// The prefix keeps a sibling domain from planting one.
    fn at(self, site: &Site) -> String {
        format!("{}{}", if is_https(site) { "__Host-" } else { "" }, self.0)
    }
}

fn is_https(site: &Site) -> bool {
    site.url().starts_with("https:")
}

/// None unless this browser is signed in.
pub async fn session(app: &App, request: &HttpRequest) -> Result<Option<Session>> {
    match SESSION.read(&app.site, request) {
        Some(cookie) => app.accounts.session(&cookie, app.site.client_ip(request)).await,
        None => Ok(None),
    }
}

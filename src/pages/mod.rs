//! The pages that the server renders itself (sign-in, links, and one's own account), and the console's files.
//!
//! Templates are in `assets/pages/`, and escape all that they print. No template runs a script, can be framed or
//! is cached, and every form is guarded against CSRF.

mod account;
mod approvals;
mod connect;
mod console;
mod form;
mod link;
mod page;
mod provider;
mod security;
mod sign_in;
mod step_up;
mod tokens;
mod visitor;

use actix_web::http::header::{CACHE_CONTROL, LOCATION};
use actix_web::http::{Method, StatusCode};
use actix_web::{HttpRequest, HttpResponse, ResponseError, web};

pub use self::console::deep_link;
pub use self::form::{Nothing, posted};
pub use self::page::Page;
use crate::app::App;
use crate::error::Error;
pub use crate::identity::accounts::sessions::Session;
use crate::web::browser;

/// The console.
const HOME: &str = "/";
const ACCOUNT: &str = "/account";

pub type Result<T = HttpResponse> = std::result::Result<T, Detour>;

/// What a browser gets in place of the page that it asked for.
#[derive(Debug, thiserror::Error)]
pub enum Detour {
    #[error("a redirect")]
    Redirect(String),
    #[error(transparent)]
    Failed(#[from] Error),
}

impl ResponseError for Detour {
    fn error_response(&self) -> HttpResponse {
        match self {
            Self::Redirect(location) => redirect(location),
            Self::Failed(error) => {
                let title = match error.status_code() {
                    StatusCode::NOT_FOUND => "There is nothing here",
                    StatusCode::FORBIDDEN => "That is not allowed",
                    _ => "That did not work",
                };
                Page::message(title, &error.public_message()).status(error.status_code()).respond()
            }
        }
    }
}

pub fn routes(config: &mut web::ServiceConfig) {
    config
        .configure(console::routes)
        .service(web::resource("/pages/style.css").get(page::stylesheet))
        .configure(sign_in::routes)
        .configure(approvals::routes)
        .configure(connect::routes)
        .configure(link::routes)
        .configure(provider::routes)
        .configure(security::routes)
        .configure(step_up::routes)
        .configure(tokens::routes)
        .configure(account::routes);
}

/// This browser's session, or else the way to sign in and come back.
pub async fn require_session(app: &App, request: &HttpRequest) -> Result<Session> {
    browser::session(app, request).await?.ok_or_else(|| {
        let here = request.uri().path_and_query().filter(|_| request.method() == Method::GET);
        Detour::Redirect(sign_in_path(here.map_or(HOME, |here| here.as_str())))
    })
}

/// `next` is the local path to go on to.
pub fn sign_in_path(next: &str) -> String {
    format!("/sign-in?next={}", url::form_urlencoded::byte_serialize(next.as_bytes()).collect::<String>())
}

pub fn redirect(location: &str) -> HttpResponse {
    HttpResponse::SeeOther()
        .insert_header((LOCATION, location))
        .insert_header((CACHE_CONTROL, "no-store"))
        .finish()
}

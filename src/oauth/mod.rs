//! The HTTP endpoints of the built-in OAuth 2.1 authorization server.
//!
//! Only `authorize` and `consents` use the browser's cookie. The endpoints that pages of any site may call use none.

mod answer;
mod authorize;
mod consents;
mod metadata;
mod params;
mod register;
mod token;

use actix_web::http::Method;
use actix_web::middleware::DefaultHeaders;
use actix_web::{HttpResponse, web};

use crate::web::metadata as resource_metadata;

const METADATA: &str = "/.well-known/oauth-authorization-server";
pub const JWKS: &str = "/.well-known/jwks.json";
/// The second of each pair is where a client of MCP 2025-03-26 goes if it reads no metadata.
const AUTHORIZE: [&str; 2] = ["/oauth/authorize", "/authorize"];
const TOKEN: [&str; 2] = ["/oauth/token", "/token"];
const REGISTER: [&str; 2] = ["/oauth/register", "/register"];
const REVOKE: &str = "/oauth/revoke";
const INTROSPECT: &str = "/oauth/introspect";

pub fn routes(config: &mut web::ServiceConfig) {
    let for_any_origin = [
        web::resource(resource_metadata::PATHS).get(resource_metadata::document),
        web::resource(METADATA).get(metadata::document),
        web::resource(JWKS).get(metadata::keys),
        web::resource(TOKEN).post(token::issue),
        web::resource(REGISTER).post(register::register),
    ];
    for resource in for_any_origin {
        let cors = DefaultHeaders::new().add(("access-control-allow-origin", "*"));
        config.service(resource.route(web::method(Method::OPTIONS).to(preflight)).wrap(cors));
    }
    config
        .service(web::resource(AUTHORIZE).get(authorize::ask).post(authorize::decide))
        .service(web::resource(REVOKE).post(token::revoke))
        .service(web::resource(INTROSPECT).post(token::introspect))
        .service(web::resource("/account/consents/withdraw").post(consents::withdraw));
}

/// Whether `path` is exempt from the Origin check, for the sake of clients that run in a browser.
pub fn serves_any_origin(path: &str) -> bool {
    path.starts_with(resource_metadata::PATHS[0])
        || [[METADATA, JWKS], TOKEN, REGISTER].as_flattened().contains(&path)
}

/// `*` does not stand for `authorization`.
async fn preflight() -> HttpResponse {
    HttpResponse::NoContent()
        .insert_header(("access-control-allow-methods", "GET, POST"))
        .insert_header(("access-control-allow-headers", "authorization, *"))
        .insert_header(("access-control-max-age", "3600"))
        .finish()
}

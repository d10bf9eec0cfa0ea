//! The HTTP endpoints of the built-in OAuth 2.1 authorization server.

mod metadata;

use actix_web::web;

const METADATA: &str = "/.well-known/oauth-authorization-server";
pub const JWKS: &str = "/.well-known/jwks.json";

pub fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource(METADATA).get(metadata::document))
        .service(web::resource(JWKS).get(metadata::keys));
}

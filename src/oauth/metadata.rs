//! What the server says about itself (RFC 8414), and its public keys.

use actix_web::{HttpRequest, HttpResponse};
use serde_json::json;

use crate::error::Result;
use crate::web::AppData;

pub async fn document(app: AppData, request: HttpRequest) -> HttpResponse {
    let issuer = app.site.url_for(&request);
    HttpResponse::Ok().json(json!({ "issuer": issuer, "jwks_uri": format!("{issuer}{}", super::JWKS) }))
}

pub async fn keys(app: AppData) -> Result<HttpResponse> {
    Ok(HttpResponse::Ok().json(app.identity.signer.jwks().await?))
}

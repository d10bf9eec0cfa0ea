//! What the server says about itself (RFC 8414), and its public keys.

use actix_web::{HttpRequest, HttpResponse};
use serde_json::json;

use super::{AUTHORIZE, INTROSPECT, JWKS, REGISTER, REVOKE, TOKEN};
use crate::error::Result;
use crate::identity::dpop::ALGORITHMS;
use crate::identity::oauth::{Metadata, Scope};
use crate::web::AppData;

pub(super) async fn document(app: AppData, request: HttpRequest) -> HttpResponse {
    let (issuer, settings) = (app.site.url_for(&request), &app.oauth.settings);
    let at = |path| format!("{issuer}{path}");
    let mut document = json!({
        "issuer": issuer,
        "authorization_endpoint": at(AUTHORIZE[0]),
        "jwks_uri": at(JWKS),
        "scopes_supported": [Scope::ALL],
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token", "client_credentials"],
        "code_challenge_methods_supported": ["S256"],
        "authorization_response_iss_parameter_supported": true,
        "client_id_metadata_document_supported": !settings.metadata_documents.is_empty(),
        "dpop_signing_alg_values_supported": ALGORITHMS,
    });
    for (name, path) in [("token", TOKEN[0]), ("revocation", REVOKE), ("introspection", INTROSPECT)] {
        document[format!("{name}_endpoint")] = at(path).into();
        document[format!("{name}_endpoint_auth_methods_supported")] = json!(Metadata::AUTH_METHODS);
        document[format!("{name}_endpoint_auth_signing_alg_values_supported")] = json!(ALGORITHMS);
    }
    if settings.dynamic_registration {
        document["registration_endpoint"] = at(REGISTER[0]).into();
    }
    HttpResponse::Ok().json(document)
}

pub(super) async fn keys(app: AppData) -> Result<HttpResponse> {
    Ok(HttpResponse::Ok().json(app.identity.signer.jwks().await?))
}

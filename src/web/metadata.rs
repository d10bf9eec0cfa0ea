//! Protected-resource metadata (RFC 9728): one document for each MCP endpoint.

use actix_web::{HttpRequest, HttpResponse};
use serde_json::json;

use super::{AppData, Site};
use crate::app::App;
use crate::catalog::names;
use crate::error::Result;
use crate::identity::Directory;
use crate::identity::oauth::Scope;

pub const PATHS: [&str; 3] = [
    "/.well-known/oauth-protected-resource",
    "/.well-known/oauth-protected-resource/mcp",
    "/.well-known/oauth-protected-resource/mcp/{toolset}",
];

/// Where the document of the endpoint that `request` went to is.
pub(super) fn location(site: &Site, request: &HttpRequest) -> String {
    format!("{}{}{}", site.url_for(request), PATHS[0], endpoint(request))
}

/// Any well-formed toolset name has a document, so that a stranger cannot learn which exist.
fn endpoint(request: &HttpRequest) -> String {
    let toolset = request.match_info().get("toolset").filter(|name| names::check(name).is_ok());
    toolset.map_or_else(|| "/mcp".to_owned(), |name| format!("/mcp/{name}"))
}

/// What clients should ask for, if they are sent to Toolgate's own server. An outside issuer might refuse a
/// scope that it does not know.
pub(super) fn scope(app: &App, directory: &Directory) -> Option<&'static str> {
    (app.oauth.settings.preferred || directory.advertised_issuers().next().is_none()).then_some(Scope::ALL)
}

pub async fn document(app: AppData, request: HttpRequest) -> Result<HttpResponse> {
    let (directory, site) = (app.identity.directory.current().await?, app.site.url_for(&request));
    // Clients take the first, and the people of a team that has its own issuer may have no account here.
    let mut servers: Vec<&str> = directory.advertised_issuers().collect();
    servers.insert(if app.oauth.settings.preferred { 0 } else { servers.len() }, &site);
    let mut document = json!({
        "resource": format!("{site}{}", endpoint(&request)),
        "resource_name": "Toolgate",
        "authorization_servers": servers,
        "bearer_methods_supported": ["header"],
        "dpop_signing_alg_values_supported": crate::identity::dpop::ALGORITHMS,
    });
    if let Some(scope) = scope(&app, &directory) {
        document["scopes_supported"] = json!([scope]);
    }
    Ok(HttpResponse::Ok().json(document))
}

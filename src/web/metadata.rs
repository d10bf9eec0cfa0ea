//! Protected-resource metadata (RFC 9728): one document for each MCP endpoint.

use actix_web::{HttpRequest, HttpResponse, web};
use serde_json::json;

use super::{AppData, Site};
use crate::catalog::names;
use crate::error::Result;

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

pub fn routes(config: &mut web::ServiceConfig) {
    let paths = ["", "/mcp", "/mcp/{toolset}"].map(|endpoint| format!("{WELL_KNOWN}{endpoint}"));
    config.service(web::resource(paths).get(document));
}

/// Where the document of the endpoint that `request` went to is.
pub(super) fn location(site: &Site, request: &HttpRequest) -> String {
    format!("{}{WELL_KNOWN}{}", site.url_for(request), endpoint(request))
}

/// Any well-formed toolset name has a document, so that a stranger cannot learn which exist.
fn endpoint(request: &HttpRequest) -> String {
    let toolset = request.match_info().get("toolset").filter(|name| names::check(name).is_ok());
    toolset.map_or_else(|| "/mcp".to_owned(), |name| format!("/mcp/{name}"))
}

async fn document(app: AppData, request: HttpRequest) -> Result<HttpResponse> {
    let directory = app.identity.directory.current().await?;
    Ok(HttpResponse::Ok().json(json!({
        "resource": format!("{}{}", app.site.url_for(&request), endpoint(&request)),
        "resource_name": "Toolgate",
        "authorization_servers": directory.advertised_issuers().collect::<Vec<_>>(),
        "bearer_methods_supported": ["header"],
    })))
}

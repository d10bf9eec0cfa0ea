//! The registration endpoint.

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, web};

use super::answer::{self, Result, to_the_end};
use super::params::MAX_BODY_BYTES;
use crate::identity::oauth::{Code, Metadata};
use crate::web::{AppData, read_body};

pub(super) async fn register(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    if !app.oauth.settings.dynamic_registration {
        return Err(Code::AccessDenied.because("Clients cannot register here. Ask an admin for a client id."));
    }
    let document = serde_json::from_slice(&read_body(&request, payload, MAX_BODY_BYTES).await?)
        .map_err(|error| Code::InvalidClientMetadata.because(format!("The body is not JSON: {error}.")))?;
    let (metadata, ip) = (Metadata::read(document)?, app.site.client_ip(&request));
    let registered = to_the_end(async move { app.oauth.register(metadata, ip).await }).await?;
    Ok(answer::json(StatusCode::CREATED, registered))
}

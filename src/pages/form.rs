//! Posted forms. None can be read without its CSRF token being checked.

use actix_web::{HttpRequest, web};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Result, Session, require_session};
use crate::app::App;
use crate::error::{self, Error};
use crate::identity::accounts::sessions::Csrf;
use crate::web::read_body;

const MAX_FORM_BYTES: usize = 1 << 20;

/// A form that is only a button.
#[derive(Deserialize)]
pub struct Nothing {}

#[derive(Deserialize)]
struct Guarded {
    #[serde(default)]
    csrf: String,
}

/// A form from a signed-in browser. Its field `csrf` must hold the session's token.
pub async fn posted<T: DeserializeOwned>(
    app: &App,
    request: &HttpRequest,
    payload: web::Payload,
) -> Result<(Session, T)> {
    let session = require_session(app, request).await?;
    let form = read(&session.csrf, request, payload).await?;
    Ok((session, form))
}

pub(super) async fn read<T: DeserializeOwned>(
    csrf: &Csrf,
    request: &HttpRequest,
    payload: web::Payload,
) -> error::Result<T> {
    checked(csrf, &read_body(request, payload, MAX_FORM_BYTES).await?)
}

pub(super) fn checked<T: DeserializeOwned>(csrf: &Csrf, fields: &[u8]) -> error::Result<T> {
    csrf.check(&parse::<Guarded>(fields)?.csrf)?;
    parse(fields)
}

pub(super) fn query<T: DeserializeOwned>(request: &HttpRequest) -> error::Result<T> {
    parse(request.query_string().as_bytes())
}

fn parse<T: DeserializeOwned>(fields: &[u8]) -> error::Result<T> {
    serde_urlencoded::from_bytes(fields)
        .map_err(|error| Error::invalid(format!("The request cannot be read: {error}.")))
}

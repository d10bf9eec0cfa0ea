//! Reads a request's body within a size and a time.

use std::time::Duration;

use actix_web::http::header::CONTENT_LENGTH;
use actix_web::{HttpRequest, web};
use bytes::Bytes;
use futures_util::FutureExt;

use crate::error::{Error, Result};

const MAX_WAIT: Duration = Duration::from_secs(120);

pub async fn read_body(request: &HttpRequest, payload: web::Payload, limit: usize) -> Result<Bytes> {
    let too_large =
        || Error::TooLarge(format!("The request's body is larger than the limit of {} MiB.", limit >> 20));
    let announced =
        request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    if announced.is_some_and(|length| length > limit) {
        return Err(too_large());
    }
    let slow = |_| {
        Error::invalid(format!("The request's body did not arrive within {} seconds.", MAX_WAIT.as_secs()))
    };
    let body = tokio::time::timeout(MAX_WAIT, payload.to_bytes_limited(limit))
        .map(|read| read.map_err(slow))
        .await?;
    body.map_err(|_| too_large())?
        .map_err(|error| Error::invalid(format!("The request's body cannot be read: {error}.")))
}

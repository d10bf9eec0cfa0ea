//! Reads a request's body within a size and a time, and notices when its client leaves.

use std::time::Duration;

use actix_web::http::Version;
use actix_web::http::header::CONTENT_LENGTH;
use actix_web::{HttpRequest, web};
use bytes::{Bytes, BytesMut};
use futures_util::StreamExt;

use crate::error::{Error, Result};

const MAX_WAIT: Duration = Duration::from_secs(120);
const DEPARTURE_CHECK_INTERVAL: Duration = Duration::from_millis(250);

pub async fn read_body(request: &HttpRequest, mut payload: web::Payload, limit: usize) -> Result<Bytes> {
    read_counted(request, &mut payload, limit, |_| Ok(())).await
}

/// `count` is told the length so far as the body arrives, and may refuse it.
pub async fn read_counted<E: From<Error>>(
    request: &HttpRequest,
    payload: &mut web::Payload,
    limit: usize,
    count: impl Fn(usize) -> Result<(), E>,
) -> Result<Bytes, E> {
    let too_large =
        || Error::TooLarge(format!("The request's body is larger than the limit of {} MiB.", limit >> 20));
    let announced =
        request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    if announced.is_some_and(|length| length > limit) {
        return Err(too_large().into());
    }
    let read = async {
        let mut body = BytesMut::new();
        while let Some(chunk) = payload.next().await {
            let chunk = chunk
                .map_err(|error| Error::invalid(format!("The request's body cannot be read: {error}.")))?;
            if body.len() + chunk.len() > limit {
                return Err(too_large().into());
            }
            count(body.len() + chunk.len())?;
            body.extend_from_slice(&chunk);
        }
        Ok(body.freeze())
    };
    let slow = |_| {
        Error::invalid(format!("The request's body did not arrive within {} seconds.", MAX_WAIT.as_secs()))
    };
    tokio::time::timeout(MAX_WAIT, read).await.map_err(slow)?
}

/// Returns once the client of a body that has been read is gone. Over HTTP/1 the server drops the handler itself. Over
/// HTTP/2 it does not, and wakes nobody: all that shows is an error in place of the body's end.
pub async fn departure(version: Version, payload: &mut web::Payload) -> Error {
    if version != Version::HTTP_2 {
        return std::future::pending().await;
    }
    while payload.next().await.is_none() {
        tokio::time::sleep(DEPARTURE_CHECK_INTERVAL).await;
    }
    Error::invalid("The client has left.")
}

//! The way to one resource over HTTP: it adds the credential, and words what goes wrong.

use std::sync::Arc;

use http::StatusCode;
use serde_json::Value;

use super::Failure;
use crate::catalog::{Auth, Resource};
use crate::outbound::{self, Outbound, Request, Response, SendError};

/// After decompression.
pub const MAX_REPLY_BYTES: usize = 32 * 1024 * 1024;
const MAX_ERROR_BODY_BYTES: usize = 16 * 1024;
const HIDDEN_CREDENTIAL: &str = "[credential]";

#[derive(Clone)]
pub struct Link {
    pub(super) outbound: Outbound,
    pub resource: Arc<Resource>,
}

impl Link {
    pub(super) fn new(outbound: Outbound, resource: Arc<Resource>) -> Self {
        Self { outbound, resource }
    }

    /// The secrets that the resource is sent, which must not come back to a caller.
    pub fn credentials(&self) -> impl Iterator<Item = &str> {
        self.resource.credentials.iter().map(|credential| credential.expose())
    }

    pub fn hide_credentials(&self, text: &mut String) {
        for credential in self.credentials() {
            if memchr::memmem::find(text.as_bytes(), credential.as_bytes()).is_some() {
                *text = text.replace(credential, HIDDEN_CREDENTIAL);
            }
        }
    }

    /// Sends a request with the resource's credential, which replaces any header of the same name.
    pub(super) async fn send(&self, mut request: Request) -> Result<Response, Failure> {
        for (name, value) in &self.resource.header_map {
            request.headers.insert(name, value.clone());
        }
        self.outbound.send(request, self.resource.reach()).await.map_err(|error| self.failure(error))
    }

    pub(super) async fn read_body(&self, response: Response) -> Result<Vec<u8>, Failure> {
        outbound::read_body(response, MAX_REPLY_BYTES).await.map_err(|error| self.failure(error))
    }

    /// Gives `work` the resource's timeout.
    pub(super) async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        tokio::time::timeout(self.resource.timeout(), work).await.unwrap_or_else(|_| Err(self.timed_out()))
    }

    pub(super) fn timed_out(&self) -> Failure {
        let (name, seconds) = (&self.resource.name, self.resource.timeout().as_secs());
        Failure::upstream(format!(
            "{name} did not answer within {seconds} seconds. It may still act on the request."
        ))
    }

    pub(super) fn failure(&self, error: SendError) -> Failure {
        let name = &self.resource.name;
        Failure::upstream(match error {
            SendError::Unreachable(cause) => format!("{name} cannot be reached: {cause}. Nothing was sent."),
            SendError::Broken(cause) => {
                format!("The exchange with {name} broke off: {cause}. It may have acted on the request.")
            }
            SendError::TooLarge(_) => format!("{name} answered, but {error}. Ask for less."),
        })
    }

    /// The failure for an answer whose status is not a success.
    pub(super) fn refusal(&self, status: StatusCode, body: &str) -> Failure {
        let mut message = format!("{} answered {status}.", self.resource.name);
        if status == StatusCode::UNAUTHORIZED {
            let auth = self.resource.auth();
            message +=
                &format!(" It does not accept how Toolgate signs in (auth = \"{auth}\"). {}", Auth::CHOICES);
        }
        Failure::upstream(message).with("status", status.as_u16()).with("body", error_body(body))
    }
}

/// JSON as JSON, so that the caller need not parse twice; anything else, or too much of it, as text.
pub(super) fn error_body(body: &str) -> Value {
    let start = &body[..body.floor_char_boundary(MAX_ERROR_BODY_BYTES)];
    serde_json::from_str(start).unwrap_or_else(|_| start.into())
}

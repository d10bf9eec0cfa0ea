//! The way to one resource over HTTP: it adds the credential, and words what goes wrong.

use std::sync::Arc;

use futures_util::FutureExt;
use http::{HeaderValue, StatusCode};
use serde_json::Value;

use super::credentials::Credential;
use super::{Failure, Fate};
use crate::activity::TRACEPARENT;
use crate::catalog::{Auth, Mask, Resource, Telltale};
use crate::outbound::{self, Outbound, Request, Response, SendError};

/// After decompression.
pub const MAX_REPLY_BYTES: usize = 32 * 1024 * 1024;
const MAX_ERROR_BODY_BYTES: usize = 16 * 1024;
const HIDDEN_CREDENTIAL: &str = "[credential]";

#[derive(Clone)]
pub struct Link {
    pub(super) outbound: Outbound,
    pub resource: Arc<Resource>,
    /// None if the resource takes no token.
    credential: Option<Arc<Credential>>,
    /// The masking rules for what comes back.
    pub masks: Vec<Arc<Mask>>,
    /// Of a run's call that may change something.
    pub(super) idempotency_key: Option<HeaderValue>,
    /// For a run's call that is safe to repeat: an idle connection may close just as it is used again.
    pub(super) resends_once: bool,
    /// Of the span that its requests are part of.
    pub traceparent: Option<HeaderValue>,
}

impl Link {
    pub(super) fn new(outbound: Outbound, resource: Arc<Resource>, credential: Option<Credential>) -> Self {
        Self {
            outbound,
            resource,
            credential: credential.map(Arc::new),
            masks: Vec::new(),
            idempotency_key: None,
            resends_once: false,
            traceparent: None,
        }
    }

    /// The secrets that the resource is sent, which must not come back to a caller.
    pub fn credentials(&self) -> impl Iterator<Item = Telltale> {
        let tokens = self.credential.iter().flat_map(|credential| credential.telltales());
        self.resource.credentials.iter().cloned().chain(tokens)
    }

    pub fn hide_credentials(&self, text: &mut String) {
        for credential in self.credentials() {
            if credential.is_in(text) {
                *text = text.replace(credential.expose(), HIDDEN_CREDENTIAL);
            }
        }
    }

    /// Sends a request with the resource's credential, which replaces any header of the same name.
    pub(super) async fn send(&self, request: Request) -> Result<Response, Failure> {
        let mut request = self.with_fixed_credentials(request);
        if let Some(key) = &self.idempotency_key {
            request.headers.entry("idempotency-key").or_insert_with(|| key.clone());
        }
        if let Some(traceparent) = &self.traceparent {
            request.headers.insert(TRACEPARENT, traceparent.clone());
        }
        let mut spare = self.resends_once.then(|| Box::new(request.clone()));
        let sent = loop {
            let sent = match &self.credential {
                Some(credential) => credential.send(request).await?,
                None => self.outbound.send(request, self.resource.reach()).await,
            };
            match spare.take() {
                Some(again) if matches!(sent, Err(SendError::Broken(_))) => request = *again,
                _ => break sent,
            }
        };
        let response = sent.map_err(|error| self.failure(error))?;
        // That is the status of another request, which must not be taken for leave to repeat this one.
        let is_hearsay = response.extensions().get::<outbound::SeeOther>().is_some();
        if self.idempotency_key.is_some() && is_hearsay && !response.status().is_success() {
            return Err(self.failure(SendError::Broken(format!("it redirected to a {}", response.status()))));
        }
        Ok(response)
    }

    /// Downloads a document on the resource's own origin. It may be public, so where there is no token, or
    /// the token is refused, it is asked for without one. The outer error is for want of a token.
    pub(super) async fn download(
        &self,
        request: Request,
        limit: usize,
    ) -> Result<Result<Vec<u8>, SendError>, Failure> {
        let (request, mut lack) = (self.with_fixed_credentials(request), None);
        let answer = async {
            if let Some(credential) = &self.credential {
                match credential.send(request.clone()).await {
                    Ok(Ok(response)) if matches!(response.status().as_u16(), 401 | 403) => {}
                    Ok(sent) => return sent,
                    Err(failure) => lack = Some(failure),
                }
            }
            self.outbound.send(request, self.resource.reach()).await
        };
        match (outbound::download(answer, limit).await, lack) {
            (Err(SendError::Broken(_)), Some(lack)) => Err(lack),
            (downloaded, _) => Ok(downloaded),
        }
    }

    fn with_fixed_credentials(&self, mut request: Request) -> Request {
        for (name, value) in &self.resource.header_map {
            request.headers.insert(name, value.clone());
        }
        for (name, value) in &self.resource.query {
            request.url.query_pairs_mut().append_pair(name, value.expose());
        }
        request
    }

    pub(super) async fn read_body(&self, response: Response) -> Result<Vec<u8>, Failure> {
        outbound::read_body(response, MAX_REPLY_BYTES).await.map_err(|error| self.failure(error))
    }

    /// Gives `work` the resource's timeout.
    pub(super) fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> impl Future<Output = Result<T, Failure>> {
        tokio::time::timeout(self.resource.timeout(), work)
            .map(|timely| timely.unwrap_or_else(|_| Err(self.timed_out())))
    }

    pub(super) fn timed_out(&self) -> Failure {
        let (name, seconds) = (&self.resource.name, self.resource.timeout().as_secs());
        Failure::upstream(format!(
            "{name} did not answer within {seconds} seconds. It may still act on the request."
        ))
    }

    pub(super) fn failure(&self, error: SendError) -> Failure {
        let name = &self.resource.name;
        let fate = if matches!(error, SendError::Unreachable(_)) { Fate::Untaken } else { Fate::Unknown };
        Failure::upstream(match error {
            SendError::Unreachable(cause) => format!("{name} cannot be reached: {cause}. Nothing was sent."),
            SendError::Broken(cause) => {
                format!("The exchange with {name} broke off: {cause}. It may have acted on the request.")
            }
            SendError::TooLarge(_) => format!("{name} answered, but {error}. Ask for less."),
        })
        .fated(fate)
    }

    /// The failure for an answer whose status is not a success.
    pub(super) fn refusal(&self, status: StatusCode, body: &str) -> Failure {
        let mut message = format!("{} answered {status}.", self.resource.name);
        if status == StatusCode::UNAUTHORIZED {
            let auth = self.resource.auth();
            message +=
                &format!(" It does not accept how Toolgate signs in (auth = \"{auth}\"). {}", Auth::CHOICES);
            if self.resource.takes_own_tokens() {
                message += &format!(" The token's audience was {}.", self.resource.own_token_audience());
            }
        }
        let fate = match status.as_u16() {
            429 => Fate::Untaken,
            // A proxy or a timeout middleware says these when it has lost, or given up on, a handler that may still
            // finish. Those from 520 are Cloudflare's.
            408 | 502..=504 | 520.. => Fate::Unknown,
            _ => Fate::Answered,
        };
        Failure::upstream(message).with("status", status.as_u16()).with("body", error_body(body)).fated(fate)
    }
}

/// JSON as JSON, so that the caller need not parse twice; anything else, or too much of it, as text.
pub(super) fn error_body(body: &str) -> Value {
    let start = &body[..body.floor_char_boundary(MAX_ERROR_BODY_BYTES)];
    serde_json::from_str(start).unwrap_or_else(|_| start.into())
}

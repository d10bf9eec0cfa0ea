//! One request to a server, and the messages that come back for it. Dropping it early cancels the request.

use std::sync::Arc;

use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::json;
use tokio::sync::{mpsc, oneshot};

use super::Round;
use super::connection::Connection;
use super::transport::http::{self as streamable, Replies};
use super::transport::{Fault, Inbox, Line, Outlet};
use super::wire::{
    self, Answer, Capabilities, Era, IMPLEMENTATION, MODERN_VERSION, Message, Writer, headers, meta,
};
use crate::sources::{Link, Peer};

pub struct Request {
    pub method: &'static str,
    /// The JSON text of an object.
    pub params: String,
    /// What modern HTTP repeats of the parameters.
    pub headers: HeaderMap,
}

impl Request {
    pub fn new(method: &'static str, params: String) -> Self {
        let method_header =
            (const { HeaderName::from_static(headers::METHOD) }, HeaderValue::from_static(method));
        Self { method, params, headers: HeaderMap::from_iter([method_header]) }
    }

    pub fn repeat_in_header(&mut self, name: HeaderName, text: &str) {
        if let Ok(value) = HeaderValue::from_str(&headers::encode(text)) {
            self.headers.insert(name, value);
        }
    }

    fn write(&self, id: u64, connection: &Connection, attendant: Option<(&Peer, &Round)>) -> String {
        let message = Writer::message(self.params.len()).value("id", &id).value("method", self.method);
        let mut params = message.open("params").splice(&self.params);
        let (peer, round) = attendant.unzip();
        if connection.era == Era::Legacy {
            if peer.is_none_or(|peer| peer.meta.is_empty() && peer.progress_token.is_none()) {
                return params.finish();
            }
            params = params.open("_meta");
        } else {
            let capabilities = peer.map_or(Capabilities::ALL, |peer| peer.capabilities);
            params = params
                .optional("inputResponses", round.and_then(|round| round.answers.as_ref()))
                .optional("requestState", round.and_then(|round| round.state.as_ref()))
                .open("_meta")
                .value(meta::VERSION, MODERN_VERSION)
                .raw(meta::CLIENT_INFO, IMPLEMENTATION)
                .raw(meta::CAPABILITIES, connection.offered(capabilities).to_json())
                .optional(meta::LOG_LEVEL, peer.and_then(|peer| peer.log_level));
        }
        let Some(peer) = peer else { return params.finish() };
        // The request's id stands in for the client's token, which need not be unique here.
        params = params.optional(meta::PROGRESS_TOKEN, peer.progress_token.is_some().then_some(id));
        peer.meta.iter().fold(params, |params, (key, value)| params.value(key, value)).finish()
    }
}

pub struct Exchange {
    pub connection: Arc<Connection>,
    source: Source,
}

enum Source {
    /// Modern HTTP: the response's body is all there is, and closing it cancels.
    Own(Replies),
    Shared {
        received: mpsc::Receiver<Result<String, Fault>>,
        /// Dropped unused, it has the request cancelled.
        over: Option<oneshot::Sender<()>>,
    },
}

impl Exchange {
    /// `attendant` is the client that waits for it, if one does.
    pub async fn start(
        connection: Arc<Connection>,
        link: &Link,
        request: &Request,
        attendant: Option<(&Peer, &Round)>,
    ) -> Result<Self, Fault> {
        let (id, line) = (connection.next_id(), &connection.line);
        let message = request.write(id, &connection, attendant);
        if line.is_stateless() {
            let replies = streamable::post(link, line, id, message, request.headers.clone()).await?;
            return Ok(Self { source: Source::Own(replies), connection });
        }
        let (inbox, received) = line.expect(link, id, attendant.is_some());
        let (over, ending) = oneshot::channel();
        let (link, carrier, may_cancel) = (link.clone(), connection.clone(), request.method != "initialize");
        tokio::task::spawn_local(async move {
            let line = &carrier.line;
            let was_abandoned = tokio::select! {
                ending = ending => ending.is_err(),
                never = deliver(&link, line, id, message, inbox) => never,
            };
            line.forget(id);
            if was_abandoned && may_cancel {
                line.offer(wire::notification(
                    "notifications/cancelled",
                    &json!({ "requestId": id }).to_string(),
                ))
                .await;
            }
        });
        Ok(Self { source: Source::Shared { received, over: Some(over) }, connection })
    }

    /// The next message. It loses none if it is dropped while it waits.
    pub async fn next(&mut self, link: &Link) -> Result<String, Fault> {
        let line = &self.connection.line;
        let message = match &mut self.source {
            Source::Own(replies) => replies.next().await.map_err(|error| link.failure(error))?.map(Ok),
            Source::Shared { received, .. } => tokio::select! {
                biased;
                message = received.recv() => message,
                () = line.closed.cancelled() => None,
            },
        };
        let message = message.unwrap_or_else(|| Err(line.loss().into()));
        if let Err(Fault::Lost(_) | Fault::Refused(..)) = message {
            self.finish();
        }
        message
    }

    /// Says that there is nothing left to cancel.
    pub fn finish(&mut self) {
        if let Source::Shared { over, .. } = &mut self.source {
            over.take().map(|over| over.send(()));
        }
    }

    /// Waits for the response, with no client to pass anything else to.
    pub async fn answer(mut self, link: &Link) -> Result<Answer, Fault> {
        loop {
            let text = self.next(link).await?;
            let Ok(message) = Message::parse(&text) else { continue };
            if message.is_response() {
                self.finish();
                return Ok(message.answer());
            }
            if let Some(id) = message.id {
                self.connection.line.answer_alone(id, &message.method).await;
            }
        }
    }
}

/// Sends a request, tells its inbox if that fails, and never returns.
async fn deliver(link: &Link, line: &Line, id: u64, message: String, inbox: Inbox) -> bool {
    let delivered = match line.outlet {
        Outlet::Http => streamable::pump(link, line, id, message, &inbox).await,
        Outlet::Sse(_) | Outlet::Stdio(_) => line.send(link, message).await,
    };
    if let Err(fault) = delivered {
        inbox.send(Err(fault)).await.ok();
    }
    std::future::pending().await
}

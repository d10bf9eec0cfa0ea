//! Streamable HTTP, as a client.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use regex::Regex;
use url::Url;

use super::sse::{self, Events, Position};
use super::{Fault, Inbox, Line, Outlet};
use crate::outbound::{Request, Response, SendError};
use crate::sources::mcp::backoff::Backoff;
use crate::sources::mcp::wire::{Message, headers};
use crate::sources::{Failure, Link};

const VERSION: HeaderName = HeaderName::from_static(headers::VERSION);
const SESSION: HeaderName = HeaderName::from_static(headers::SESSION);
/// Some servers accept the request for a stream, and never serve it.
const STREAM_PATIENCE: Duration = Duration::from_millis(500);
const DELETE_PATIENCE: Duration = Duration::from_secs(2);

/// What the SDKs say with a 400, where the protocol asks for a 404 or the server has changed its era.
static LOST_SESSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        "(?i)(no valid|invalid|missing|unknown) session|server not initialized|unsupported protocol version",
    )
    .expect("the pattern is valid")
});

/// The messages that answer one POST.
pub enum Replies {
    Whole(Option<String>),
    Events(Box<Events>),
}

impl Replies {
    pub async fn next(&mut self) -> Result<Option<String>, SendError> {
        match self {
            Self::Whole(message) => Ok(message.take()),
            Self::Events(events) => events.next().await,
        }
    }
}

pub fn endpoint(link: &Link) -> Result<&Url, Failure> {
    link.resource
        .endpoint
        .as_ref()
        .ok_or_else(|| Failure::upstream(format!("{} has no URL.", link.resource.name)))
}

fn request(
    link: &Link,
    line: Option<&Line>,
    method: Method,
    mut headers: HeaderMap,
) -> Result<Request, Failure> {
    if let Some(version) = line.and_then(|line| line.version.get()) {
        headers.insert(VERSION, HeaderValue::from_static(version));
    }
    if let Some(session) = line.and_then(|line| line.session.get()) {
        headers.insert(SESSION, session.clone());
    }
    let url = match line.map(|line| &line.outlet) {
        Some(Outlet::Sse(url)) => url,
        _ => endpoint(link)?,
    };
    Ok(Request { method, url: url.clone(), headers, body: None })
}

async fn send(
    link: &Link,
    line: &Line,
    message: String,
    mut headers: HeaderMap,
) -> Result<Response, Failure> {
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    link.send(Request { body: Some(message.into()), ..request(link, Some(line), Method::POST, headers)? })
        .await
}

async fn read(link: &Link, response: Response) -> Result<(StatusCode, String), Failure> {
    let (status, body) = (response.status(), link.read_body(response).await?);
    let lossy = |error: std::string::FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into_owned();
    Ok((status, String::from_utf8(body).unwrap_or_else(lossy)))
}

/// Posts the request `id`.
pub async fn post(
    link: &Link,
    line: &Line,
    id: u64,
    message: String,
    headers: HeaderMap,
) -> Result<Replies, Fault> {
    let response = send(link, line, message, headers).await?;
    // A session is given with the answer to `initialize`, before the version is known.
    if let (None, Some(session)) = (line.version.get(), response.headers().get(SESSION)) {
        line.session.get_or_init(|| session.clone());
    }
    if sse::is_stream(&response) {
        return Ok(Replies::Events(Box::new(Events::new(response, Position::default()))));
    }
    let (status, body) = read(link, response).await?;
    if status.is_success() {
        return Ok(Replies::Whole(Some(body)));
    }
    match fault(link, Some(line), status, &body) {
        // The modern era gives some JSON-RPC errors these statuses.
        Fault::Refused(StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND, _) if is_response_to(id, &body) => {
            Ok(Replies::Whole(Some(body)))
        }
        fault => Err(fault),
    }
}

fn is_response_to(id: u64, body: &str) -> bool {
    let answered = Message::parse(body).ok().and_then(|message| message.error.and(message.id));
    answered.is_some_and(|answered| answered.get().parse() == Ok(id))
}

fn fault(link: &Link, line: Option<&Line>, status: StatusCode, body: &str) -> Fault {
    let has_session = |line: &Line| line.session.get().is_some() || matches!(line.outlet, Outlet::Sse(_));
    let is_lost = match status {
        StatusCode::NOT_FOUND => line.is_some_and(has_session),
        StatusCode::BAD_REQUEST => LOST_SESSION.is_match(body),
        _ => false,
    };
    let failure = link.refusal(status, body);
    if is_lost { Fault::Lost(failure) } else { Fault::Refused(status, failure) }
}

pub async fn post_one_way(link: &Link, line: &Line, message: String) -> Result<(), Fault> {
    let response = send(link, line, message, HeaderMap::new()).await?;
    if response.status().is_success() {
        return Ok(());
    }
    Err(refusal(link, Some(line), response).await)
}

async fn refusal(link: &Link, line: Option<&Line>, response: Response) -> Fault {
    read(link, response).await.map_or_else(Fault::Failed, |(status, body)| fault(link, line, status, &body))
}

pub async fn open_stream(link: &Link, line: Option<&Line>, position: Position) -> Result<Events, Fault> {
    let mut headers = HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static(sse::MEDIA_TYPE))]);
    if let Some(id) = position.last_id.as_ref().and_then(|id| HeaderValue::try_from(id).ok()) {
        headers.insert("last-event-id", id);
    }
    let response = link.send(request(link, line, Method::GET, headers)?).await?;
    if sse::is_stream(&response) {
        return Ok(Events::new(response, position));
    }
    Err(refusal(link, line, response).await)
}

/// Posts a legacy request and hands on what answers it, resuming a stream that the server closes early.
/// It runs until it is dropped, or has nothing more to try.
pub async fn pump(link: &Link, line: &Line, id: u64, message: String, inbox: &Inbox) -> Result<(), Fault> {
    let mut replies = post(link, line, id, message, HeaderMap::new()).await?;
    loop {
        let failure = match replies.next().await {
            Ok(Some(message)) => {
                inbox.send(Ok(message)).await.ok();
                continue;
            }
            Ok(None) => line.loss(),
            Err(error @ SendError::TooLarge(_)) => return Err(link.failure(error).into()),
            Err(error) => link.failure(error),
        };
        let position = match replies {
            Replies::Events(events) if events.position.last_id.is_some() => events.position,
            _ => return Err(failure.into()),
        };
        tokio::time::sleep(position.retry).await;
        // The request itself was accepted, so a refusal now must not read as leave to repeat it.
        replies =
            Replies::Events(Box::new(open_stream(link, Some(line), position).await.map_err(|_| failure)?));
    }
}

/// Listens to a legacy session's own stream, and ends the session when the line closes. Returns once the
/// stream is open, as a server drops what it has nowhere to send.
pub async fn keep_session(line: &Arc<Line>) {
    let (opening, opened) = tokio::sync::oneshot::channel::<()>();
    let kept = line.clone();
    line.background.spawn(move || async move {
        kept.closed.run_until_cancelled(listen(&kept, opening)).await;
        kept.closed.cancelled().await;
        let link = kept.link();
        if let Ok(end) = request(&link, Some(&kept), Method::DELETE, HeaderMap::new()) {
            tokio::time::timeout(DELETE_PATIENCE, link.send(end)).await.ok();
        }
    });
    tokio::time::timeout(STREAM_PATIENCE, opened).await.ok();
}

async fn listen(line: &Line, opening: tokio::sync::oneshot::Sender<()>) {
    let (mut opening, mut position, mut backoff) = (Some(opening), Position::default(), Backoff::default());
    loop {
        backoff.wait_to_start().await;
        let opened = open_stream(&line.link(), Some(line), position.clone()).await;
        match (opened, opening.take().is_some()) {
            (Ok(mut events), _) => {
                events.drain_into(line).await;
                position = events.position;
            }
            // The stream is optional.
            (Err(Fault::Refused(..) | Fault::Lost(_)), true) => return,
            (Err(Fault::Lost(_)), _) => return line.retired.cancel(),
            (Err(_), _) => {}
        }
        tokio::time::sleep(position.retry).await;
    }
}

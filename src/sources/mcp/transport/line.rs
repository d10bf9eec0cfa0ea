//! One open way to a server, which several requests share: sends messages, and sorts those that arrive.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::Duration;

use http::HeaderValue;
use parking_lot::Mutex;
use rmcp::model::{ErrorCode, ErrorData};
use serde_json::value::RawValue;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{Background, Fault};
use crate::sources::mcp::notices::{Herald, Owner};
use crate::sources::mcp::wire::{Answer, MODERN_VERSION, Message, meta};
use crate::sources::{Failure, Link};

const MAX_UNREAD: usize = 64;
const MAX_HELD_QUESTIONS: usize = 8;
/// For a message that nobody waits on.
const SEND_PATIENCE: Duration = Duration::from_secs(5);

pub type Inbox = mpsc::Sender<Result<String, Fault>>;

pub enum Outlet {
    /// Streamable HTTP.
    Http,
    /// HTTP+SSE: where the server said to post.
    Sse(Url),
    Stdio(mpsc::Sender<String>),
}

pub struct Line {
    pub outlet: Outlet,
    pub herald: Herald,
    pub background: Background,
    /// Known once the handshake is over.
    pub version: OnceLock<&'static str>,
    pub session: OnceLock<HeaderValue>,
    /// Nothing more arrives.
    pub closed: CancellationToken,
    /// It takes no new requests, though those under way may finish.
    pub retired: CancellationToken,
    /// That of the latest request, for what is sent between requests.
    link: Mutex<Link>,
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
struct Waiting {
    /// By request id, each with whether a client attends to it.
    requests: BTreeMap<u64, (Inbox, bool)>,
    /// Questions that came while no client was there. The next call takes them.
    held: Vec<String>,
}

impl Line {
    pub fn new(outlet: Outlet, link: &Link, herald: Herald, background: Background) -> Self {
        let closed = background.stopping.child_token();
        Self {
            retired: closed.child_token(),
            closed,
            outlet,
            herald,
            background,
            version: OnceLock::new(),
            session: OnceLock::new(),
            link: Mutex::new(link.clone()),
            waiting: Mutex::default(),
        }
    }

    /// Whether it holds nothing of anyone's, so that everyone can use it.
    pub fn is_stateless(&self) -> bool {
        matches!(self.outlet, Outlet::Http) && self.version.get() == Some(&MODERN_VERSION)
    }

    pub fn link(&self) -> Link {
        self.link.lock().clone()
    }

    pub fn expect(
        &self,
        link: &Link,
        id: u64,
        is_attended: bool,
    ) -> (Inbox, mpsc::Receiver<Result<String, Fault>>) {
        *self.link.lock() = link.clone();
        let (inbox, received) = mpsc::channel(MAX_UNREAD);
        let mut waiting = self.waiting.lock();
        if is_attended {
            waiting.held.drain(..).for_each(|question| drop(inbox.try_send(Ok(question))));
        }
        waiting.requests.insert(id, (inbox.clone(), is_attended));
        (inbox, received)
    }

    pub fn forget(&self, id: u64) {
        self.waiting.lock().requests.remove(&id);
    }

    /// Sends a message whose response, if it has one, arrives through [`Self::receive`].
    pub async fn send(&self, link: &Link, message: String) -> Result<(), Fault> {
        match &self.outlet {
            Outlet::Stdio(input) => input.send(message).await.map_err(|_| self.loss().into()),
            Outlet::Http | Outlet::Sse(_) => super::http::post_one_way(link, self, message).await,
        }
    }

    /// Sends a message whose loss would leave nothing to be done.
    pub async fn offer(&self, message: String) {
        // Such a line takes only requests, and its link may be another user's.
        if self.is_stateless() {
            return;
        }
        tokio::time::timeout(SEND_PATIENCE, self.send(&self.link(), message)).await.ok();
    }

    pub fn loss(&self) -> Failure {
        let name = &self.herald.resource.name;
        Failure::upstream(match self.outlet {
            Outlet::Stdio(_) => format!(
                "The process of {name} ended before it answered, and may have acted on the request. Toolgate's log has its last words."
            ),
            _ => format!("{name} ended its reply without an MCP result. It may have acted on the request."),
        })
    }

    /// Takes a message from the stream that all requests share. Anything that is not one is skipped.
    pub async fn receive(&self, text: String) {
        let Ok(message) = Message::parse(&text) else { return };
        if self.herald.hear(&message) {
            return;
        }
        let question_id = message.id.filter(|_| !message.is_response());
        if let Some(id) =
            question_id.filter(|_| message.method == "ping" || self.herald.owner == Owner::Toolgate)
        {
            return self.answer_alone(id, &message.method).await;
        }
        let addressee = match message.is_response() {
            true => message.id,
            false => message.params.object("_meta").raw(meta::SUBSCRIPTION),
        };
        let inbox = {
            let mut waiting = self.waiting.lock();
            let found = match addressee.or_else(|| message.params.raw(meta::PROGRESS_TOKEN)) {
                Some(id) => id.get().trim_matches('"').parse().ok().and_then(|id| waiting.requests.get(&id)),
                None if message.is_response() => None,
                // It names no request, but every request here is from the same client.
                None => waiting.requests.values().rfind(|(_, is_attended)| *is_attended),
            };
            match found {
                Some((inbox, _)) => inbox.clone(),
                None if question_id.is_some() && waiting.held.len() < MAX_HELD_QUESTIONS => {
                    return waiting.held.push(text);
                }
                None => return,
            }
        };
        inbox.send(Ok(text)).await.ok();
    }

    /// Answers a server's request without a client's help.
    pub async fn answer_alone(&self, id: &RawValue, method: &str) {
        let answer = if method == "ping" { Answer::Result("{}".into()) } else { Self::unanswerable() };
        self.offer(answer.to_response(id.get())).await;
    }

    pub fn unanswerable() -> Answer {
        Answer::error(&ErrorData::new(
            ErrorCode::METHOD_NOT_FOUND,
            "The client cannot answer this request.",
            None,
        ))
    }
}

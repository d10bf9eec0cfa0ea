//! The client's side of one request: what it can take, and the one way by which anything reaches it mid-call.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;

use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::wire::{Answer, Capabilities, Era, LogLevel, Members, Message, Writer, meta};
use crate::json::Object;
use crate::sources::Link;

/// The default is a caller that takes no notifications and answers no questions.
#[derive(Default)]
pub struct Peer {
    /// None for a caller that is not an MCP client.
    pub era: Option<Era>,
    pub capabilities: Capabilities,
    /// It has declared the tasks extension.
    pub takes_tasks: bool,
    /// The id of a run that the call left unfinished, which can be followed as a task.
    pub unfinished_run: OnceCell<String>,
    /// The id of a legacy client's session.
    pub session: Option<u128>,
    pub progress_token: Option<Box<RawValue>>,
    /// The least severe log message that it wants, if it wants any.
    pub log_level: Option<LogLevel>,
    /// What the request's `_meta` holds beyond the protocol's own keys.
    pub meta: Object,
    /// The span that the client made this request in. Set only while calls are traced.
    pub traceparent: Option<String>,
    pub round: Round,
    /// A subscription that this request makes lasts until this is cancelled.
    pub lease: Option<CancellationToken>,
    /// Whoever polls the call empties this between polls. Without one, nothing is relayed.
    pub outbox: Option<RefCell<VecDeque<Relayed>>>,
}

/// What a request carries when it is repeated with the answers to a server's questions.
#[derive(Clone, Default)]
pub struct Round {
    pub answers: Option<Object>,
    pub state: Option<String>,
}

/// A message for the client, ahead of the result.
pub struct Relayed {
    pub method: String,
    /// The JSON text of an object.
    pub params: String,
    /// Where the answer goes, if this is a question.
    pub asker: Option<oneshot::Sender<Answer>>,
}

impl Peer {
    pub fn next_relayed(&self) -> Option<Relayed> {
        self.outbox.as_ref()?.borrow_mut().pop_front()
    }

    /// Passes on a server's notification, if it is one that the client asked for.
    pub(super) async fn tell(&self, link: &Link, notification: &Message<'_>) {
        let params = &notification.params;
        let is_wanted = |least| params.get::<LogLevel>("level").is_some_and(|level| level >= least);
        let params = match (&*notification.method, &self.progress_token) {
            ("notifications/progress", Some(token)) => Writer::object(params.size())
                .raw(meta::PROGRESS_TOKEN, token.get())
                .members(params.except(&[meta::PROGRESS_TOKEN]))
                .finish(),
            ("notifications/message", _) if self.log_level.is_some_and(is_wanted) => params.to_json(),
            ("notifications/elicitation/complete", _) if self.era == Some(Era::Legacy) => params.to_json(),
            _ => return,
        };
        self.relay(link, Relayed { method: notification.method.to_string(), params, asker: None }).await;
    }

    /// Says how far Toolgate's own work has come, if the client asked. `progress` must grow each time.
    pub async fn report_progress(&self, link: &Link, progress: u32, message: &str) {
        let Some(token) = &self.progress_token else { return };
        let params = Writer::object(message.len()).raw(meta::PROGRESS_TOKEN, token.get());
        let params = params.value("progress", &progress).text("message", message).finish();
        self.relay(link, Relayed { method: "notifications/progress".into(), params, asker: None }).await;
    }

    /// Puts a question to a legacy client. The receiver fails if the client cannot answer it, or leaves.
    pub(super) async fn ask(
        &self,
        link: &Link,
        method: &str,
        params: &Members<'_>,
    ) -> oneshot::Receiver<Answer> {
        let (asker, answer) = oneshot::channel();
        if self.era == Some(Era::Legacy) && self.capabilities.can_answer(method, params) {
            // Only the legacy era gives a link an id.
            let lacks_id = params.json("url").is_some() && params.json("elicitationId").is_none();
            let params = Writer::object(params.size())
                .members(params.iter())
                .optional("elicitationId", lacks_id.then(|| Value::from(crate::store::new_id())))
                .finish();
            self.relay(link, Relayed { method: method.to_owned(), params, asker: Some(asker) }).await;
        }
        answer
    }

    /// Everything that a server sends mid-call passes here. Results pass [`crate::gateway::Gateway`] instead.
    async fn relay(&self, link: &Link, mut message: Relayed) {
        let Some(outbox) = &self.outbox else { return };
        link.hide_credentials(&mut message.params);
        for mask in &link.masks {
            message.params = mask.masker.mask_result(&message.params).text.into_owned();
        }
        outbox.borrow_mut().push_back(message);
        // The call goes no further until this has been taken, so a slow client slows its server down.
        tokio::task::yield_now().await;
    }
}

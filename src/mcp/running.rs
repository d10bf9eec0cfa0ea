//! A request while the gateway works on it: what is relayed ahead of its result, and what cancels it.
//!
//! A modern client cancels by disconnecting. A legacy one sends `notifications/cancelled`, and its call
//! outlives a broken connection.

use std::rc::Rc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::future::{AbortHandle, Abortable, LocalBoxFuture, poll_fn};
use futures_util::stream::LocalBoxStream;
use futures_util::{FutureExt, StreamExt, stream};
use rmcp::model::ErrorData;

use super::clients::RequestKey;
use super::reply::{Reply, Response};
use crate::sources::Peer;
use crate::sources::mcp::Relayed;
use crate::sources::mcp::wire::{self, Answer, Era, Writer};
use crate::web::{AppData, Place, sse};

/// Gives no reply if it is cancelled.
type Work = LocalBoxFuture<'static, Option<Reply>>;

enum Step {
    Relay(String),
    Done(Option<Reply>),
}

pub struct Running {
    app: AppData,
    place: Option<Rc<Place>>,
    peer: Rc<Peer>,
    id: Box<str>,
    /// None once it is done.
    work: Option<Work>,
    questions: Vec<RequestKey>,
}

fn cancellable(app: AppData, key: RequestKey, work: impl Future<Output = Reply> + 'static) -> Work {
    let (handle, registration) = AbortHandle::new_pair();
    app.mcp_clients.calls.lock().insert(key.clone(), handle);
    let forget = move |reply: Result<Reply, _>| {
        app.mcp_clients.calls.lock().remove(&key);
        reply.ok()
    };
    Abortable::new(work, registration).map(forget).boxed_local()
}

impl Running {
    /// `work` serves the request `id` of `peer`.
    pub fn new(
        app: AppData,
        place: Option<Rc<Place>>,
        peer: Rc<Peer>,
        id: Box<str>,
        work: impl Future<Output = Reply> + 'static,
    ) -> Self {
        let work = match peer.session {
            Some(session) => cancellable(app.clone(), (session, id.clone()), work),
            None => work.map(Some).boxed_local(),
        };
        Self { app, place, peer, id, work: Some(work), questions: Vec::new() }
    }

    pub async fn respond(mut self) -> Response {
        let first = match poll_fn(|context| self.poll_step(context)).await {
            Step::Done(Some(reply)) => return reply.into(),
            Step::Done(None) => return Response::Stream(stream::empty().boxed_local()),
            Step::Relay(message) => sse::event(message),
        };
        let mut pulse = sse::pulse();
        let rest = stream::poll_fn(move |context| {
            let event = match self.poll_step(context) {
                Poll::Ready(Step::Relay(message)) => sse::event(message),
                Poll::Ready(Step::Done(reply)) => {
                    return Poll::Ready(reply.map(|reply| self.last_event(reply)));
                }
                Poll::Pending => ready!(pulse.poll_tick(context).map(|_| sse::HEARTBEAT)),
            };
            Poll::Ready(Some(stream::iter([event]).boxed_local()))
        });
        Response::Stream(stream::iter([first]).chain(rest.flatten()).boxed_local())
    }

    /// Like any other reply, it counts against the load until it has been read.
    fn last_event(&mut self, reply: Reply) -> LocalBoxStream<'static, Bytes> {
        let event = sse::event(reply.body);
        let Some(place) = self.place.take() else { return stream::iter([event]).boxed_local() };
        place.hand_over(event).map(StreamExt::boxed_local).unwrap_or_else(|dropped| {
            let error = Answer::error(&ErrorData::internal_error(dropped.to_string(), None));
            stream::iter([sse::event(error.to_response(&self.id))]).boxed_local()
        })
    }

    fn poll_step(&mut self, context: &mut Context<'_>) -> Poll<Step> {
        let Some(work) = &mut self.work else { return Poll::Ready(Step::Done(None)) };
        let mut relayed = self.peer.next_relayed();
        if relayed.is_none() {
            if let Poll::Ready(reply) = work.poll_unpin(context) {
                self.work = None;
                return Poll::Ready(Step::Done(reply));
            }
            relayed = self.peer.next_relayed();
        }
        relayed.map_or(Poll::Pending, |relayed| Poll::Ready(Step::Relay(self.write(relayed))))
    }

    fn write(&mut self, Relayed { method, params, asker }: Relayed) -> String {
        let Some((asker, session)) = asker.zip(self.peer.session) else {
            return wire::notification(&method, &params);
        };
        let id = format!(r#""{}""#, crate::store::new_id());
        let question =
            Writer::message(params.len()).raw("id", &id).text("method", &method).raw("params", &params);
        let key = (session, id.into());
        self.questions.push(RequestKey::clone(&key));
        self.app.mcp_clients.questions.lock().insert(key, asker);
        question.finish()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        for key in &self.questions {
            self.app.mcp_clients.questions.lock().remove(key);
        }
        let Some(mut work) = self.work.take().filter(|_| self.peer.era == Some(Era::Legacy)) else { return };
        if self.app.stopping.is_cancelled() {
            return;
        }
        let peer = self.peer.clone();
        tokio::task::spawn_local(poll_fn(move |context| {
            let progress = work.poll_unpin(context);
            while peer.next_relayed().is_some() {}
            progress
        }));
    }
}

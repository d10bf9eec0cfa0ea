//! Long-lived streams that tell a client when its own lists, or resources that it subscribed to, change.
//!
//! A stream ends when its token no longer admits it, and when the server stops.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio::sync::{broadcast, watch};
use tokio::time::Interval;

use super::handler;
use super::methods::Request;
use super::reply::{Refusal, Responder, Response};
use super::request::{self, Visit};
use super::subscriptions::{self, Subscriptions};
use crate::gateway::Shelf;
use crate::sources::mcp::wire::{self, Members, Writer, meta};
use crate::sources::mcp::{Change, Notice, Share};
use crate::web::sse;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Filter {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tools_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    prompts_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    resources_list_changed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resource_subscriptions: Vec<String>,
}

enum Client {
    Legacy { session: u128 },
    Modern { responder: Responder, subscriptions: Subscriptions },
}

struct Listener {
    /// Its shelf is what the client was last told of.
    visit: Visit,
    client: Client,
    filter: Filter,
    changes: watch::Receiver<()>,
    notices: broadcast::Receiver<Arc<Notice>>,
    pulse: Interval,
    unsent: VecDeque<Bytes>,
    is_over: bool,
    _share: Share,
}

pub fn legacy(visit: Visit, session: u128) -> Response {
    let lists = Filter {
        tools_list_changed: true,
        prompts_list_changed: true,
        resources_list_changed: true,
        ..Filter::default()
    };
    match Listener::new(visit, Client::Legacy { session }, lists) {
        Ok(mut listener) => {
            // Some clients and proxies wait for the first byte.
            listener.unsent.push_back(sse::HEARTBEAT);
            listener.into_response()
        }
        Err(refusal) => refusal.reply("null").into(),
    }
}

pub async fn modern(request: Request, params: &Members<'_>) -> Result<Response, Refusal> {
    let mut filter: Filter = request::parse("notifications", params.json("notifications").unwrap_or("null"))?;
    let subscriptions = subscriptions::for_stream(&request, &filter.resource_subscriptions).await?;
    filter.resource_subscriptions.retain(|uri| subscriptions.has(uri));
    let honoured = Writer::object(0).value("notifications", &filter);
    let client = Client::Modern { responder: request.responder, subscriptions };
    let mut listener = Listener::new(Visit { place: None, ..request.visit }, client, filter)?;
    listener.notify("notifications/subscriptions/acknowledged", honoured);
    Ok(listener.into_response())
}

impl Listener {
    fn new(visit: Visit, client: Client, filter: Filter) -> Result<Self, Refusal> {
        let mut changes = visit.app.store.changes();
        // For a change since the shelf was taken.
        changes.mark_changed();
        Ok(Self {
            _share: visit
                .app
                .mcp_clients
                .streams
                .take(&visit.shelf.caller.principal.id)
                .map_err(Refusal::full)?,
            notices: visit.app.sources.mcp.notices(),
            pulse: sse::pulse(),
            unsent: VecDeque::new(),
            is_over: false,
            changes,
            visit,
            client,
            filter,
        })
    }

    fn into_response(self) -> Response {
        let next = async |mut listener: Self| {
            while listener.unsent.is_empty() && !listener.is_over {
                listener.wait().await;
            }
            listener.unsent.pop_front().map(|event| (event, listener))
        };
        Response::Stream(stream::unfold(self, next).boxed_local())
    }

    async fn wait(&mut self) {
        tokio::select! {
            () = self.visit.app.stopping.cancelled() => self.end(),
            _ = self.changes.changed() => {
                self.visit.app.mcp_clients.take_turn().await;
                // What is read next has every change up to now.
                self.changes.mark_unchanged();
                if let Some(shelf) = self.readmit().await {
                    self.compare(shelf).await;
                }
            }
            // This also loads what another process has changed, which `changes` then reports.
            _ = self.pulse.tick() => if self.readmit().await.is_some() {
                self.unsent.push_back(sse::HEARTBEAT);
            },
            notice = self.notices.recv() => match notice {
                Ok(notice) => self.pass_on(&notice).await,
                Err(_) => self.notify_lists(),
            },
        }
    }

    /// What the token may use now. If that is nothing, the stream is over.
    async fn readmit(&mut self) -> Option<Shelf> {
        let clients = &self.visit.app.mcp_clients;
        let has_ended = matches!(self.client, Client::Legacy { session } if clients.has_ended(session));
        if let Client::Legacy { session } = self.client {
            // An open stream keeps them.
            clients.wishes(session, |_| ());
        }
        let shelf = handler::admit(&self.visit.app, &self.visit.http).await.ok().filter(|_| !has_ended);
        if shelf.is_none() {
            self.end();
        }
        shelf
    }

    async fn compare(&mut self, shelf: Shelf) {
        if self.filter.tools_list_changed {
            self.visit.app.gateway.curate(&self.visit.shelf).await;
            self.visit.app.gateway.curate(&shelf).await;
        }
        let before = std::mem::replace(&mut self.visit.shelf, shelf);
        if self.filter.tools_list_changed && !have_same_tools(&before, &self.visit.shelf) {
            self.notify("notifications/tools/list_changed", Writer::object(0));
        }
        if !servers(&before).eq(servers(&self.visit.shelf)) {
            self.notify_lists();
        }
    }

    async fn pass_on(&mut self, notice: &Notice) {
        if !notice.is_for(&self.visit.shelf.caller.principal) {
            return;
        }
        let Some(shelf) = self.readmit().await else { return };
        if servers(&shelf).any(|(id, _)| id == notice.resource_id) {
            self.notify_change(&notice.change);
        }
    }

    fn notify_lists(&mut self) {
        self.notify_change(&Change::Prompts);
        self.notify_change(&Change::Resources);
    }

    fn notify_change(&mut self, change: &Change) {
        let params = Writer::object(0);
        match change {
            Change::Prompts if self.filter.prompts_list_changed => {
                self.notify("notifications/prompts/list_changed", params);
            }
            Change::Resources if self.filter.resources_list_changed => {
                self.notify("notifications/resources/list_changed", params);
            }
            Change::Content(uri) if self.is_subscribed(uri) => {
                self.notify("notifications/resources/updated", params.text("uri", uri));
            }
            _ => {}
        }
    }

    fn is_subscribed(&self, uri: &str) -> bool {
        match &self.client {
            Client::Modern { subscriptions, .. } => subscriptions.cover(uri),
            Client::Legacy { session } => {
                self.visit.app.mcp_clients.wishes(*session, |wishes| wishes.subscriptions.cover(uri))
                    == Some(true)
            }
        }
    }

    fn notify(&mut self, method: &str, params: Writer) {
        self.unsent.push_back(sse::event(wire::notification(method, &self.tag(params))));
    }

    fn tag(&self, object: Writer) -> String {
        match &self.client {
            Client::Modern { responder, .. } => {
                object.open("_meta").raw(meta::SUBSCRIPTION, &responder.id).finish()
            }
            Client::Legacy { .. } => object.finish(),
        }
    }

    fn end(&mut self) {
        self.is_over = true;
        if let Client::Modern { responder, .. } = &self.client {
            self.unsent.push_back(sse::event(self.tag(responder.start(0).value("resultType", "complete"))));
        }
    }
}

/// An unchanged tool keeps its listing's address, so this rarely reads one.
fn have_same_tools(before: &Shelf, after: &Shelf) -> bool {
    let (before, after) = (before.listings(), after.listings());
    before.len() == after.len() && before.iter().zip(&after).all(|(a, b)| std::ptr::eq(*a, *b) || a == b)
}

fn servers(shelf: &Shelf) -> impl Iterator<Item = (&str, i64)> {
    shelf.servers().map(|offered| (offered.resource.id.as_str(), offered.resource.version))
}

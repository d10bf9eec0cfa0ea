//! Keeps listening to a server: to its lists for Toolgate, and to one resource for a client.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::backoff::Backoff;
use super::connection::Connection;
use super::exchange::{Exchange, Request};
use super::notices::{Change, Herald};
use super::server::{Client, Server};
use super::transport::{Fault, Outlet};
use super::wire::{Answer, Era, Message};
use super::{call, names};
use crate::activity::Outcome;
use crate::json::Object;
use crate::sources::{Failure, Link, Output};

/// How long a look at a server's tools waits for the listening to start.
const WATCH_PATIENCE: Duration = Duration::from_secs(1);

enum Interest {
    Lists,
    /// The server's own URI.
    Resource(String),
}

struct Listener {
    server: Arc<Server>,
    link: Link,
    client: Client,
    interest: Interest,
}

enum Opened {
    Stream(Exchange),
    /// A legacy server says everything on its session's stream.
    Session(Subscription),
    /// The JSON text of the server's error, if it gave one.
    Declined(Option<String>),
}

/// Dropping the last one for a URI unsubscribes.
struct Subscription {
    connection: Arc<Connection>,
    uri: Option<String>,
}

/// Has changes to the server's lists announced from now on, and its return after an absence.
pub async fn watch_lists(server: &Arc<Server>, link: &Link) {
    if server.is_watched.swap(true, Relaxed) {
        return;
    }
    let listener = Listener {
        server: server.clone(),
        link: link.clone(),
        client: Client::toolgate(),
        interest: Interest::Lists,
    };
    let (opening, opened) = tokio::sync::oneshot::channel::<()>();
    tokio::task::spawn_local(async move {
        let first = listener.open().await;
        drop(opening);
        // Until the server has been reached once, it is the importer that keeps trying.
        if let Ok(first) = first {
            listener.server.outdated.run_until_cancelled(listener.keep(first)).await;
        }
        listener.server.is_watched.store(false, Relaxed);
    });
    tokio::time::timeout(WATCH_PATIENCE, opened).await.ok();
}

/// Has changes to a resource announced to the client's user, until `lease` is cancelled.
pub async fn subscribe(
    server: Arc<Server>,
    link: &Link,
    client: Client,
    params: &Object,
    lease: &CancellationToken,
) -> Result<Output, Failure> {
    let uri = params.get("uri").and_then(Value::as_str).unwrap_or_default().to_owned();
    let listener = Listener { server, link: link.clone(), client, interest: Interest::Resource(uri) };
    let first = match listener.open().await? {
        Opened::Declined(Some(error)) => return call::relayed_error(link, "resources/subscribe", &error),
        Opened::Declined(None) => {
            return Err(Failure::upstream(format!(
                "{} takes no subscription to this resource.",
                link.resource.name
            )));
        }
        opened => opened,
    };
    let lease = lease.clone();
    tokio::task::spawn_local(async move {
        lease.run_until_cancelled(listener.server.outdated.run_until_cancelled(listener.keep(first))).await;
    });
    Ok(Output::Result { json: "{}".into(), outcome: Outcome::Ok })
}

impl Listener {
    async fn open(&self) -> Result<Opened, Failure> {
        let open = async |connection: Arc<Connection>| {
            let announces = |list| connection.capabilities()[list]["listChanged"] == true;
            match (&self.interest, connection.era) {
                // Its stream ends when it restarts, which is news even from one that announces nothing.
                (Interest::Lists, _) if matches!(connection.line.outlet, Outlet::Sse(_)) => {
                    Ok(Opened::Session(Subscription { connection, uri: None }))
                }
                (Interest::Lists, _) if !["tools", "prompts", "resources"].into_iter().any(announces) => {
                    Ok(Opened::Declined(None))
                }
                (Interest::Lists, Era::Legacy) => Ok(Opened::Session(Subscription { connection, uri: None })),
                (Interest::Resource(uri), Era::Legacy) => {
                    Subscription::open(connection, &self.link, uri).await
                }
                (_, Era::Modern) => self.open_stream(connection).await,
            }
        };
        self.link.in_time(self.server.using(&self.link, &self.client, open)).await
    }

    async fn open_stream(&self, connection: Arc<Connection>) -> Result<Opened, Fault> {
        let wanted = match &self.interest {
            Interest::Lists => {
                json!({ "toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true })
            }
            Interest::Resource(uri) => json!({ "resourceSubscriptions": [uri] }),
        };
        let request = Request::new("subscriptions/listen", json!({ "notifications": wanted }).to_string());
        let mut exchange = Exchange::start(connection, &self.link, &request, None).await?;
        let first = exchange.next(&self.link).await?;
        let Ok(first) = Message::parse(&first) else { return Ok(Opened::Declined(None)) };
        let honoured: Object = first.params.get("notifications").unwrap_or_default();
        if honoured.values().any(|kind| kind == true || kind.as_array().is_some_and(|uris| !uris.is_empty()))
        {
            return Ok(Opened::Stream(exchange));
        }
        Ok(Opened::Declined(first.error.map(|error| error.get().to_owned())))
    }

    /// Listens, and starts again whenever that ends, until the server declines.
    async fn keep(&self, mut opened: Opened) {
        let (herald, mut backoff) = (self.server.herald(&self.client), Backoff::default());
        loop {
            match opened {
                Opened::Declined(_) => return,
                Opened::Session(subscription) => subscription.connection.line.retired.cancelled().await,
                Opened::Stream(mut exchange) => {
                    while let Ok(text) = exchange.next(&self.link).await {
                        if Message::parse(&text)
                            .is_ok_and(|message| !herald.hear(&message) && message.is_response())
                        {
                            break;
                        }
                    }
                }
            }
            opened = loop {
                backoff.wait_to_start().await;
                if let Ok(opened) = self.open().await {
                    break opened;
                }
            };
            self.announce_gap(&herald);
        }
    }

    /// Anything may have changed while nobody listened.
    fn announce_gap(&self, herald: &Herald) {
        match &self.interest {
            Interest::Lists => herald.announce_lists(),
            Interest::Resource(uri) => {
                herald.announce(Change::Content(names::public_uri(&herald.resource.prefix(), uri)))
            }
        }
    }
}

impl Subscription {
    async fn open(connection: Arc<Connection>, link: &Link, uri: &str) -> Result<Opened, Fault> {
        let answer = connection.fetch(link, "resources/subscribe", json!({ "uri": uri }).to_string()).await?;
        if let Answer::Error(error) = answer {
            return Ok(Opened::Declined(Some(error)));
        }
        *connection.subscribers.lock().entry(uri.to_owned()).or_default() += 1;
        Ok(Opened::Session(Self { connection, uri: Some(uri.to_owned()) }))
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let Some(uri) = self.uri.take() else { return };
        let mut subscribers = self.connection.subscribers.lock();
        if let Some(count @ 2..) = subscribers.remove(&uri) {
            subscribers.insert(uri, count - 1);
        } else if !self.connection.line.retired.is_cancelled() {
            let (connection, link) = (self.connection.clone(), self.connection.line.link());
            tokio::task::spawn_local(async move {
                let asking =
                    connection.fetch(&link, "resources/unsubscribe", json!({ "uri": uri }).to_string());
                tokio::time::timeout(link.resource.timeout(), asking).await.ok();
            });
        }
    }
}

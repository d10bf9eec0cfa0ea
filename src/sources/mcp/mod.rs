//! MCP servers as resources: Streamable HTTP in both eras, HTTP+SSE, and stdio.
//!
//! A server is spoken to in its client's era if it has that era, and translated for if not. A session or
//! a process belongs to one client of one user. Nothing is opened until it is needed, and no lock is held
//! across servers, so one that is dead or slow delays no other.

mod backoff;
mod call;
mod connection;
mod discovery;
mod exchange;
mod listing;
mod lists;
pub mod names;
mod notices;
mod peer;
mod pool;
mod quota;
mod server;
mod subscriptions;
mod transport;
pub mod wire;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use tokio::sync::broadcast;

pub use self::listing::Listing;
use self::notices::Notices;
pub use self::notices::{Change, Notice};
pub use self::peer::{Peer, Relayed, Round};
pub use self::quota::{Quota, Share};
use self::server::{Client, Server};
use self::transport::Background;
use super::{Failure, Link, Output};
use crate::catalog::{Discovery, Resource, Snapshot, Status};
use crate::error::Result;
use crate::gateway::{Action, Permit};

const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Upstreams {
    /// By the resource's id and version.
    servers: RwLock<HashMap<(String, i64), Arc<Server>>>,
    notices: Notices,
    background: Background,
}

impl Upstreams {
    fn server(&self, resource: &Arc<Resource>) -> Arc<Server> {
        let key = (resource.id.clone(), resource.version);
        if let Some(server) = self.servers.read().get(&key) {
            return server.clone();
        }
        let new = || Arc::new(Server::new(resource.clone(), self.notices.clone(), self.background.clone()));
        self.servers.write().entry(key).or_insert_with(new).clone()
    }

    pub(super) async fn discover(&self, link: &Link) -> Result<Discovery> {
        let server = self.server(&link.resource);
        // First, so that a change during the look is not missed.
        subscriptions::watch_lists(&server, link).await;
        let tools = lists::read_all(&server, link, &Client::toolgate(), "tools/list", "tools").await;
        // Neither the definitions nor the error pass the gateway, which hides credentials in replies.
        let hidden = |mut text: String| {
            link.hide_credentials(&mut text);
            text
        };
        let tools = tools.map_err(|failure| Failure { error: hidden(failure.error), ..failure })?;
        let tools: Vec<String> = tools.into_iter().map(|tool| hidden(tool.get().to_owned())).collect();
        Ok(tokio::task::spawn_blocking(move || discovery::read(&tools)).await?)
    }

    pub(super) async fn forward(
        &self,
        permit: &Permit<'_>,
        link: &Link,
        peer: &Peer,
    ) -> Result<Output, Failure> {
        let (server, client) = (self.server(permit.resource()), Client::of(permit.caller(), peer));
        if let Action::Relay { method, params } = permit.action() {
            if let Some(listing) = Listing::of(method) {
                return Box::pin(lists::offer(server, link, client, listing)).await;
            }
            if let Some(lease) = &peer.lease {
                return Box::pin(subscriptions::subscribe(server, link, client, params, lease)).await;
            }
        }
        call::forward(&server, link, &client, peer, permit.action()).await
    }

    /// False if the server is known to have no such list.
    pub fn may_have(&self, resource: &Arc<Resource>, listing: Listing) -> bool {
        self.server(resource).may_declare(listing.capability())
    }

    /// The ids of resources whose server says that its tools have changed, or that has come back.
    pub fn tool_changes(&self) -> broadcast::Receiver<String> {
        self.notices.tools.subscribe()
    }

    pub fn notices(&self) -> broadcast::Receiver<Arc<Notice>> {
        self.notices.others.subscribe()
    }

    /// Tells the servers that a legacy client is connected to that its roots have changed.
    pub fn roots_changed(&self, session: u128) {
        for connection in self.servers.read().values().filter_map(|server| server.pool.of_session(session)) {
            connection.notify_later("notifications/roots/list_changed");
        }
    }

    /// Ends the connections and processes of a legacy client's session.
    pub fn end_session(&self, session: u128) {
        self.servers.read().values().for_each(|server| server.pool.end_session(session));
    }

    /// Ends the connections and processes of resources that have changed, or are no longer Active.
    /// Calls that are under way finish first.
    pub fn retain(&self, snapshot: &Snapshot) {
        let is_current = |id: &str, version| {
            snapshot.resource(id).is_some_and(|now| now.version == version && now.status == Status::Active)
        };
        for (_, server) in self.servers.write().extract_if(|(id, version), _| !is_current(id, *version)) {
            server.outdated.cancel();
        }
    }

    /// Ends the connections of a resource that was never saved.
    pub(super) fn release(&self, resource: &Resource) {
        if let Some(server) = self.servers.write().remove(&(resource.id.clone(), resource.version)) {
            server.outdated.cancel();
        }
    }

    /// Ends every connection and process.
    pub async fn shut_down(&self) {
        tokio::time::timeout(SHUTDOWN_PATIENCE, self.background.stop()).await.ok();
    }
}

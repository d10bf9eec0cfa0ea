//! One version of one MCP resource: which dialects it speaks, and the connection for each client.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

use arc_swap::ArcSwapOption;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::call::Parking;
use super::connection::{Connection, Rejection};
use super::lists::LateLists;
use super::notices::{Herald, Notices, Owner};
use super::pool::{Key, Pool};
use super::transport::{Background, Fault, Line, Outlet, sse, stdio};
use super::wire::{Capabilities, Era};
use crate::catalog::Resource;
use crate::identity::{Caller, Principal};
use crate::sources::{Failure, Link, Peer};

/// On whose behalf a server is spoken to.
#[derive(Clone)]
pub struct Client {
    user: Option<Arc<Principal>>,
    session: Option<u128>,
    capabilities: Capabilities,
    era: Era,
}

impl Client {
    pub fn of(caller: &Caller, peer: &Peer) -> Self {
        Self {
            user: Some(caller.principal.clone()),
            session: peer.session,
            capabilities: peer.capabilities,
            era: peer.era.unwrap_or(Era::Modern),
        }
    }

    /// It declares everything, since some servers list a tool only to a client that could use it.
    pub fn toolgate() -> Self {
        Self { user: None, session: None, capabilities: Capabilities::ALL, era: Era::Modern }
    }

    pub fn user_id(&self) -> &str {
        self.user.as_ref().map_or("", |user| &user.id)
    }

    pub fn owner(&self) -> Owner {
        Owner::of(self.user.as_deref())
    }
}

/// Each is a bit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Modern = 1,
    Legacy = 2,
    HttpSse = 4,
}

pub struct Server {
    resource: Arc<Resource>,
    notices: Notices,
    background: Background,
    /// The dialects that it has turned down.
    lacking: AtomicU8,
    stateless: ArcSwapOption<Connection>,
    /// Every capability that it has declared to anyone. None until it has been reached.
    declared: Mutex<Option<HashSet<String>>>,
    pub pool: Pool,
    pub parking: Parking,
    pub late_lists: LateLists,
    pub is_watched: AtomicBool,
    /// Cancelled when the resource changes, or Toolgate stops.
    pub outdated: CancellationToken,
}

impl Server {
    pub fn new(resource: Arc<Resource>, notices: Notices, background: Background) -> Self {
        Self {
            lacking: AtomicU8::new(0),
            stateless: ArcSwapOption::empty(),
            declared: Mutex::default(),
            pool: Pool::new(&resource),
            parking: Parking::default(),
            late_lists: LateLists::default(),
            is_watched: AtomicBool::new(false),
            outdated: background.stopping.child_token(),
            resource,
            notices,
            background,
        }
    }

    pub fn herald(&self, client: &Client) -> Herald {
        Herald { notices: self.notices.clone(), resource: self.resource.clone(), owner: client.owner() }
    }

    pub fn may_declare(&self, capability: &str) -> bool {
        self.declared.lock().as_ref().is_none_or(|declared| declared.contains(capability))
    }

    /// Runs `work` on the client's connection, and once more on a new one if the server has lost it.
    pub async fn using<T>(
        &self,
        link: &Link,
        client: &Client,
        work: impl AsyncFn(Arc<Connection>) -> Result<T, Fault>,
    ) -> Result<T, Failure> {
        let mut may_retry = true;
        loop {
            let connection = match self.stateless_for(client) {
                Some(connection) => connection,
                None => Box::pin(self.pooled(link, client)).await.map_err(Failure::before_the_call)?,
            };
            match work(connection.clone()).await {
                Err(Fault::Lost(_)) if std::mem::take(&mut may_retry) => {
                    connection.line.retired.cancel();
                    self.stateless.store(None);
                }
                // Another kind of server may have taken its place, and asking again costs nobody their state.
                Err(Fault::Refused(status, failure))
                    if matches!(status.as_u16(), 400 | 404 | 405) && connection.line.is_stateless() =>
                {
                    self.stateless.store(None);
                    return Err(failure);
                }
                result => return Ok(result?),
            }
        }
    }

    fn lacks(&self, dialect: Dialect) -> bool {
        self.lacking.load(Relaxed) & dialect as u8 != 0
    }

    fn stateless_for(&self, client: &Client) -> Option<Arc<Connection>> {
        self.stateless.load_full().filter(|_| client.era == Era::Modern || self.lacks(Dialect::Legacy))
    }

    async fn pooled(&self, link: &Link, client: &Client) -> Result<Arc<Connection>, Failure> {
        let Client { session, capabilities, era, .. } = *client;
        let slot = self.pool.slot(Key { owner: client.owner(), session, capabilities, era })?;
        let mut slot = slot.lock().await;
        slot.connection.take_if(|connection| connection.line.retired.is_cancelled());
        if let Some(connection) = slot.connection.clone().or_else(|| self.stateless_for(client)) {
            return Ok(connection);
        }
        if self.resource.command.is_some() {
            slot.restarts.start().map_err(|wait| {
                let (name, seconds) = (&self.resource.name, wait.as_secs() + 1);
                Failure::upstream(format!(
                    "The process of {name} keeps ending. It can start again in {seconds} s."
                ))
            })?;
        }
        let connection = self.connect(link, client).await?;
        let declared = connection.capabilities().as_object().into_iter().flat_map(|declared| declared.keys());
        self.declared.lock().get_or_insert_default().extend(declared.cloned());
        match connection.line.is_stateless() {
            true => self.stateless.store(Some(connection.clone())),
            false => slot.connection = Some(connection.clone()),
        }
        Ok(connection)
    }

    /// Tries the client's own era first, and what the server has turned down before last.
    async fn connect(&self, link: &Link, client: &Client) -> Result<Arc<Connection>, Failure> {
        let mut dialects = match client.era {
            Era::Modern => vec![Dialect::Modern, Dialect::Legacy],
            Era::Legacy => vec![Dialect::Legacy, Dialect::Modern],
        };
        dialects.extend(self.resource.command.is_none().then_some(Dialect::HttpSse));
        dialects.sort_by_key(|dialect| self.lacks(*dialect));
        let (mut turned_down, mut complaint) = (0, None);
        for dialect in dialects {
            match self.open(dialect, link, client).await {
                Ok(connection) => {
                    // Only now, since a server that turns down everything has told us nothing.
                    self.lacking.fetch_or(turned_down, Relaxed);
                    self.lacking.fetch_and(!(dialect as u8), Relaxed);
                    return Ok(connection);
                }
                Err(Rejection::Dialect(failure)) => {
                    turned_down |= dialect as u8;
                    // Most servers are legacy ones, so that refusal says the most.
                    complaint =
                        if dialect == Dialect::Legacy { Some(failure) } else { complaint.or(Some(failure)) };
                }
                Err(Rejection::Other(failure)) => return Err(failure),
            }
        }
        Err(complaint.unwrap_or_else(|| link.timed_out()))
    }

    async fn open(
        &self,
        dialect: Dialect,
        link: &Link,
        client: &Client,
    ) -> Result<Arc<Connection>, Rejection> {
        let (herald, background) = (self.herald(client), self.background.clone());
        let line = match (&self.resource.command, dialect) {
            (Some(program), _) => {
                stdio::start(link, program, herald, background).await.map_err(Rejection::Other)?
            }
            (None, Dialect::HttpSse) => sse::open(link, herald, background).await?,
            (None, _) => Arc::new(Line::new(Outlet::Http, link, herald, background)),
        };
        let era = if dialect == Dialect::Modern { Era::Modern } else { Era::Legacy };
        Connection::open(line, era, link, client.capabilities).await
    }
}

//! A line whose handshake is done. Dropping it ends the session or the process.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::exchange::{Exchange, Request};
use super::transport::{self, Fault, Line, Outlet};
use super::wire::{
    self, Answer, Capabilities, Era, IMPLEMENTATION, LEGACY_VERSIONS, LogLevel, MODERN_VERSION, Writer,
};
use crate::sources::link::error_body;
use crate::sources::{Failure, Link};

/// A legacy process may meet a request that it does not know with silence.
const PROBE_PATIENCE: Duration = Duration::from_secs(10);

pub struct Connection {
    pub line: Arc<Line>,
    pub era: Era,
    capabilities: OnceLock<Value>,
    last_id: AtomicU64,
    log_level: Mutex<Option<LogLevel>>,
    /// How many clients have subscribed to each URI through this legacy session.
    pub subscribers: Mutex<HashMap<String, usize>>,
}

/// Why a handshake failed.
pub enum Rejection {
    /// Another dialect may do better.
    Dialect(Failure),
    Other(Failure),
}

impl From<Fault> for Rejection {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Lost(failure) => Self::Dialect(failure),
            // These say that the server is closed to us, or is not there, whatever we speak.
            Fault::Refused(status, failure)
                if !matches!(status.as_u16(), 401 | 403 | 407 | 408 | 429 | 502..=504) =>
            {
                Self::Dialect(failure)
            }
            fault => Self::Other(fault.into()),
        }
    }
}

/// The failure for a JSON-RPC error.
pub fn rpc_failure(link: &Link, error: &str) -> Failure {
    let error = error_body(error);
    let message = error["message"].as_str().unwrap_or("It gave no reason.");
    Failure::upstream(format!("{} answered with an error: {message:.1000}", link.resource.name))
        .with("body", error)
        .fated(crate::sources::Fate::Answered)
}

impl Connection {
    pub async fn open(
        line: Arc<Line>,
        era: Era,
        link: &Link,
        declared: Capabilities,
    ) -> Result<Arc<Self>, Rejection> {
        let connection = Arc::new(Self {
            line,
            era,
            capabilities: OnceLock::new(),
            last_id: AtomicU64::new(0),
            log_level: Mutex::default(),
            subscribers: Mutex::default(),
        });
        let mut introduction = match era {
            Era::Modern => connection.probe(link).await?,
            Era::Legacy => connection.initialize(link, declared).await?,
        };
        connection.capabilities.get_or_init(|| introduction["capabilities"].take());
        Ok(connection)
    }

    async fn introduce(
        self: &Arc<Self>,
        link: &Link,
        method: &'static str,
        params: String,
    ) -> Result<Value, Rejection> {
        match self.fetch(link, method, params).await? {
            Answer::Result(result) => Ok(serde_json::from_str(&result).unwrap_or_else(|_| json!({}))),
            Answer::Error(error) => Err(Rejection::Dialect(rpc_failure(link, &error))),
        }
    }

    async fn probe(self: &Arc<Self>, link: &Link) -> Result<Value, Rejection> {
        self.line.version.get_or_init(|| MODERN_VERSION);
        let asking = self.introduce(link, "server/discover", "{}".into());
        let result = if let Outlet::Stdio(_) = self.line.outlet {
            // Nor does every legacy process survive it.
            match tokio::time::timeout(PROBE_PATIENCE.min(link.resource.timeout() / 2), asking).await {
                Ok(Ok(result)) => result,
                Ok(Err(Rejection::Dialect(failure) | Rejection::Other(failure))) => {
                    return Err(Rejection::Dialect(failure));
                }
                Err(_) => return Err(Rejection::Dialect(link.timed_out())),
            }
        } else {
            asking.await?
        };
        let versions = result["supportedVersions"].as_array();
        match versions.is_some_and(|versions| versions.iter().any(|version| version == MODERN_VERSION)) {
            true => Ok(result),
            false => Err(no_common_version(link)),
        }
    }

    async fn initialize(self: &Arc<Self>, link: &Link, declared: Capabilities) -> Result<Value, Rejection> {
        let params = Writer::object(0)
            .value("protocolVersion", LEGACY_VERSIONS[0])
            .raw("capabilities", self.offered(declared).to_json())
            .raw("clientInfo", IMPLEMENTATION);
        let result = self.introduce(link, "initialize", params.finish()).await?;
        let version = LEGACY_VERSIONS.into_iter().find(|known| result["protocolVersion"] == *known);
        self.line.version.set(version.ok_or_else(|| no_common_version(link))?).ok();
        self.line.send(link, wire::notification("notifications/initialized", "{}")).await?;
        if self.line.session.get().is_some() {
            transport::http::keep_session(&self.line).await;
        }
        Ok(result)
    }

    pub fn capabilities(&self) -> &Value {
        self.capabilities.get().unwrap_or(&Value::Null)
    }

    /// What the server is offered of a client's capabilities. A process would take roots for folders of
    /// Toolgate's own machine, and some let them replace the folders that the admin allowed.
    pub fn offered(&self, capabilities: Capabilities) -> Capabilities {
        if let Outlet::Stdio(_) = self.line.outlet { capabilities.without_roots() } else { capabilities }
    }

    pub fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Relaxed) + 1
    }

    /// A request that no client attends to.
    pub async fn fetch(
        self: &Arc<Self>,
        link: &Link,
        method: &'static str,
        params: String,
    ) -> Result<Answer, Fault> {
        Exchange::start(self.clone(), link, &Request::new(method, params), None).await?.answer(link).await
    }

    pub fn notify_later(&self, method: &'static str) {
        if self.era == Era::Legacy {
            let line = self.line.clone();
            tokio::task::spawn_local(async move { line.offer(wire::notification(method, "{}")).await });
        }
    }

    /// A legacy session has one level, where a modern request brings its own.
    pub async fn set_log_level(self: &Arc<Self>, link: &Link, level: LogLevel) -> Result<(), Fault> {
        if self.capabilities()["logging"].is_object() && self.log_level.lock().replace(level) != Some(level) {
            self.fetch(link, "logging/setLevel", json!({ "level": level }).to_string()).await?;
        }
        Ok(())
    }
}

fn no_common_version(link: &Link) -> Rejection {
    Rejection::Dialect(Failure::upstream(format!(
        "{} speaks no MCP revision that Toolgate does.",
        link.resource.name
    )))
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.line.closed.cancel();
    }
}

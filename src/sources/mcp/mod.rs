//! MCP servers as resources.

use tokio::sync::broadcast;

use super::{Failure, Link, Output};
use crate::catalog::{Discovery, Snapshot};
use crate::error::{Error, Result};
use crate::gateway::Permit;

/// The client's side of one request. The default is a caller that takes no notifications and answers no questions.
#[derive(Default)]
pub struct Peer {}

pub struct Upstreams {
    tool_changes: broadcast::Sender<String>,
}

impl Default for Upstreams {
    fn default() -> Self {
        Self { tool_changes: broadcast::Sender::new(256) }
    }
}

impl Upstreams {
    pub(super) async fn discover(&self, _link: &Link) -> Result<Discovery> {
        Err(Error::invalid("MCP is not supported."))
    }

    pub(super) async fn forward(
        &self,
        _permit: &Permit<'_>,
        _link: &Link,
        _peer: &Peer,
    ) -> Result<Output, Failure> {
        Err(Failure::upstream("MCP is not supported."))
    }

    /// The ids of resources whose server says that its tools have changed, or that has come back.
    pub fn tool_changes(&self) -> broadcast::Receiver<String> {
        self.tool_changes.subscribe()
    }

    /// Ends the connections and processes of resources that have changed, or are no longer Active.
    pub fn retain(&self, _snapshot: &Snapshot) {}

    /// Ends every connection and process.
    pub async fn shut_down(&self) {}
}

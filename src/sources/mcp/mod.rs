//! MCP servers as resources.

mod listing;
pub mod names;
mod notices;
mod peer;
pub mod wire;

use std::sync::Arc;

use tokio::sync::broadcast;

pub use self::listing::Listing;
use self::notices::Notices;
pub use self::notices::{Change, Notice};
pub use self::peer::{Peer, Relayed, Round};

use super::{Failure, Link, Output};
use crate::catalog::{Discovery, Snapshot};
use crate::error::{Error, Result};
use crate::gateway::Permit;

#[derive(Default)]
pub struct Upstreams {
    notices: Notices,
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
        self.notices.tools.subscribe()
    }

    pub fn notices(&self) -> broadcast::Receiver<Arc<Notice>> {
        self.notices.others.subscribe()
    }

    pub fn may_have(&self, _resource: &Arc<crate::catalog::Resource>, _listing: Listing) -> bool {
        false
    }

    pub fn roots_changed(&self, _session: u128) {}

    pub fn end_session(&self, _session: u128) {}

    /// Ends the connections and processes of resources that have changed, or are no longer Active.
    pub fn retain(&self, _snapshot: &Snapshot) {}

    /// Ends every connection and process.
    pub async fn shut_down(&self) {}
}

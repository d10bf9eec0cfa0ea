//! Approvals: calls that a policy holds until people say yes, and what runs ask of their users.
//!
//! ```text
//! pending → approved → running → done
//!    ↓          ↓          ↓
//! rejected   refused    unknown
//! expired
//! cancelled
//! ```
//!
//! Each arrow is one transaction, which checks the state that it leaves. A call is forwarded only after the
//! arrow to `running` is on disk, and none leads back from there, so no call runs twice.

mod asks;
mod call;
mod clock;
mod desk;
mod edits;
mod hold;
mod inbox;
mod notices;
mod repeats;
mod request;
mod review;
mod rows;
mod run;
mod runs;
mod tasks;
mod view;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use self::asks::{Ask, Asked, Confirmed, Question};
use self::desk::Desk;
pub use self::desk::cancel_open;
pub use self::edits::Edits;
pub use self::inbox::{Approve, Reject, Respond};
use self::repeats::Uncollected;
pub use self::request::{RunRef, State};
pub(super) use self::runs::Ruling;
pub use self::tasks::Task;
pub use self::view::Approval;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::identity::Directory;
use crate::notifications::Outbox;
use crate::store::{Cached, Db};

const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Approvals {
    catalog: Catalog,
    directory: Cached<Directory>,
    pub outbox: Outbox,
    site_url: Arc<str>,
    stopping: CancellationToken,
    uncollected: Arc<Uncollected>,
    /// Fires after each change to any request.
    changed: watch::Sender<()>,
}

impl Approvals {
    pub fn new(
        catalog: Catalog,
        directory: Cached<Directory>,
        outbox: Outbox,
        site_url: &str,
        stopping: CancellationToken,
    ) -> Self {
        Self {
            catalog,
            directory,
            outbox,
            site_url: site_url.into(),
            stopping,
            uncollected: Arc::default(),
            changed: watch::Sender::new(()),
        }
    }

    fn url_of(&self, id: &str) -> String {
        format!("{}/approvals/{id}", self.site_url)
    }

    async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Desk<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.catalog.store().read(self.at_desk(query).await?).await
    }

    /// On a task of its own, so that those who wait hear of the change even if its maker has left.
    async fn change<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Desk<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (approvals, change) = (self.clone(), self.at_desk(change).await?);
        let commit = async move {
            let result = approvals.catalog.store().write(change).await?;
            approvals.changed.send_replace(());
            approvals.outbox.wake();
            Ok(result)
        };
        tokio::task::spawn_local(commit).await?
    }

    async fn at_desk<T, F: FnOnce(&Desk<'_>) -> Result<T>>(
        &self,
        work: F,
    ) -> Result<impl FnOnce(&Db<'_>) -> Result<T> + use<T, F>> {
        let (approvals, snapshot) = (self.clone(), self.catalog.current().await?);
        Ok(move |db: &Db<'_>| work(&Desk { db, snapshot: &snapshot, approvals: &approvals }))
    }
}

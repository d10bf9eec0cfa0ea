//! The ways to carry messages to a server and back.

pub mod http;
mod line;
pub mod sse;
pub mod stdio;

use ::http::StatusCode;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::line::{Inbox, Line, Outlet};
use crate::sources::Failure;

/// Why a request got no response.
pub enum Fault {
    /// It was turned away unread, as the server has forgotten the session or is now of another era.
    /// Only such a request may be sent again.
    Lost(Failure),
    /// Any other HTTP status in place of a response.
    Refused(StatusCode, Failure),
    Failed(Failure),
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        let (Fault::Lost(failure) | Fault::Refused(_, failure) | Fault::Failed(failure)) = fault;
        failure
    }
}

/// The tasks that have something to end properly when Toolgate stops.
#[derive(Clone, Default)]
pub struct Background {
    pub stopping: CancellationToken,
    tasks: TaskTracker,
}

impl Background {
    /// Runs a task on the main thread or a thread of runs, which outlive the workers.
    pub fn spawn<F: Future<Output = ()> + 'static>(&self, task: impl FnOnce() -> F + Send + 'static) {
        let running = self.tasks.token();
        actix_web::rt::System::current().arbiter().spawn_fn(move || {
            tokio::task::spawn_local(async move {
                task().await;
                drop(running);
            });
        });
    }

    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}

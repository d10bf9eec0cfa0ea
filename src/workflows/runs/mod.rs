//! Runs: the queue, and the engine that executes versions of workflows.
//!
//! A run is ordinary async code that is replayed from its journal. Whatever it does to the world has a stable key,
//! and what the journal has under that key is not done again. To wait, a run returns and is dropped; a wake-up puts
//! it in the queue again.
//!
//! A call that is not safe to repeat is sent only once its mark is on disk. A mark without a result is never
//! followed by another send, unless a person asks for it.
//!
//! Nothing here checks who may see or change a run. Its callers do.

mod calls;
mod control;
mod entry;
mod execution;
mod graph;
mod journal;
mod kinds;
mod queue;
mod reading;
mod resolve;
mod rows;
mod run;
mod serve;
mod settings;
mod start;
mod steps;
mod stop;
mod task;
mod timeline;
mod upkeep;
mod watch;

use std::sync::{Arc, OnceLock};

use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

pub use self::calls::Called;
pub use self::entry::{Entry, EntryKind, EntryState};
use self::queue::Queue;
pub use self::reading::Filter;
pub use self::resolve::{Resolution, Resolve};
pub use self::run::{Labels, Reason, Run, State, Wait};
pub use self::settings::RunSettings;
pub use self::start::{NewRun, Plan};
pub use self::stop::Stop;
pub use self::task::Task;
pub use self::upkeep::fail_unfinished;
use self::watch::Watchers;
pub use self::watch::{Event, Watch};
use super::chat::LiveTurns;
use super::definition::Definitions;
use super::models::Models;
use super::results::Results;
use crate::error::Result;
use crate::gateway::Gateway;
use crate::identity::Directory;
use crate::store::{Cached, Ledger};

/// What steps work with.
pub struct Services {
    pub gateway: Arc<Gateway>,
    pub directory: Cached<Directory>,
    pub definitions: Cached<Definitions>,
    pub models: Models,
    pub results: Results,
    pub live_turns: LiveTurns,
}

#[derive(Clone)]
pub struct Runs(Arc<Engine>);

struct Engine {
    services: Services,
    ledger: Ledger,
    queue: Queue,
    watchers: Watchers,
    paged: timeline::Paged,
    /// Tells the clock that a run has a new time to go on at.
    alarm_set: Notify,
    /// Set by [`Runs::take_over`].
    threads: OnceLock<Vec<serve::Thread>>,
    stopping: CancellationToken,
}

impl Runs {
    /// Runs are accepted from now on, and executed from [`Self::serve`] on.
    pub fn open(services: Services, settings: RunSettings, stopping: CancellationToken) -> Result<Self> {
        Ok(Self(Arc::new(Engine {
            ledger: Ledger::open(services.definitions.store())?,
            services,
            queue: Queue::new(settings),
            watchers: Watchers::default(),
            paged: timeline::Paged::default(),
            alarm_set: Notify::new(),
            threads: OnceLock::new(),
            stopping,
        })))
    }

    pub fn services(&self) -> &Services {
        &self.0.services
    }
}

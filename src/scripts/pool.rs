//! The child processes, started as they are needed. No tenant can take more than its share of them.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::process::Process;

const MAX_PROCESSES: usize = 32;
const MAX_PROCESSES_PER_TENANT: usize = 8;
/// Running and waiting.
const MAX_SCRIPTS_PER_TENANT: usize = 4096;
/// For a process to come free, and to start.
const MAX_WAIT: Duration = Duration::from_secs(10);
/// A process that has this many loaded is replaced, which sheds the versions that are no longer in use.
const MAX_LOADED_SCRIPTS: usize = 128;

pub(super) struct Pool {
    /// Each script that runs or waits holds a reference to its tenant's.
    shares: Mutex<HashMap<String, Arc<Semaphore>>>,
    places: Semaphore,
    /// The one used longest ago comes first.
    idle: Mutex<VecDeque<Process>>,
}

impl Pool {
    pub fn new() -> Self {
        Self { shares: Mutex::default(), places: Semaphore::new(MAX_PROCESSES), idle: Mutex::default() }
    }

    /// Gives `work` one of the tenant's processes, which is killed if it fails, takes too long or is dropped.
    /// The outer error says why there was no process to give.
    pub async fn lend<T>(
        &self,
        tenant: &str,
        limit: Duration,
        work: impl AsyncFnOnce(&mut Process) -> Result<Result<T, String>, String>,
    ) -> Result<Result<T, String>, String> {
        let share = self.share(tenant)?;
        let wait = async {
            let permits = (share.acquire().await, self.places.acquire().await);
            let process = match self.take_idle(tenant) {
                Some(process) => process.on_this_thread(),
                None => Box::pin(Process::start(tenant)).await,
            };
            process.map(|process| (permits, process))
        };
        let waited = timeout(MAX_WAIT, wait).await.map_err(|_| busy())?;
        let (_permits, mut process) =
            waited.map_err(|error| format!("No process could be started for the script: {error}."))?;

        let late = |_| format!("The script did not finish within {} ms.", limit.as_millis());
        let worked = timeout(limit, work(&mut process)).await.map_err(late).flatten();
        if worked.is_ok() && process.loaded.len() < MAX_LOADED_SCRIPTS {
            self.idle.lock().push_back(process);
        }
        Ok(worked.flatten())
    }

    fn share(&self, tenant: &str) -> Result<Arc<Semaphore>, String> {
        let mut shares = self.shares.lock();
        match shares.get(tenant) {
            Some(share) if Arc::strong_count(share) > MAX_SCRIPTS_PER_TENANT => Err(busy()),
            Some(share) => Ok(share.clone()),
            None => {
                shares.retain(|_, share| Arc::strong_count(share) > 1);
                let share = Arc::new(Semaphore::new(MAX_PROCESSES_PER_TENANT));
                shares.insert(tenant.to_owned(), share.clone());
                Ok(share)
            }
        }
    }

    /// If the tenant has none, this makes room for a new one.
    fn take_idle(&self, tenant: &str) -> Option<Process> {
        let mut idle = self.idle.lock();
        while let Some(position) = idle.iter().rposition(|process| process.tenant == tenant) {
            let mut process = idle.remove(position)?;
            if process.is_alive() {
                return Some(process);
            }
        }
        if idle.len() > self.places.available_permits() {
            idle.pop_front();
        }
        None
    }
}

fn busy() -> String {
    "Too many scripts are running. Try again shortly.".into()
}

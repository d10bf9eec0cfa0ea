//! The database of runs, whose writer never waits for the disk.
//!
//! A write that has returned survives the process being killed. After [`Ledger::sync`] it survives power loss too.
//! That is what `synchronous=FULL` does, which syncs the write-ahead log after each commit; here another thread
//! syncs it, so that only those who need the disk wait for it.

use std::fs::File;
use std::ops::Deref;

use anyhow::anyhow;
use tokio::sync::{mpsc, oneshot};

use super::{Handle, RUNS, Store};
use crate::error::{Error, Result};

const MAX_WAITING: usize = 4096;

type Waiter = oneshot::Sender<Result<()>>;

#[derive(Clone)]
pub struct Ledger {
    handle: Handle,
    syncer: mpsc::Sender<Waiter>,
}

impl Deref for Ledger {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

impl Ledger {
    pub fn open(Store { dir, handle, .. }: &Store) -> Result<Self> {
        let _opening = dir.lock_for_opening()?;
        let connection = RUNS.open_for_calls(dir)?;
        // SQLite keeps this file for as long as the writer's connection is open.
        let log = dir.open_file(&format!("{}-wal", RUNS.file))?;
        let (syncer, waiters) = mpsc::channel(MAX_WAITING);
        std::thread::Builder::new()
            .name("ledger-syncer".into())
            .spawn(move || keep_syncing(&log, waiters))?;
        Ok(Self { handle: Handle::start(connection, RUNS.readers(dir), handle.sealer.clone())?, syncer })
    }

    /// Returns once every write that has returned is on disk.
    pub async fn sync(&self) -> Result<()> {
        let (waiter, synced) = oneshot::channel();
        self.syncer.send(waiter).await.ok();
        synced.await.map_err(|_| anyhow!("the thread that syncs the runs has stopped"))?
    }
}

fn keep_syncing(log: &File, mut waiters: mpsc::Receiver<Waiter>) {
    let mut batch = Vec::new();
    while waiters.blocking_recv_many(&mut batch, MAX_WAITING) > 0 {
        let synced = log.sync_data();
        let unsaved = |error| Error::Unavailable(format!("The change may not have been saved: {error}."));
        for waiter in batch.drain(..) {
            waiter.send(synced.as_ref().copied().map_err(unsaved)).ok();
        }
    }
}

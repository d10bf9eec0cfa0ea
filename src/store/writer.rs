//! The one thread that writes to a database. Changes that wait together share a commit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::anyhow;
use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::{mpsc, oneshot};

use super::{Db, Sealer};
use crate::error::{Error, Result};

const MAX_WAITING: usize = 1024;

#[derive(Clone)]
pub(super) struct Writer {
    jobs: mpsc::Sender<Box<dyn Job>>,
    /// Wakes the thread, which a job alone does not.
    bell: mpsc::Sender<()>,
}

/// Rings when it is dropped, unless the thread has taken every job by then.
struct Ring<'a>(&'a Writer);

impl Drop for Ring<'_> {
    fn drop(&mut self) {
        if self.0.jobs.capacity() < MAX_WAITING {
            self.0.bell.try_send(()).ok();
        }
    }
}

impl Writer {
    pub fn start(mut connection: Connection, sealer: Arc<Sealer>) -> Result<Self> {
        let ((jobs, mut waiting), (bell, mut rung)) = (mpsc::channel(MAX_WAITING), mpsc::channel(1));
        std::thread::Builder::new().name("store-writer".into()).spawn(move || {
            let mut batch = Vec::new();
            while rung.blocking_recv().is_some() {
                batch.extend(std::iter::from_fn(|| waiting.try_recv().ok()).take(MAX_WAITING));
                if batch.is_empty() {
                    continue;
                }
                let committed = commit(&mut connection, &sealer, &mut batch);
                batch.drain(..).for_each(|job| job.finish(committed.as_ref().err()));
            }
        })?;
        Ok(Self { jobs, bell })
    }

    /// `on_commit` runs on the writer's thread, so it runs even if the caller has stopped waiting.
    pub async fn write<T: Send + 'static, R: Send + 'static>(
        &self,
        change: impl FnOnce(&Db<'_>) -> Result<T> + Send + 'static,
        on_commit: impl FnOnce(T) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        let (reply, outcome) = oneshot::channel();
        let job = Change { change: Some(change), result: None, on_commit, reply };
        self.jobs.send(Box::new(job)).await.map_err(|_| anyhow!("the database writer has stopped"))?;
        // A commit costs several times what a row does, so the tasks that are ready get to join this one.
        let ring = Ring(self);
        tokio::task::yield_now().await;
        drop(ring);
        outcome.await.map_err(|_| anyhow!("a database change was abandoned"))?
    }
}

fn commit(connection: &mut Connection, sealer: &Sealer, batch: &mut [Box<dyn Job>]) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let db = Db { connection: &transaction, sealer };
    // The library's own savepoints would be parsed anew for each job.
    let execute = |statement| transaction.prepare_cached(statement)?.execute([]);
    for job in batch {
        execute("SAVEPOINT job")?;
        if !catch_unwind(AssertUnwindSafe(|| job.run(&db))).unwrap_or(false) {
            execute("ROLLBACK TO job")?;
        }
        execute("RELEASE job")?;
    }
    transaction.commit()
}

trait Job: Send {
    /// Returns whether to keep what it wrote.
    fn run(&mut self, db: &Db<'_>) -> bool;
    fn finish(self: Box<Self>, failure: Option<&rusqlite::Error>);
}

struct Change<F, C, T, R> {
    change: Option<F>,
    result: Option<Result<T>>,
    on_commit: C,
    reply: oneshot::Sender<Result<R>>,
}

impl<F, C, T, R> Job for Change<F, C, T, R>
where
    F: FnOnce(&Db<'_>) -> Result<T> + Send,
    C: FnOnce(T) -> Result<R> + Send,
    T: Send,
    R: Send,
{
    fn run(&mut self, db: &Db<'_>) -> bool {
        self.result = self.change.take().map(|change| change(db));
        matches!(self.result, Some(Ok(_)))
    }

    fn finish(self: Box<Self>, failure: Option<&rusqlite::Error>) {
        let result = match (self.result, failure) {
            (Some(Err(error)), _) => Err(error),
            (_, Some(failure)) => Err(Error::Unavailable(format!("The change was not saved: {failure}."))),
            (Some(Ok(value)), None) => (self.on_commit)(value),
            (None, None) => return,
        };
        let _ = self.reply.send(result);
    }
}

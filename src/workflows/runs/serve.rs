//! The life of the engine: taking over from an earlier server, keeping time, and stopping.

use std::num::NonZeroUsize;
use std::time::Duration;

use tokio::sync::broadcast::error::RecvError;
use tokio::sync::mpsc;

use super::execution::{self, Loaded};
use super::queue::Seat;
use super::{Reason, Runs, Stop, rows};
use crate::error::Result;
use crate::identity::Owner;
use crate::store::Db;
use crate::time::Timestamp;

pub(super) const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(2);
/// How long a server that is stopping waits for the calls that are in flight.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BATCH: u32 = 500;

/// A thread that executes runs. It is its own actix system, or it would be stopped with the HTTP server.
pub(super) struct Thread(mpsc::Sender<Box<(Seat, Option<Loaded>)>>);

impl Thread {
    fn start(seats: usize) -> std::io::Result<Self> {
        let (sender, mut handed) = mpsc::channel::<Box<(Seat, Option<Loaded>)>>(seats);
        let take_runs = async move {
            while let Some(run) = handed.recv().await {
                tokio::task::spawn_local(execution::execute(run.0, run.1));
            }
        };
        let work = move || actix_web::rt::System::new().block_on(take_runs);
        std::thread::Builder::new().name("runs".into()).spawn(work).map(|_| Self(sender))
    }
}

impl Runs {
    /// Starts the threads, and queues what an earlier server left unfinished. Call it before serving, with the
    /// server's lock held.
    pub async fn take_over(&self, threads: Option<NonZeroUsize>) -> Result<()> {
        let count = threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let seats = self.0.queue.settings.max_running.get() as usize;
        let threads = (0..count).map(|_| Thread::start(seats)).collect::<Result<_, _>>()?;
        self.0.threads.get_or_init(|| threads);
        let runs = self.clone();
        let recover = move |db: &Db<'_>| {
            let queue = &runs.0.queue;
            rows::select(db, "due_at = 0 ORDER BY id", [])?.iter().for_each(|row| queue.push(row));
            if queue.settings.max_per_period.is_some() {
                let since = rows::id_at(Timestamp(Timestamp::now().0 - queue.settings.period()));
                for row in rows::select(db, "id >= ? ORDER BY id", [since])? {
                    queue.count_start(row.run.tenant, row.run.created_at);
                }
            }
            Ok(())
        };
        self.0.ledger.read(recover).await
    }

    /// Executes runs from when `ready` is. Returns once the server is stopping, and the
    /// calls that were in flight have ended.
    pub async fn serve(&self, ready: impl Future) {
        let serve = async {
            ready.await;
            self.0.queue.set_open(true);
            self.fill_seats();
            let approvals = &self.0.services.gateway.approvals;
            tokio::join!(
                keep_up("keep their time", async || self.keep_time().await),
                keep_up("hear of decisions", async || approvals
                    .keep_waking(async |ids| self.wake(ids).await)
                    .await),
                keep_up("hear of step-ups", async || self.follow_step_ups().await),
            );
        };
        self.0.stopping.run_until_cancelled(serve).await;
        self.0.queue.set_open(false);
        tokio::time::timeout(DRAIN_TIMEOUT, self.0.queue.drain()).await.ok();
    }

    pub(super) fn fill_seats(&self) {
        while let Some(seat) = self.0.queue.next_seat(self) {
            self.launch(seat, None);
        }
    }

    /// A run that is not `loaded` is read from the database.
    pub(super) fn launch(&self, seat: Seat, loaded: Option<Loaded>) {
        let threads = self.0.threads.get().expect("no seat is given before there are threads");
        // Each thread has room for all the seats that there are.
        threads[seat.turn as usize % threads.len()].0.try_send(Box::new((seat, loaded))).ok();
    }

    /// Tries a change until it is committed, since a run must not go on without it, nor lose it.
    pub(super) async fn persist<T, F>(&self, change: impl Fn() -> F) -> Result<T, Stop>
    where
        T: Send + 'static,
        F: FnOnce(&Db<'_>) -> Result<T> + Send + 'static,
    {
        loop {
            match self.0.ledger.write(change()).await {
                Ok(result) => return Ok(result),
                Err(error) => tracing::error!("A run cannot go on until its journal can be written: {error}"),
            }
            let pause = self.0.stopping.run_until_cancelled(tokio::time::sleep(PAUSE_AFTER_ERROR));
            pause.await.ok_or(Stop::Interrupted)?;
        }
    }

    async fn keep_time(&self) -> Result<()> {
        loop {
            let next = self.0.ledger.read(rows::next_due_at).await?;
            let pause = next.map_or(Duration::MAX, Timestamp::time_left);
            if pause.is_zero() || tokio::time::timeout(pause, self.0.alarm_set.notified()).await.is_err() {
                let due = "due_at > 0 AND due_at <= ? ORDER BY due_at LIMIT ?";
                self.change(move |changes| {
                    let due = rows::select(changes.db, due, (Timestamp::now(), MAX_BATCH))?;
                    due.iter().try_for_each(|row| changes.wake(&row.run.id))
                })
                .await?;
            }
        }
    }

    /// A run that misses one tries again when its link has grown old.
    async fn follow_step_ups(&self) -> Result<()> {
        let mut confirmations = self.0.services.gateway.step_ups.confirmations();
        loop {
            let Owner { tenant, id } = match confirmations.recv().await {
                Err(RecvError::Lagged(_)) => continue,
                confirmed => confirmed.map_err(anyhow::Error::from)?,
            };
            let own = "state GLOB 'Waiting*' AND tenant = ? AND user_id = ?";
            let waiting = self.0.ledger.read(move |db| rows::select(db, own, [tenant, id])).await?;
            let runs = waiting.into_iter().map(|row| row.run);
            let asking = runs.filter(|run| run.waits.iter().any(|wait| wait.reason == Reason::StepUp));
            self.wake(asking.map(|run| run.id).collect()).await?;
        }
    }
}

async fn keep_up(duty: &str, work: impl AsyncFn() -> Result<()>) {
    while let Err(error) = work().await {
        tracing::error!("Runs cannot {duty}: {error}");
        tokio::time::sleep(PAUSE_AFTER_ERROR).await;
    }
}

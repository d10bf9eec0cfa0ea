//! Group commit: one thread writes whatever has gathered in one transaction.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::Thread;

use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::oneshot;

use super::{Activity, Slot, Verdict};
use crate::error::{Error, Result};
use crate::store::Json;

/// How many turns of its event loop a worker may spend gathering a batch.
const MAX_GATHERING_TURNS: usize = 8;

#[derive(Clone)]
pub(super) struct Writer {
    queue: Arc<Queue>,
    thread: Arc<Employed>,
}

/// Lets the thread end once no writer is left, as after each trial of a config.
struct Employed(Thread, Arc<Queue>);

impl Drop for Employed {
    fn drop(&mut self) {
        self.1.closed.store(true, Ordering::Release);
        self.0.unpark();
    }
}

/// Bounded by the number of slots.
#[derive(Default)]
struct Queue {
    waiting: Mutex<Vec<Write>>,
    failing: AtomicBool,
    closed: AtomicBool,
}

struct Write {
    slot: Arc<Slot>,
    activity: Box<Activity>,
    /// Gets the Activity back if it is committed, since memory is cheapest to free on the thread that made it.
    committed: Option<oneshot::Sender<Box<Activity>>>,
}

impl Writer {
    pub fn start(mut connection: Connection) -> Result<Self> {
        let queue = Arc::new(Queue::default());
        let shared = queue.clone();
        let thread = std::thread::Builder::new().name("activity-writer".into()).spawn(move || {
            let (mut batch, mut is_last) = (Vec::new(), false);
            while !is_last {
                std::thread::park();
                is_last = shared.closed.load(Ordering::Acquire);
                std::mem::swap(&mut batch, &mut *shared.waiting.lock());
                if !batch.is_empty() {
                    shared.finish(commit(&mut connection, &batch), &mut batch);
                }
            }
        })?;
        Ok(Self { thread: Employed(thread.thread().clone(), queue.clone()).into(), queue })
    }

    pub async fn write(&self, slot: Arc<Slot>, activity: Box<Activity>) -> Result<()> {
        let (sender, committed) = oneshot::channel();
        if self.queue.push(Write { slot, activity, committed: Some(sender) }) == 1 {
            self.gather().await;
        }
        let refusal =
            |_| Error::Unavailable("Toolgate cannot write its Activity log, so it refuses calls.".into());
        committed.await.map(drop).map_err(refusal)
    }

    pub fn write_later(&self, slot: Arc<Slot>, activity: Box<Activity>) {
        self.queue.push(Write { slot, activity, committed: None });
        self.thread.0.unpark();
    }

    pub fn is_failing(&self) -> bool {
        self.queue.failing.load(Ordering::Relaxed)
    }

    /// A commit costs several times what a row does. So the first in a batch lets the calls that are ready
    /// join it before it wakes the thread. It never waits on a timer: a lone call is written at once.
    async fn gather(&self) {
        struct WakeOnDrop<'a>(&'a Thread);
        impl Drop for WakeOnDrop<'_> {
            fn drop(&mut self) {
                self.0.unpark();
            }
        }
        let _wake = WakeOnDrop(&self.thread.0);
        let mut gathered = 1;
        for _ in 0..MAX_GATHERING_TURNS {
            tokio::task::yield_now().await;
            let waiting = self.queue.waiting.lock().len();
            if waiting <= std::mem::replace(&mut gathered, waiting) {
                break;
            }
        }
    }
}

impl Queue {
    /// Returns how many are now waiting.
    fn push(&self, write: Write) -> usize {
        let mut waiting = self.waiting.lock();
        waiting.push(write);
        waiting.len()
    }

    fn finish(&self, result: rusqlite::Result<()>, batch: &mut Vec<Write>) {
        match (self.failing.swap(result.is_err(), Ordering::Relaxed), &result) {
            (false, Err(error)) => {
                tracing::error!("Calls are refused until the Activity log can be written: {error}")
            }
            (true, Ok(())) => tracing::info!("The Activity log can be written again."),
            _ => {}
        }
        for Write { activity, committed, .. } in batch.drain(..) {
            if let Some(waiter) = committed.filter(|_| result.is_ok()) {
                waiter.send(activity).ok();
            }
        }
    }
}

fn commit(connection: &mut Connection, batch: &[Write]) -> rusqlite::Result<()> {
    let ids_before: Vec<i64> = batch.iter().map(|write| write.slot.id.load(Ordering::Relaxed)).collect();
    let result =
        connection.transaction_with_behavior(TransactionBehavior::Immediate).and_then(|transaction| {
            insert(&transaction, batch)?;
            transaction.commit()
        });
    if result.is_err() {
        // The ids that this batch took will be given out again.
        batch.iter().zip(ids_before).for_each(|(write, id)| write.slot.id.store(id, Ordering::Relaxed));
    }
    result
}

/// `OR FAIL` spares each statement a journal of its own to undo it by. An error undoes the whole batch anyway.
fn insert(connection: &Connection, batch: &[Write]) -> rusqlite::Result<()> {
    let mut summaries = connection
        .prepare_cached("INSERT OR FAIL INTO activities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    let mut details = connection.prepare_cached("REPLACE INTO activity_details VALUES (?, ?, ?, ?)")?;
    for Write { slot, activity, .. } in batch {
        let earlier = Some(slot.id.load(Ordering::Relaxed)).filter(|id| *id != 0);
        if let Some(id) = earlier {
            connection.prepare_cached("DELETE FROM activities WHERE id = ?")?.execute([id])?;
        }
        let latest = |verdict| activity.facts.decisions.iter().rfind(|decision| decision.verdict == verdict);
        summaries.execute((
            earlier,
            activity.time,
            &activity.tenant,
            activity.kind,
            &activity.action,
            &activity.user,
            &activity.client,
            &activity.resource,
            &activity.tool,
            activity.outcome,
            activity.duration.as_micros() as i64,
            latest(Verdict::Masked).is_some(),
            latest(Verdict::Deny).map(|decision| decision.stage),
        ))?;
        let id = connection.last_insert_rowid();
        slot.id.store(id, Ordering::Relaxed);
        details.execute((id, Json(&activity.facts), &activity.arguments, &activity.reply))?;
    }
    Ok(())
}

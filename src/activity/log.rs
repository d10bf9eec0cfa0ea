//! The handle through which Activities are written and read.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::metrics::Metrics;
use super::query::{self, Filter, Order, Recorded};
use super::search::{self, Found};
use super::writer::Writer;
use super::{Activity, Outcome, Traces};
use crate::error::Result;
use crate::masking;
use crate::store::{ACTIVITIES, DataDir, Readers};

/// Activities that are open or waiting to be written. Past this, callers wait; nothing is dropped.
const MAX_SLOTS: usize = 16_384;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ActivitySettings {
    pub max_argument_bytes: usize,
    pub max_reply_bytes: usize,
}

impl Default for ActivitySettings {
    fn default() -> Self {
        Self { max_argument_bytes: 64 * 1024, max_reply_bytes: 16 * 1024 }
    }
}

#[derive(Clone)]
pub struct Activities {
    settings: ActivitySettings,
    slots: Arc<Semaphore>,
    writer: Writer,
    pub(super) readers: Readers,
    maintenance: Arc<Mutex<Connection>>,
    metrics: Arc<Metrics>,
    traces: Arc<OnceLock<Traces>>,
    is_stopping: Arc<AtomicBool>,
}

/// One Activity's place in the log. Writing through it again replaces what it wrote before.
pub struct Slot {
    /// Zero until the first write.
    pub(super) id: AtomicI64,
    _room: OwnedSemaphorePermit,
}

impl Activities {
    pub fn open(dir: &DataDir, settings: ActivitySettings) -> Result<Self> {
        let _opening = dir.lock_for_opening()?;
        Ok(Self {
            settings,
            slots: Arc::new(Semaphore::new(MAX_SLOTS)),
            writer: Writer::start(ACTIVITIES.open_for_calls(dir)?)?,
            readers: ACTIVITIES.readers(dir),
            maintenance: Arc::new(ACTIVITIES.open(dir)?.into()),
            metrics: Arc::default(),
            traces: Arc::default(),
            is_stopping: Arc::default(),
        })
    }

    pub fn metrics(&self) -> &Metrics {
        &self.metrics
    }

    pub fn start_tracing(&self, traces: Traces) {
        self.traces.get_or_init(|| traces);
    }

    /// None unless calls are traced.
    pub fn traces(&self) -> Option<&Traces> {
        self.traces.get()
    }

    /// Runs a write other than that of an Activity. Calls wait for it, so it must be short.
    pub(super) async fn maintain<T: Send + 'static>(
        &self,
        write: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = self.maintenance.clone();
        tokio::task::spawn_blocking(move || write(&mut connection.lock())).await?
    }

    pub fn note_stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }

    /// Whether a call that is dropped now may have been cut off by the server, and not by its caller.
    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed)
    }

    /// Marks what an earlier server left in progress. Call it before serving, with the server's lock held.
    pub fn close_abandoned(dir: &DataDir) -> Result<usize> {
        let _opening = dir.lock_for_opening()?;
        let update = "UPDATE activities SET outcome = ? WHERE outcome = 'in_progress'";
        Ok(ACTIVITIES.open(dir)?.execute(update, [Outcome::Unknown])?)
    }

    pub fn set_arguments(&self, activity: &mut Activity, json: &str) {
        let (text, truncated) = masking::for_record(json, self.settings.max_argument_bytes);
        activity.arguments = Some(text);
        activity.facts.arguments_truncated = truncated;
    }

    pub fn set_reply(&self, activity: &mut Activity, reply: &str) {
        let (text, truncated) = masking::for_record(reply, self.settings.max_reply_bytes);
        activity.reply = Some(text);
        activity.facts.reply_length = Some(reply.len());
        activity.facts.reply_truncated = truncated;
    }

    /// Returns once the Activity is committed.
    pub async fn record(&self, activity: Activity) -> Result<()> {
        self.write(self.reserve().await, Box::new(activity)).await
    }

    pub async fn reserve(&self) -> Arc<Slot> {
        let room = self.slots.clone().acquire_owned().await.expect("the semaphore is never closed");
        Arc::new(Slot { id: AtomicI64::new(0), _room: room })
    }

    /// Returns once the Activity is committed. It is written even if this future is dropped.
    pub async fn write(&self, slot: Arc<Slot>, activity: Box<Activity>) -> Result<()> {
        self.metrics.observe(&activity);
        self.writer.write(slot, activity).await
    }

    /// For where there is no waiting, such as in `drop`.
    pub fn write_later(&self, slot: Arc<Slot>, activity: Box<Activity>) {
        self.metrics.observe(&activity);
        self.writer.write_later(slot, activity);
    }

    /// Returns once every open Activity has been written.
    pub async fn drain(&self) {
        drop(self.slots.acquire_many(MAX_SLOTS as u32).await);
    }

    /// Whether the latest write failed.
    pub fn is_failing(&self) -> bool {
        self.writer.is_failing()
    }

    /// Up to `limit` Activities that come after the id `after`, in `order`.
    pub async fn page(
        &self,
        filter: Filter,
        order: Order,
        after: Option<i64>,
        limit: usize,
    ) -> Result<Vec<Recorded>> {
        self.readers.read(move |connection| query::page(connection, &filter, order, after, limit)).await
    }

    /// Up to `limit` of the newest Activities below an id. It takes a bounded time, so it may stop short.
    pub async fn search(&self, filter: Filter, below: Option<i64>, limit: usize) -> Result<Found> {
        self.readers.read(move |connection| search::search(connection, filter, below, limit)).await
    }

    /// The id after which the latest `count` matches come, unless there are no more than that.
    pub async fn id_before_latest(&self, filter: Filter, count: u32) -> Result<Option<i64>> {
        self.readers.read(move |connection| query::id_before_latest(connection, &filter, count)).await
    }

    pub async fn get(&self, id: i64) -> Result<Option<Recorded>> {
        let first =
            self.page(Filter::default(), Order::OldestFirst, Some(id.saturating_sub(1)), 1).await?.pop();
        Ok(first.filter(|activity| activity.id == id))
    }
}

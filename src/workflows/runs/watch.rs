//! Following a run as it goes.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::broadcast::{Receiver, Sender};

use super::{Entry, Run, Runs};
use crate::error::Result;

/// Those who fall further behind get [`Event::Missed`].
const MAX_UNREAD: usize = 128;

#[derive(Clone, Debug)]
pub enum Event {
    /// With its output, if it has completed.
    Run(Arc<Run>),
    /// It replaces any entry of the same key, round and attempt.
    Entry(Arc<Entry>),
    /// What a step says in passing, such as a model's words. It is not kept.
    Live { step: Arc<str>, data: Arc<Value> },
    /// Some events were dropped. The watch has the run as it is now, and the timeline has the rest.
    Missed,
}

/// By run, for the runs that someone watches.
#[derive(Default)]
pub(super) struct Watchers(Mutex<HashMap<String, Audience>>);

struct Audience {
    sender: Sender<Event>,
    size: usize,
    /// How many of them want more than the run's own changes.
    following_steps: usize,
}

impl Watchers {
    pub fn publish_run(&self, run: &Run) {
        if let Some(audience) = self.0.lock().get(&run.id) {
            audience.sender.send(Event::Run(Arc::new(run.clone()))).ok();
        }
    }

    pub fn publish_of_step(&self, run_id: &str, event: impl FnOnce() -> Event) {
        if let Some(audience) = self.0.lock().get(run_id).filter(|audience| audience.following_steps > 0) {
            audience.sender.send(event()).ok();
        }
    }
}

pub(super) struct Subscription {
    runs: Runs,
    id: String,
    events: Receiver<Event>,
    follows_steps: bool,
}

impl Subscription {
    pub fn new(runs: &Runs, id: &str) -> Self {
        let mut all = runs.0.watchers.0.lock();
        let nobody = || Audience { sender: Sender::new(MAX_UNREAD), size: 0, following_steps: 0 };
        let audience = all.entry(id.to_owned()).or_insert_with(nobody);
        audience.size += 1;
        audience.following_steps += 1;
        Self {
            runs: runs.clone(),
            id: id.to_owned(),
            events: audience.sender.subscribe(),
            follows_steps: true,
        }
    }

    /// `run` was read after the subscription was made.
    pub fn watch(self, run: Run, is_new: bool) -> Watch {
        Watch { run: Arc::new(run), is_new, subscription: self }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut all = self.runs.0.watchers.0.lock();
        let Some(audience) = all.get_mut(&self.id) else { return };
        audience.size -= 1;
        audience.following_steps -= usize::from(self.follows_steps);
        if audience.size == 0 {
            all.remove(&self.id);
        }
    }
}

pub struct Watch {
    /// As of the latest event that was taken.
    pub run: Arc<Run>,
    /// It was started just now, and not found by its request key.
    pub is_new: bool,
    subscription: Subscription,
}

impl Watch {
    /// Spares a watcher who needs only the run's state a wake-up for all that its steps do. Such events still come
    /// while someone else wants them.
    pub fn ignore_steps(&mut self) {
        let Subscription { runs, id, follows_steps, .. } = &mut self.subscription;
        if let Some(audience) = runs.0.watchers.0.lock().get_mut(id) {
            audience.following_steps -= usize::from(std::mem::take(follows_steps));
        }
    }

    /// None once the run has ended, or the server is stopping. Dropping the future loses no change of the run.
    pub async fn next(&mut self) -> Result<Option<Event>> {
        let Subscription { runs, id, events, .. } = &mut self.subscription;
        while !self.run.state.has_ended() {
            match runs.0.stopping.run_until_cancelled(events.recv()).await {
                Some(Ok(Event::Run(run))) if run.revision <= self.run.revision => {}
                Some(Ok(event)) => {
                    if let Event::Run(run) = &event {
                        self.run = run.clone();
                    }
                    return Ok(Some(event));
                }
                Some(Err(RecvError::Lagged(_))) => {
                    self.run = Arc::new(runs.get(id).await?);
                    return Ok(Some(Event::Missed));
                }
                Some(Err(RecvError::Closed)) | None => break,
            }
        }
        Ok(None)
    }
}

impl Runs {
    pub async fn watch(&self, id: &str) -> Result<Watch> {
        let subscription = Subscription::new(self, id);
        Ok(subscription.watch(self.get(id).await?, false))
    }
}

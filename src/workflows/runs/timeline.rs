//! A run's journal as people read it: every attempt at each step, call and effect, in the order of their starts.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::{Entry, EntryKind, EntryState, Runs, State, rows};
use crate::error::Result;
use crate::store::Db;
use crate::time::Timestamp;

const TIME_TO_PAGE: Duration = Duration::from_secs(30);

/// The latest timeline that filled more than a page, with its run's id. Without it each page would read the whole
/// journal again.
pub(super) type Paged = parking_lot::Mutex<Option<(String, Arc<Vec<Entry>>)>>;

impl Runs {
    pub async fn timeline(&self, id: &str) -> Result<Vec<Entry>> {
        let (run_id, live) = (id.to_owned(), self.0.queue.live(id));
        let read = move |db: &Db<'_>| {
            let (state, mut entries) = (rows::get(db, &run_id)?.run.state, rows::entries(db, &run_id)?);
            let shown: Vec<_> =
                live.map(|live| live.shown.lock().values().cloned().collect()).unwrap_or_default();
            entries.extend(shown.iter().map(|entry| Entry::clone(entry)));
            Ok(arrange(entries, state))
        };
        self.0.ledger.read(read).await
    }

    /// Up to `count` entries, perhaps only of `key`, that come after a start and a key. A later page may be as old as
    /// the first.
    pub async fn timeline_page(
        &self,
        id: &str,
        key: Option<&str>,
        after: Option<(Timestamp, String)>,
        count: usize,
    ) -> Result<Vec<Entry>> {
        let kept = self.0.paged.lock().clone().filter(|(run_id, _)| after.is_some() && run_id == id);
        let timeline = match &kept {
            Some((_, timeline)) => timeline.clone(),
            None => Arc::new(self.timeline(id).await?),
        };
        let start = after.map_or(0, |(time, key)| {
            timeline.partition_point(|entry| (entry.started_at, &entry.key) <= (time, &key))
        });
        let wanted = timeline[start..].iter().filter(|entry| key.is_none_or(|key| entry.key == key));
        let page: Vec<Entry> = wanted.take(count).cloned().collect();
        if page.len() == count && kept.is_none() {
            tokio::spawn(self.clone().forget_later(Arc::downgrade(&timeline)));
            *self.0.paged.lock() = Some((id.to_owned(), timeline));
        }
        Ok(page)
    }

    async fn forget_later(self, timeline: Weak<Vec<Entry>>) {
        tokio::time::sleep(TIME_TO_PAGE).await;
        self.0.paged.lock().take_if(|(_, kept)| Arc::as_ptr(kept) == timeline.as_ptr());
    }
}

/// `entries` are in the order in which they were made.
fn arrange(entries: Vec<Entry>, state: State) -> Vec<Entry> {
    let (mut latest, mut attempts, mut starts) = (HashMap::new(), HashMap::new(), HashMap::new());
    for entry in entries {
        let attempt = (entry.round, entry.attempt);
        // A step is written only when it stops, so after a crash its calls know better when it started.
        let start = starts.entry((entry.step.clone(), entry.item, attempt)).or_insert(entry.started_at);
        *start = entry.started_at.min(*start);
        latest.insert(entry.key.clone(), (attempt, entry.output.clone()));
        attempts.insert((entry.key.clone(), attempt), entry);
    }
    let mut timeline: Vec<Entry> = attempts.into_values().collect();
    for entry in &mut timeline {
        let attempt = (entry.round, entry.attempt);
        if entry.kind == EntryKind::Step {
            entry.started_at = starts[&(entry.step.clone(), entry.item, attempt)];
        }
        if let Some((_, result)) = entry.output_of.as_ref().and_then(|call| latest.get(call)) {
            entry.output.clone_from(result);
        }
        if entry.state == EntryState::Waiting && (state.has_ended() || latest[&entry.key].0 != attempt) {
            entry.state = EntryState::Stopped;
        }
    }
    timeline.sort_by(|a, b| (a.started_at, &a.key).cmp(&(b.started_at, &b.key)));
    timeline
}

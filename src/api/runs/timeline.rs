//! A run's timeline, as a list and as it happens.

use std::collections::VecDeque;
use std::sync::Arc;

use futures_util::stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::visible;
use crate::api::paging::{List, Paged};
use crate::api::reply::Events;
use crate::api::route::Context;
use crate::error::Result;
use crate::workflows::runs::{Entry, Event, Run, Runs, Watch};

const DEFAULT_LIMIT: usize = 1000;
/// A larger input or output is sent only to those who ask for its entry by key.
const MAX_INLINE_BYTES: usize = 16 * 1024;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct TimelineItem {
    #[serde(flatten)]
    entry: Entry,
    /// The size of an input or output that is left out. Ask for the timeline with this `key` to get it.
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted_bytes: Option<usize>,
}

impl TimelineItem {
    fn within(limit: usize, mut entry: Entry) -> Self {
        let large =
            [&mut entry.input, &mut entry.output].map(|it| it.take_if(|it| it.as_raw().get().len() > limit));
        let sizes = large.iter().flatten().map(|data| data.as_raw().get().len());
        Self { omitted_bytes: sizes.reduce(usize::saturating_add), entry }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OfKey {
    /// Only the attempts with this key, and with their inputs and outputs however large.
    key: Option<String>,
}

pub(super) async fn list(
    context: Context,
    Paged(OfKey { key }, page): Paged<OfKey>,
) -> Result<List<TimelineItem>> {
    let (run, limit) = (visible(&context).await?, page.limit_or(DEFAULT_LIMIT));
    let entries = context.app.runs.timeline_page(&run.id, key.as_deref(), page.after()?, limit + 1).await?;
    let inline = if key.is_some() { usize::MAX } else { MAX_INLINE_BYTES };
    let page = List::cut(entries, limit, |entry| serde_json::to_vec(&(entry.started_at, &entry.key)))?;
    Ok(page.map(|entry| TimelineItem::within(inline, entry)))
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(super) enum RunEvent {
    /// The stream ends after one in which the run has ended.
    Run { run: Arc<Run> },
    /// It replaces any entry of the same key, round and attempt.
    Entry { entry: Box<TimelineItem> },
    /// What a step says in passing, such as a model's words. It is not kept.
    Live { step: Arc<str>, data: Arc<Value> },
}

impl From<Entry> for RunEvent {
    fn from(entry: Entry) -> Self {
        Self::Entry { entry: Box::new(TimelineItem::within(MAX_INLINE_BYTES, entry)) }
    }
}

pub(super) async fn follow(context: Context, (): ()) -> Result<Events<RunEvent>> {
    let runs = context.app.runs.clone();
    let watch = runs.watch(&visible(&context).await?.id).await?;
    let mut follower = Follower { runs, watch, unsent: VecDeque::new() };
    follower.catch_up().await?;
    let next = async |mut follower: Follower| Ok(follower.next().await?.map(|event| (event, follower)));
    Ok(Events::new(stream::try_unfold(follower, next)))
}

struct Follower {
    runs: Runs,
    watch: Watch,
    unsent: VecDeque<RunEvent>,
}

impl Follower {
    async fn catch_up(&mut self) -> Result<()> {
        self.unsent.extend(self.runs.timeline(&self.watch.run.id).await?.into_iter().map(RunEvent::from));
        self.unsent.push_back(RunEvent::Run { run: self.watch.run.clone() });
        Ok(())
    }

    async fn next(&mut self) -> Result<Option<RunEvent>> {
        if self.unsent.is_empty() {
            match self.watch.next().await? {
                Some(Event::Run(run)) => self.unsent.push_back(RunEvent::Run { run }),
                Some(Event::Entry(entry)) => self.unsent.push_back(Arc::unwrap_or_clone(entry).into()),
                Some(Event::Live { step, data }) => self.unsent.push_back(RunEvent::Live { step, data }),
                Some(Event::Missed) => self.catch_up().await?,
                None => {}
            }
        }
        Ok(self.unsent.pop_front())
    }
}

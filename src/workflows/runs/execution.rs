//! One stretch of a run: from taking its seat until it ends, waits or is interrupted.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::Instant;

use super::control::{Changes, gathering};
use super::entry::Origin;
use super::journal::Journal;
use super::queue::Seat;
use super::rows::{self, Row};
use super::serve::PAUSE_AFTER_ERROR;
use super::{Entry, EntryState, Runs, State, Stop};
use crate::error::{Error, Result};
use crate::workflows::definition::Version;

pub(super) struct Loaded {
    pub row: Row,
    pub origin: Origin,
    pub version: Arc<Version>,
    pub entries: Vec<Entry>,
    pub bytes: usize,
}

pub(super) struct Execution<'a> {
    pub seat: &'a Seat,
    /// As it was at the start of this stretch.
    pub row: Row,
    pub origin: Origin,
    pub version: Arc<Version>,
    pub journal: Journal<'a>,
    /// Of the whole run.
    pub deadline: Option<Instant>,
    started: Instant,
}

pub(super) async fn execute(seat: Seat, loaded: Option<Loaded>) {
    let loaded = match loaded {
        Some(loaded) => Some(loaded),
        None => Box::pin(seat.runs.load_patiently(&seat.id)).await,
    };
    let Some(Loaded { row, origin, version, entries, bytes }) = loaded else { return };
    let (started, limit) = (Instant::now(), version.workflow.timeout_seconds);
    let deadline = limit.map(|limit| started + Duration::from_secs(limit.into()).saturating_sub(row.busy));
    let journal = Journal::new(&seat, entries, bytes);
    let execution = Execution { seat: &seat, row, origin, version, journal, deadline, started };
    let driven = AssertUnwindSafe(execution.drive()).catch_unwind().await;
    let outcome = driven.unwrap_or_else(|_| Err(Stop::failed("Toolgate failed. Its log has the cause.")));
    // If this fails the server is stopping, and the next one replays the run.
    execution.settle(outcome).await.ok();
}

impl Runs {
    async fn load_patiently(&self, id: &str) -> Option<Loaded> {
        loop {
            match self.load(id).await {
                Ok(loaded) => return loaded,
                Err(error) => tracing::error!("Cannot read the run {id}: {error}"),
            }
            self.0.stopping.run_until_cancelled(tokio::time::sleep(PAUSE_AFTER_ERROR)).await?;
        }
    }

    /// None if the run has nothing to do.
    async fn load(&self, id: &str) -> Result<Option<Loaded>> {
        let run_id = id.to_owned();
        let begin = self.0.ledger.write(move |db| {
            let Some(mut row) = rows::find(db, &run_id)?.filter(Row::can_go_on) else { return Ok(None) };
            row.begin();
            rows::save(db, &mut row).map(|_| Some(row))
        });
        let Some(row) = begin.await? else { return Ok(None) };
        self.publish(&row);
        let id = id.to_owned();
        let read = self.0.ledger.read(move |db| {
            let origin: Origin = rows::line(db, &id, Origin::KEY)?;
            Ok((origin, rows::entries(db, &id)?, rows::journal_bytes(db, &id)?))
        });
        let (mut origin, entries, bytes) = read.await?;
        let (definitions, run) = (&self.0.services.definitions, &row.run);
        let version = match origin.workflow.take() {
            Some(workflow) => Arc::new(Version::new(run.workflow_id.clone(), run.version, *workflow)),
            None => {
                definitions
                    .current()
                    .await?
                    .version(definitions.store(), &run.workflow_id, run.version)
                    .await?
            }
        };
        Ok(Some(Loaded { row, origin, version, entries, bytes }))
    }
}

impl Execution<'_> {
    /// Comes before anything that a run starts.
    pub fn check_may_go_on(&self) -> Result<(), Stop> {
        if self.seat.live.cancelled.is_cancelled() || self.seat.runs.0.stopping.is_cancelled() {
            return Err(Stop::Interrupted);
        }
        self.journal.check_room()
    }

    async fn settle(&self, outcome: Result<(), Stop>) -> Result<(), Stop> {
        let runs = &self.seat.runs;
        let row = (!self.seat.live.cancelled.is_cancelled()).then(|| self.row_after(outcome));
        if row.as_ref().is_some_and(|row| row.run.state == State::Failed) {
            // First, so that a crash leaves nothing in an inbox for a run that has ended.
            let withdrawn =
                Box::pin(runs.0.services.gateway.approvals.withdraw_run(self.seat.id.clone())).await;
            withdrawn.unwrap_or_else(|error| tracing::error!("Cannot withdraw a run's requests: {error}"));
        }
        let change = || {
            let (close, row, id) = (self.journal.closing(), row.clone(), self.seat.id.clone());
            gathering(move |changes: &mut Changes<'_>| {
                close(changes.db)?;
                match row {
                    Some(row) => changes.conclude(row),
                    // Its conversation may have been deleted with it, and then nothing must be left.
                    None if rows::find(changes.db, &id)?.is_none() => rows::delete(changes.db, &id),
                    None => Ok(()),
                }
            })
        };
        let ((), changed) = runs.persist(change).await?;
        changed.iter().for_each(|row| runs.announce(row));
        if row.is_none() {
            // A step may have asked for something just after the cancellation had withdrawn the rest.
            Box::pin(runs.0.services.gateway.approvals.withdraw_run(self.seat.id.clone())).await?;
        }
        Ok(())
    }

    fn row_after(&self, outcome: Result<(), Stop>) -> Row {
        let mut row = self.row.clone();
        row.busy += self.started.elapsed();
        let stop = match outcome {
            Ok(()) => {
                let last = self.version.workflow.steps.last().map_or("", |step| &step.name);
                let source = self.journal.source_of(last);
                row.output_key = source.as_ref().map(|source| source.key.clone());
                row.run.output = Some(source.and_then(|source| source.output.clone()).unwrap_or_default());
                row.run.labels = self.journal.get(last).map(|step| step.labels.clone()).unwrap_or_default();
                row.end(State::Completed, None);
                return row;
            }
            Err(stop) => stop,
        };
        let entries = self.journal.entries();
        row.run.labels.extend(entries.iter().flat_map(|entry| entry.labels.iter().cloned()));
        match stop {
            Stop::Failed { mut reason, .. } => {
                if let Some(call) = entries.iter().find(|entry| entry.state == EntryState::Unknown) {
                    reason += &format!(" The outcome of its call of {} is unknown.", call.name);
                }
                row.end(State::Failed, Some(reason));
            }
            Stop::Waiting(waits) => row.park(waits),
            Stop::Interrupted => row.queue(),
        }
        row
    }
}

impl Changes<'_> {
    /// Saves what an execution has come to. The run may have been woken or cancelled meanwhile.
    fn conclude(&mut self, mut row: Row) -> Result<(), Error> {
        if self.save(row.clone())? {
            return Ok(());
        }
        let Some(stored) = rows::find(self.db, &row.run.id)? else {
            return rows::delete(self.db, &row.run.id);
        };
        if stored.run.state.has_ended() || stored.round != row.round {
            return Ok(());
        }
        row.run.revision = stored.run.revision;
        if !row.run.state.has_ended() {
            row.queue();
        }
        self.save(row).map(drop)
    }
}

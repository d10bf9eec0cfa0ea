//! Runs and their journals, to and from their tables.

use std::sync::Arc;
use std::time::Duration;

use rusqlite::{OptionalExtension, Params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Origin};
use super::{Run, State, Wait};
use crate::error::{Error, Result};
use crate::store::{Db, Sealer};
use crate::time::Timestamp;

pub(super) const NOUN: &str = "run";
/// The due time of a run that can go on.
pub(super) const NOW: Timestamp = Timestamp(chrono::DateTime::UNIX_EPOCH);

/// A run, with what only the engine needs to know of it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Row {
    pub run: Run,
    /// Its version's limit.
    pub concurrency: Option<u32>,
    /// Of the input that came with its request key.
    pub input_digest: Option<String>,
    /// See [`Entry::round`].
    pub round: u32,
    /// The time that it has spent going in this round, without its waits.
    pub busy: Duration,
    /// Of the entry that holds its output.
    pub output_key: Option<String>,
}

impl Row {
    /// It is in the queue or being executed, or should be.
    pub fn can_go_on(&self) -> bool {
        !self.run.state.has_ended() && self.run.waits.is_empty()
    }

    pub fn due_at(&self) -> Option<Timestamp> {
        if self.can_go_on() { Some(NOW) } else { self.run.waits.iter().filter_map(|wait| wait.until).min() }
    }

    pub fn queue(&mut self) {
        let run = &mut self.run;
        (run.state, run.waits, run.failure_reason, run.completed_at) =
            (State::Queued, Vec::new(), None, None);
    }

    pub fn begin(&mut self) {
        self.run.state = State::Running;
        self.run.started_at.get_or_insert_with(Timestamp::now);
    }

    pub fn park(&mut self, waits: Vec<Wait>) {
        self.run.state = waits.iter().map(|wait| wait.reason).min().map_or(State::Queued, |it| it.state());
        self.run.waits = waits;
    }

    pub fn end(&mut self, state: State, failure_reason: Option<String>) {
        let run = &mut self.run;
        (run.state, run.waits, run.failure_reason) = (state, Vec::new(), failure_reason);
        run.completed_at = Some(Timestamp::now());
    }

    /// A person has stepped in, so attempts and time count from nothing again.
    pub fn next_round(&mut self) {
        (self.round, self.busy) = (self.round + 1, Duration::ZERO);
    }
}

/// A row of a journal, ready to be written.
#[derive(Clone)]
pub(super) struct Line {
    key: String,
    sealed: Arc<Vec<u8>>,
}

impl Line {
    pub fn new(sealer: &Sealer, run_id: &str, key: &str, value: &impl Serialize) -> Result<Self> {
        Ok(Self { key: key.to_owned(), sealed: Arc::new(seal(sealer, run_id, value)?) })
    }

    pub fn bytes(&self) -> usize {
        self.sealed.len()
    }
}

fn seal(sealer: &Sealer, run_id: &str, value: &impl Serialize) -> Result<Vec<u8>> {
    let mut json = Vec::with_capacity(2048);
    serde_json::to_writer(&mut json, value)?;
    Ok(sealer.seal(run_id, &json)?)
}

/// `query` selects a run's id, and something that is sealed under it.
fn unseal<T: DeserializeOwned>(db: &Db<'_>, query: &str, params: impl Params) -> Result<Vec<T>> {
    let read = |row: &rusqlite::Row<'_>| {
        let (run_id, sealed): (String, Vec<u8>) = row.try_into()?;
        Ok(serde_json::from_slice(&db.sealer.unseal(&run_id, &sealed)?)?)
    };
    db.prepare_cached(query)?.query_and_then(params, read)?.collect()
}

pub(super) fn select(db: &Db<'_>, condition: &str, params: impl Params) -> Result<Vec<Row>> {
    unseal(db, &format!("SELECT id, sealed FROM runs WHERE {condition}"), params)
}

pub(super) fn find(db: &Db<'_>, id: &str) -> Result<Option<Row>> {
    Ok(select(db, "id = ?", [id])?.pop())
}

pub(super) fn get(db: &Db<'_>, id: &str) -> Result<Row> {
    find(db, id)?.ok_or_else(|| Error::not_found(NOUN))
}

pub(super) fn insert(db: &Db<'_>, row: &Row, request_key: Option<[u8; 32]>) -> Result<()> {
    let Run { id, tenant, workflow_id, conversation_id, user_id, parent_id, state, revision, .. } = &row.run;
    let sealed = seal(db.sealer, id, row)?;
    db.prepare_cached("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)")?.execute((
        id,
        tenant,
        workflow_id,
        conversation_id,
        user_id,
        parent_id,
        request_key,
        state,
        revision,
        NOW,
        sealed,
    ))?;
    Ok(())
}

/// Saves its next revision, unless it has changed since it was read. Returns whether it did.
pub(super) fn save(db: &Db<'_>, row: &mut Row) -> Result<bool> {
    let read = row.run.revision;
    row.run.revision += 1;
    let Run { id, state, completed_at, .. } = &row.run;
    let mut update = db.prepare_cached(
        "UPDATE runs SET state = ?, due_at = ?, ended_at = ?, sealed = ?, revision = revision + 1
         WHERE id = ? AND revision = ?",
    )?;
    Ok(update.execute((state, row.due_at(), completed_at, seal(db.sealer, id, row)?, id, read))? == 1)
}

pub(super) fn delete(db: &Db<'_>, id: &str) -> Result<()> {
    db.prepare_cached("DELETE FROM journal WHERE run_id = ?")?.execute([id])?;
    db.prepare_cached("DELETE FROM runs WHERE id = ?")?.execute([id])?;
    Ok(())
}

pub(super) fn append(db: &Db<'_>, run_id: &str, lines: &[Line]) -> Result<()> {
    let mut insert = db.prepare_cached("INSERT INTO journal (run_id, key, sealed) VALUES (?, ?, ?)")?;
    for line in lines {
        insert.execute((run_id, &line.key, &line.sealed[..]))?;
    }
    Ok(())
}

/// The latest under `key`.
pub(super) fn line<T: DeserializeOwned>(db: &Db<'_>, run_id: &str, key: &str) -> Result<T> {
    let query = "SELECT run_id, sealed FROM journal WHERE run_id = ? AND key = ? ORDER BY id DESC LIMIT 1";
    unseal(db, query, [run_id, key])?.pop().ok_or_else(|| Error::not_found(NOUN))
}

/// In the order in which they were written.
pub(super) fn entries(db: &Db<'_>, run_id: &str) -> Result<Vec<Entry>> {
    let query = "SELECT run_id, sealed FROM journal WHERE run_id = ? AND key != ? ORDER BY id";
    unseal(db, query, [run_id, Origin::KEY])
}

pub(super) fn journal_bytes(db: &Db<'_>, run_id: &str) -> Result<usize> {
    let mut sum = db.prepare_cached("SELECT total(length(sealed)) FROM journal WHERE run_id = ?")?;
    Ok(sum.query_row([run_id], |row| row.get::<_, f64>(0))? as usize)
}

pub(super) fn next_due_at(db: &Db<'_>) -> Result<Option<Timestamp>> {
    let mut first = db.prepare_cached("SELECT due_at FROM runs WHERE due_at > 0 ORDER BY due_at LIMIT 1")?;
    Ok(first.query_row([], |row| row.get(0)).optional()?)
}

/// Sorts before the id of every run that was started after `time`.
pub(super) fn id_at(time: Timestamp) -> String {
    let millis = time.0.timestamp_millis().try_into().unwrap_or_default();
    uuid::Builder::from_unix_timestamp_millis(millis, &[0; 10]).into_uuid().to_string()
}

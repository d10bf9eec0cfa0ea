//! Requests to and from their table.

use rusqlite::{OptionalExtension, Params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::call::{Answer, StoredCall};
use super::request::{Request, State};
use crate::error::{Error, Result};
use crate::store::{Db, Json};
use crate::time::Timestamp;

pub(super) const NOUN: &str = "approval request";
const MAX_BATCH: u32 = 100;

fn select(db: &Db<'_>, condition: &str, params: impl Params) -> Result<Vec<Request>> {
    let mut statement = db.prepare_cached(&format!("SELECT request FROM approvals WHERE {condition}"))?;
    statement.query_and_then(params, |row| Ok(row.get::<_, Json<Request>>(0)?.0))?.collect()
}

pub(super) fn get(db: &Db<'_>, id: &str) -> Result<Request> {
    select(db, "id = ?", [id])?.pop().ok_or_else(|| Error::not_found(NOUN))
}

/// The request that a repeat of this call belongs to.
pub(super) fn by_digest(db: &Db<'_>, digest: &[u8]) -> Result<Option<Request>> {
    Ok(select(db, "digest = ?", [digest])?.pop())
}

pub(super) fn uncollected(db: &Db<'_>) -> Result<Vec<Request>> {
    select(db, "digest IS NOT NULL AND run_id IS NULL", [])
}

pub(super) fn open(db: &Db<'_>) -> Result<Vec<Request>> {
    select(db, "state IN (?, ?)", (State::Pending, State::Approved))
}

pub(super) fn open_of_run(db: &Db<'_>, run_id: &str) -> Result<Vec<Request>> {
    select(db, "run_id = ? AND +state IN (?, ?)", (run_id, State::Pending, State::Approved))
}

/// A batch of a tenant's requests in one state, newest first, that are older than the id `before`.
pub(super) fn older(db: &Db<'_>, tenant: &str, state: State, before: &str) -> Result<Vec<Request>> {
    select(
        db,
        "state = ? AND tenant = ? AND id < ? ORDER BY id DESC LIMIT ?",
        (state, tenant, before, MAX_BATCH),
    )
}

/// A batch of the requests in one state, but for those of runs.
pub(super) fn in_state(db: &Db<'_>, state: State) -> Result<Vec<Request>> {
    select(db, "state = ? AND run_id IS NULL ORDER BY id LIMIT ?", (state, MAX_BATCH))
}

/// A batch of the requests whose time for something has come.
pub(super) fn due(db: &Db<'_>) -> Result<Vec<Request>> {
    select(db, "due_at <= ? ORDER BY due_at LIMIT ?", (Timestamp::now(), MAX_BATCH))
}

pub(super) fn next_due_at(db: &Db<'_>) -> Result<Option<Timestamp>> {
    Ok(db.query_row("SELECT min(due_at) FROM approvals", [], |row| row.get(0))?)
}

pub(super) fn count_pending(db: &Db<'_>, tenant: &str, requester_id: &str) -> Result<u32> {
    let query =
        "SELECT count(*) FROM approvals WHERE state = ? AND tenant = ? AND requester = ? AND run_id IS NULL";
    Ok(db.query_row(query, (State::Pending, tenant, requester_id), |row| row.get(0))?)
}

pub(super) fn insert(db: &Db<'_>, request: &Request, digest: &[u8], call: &StoredCall) -> Result<()> {
    let Request { id, kind, tenant, requester_id, state, run, .. } = request;
    let insert = "INSERT INTO approvals (id, kind, tenant, requester, run_id, state, digest, request)
                  VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    let run_id = run.as_ref().map(|run| &run.id);
    db.execute(insert, (id, kind, tenant, requester_id, run_id, state, digest, Json(request)))?;
    set_call(db, id, call)
}

pub(super) fn save(db: &Db<'_>, request: &Request) -> Result<()> {
    let update = "UPDATE approvals SET state = ?, due_at = ?, request = ? WHERE id = ?";
    db.execute(update, (request.state, request.due_at(), Json(request), &request.id))?;
    Ok(())
}

pub(super) fn forget_digest(db: &Db<'_>, id: &str) -> Result<()> {
    db.execute("UPDATE approvals SET digest = NULL WHERE id = ?", [id])?;
    Ok(())
}

pub(super) fn forget_answer(db: &Db<'_>, id: &str) -> Result<()> {
    db.execute("DELETE FROM approval_contents WHERE approval_id = ? AND part = 'answer'", [id])?;
    Ok(())
}

pub(super) fn delete(db: &Db<'_>, id: &str) -> Result<()> {
    db.execute("DELETE FROM approvals WHERE id = ?", [id])?;
    Ok(())
}

pub(super) fn call(db: &Db<'_>, id: &str) -> Result<StoredCall> {
    unseal(db, id, "subject")?.ok_or_else(|| Error::not_found(NOUN))
}

pub(super) fn set_call(db: &Db<'_>, id: &str, call: &StoredCall) -> Result<()> {
    seal(db, id, "subject", call)
}

pub(super) fn answer(db: &Db<'_>, id: &str) -> Result<Option<Answer>> {
    unseal(db, id, "answer")
}

pub(super) fn set_answer(db: &Db<'_>, id: &str, answer: &Answer) -> Result<()> {
    seal(db, id, "answer", answer)
}

fn seal(db: &Db<'_>, id: &str, part: &str, value: &impl Serialize) -> Result<()> {
    let sealed = db.sealer.seal(&format!("{id} {part}"), &serde_json::to_vec(value)?)?;
    db.execute("INSERT OR REPLACE INTO approval_contents VALUES (?, ?, ?)", (id, part, sealed))?;
    Ok(())
}

fn unseal<T: DeserializeOwned>(db: &Db<'_>, id: &str, part: &str) -> Result<Option<T>> {
    let query = "SELECT sealed FROM approval_contents WHERE approval_id = ? AND part = ?";
    let sealed: Option<Vec<u8>> = db.query_row(query, [id, part], |row| row.get(0)).optional()?;
    let Some(sealed) = sealed else { return Ok(None) };
    Ok(Some(serde_json::from_slice(&db.sealer.unseal(&format!("{id} {part}"), &sealed)?)?))
}

//! What is remembered about a schedule.

use std::collections::HashMap;

use rusqlite::OptionalExtension;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Result;
use crate::store::Db;
use crate::store::entries::Entry;
use crate::time::Timestamp;
use crate::workflows::definition::Schedule;

/// One of a schedule's times, and what came of it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Firing {
    pub due_at: Timestamp,
    pub run_id: Option<String>,
    /// Why no run started.
    pub problem: Option<String>,
}

impl Firing {
    pub fn last_of(db: &Db<'_>, schedule_id: &str) -> Result<Option<Self>> {
        let query =
            "SELECT due_at, run_id, problem FROM schedule_states WHERE schedule_id = ? AND due_at NOTNULL";
        let read = |row: &rusqlite::Row<'_>| {
            Ok(Self { due_at: row.get(0)?, run_id: row.get(1)?, problem: row.get(2)? })
        };
        Ok(db.prepare_cached(query)?.query_row([schedule_id], read).optional()?)
    }

    pub(super) fn save(&self, db: &Db<'_>, schedule_id: &str) -> Result<()> {
        db.execute(
            "INSERT INTO schedule_states (schedule_id, due_at, run_id, problem) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET due_at = ?2, run_id = ?3, problem = ?4",
            (schedule_id, self.due_at, &self.run_id, &self.problem),
        )?;
        Ok(())
    }
}

pub(super) struct State {
    pub user_id: Option<String>,
    /// The last of its times that has been dealt with.
    pub due_at: Option<Timestamp>,
}

/// By the schedule's id.
pub(super) fn all(db: &Db<'_>) -> Result<HashMap<String, State>> {
    let mut statement = db.prepare_cached("SELECT schedule_id, user_id, due_at FROM schedule_states")?;
    let read =
        |row: &rusqlite::Row<'_>| Ok((row.get(0)?, State { user_id: row.get(1)?, due_at: row.get(2)? }));
    statement.query_and_then([], read)?.collect()
}

/// Says which user a schedule's `run_as` meant when it was allowed.
pub fn bind_user(db: &Db<'_>, schedule_id: &str, user_id: &str) -> Result<()> {
    db.execute(
        "INSERT INTO schedule_states (schedule_id, user_id) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET user_id = ?2",
        [schedule_id, user_id],
    )?;
    Ok(())
}

/// For a database that was restored from a backup: the times since then may have had their runs. A schedule that has
/// just changed owes nothing to the past.
pub fn forget_missed_times(db: &Db<'_>) -> Result<()> {
    db.execute("UPDATE entries SET updated_at = ? WHERE kind = ?", (Timestamp::now(), Schedule::NOUN))?;
    Ok(())
}

//! What is remembered about a schedule.

use rusqlite::OptionalExtension;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Result;
use crate::store::Db;
use crate::time::Timestamp;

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
}

/// Says which user a schedule's `run_as` meant when it was allowed.
pub fn bind_user(db: &Db<'_>, schedule_id: &str, user_id: &str) -> Result<()> {
    db.execute(
        "INSERT INTO schedule_states (schedule_id, user_id) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET user_id = ?2",
        [schedule_id, user_id],
    )?;
    Ok(())
}

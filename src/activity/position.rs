//! How far something that follows the log has come, so that it meets each finished Activity, also after a restart.

use std::collections::BTreeSet;

use rusqlite::Connection;

use crate::error::Result;
use crate::store::Json;

#[derive(Clone, Copy)]
pub(super) enum Follower {
    Stream,
    Totals,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Position {
    /// The id of the last Activity that was looked at.
    pub after: i64,
    /// Those up to there that were still in progress.
    pub unfinished: BTreeSet<i64>,
}

impl Follower {
    pub fn position(self, connection: &Connection) -> Result<Position> {
        let select = "SELECT after_id, unfinished FROM log_positions WHERE follower = ?";
        let (after, Json(unfinished)) =
            connection.prepare_cached(select)?.query_row([self.name()], |row| row.try_into())?;
        Ok(Position { after, unfinished })
    }

    pub fn move_to(self, connection: &Connection, position: &Position) -> Result<()> {
        let update = "UPDATE log_positions SET after_id = ?, unfinished = ? WHERE follower = ?";
        connection.prepare_cached(update)?.execute((
            position.after,
            Json(&position.unfinished),
            self.name(),
        ))?;
        Ok(())
    }

    fn name(self) -> &'static str {
        match self {
            Self::Stream => "stream",
            Self::Totals => "totals",
        }
    }
}

impl Position {
    /// The id up to which no Activity is needed again.
    pub fn done_to(&self) -> i64 {
        self.unfinished.first().map_or(self.after, |first| first - 1)
    }
}

/// 0 if the log is empty.
pub(super) fn newest_id(connection: &Connection) -> Result<i64> {
    let mut select = connection.prepare_cached("SELECT coalesce(max(id), 0) FROM activities")?;
    Ok(select.query_row([], |row| row.get(0))?)
}

//! Moves the totals on along the log. Only the few rows that change are written, so calls hardly wait.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior};

use super::sums::Sums;
use super::{DAY, HOUR, MINUTE};
use crate::activity::Outcome;
use crate::activity::position::{Follower, Position, newest_id};
use crate::error::Result;
use crate::store::Json;
use crate::time::Timestamp;

const MAX_IDS_AT_ONCE: i64 = 10_000;

const SELECT_CALLS: &str = "
    SELECT id, time / 1000000, tenant, outcome, duration_us, user, client, iif(resource IS NULL, NULL, tool),
           masked, outcome = 'denied' AND denied_by IS 'hook'
    FROM activities WHERE kind = 'call' AND action != 'tools/list' AND";

#[derive(Default)]
struct Batch {
    /// By tenant, and then by the start of the minute.
    minutes: BTreeMap<String, BTreeMap<i64, Sums>>,
    end: Position,
}

/// Returns whether more is waiting to be counted.
pub(super) fn count_next(connection: &mut Connection) -> Result<bool> {
    let reading = connection.transaction()?;
    let (start, newest) = (Follower::Totals.position(&reading)?, newest_id(&reading)?);
    let first_after = "SELECT min(id) FROM activities WHERE id > ?";
    let next: Option<i64> =
        reading.prepare_cached(first_after)?.query_row([start.after], |row| row.get(0))?;
    let end = next.map_or(start.after, |next| newest.min(next + MAX_IDS_AT_ONCE));
    let mut batch = Batch::default();
    batch.end.after = end;
    batch.read(&reading, "id IN (SELECT value FROM json_each(?))", [Json(&start.unfinished)])?;
    batch.read(&reading, "id > ? AND id <= ?", [start.after, end])?;
    reading.finish()?;
    if batch.end != start {
        batch.save(connection)?;
    }
    Ok(end < newest)
}

impl Batch {
    fn read(&mut self, connection: &Connection, ids: &str, params: impl rusqlite::Params) -> Result<()> {
        let mut statement = connection.prepare_cached(&format!("{SELECT_CALLS} {ids}"))?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            self.count(row)?;
        }
        Ok(())
    }

    fn count(&mut self, row: &Row<'_>) -> rusqlite::Result<()> {
        let text = |column: usize| Ok::<_, rusqlite::Error>(row.get_ref(column)?.as_str_or_null()?);
        let outcome: Outcome = row.get(3)?;
        if outcome == Outcome::InProgress {
            self.end.unfinished.insert(row.get(0)?);
            return Ok(());
        }
        let sums = self.minutes.entry(row.get(2)?).or_default().entry(MINUTE.start(row.get(1)?)).or_default();
        sums.outcomes.count(outcome.as_str(), 1);
        // A refusal is quick and a held call is slow, and neither says how the tools are doing.
        if matches!(outcome, Outcome::Ok | Outcome::ToolError | Outcome::UpstreamError) {
            sums.durations.count(row.get(4)?);
        }
        for (names, column) in [(&mut sums.users, 5), (&mut sums.clients, 6), (&mut sums.tools, 7)] {
            text(column)?.into_iter().for_each(|name| names.count(name, 1));
        }
        sums.masked += u64::from(row.get::<_, bool>(8)?);
        sums.denied_by_hooks += u64::from(row.get::<_, bool>(9)?);
        Ok(())
    }

    fn save(self, connection: &mut Connection) -> Result<()> {
        let now = Timestamp::now().0.timestamp();
        let mut periods: BTreeMap<(i64, i64, &str), Sums> = BTreeMap::new();
        for (tenant, minutes) in &self.minutes {
            for (minute, sums) in minutes {
                for span in [MINUTE, HOUR, DAY].into_iter().filter(|span| *minute >= span.oldest_kept(now)) {
                    periods.entry((span.seconds, span.start(*minute), tenant)).or_default().add(sums);
                }
            }
        }
        // Nothing else writes these rows, so they can be read and added up before the log is locked.
        let select = "SELECT sums FROM call_totals WHERE seconds = ? AND start = ? AND tenant = ?";
        for (key, sums) in &mut periods {
            let saved = connection.prepare_cached(select)?.query_row(*key, |row| row.get(0)).optional()?;
            saved.iter().for_each(|Json(saved)| sums.add(saved));
            sums.forget_rare_names();
        }
        let writing = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for ((seconds, start, tenant), sums) in periods {
            let replace = "REPLACE INTO call_totals VALUES (?, ?, ?, ?)";
            writing.prepare_cached(replace)?.execute((seconds, start, tenant, Json(sums)))?;
        }
        for span in [MINUTE, HOUR, DAY] {
            let expire = "DELETE FROM call_totals WHERE seconds = ? AND start < ?";
            writing.prepare_cached(expire)?.execute([span.seconds, span.oldest_kept(now)])?;
        }
        Follower::Totals.move_to(&writing, &self.end)?;
        Ok(writing.commit()?)
    }
}

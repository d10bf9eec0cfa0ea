//! Deletes the oldest Activities, in turns so short that calls hardly wait. New ones reuse their pages.

use std::time::{Duration, Instant};

use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use schemars::JsonSchema;
use serde::Serialize;

use super::Activities;
use super::position::Follower;
use crate::error::Result;
use crate::store::Keep;
use crate::time::Timestamp;

/// How long pruning holds the log at a time, and then leaves it to the calls.
const TURN: Duration = Duration::from_millis(3);
const PAUSE: Duration = Duration::from_millis(6);
const ROWS_AT_ONCE: u32 = 32;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Extent {
    /// What every tenant's Activities take up.
    pub activity_bytes: i64,
    /// When the oldest one that is kept began.
    pub oldest_activity: Option<Timestamp>,
}

#[derive(Default)]
pub struct Pruned {
    pub for_age: usize,
    pub for_size: usize,
}

impl Activities {
    pub async fn extent(&self) -> Result<Extent> {
        let measure = |connection: &Connection| {
            let oldest =
                connection.query_row("SELECT time FROM activities ORDER BY id", [], |row| row.get(0));
            Ok(Extent { activity_bytes: used_bytes(connection)?, oldest_activity: oldest.optional()? })
        };
        self.readers.read(measure).await
    }

    /// With `is_streamed`, an Activity that has yet to be sent is deleted only for want of room.
    pub async fn prune(&self, keep: Keep, is_streamed: bool) -> Result<Pruned> {
        let mut total = Pruned::default();
        loop {
            let turn = self.maintain(move |connection| take_turn(connection, keep, is_streamed)).await?;
            if turn.for_age + turn.for_size == 0 {
                return Ok(total);
            }
            total.for_age += turn.for_age;
            total.for_size += turn.for_size;
            tokio::time::sleep(PAUSE).await;
        }
    }
}

fn take_turn(connection: &mut Connection, keep: Keep, is_streamed: bool) -> Result<Pruned> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let started = Instant::now();
    let sent = if is_streamed { Follower::Stream.position(&transaction)?.done_to() } else { i64::MAX };
    let mut pruned = Pruned::default();
    loop {
        let (deleted, count) = match used_bytes(&transaction)? > keep.bytes() {
            true => (delete_oldest(&transaction, None, i64::MAX)?, &mut pruned.for_size),
            false => (delete_oldest(&transaction, Some(keep.cutoff()), sent)?, &mut pruned.for_age),
        };
        *count += deleted;
        if deleted == 0 || started.elapsed() >= TURN {
            transaction.commit()?;
            return Ok(pruned);
        }
    }
}

/// The newest always stays, or else its id would be given out again.
fn delete_oldest(connection: &Connection, before: Option<Timestamp>, up_to_id: i64) -> Result<usize> {
    let mut summaries = connection.prepare_cached(
        "DELETE FROM activities
         WHERE id IN (SELECT id FROM activities WHERE outcome != 'in_progress' ORDER BY id LIMIT ?1)
           AND (?2 IS NULL OR time < ?2) AND id <= ?3 AND id < (SELECT max(id) FROM activities)
         RETURNING id",
    )?;
    let ids = summaries.query_map((ROWS_AT_ONCE, before, up_to_id), |row| row.get(0))?;
    let ids = ids.collect::<rusqlite::Result<Vec<i64>>>()?;
    let mut details = connection.prepare_cached("DELETE FROM activity_details WHERE id = ?")?;
    ids.iter().try_for_each(|id| details.execute([id]).map(drop))?;
    Ok(ids.len())
}

fn used_bytes(connection: &Connection) -> rusqlite::Result<i64> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    Ok((pragma("page_count")? - pragma("freelist_count")?) * pragma("page_size")?)
}

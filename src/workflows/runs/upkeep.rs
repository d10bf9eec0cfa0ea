//! Forgetting runs, and what a restored backup needs.

use std::collections::HashMap;

use super::{Runs, State, rows};
use crate::error::Result;
use crate::store::{Db, Keep};
use crate::time::Timestamp;
use crate::workflows::{results, usage};

const MAX_BATCH: u32 = 200;
/// For what a row takes beside its data: its other columns, its indexes and its share of half-empty pages.
const ROW_OVERHEAD_BYTES: u32 = 512;

impl Runs {
    /// Deletes one batch of the runs that ended before `ended_before`, or of any ended ones while runs hold more than
    /// `max_bytes`, oldest first. Returns how many. A turn of a chat stays as long as its conversation, and a child as
    /// long as its parent may ask for it again.
    pub async fn prune(&self, ended_before: Timestamp, max_bytes: u64) -> Result<usize> {
        let choose = move |db: &Db<'_>| {
            let used = "SELECT (page_count - freelist_count) * page_size
                        FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
            let is_full = db.query_row(used, [], |row| row.get::<_, i64>(0))?.unsigned_abs() > max_bytes;
            let before = if is_full { Keep::cutoff_when_full().max(ended_before) } else { ended_before };
            let mut old = db.prepare_cached(
                "SELECT id FROM runs WHERE id < ? AND ended_at < ? AND conversation_id IS NULL AND NOT EXISTS (
                     SELECT 1 FROM runs AS parent WHERE parent.id = runs.parent_id AND parent.state != 'Completed'
                     AND (parent.conversation_id IS NULL OR parent.ended_at IS NULL)
                 ) ORDER BY id LIMIT ?",
            )?;
            Ok(old
                .query_map((rows::id_at(before), before, MAX_BATCH), |row| row.get(0))?
                .collect::<Result<_, _>>()?)
        };
        let ids: Vec<String> = self.0.ledger.read(choose).await?;
        if ids.is_empty() {
            return Ok(0);
        }
        // First, so that a crash leaves none that has no owner.
        self.forget_belongings(ids.clone()).await?;
        let delete = move |db: &Db<'_>| {
            for id in &ids {
                // It may have been retried meanwhile.
                if db
                    .prepare_cached("SELECT 1 FROM runs WHERE id = ? AND ended_at IS NOT NULL")?
                    .exists([id])?
                {
                    rows::delete(db, id)?;
                }
            }
            Ok(ids.len())
        };
        self.0.ledger.write(delete).await
    }

    /// About what the turns of each chat take up, by its id.
    pub async fn bytes_of_chats(&self) -> Result<HashMap<String, i64>> {
        let sums = "SELECT conversation_id, sum(length(sealed) + ?1
                        + (SELECT coalesce(sum(length(sealed) + ?1), 0) FROM journal WHERE run_id = runs.id))
                    FROM runs WHERE conversation_id IS NOT NULL GROUP BY conversation_id";
        let read = move |db: &Db<'_>| {
            Ok(db
                .prepare_cached(sums)?
                .query_map([ROW_OVERHEAD_BYTES], |row| row.try_into())?
                .collect::<Result<_, _>>()?)
        };
        self.0.ledger.read(read).await
    }

    /// Cancels and deletes the turns of a chat.
    pub async fn forget_conversation(&self, conversation_id: &str) -> Result<()> {
        let conversation_id = conversation_id.to_owned();
        let deleted = self.change(move |changes| {
            let mut ids = Vec::new();
            for turn in rows::select(changes.db, "conversation_id = ?", [conversation_id])? {
                let id = turn.run.id.clone();
                changes.cancel(turn)?;
                rows::delete(changes.db, &id)?;
                ids.push(id);
            }
            Ok(ids)
        });
        self.forget_belongings(deleted.await?).await
    }

    /// Deletes what the main database holds for these runs.
    async fn forget_belongings(&self, ids: Vec<String>) -> Result<()> {
        let forget = move |db: &Db<'_>| {
            ids.iter().try_for_each(|id| results::forget(db, id).and_then(|()| usage::forget_run(db, id)))
        };
        self.0.services.definitions.store().write(forget).await
    }
}

/// For a database that was restored from a backup: its runs may have gone on since, so none may go on by itself.
/// Returns how many there were.
pub fn fail_unfinished(db: &Db<'_>) -> Result<usize> {
    const REASON: &str = "This run was restored from a backup, and may have gone on after that was taken. A retry \
                          sends again whatever it sent since, so look at what it did first.";
    let mut unfinished = rows::select(db, "ended_at IS NULL", [])?;
    for row in &mut unfinished {
        row.end(State::Failed, Some(REASON.into()));
        rows::save(db, row)?;
    }
    Ok(unfinished.len())
}

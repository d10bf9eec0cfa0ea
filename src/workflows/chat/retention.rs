//! Forgetting the conversations that nobody has written in for longest.

use super::Chats;
use crate::error::Result;
use crate::store::{Db, Keep};
use crate::time::Timestamp;

impl Chats {
    /// Deletes whole conversations: those that have been idle for too long, and those that newer ones leave no room for.
    pub async fn prune(&self, keep: Keep) -> Result<()> {
        let of_turns = self.runs.bytes_of_chats().await?;
        let mut bytes = 0;
        for (id, used_at, own_bytes) in self.store().read(newest_first).await? {
            bytes += own_bytes + of_turns.get(&id).unwrap_or(&0);
            let cutoff = if bytes > keep.bytes() { Keep::cutoff_when_full() } else { keep.cutoff() };
            if used_at < cutoff && self.is_unused_since(&id, used_at).await? {
                self.delete(id).await?;
            }
        }
        Ok(())
    }

    /// Deleting many takes time, in which someone may come back to one.
    async fn is_unused_since(&self, id: &str, used_at: Timestamp) -> Result<bool> {
        let (query, row) =
            ("SELECT 1 FROM conversations WHERE id = ? AND updated_at = ?", (id.to_owned(), used_at));
        self.store().read(move |db| Ok(db.prepare_cached(query)?.exists(row)?)).await
    }
}

/// Each one's id, when it was last used, and what it takes up beside its turns.
fn newest_first(db: &Db<'_>) -> Result<Vec<(String, Timestamp, i64)>> {
    let mut select = db.prepare_cached(
        "SELECT id, updated_at,
                (SELECT coalesce(sum(length(sealed)), 0) FROM transcripts WHERE conversation_id = conversations.id)
              + (SELECT coalesce(sum(length(sealed)), 0) FROM large_results WHERE owner = conversations.id)
         FROM conversations ORDER BY updated_at DESC",
    )?;
    Ok(select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

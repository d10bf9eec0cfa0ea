//! Moves a busy database's write-ahead log into its file on another thread, so that its writer seldom waits for the disk.

use std::sync::mpsc;

use rusqlite::Connection;

/// How much the log grows between two checkpoints in the background.
const STEP_PAGES: i32 = 1024;
/// A log starts over only once a checkpoint has caught up, which one beside a busy writer never does. So from this
/// size on the writer does what is left itself.
const RESTART_BYTES: i32 = 32 * 1024 * 1024;

/// `helper` is a second connection to the database of `writer`. Its thread ends when `writer` is dropped.
pub(super) fn hand_over(writer: &mut Connection, helper: Connection) -> anyhow::Result<()> {
    let page_bytes: i32 = writer.pragma_query_value(None, "page_size", |row| row.get(0))?;
    let (bell, rung) = mpsc::sync_channel(1);
    // A checkpoint that fails loses nothing, and the next one covers for it. SQLite's own ignore errors too.
    std::thread::Builder::new().name("checkpoints".into()).spawn(move || {
        for () in rung {
            helper.execute_batch("PRAGMA wal_checkpoint(PASSIVE)").ok();
        }
    })?;
    let mut latest_step = 0;
    Ok(writer.wal_hook(Some(move |log: &mut rusqlite::hooks::Wal, pages: i32| {
        let step = pages / STEP_PAGES;
        if pages >= RESTART_BYTES / page_bytes {
            log.checkpoint().ok();
        } else if step > latest_step {
            bell.try_send(()).ok();
        }
        latest_step = step;
        Ok(())
    }))?)
}

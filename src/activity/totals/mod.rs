//! Calls added up by the minute, hour and day, so that an overview reads a few dozen rows however long the log is.
//!
//! The totals follow the log from behind: a call pays nothing for them, and each is counted once, when it has ended.

mod counting;
mod overview;
mod sums;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::Connection;

pub use self::overview::{Overview, Range};
use crate::error::Result;
use crate::store::{ACTIVITIES, DataDir};

const COUNTING_INTERVAL: Duration = Duration::from_secs(1);

const MINUTE: Span = Span { seconds: 60, kept: 2 * 60 };
const HOUR: Span = Span { seconds: 3600, kept: 8 * 24 };
const DAY: Span = Span { seconds: 86_400, kept: 32 };

/// A length of time that calls are added up by, and how many of the latest such periods are kept.
#[derive(Clone, Copy)]
struct Span {
    seconds: i64,
    kept: i64,
}

impl Span {
    /// The start of the period that `second` is in.
    fn start(self, second: i64) -> i64 {
        second - second.rem_euclid(self.seconds)
    }

    fn oldest_kept(self, now: i64) -> i64 {
        self.start(now) - self.kept * self.seconds
    }
}

#[derive(Clone)]
pub struct CallTotals(Arc<Mutex<Connection>>);

impl CallTotals {
    pub fn open(dir: &DataDir) -> Result<Self> {
        let _opening = dir.lock_for_opening()?;
        Ok(Self(Arc::new(ACTIVITIES.open(dir)?.into())))
    }

    pub async fn keep_counting(&self) {
        loop {
            // While the log cannot be written its own writer says so, and nothing is lost by waiting.
            let counted = self.with(counting::count_next).await;
            if !counted.inspect_err(|error| tracing::debug!("Cannot add up calls: {error}")).unwrap_or(false)
            {
                tokio::time::sleep(COUNTING_INTERVAL).await;
            }
        }
    }

    /// Counts the latest calls first, so that one that was just answered shows.
    pub async fn overview(&self, tenant: String, range: Option<Range>) -> Result<Overview> {
        self.with(move |connection| {
            counting::count_next(connection)?;
            overview::read(connection, &tenant, range)
        })
        .await
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = self.0.clone();
        tokio::task::spawn_blocking(move || work(&mut connection.lock())).await?
    }
}

//! Searching the log from its newest end. No filter has an index, which every call would pay for; so a search reads a
//! stretch of ids at a time, and when its time is up it says where to go on.

use std::time::{Duration, Instant};

use rusqlite::Connection;

use super::query::{self, Filter, Order, Recorded};
use crate::error::Result;

const IDS_AT_ONCE: i64 = 20_000;
const TIME_ALLOWED: Duration = Duration::from_millis(120);

pub struct Found {
    /// Newest first.
    pub activities: Vec<Recorded>,
    /// The id below which there may be more.
    pub rest: Option<i64>,
}

pub(super) fn search(
    connection: &Connection,
    mut filter: Filter,
    below: Option<i64>,
    limit: usize,
) -> Result<Found> {
    let started = Instant::now();
    let ends =
        "SELECT coalesce((SELECT min(id) FROM activities), 1), coalesce((SELECT max(id) FROM activities), 0)";
    let (oldest, newest): (i64, i64) =
        connection.prepare_cached(ends)?.query_row([], |row| row.try_into())?;
    let floor = filter.after.unwrap_or(0).clamp(oldest - 1, newest);
    let mut below = below.unwrap_or(i64::MAX).min(newest + 1);
    let mut activities = Vec::new();
    while below > floor + 1 {
        if started.elapsed() > TIME_ALLOWED {
            return Ok(Found { activities, rest: Some(below) });
        }
        let after = floor.max(below - 1 - IDS_AT_ONCE);
        filter.after = Some(after);
        // One more than the page holds tells whether there is another.
        let wanted = limit + 1 - activities.len();
        activities.extend(query::page(connection, &filter, Order::NewestFirst, Some(below), wanted)?);
        if activities.len() > limit {
            activities.truncate(limit);
            return Ok(Found { rest: activities.last().map(|last| last.id), activities });
        }
        below = after + 1;
    }
    Ok(Found { activities, rest: None })
}

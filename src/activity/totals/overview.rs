//! A tenant's calls over the last hour, day, week or month.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::DateTime;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::Serialize;

use super::sums::{Counts, Sums};
use super::{DAY, HOUR, MINUTE, Span};
use crate::error::Result;
use crate::store::{Json, text_enum};
use crate::time::Timestamp;

const TOP_NAMES: usize = 20;

text_enum! {
    #[schemars(rename = "OverviewRange")]
    pub enum Range {
        Hour = "hour",
        Day = "day",
        Week = "week",
        Month = "month",
    }
}

impl Range {
    /// The span that it is read from, the length of one of its periods in seconds, and their number.
    fn shape(self) -> (Span, i64, usize) {
        match self {
            Self::Hour => (MINUTE, MINUTE.seconds, 60),
            Self::Day => (HOUR, HOUR.seconds, 24),
            Self::Week => (HOUR, 6 * HOUR.seconds, 28),
            Self::Month => (DAY, DAY.seconds, 30),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    range: Range,
    total: Period,
    /// Oldest first. The last is still going on.
    periods: Vec<Period>,
    /// Of the calls whose outcome is `denied`, those that a hook refused.
    denied_by_hooks: u64,
    /// The calls in whose reply something was masked.
    masked: u64,
    tools: Vec<Ranked>,
    users: Vec<Ranked>,
    clients: Vec<Ranked>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "CallPeriod")]
struct Period {
    start: Timestamp,
    calls: u64,
    /// How many calls had each outcome.
    outcomes: BTreeMap<String, u64>,
    /// Of the calls that were forwarded, to within 3%.
    median_micros: Option<u64>,
    p95_micros: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RankedName")]
struct Ranked {
    name: String,
    calls: u64,
}

pub(super) fn read(connection: &Connection, tenant: &str, range: Option<Range>) -> Result<Overview> {
    if let Some(range) = range {
        return read_range(connection, tenant, range);
    }
    let (hour, day) =
        (read_range(connection, tenant, Range::Hour)?, read_range(connection, tenant, Range::Day)?);
    Ok(if hour.total.calls == day.total.calls { hour } else { day })
}

fn read_range(connection: &Connection, tenant: &str, range: Range) -> Result<Overview> {
    let (span, length, count) = range.shape();
    let end = (Timestamp::now().0.timestamp() / length + 1) * length;
    let first = end - length * count as i64;
    let mut select = connection.prepare_cached(
        "SELECT sums FROM call_totals WHERE seconds = ? AND start >= ? AND start < ? AND tenant = ?",
    )?;
    let (mut total, mut periods) = (Sums::default(), Vec::with_capacity(count));
    for start in (first..end).step_by(length as usize) {
        let mut period = Sums::default();
        for sums in select.query_map((span.seconds, start, start + length, tenant), |row| row.get(0))? {
            let Json(sums) = sums?;
            period.add(&sums);
        }
        total.add(&period);
        periods.push(Period::new(start, &period));
    }
    Ok(Overview {
        range,
        total: Period::new(first, &total),
        periods,
        denied_by_hooks: total.denied_by_hooks,
        masked: total.masked,
        tools: top(total.tools),
        users: top(total.users),
        clients: top(total.clients),
    })
}

impl Period {
    fn new(start: i64, sums: &Sums) -> Self {
        Self {
            start: Timestamp(DateTime::UNIX_EPOCH) + Duration::from_secs(start.unsigned_abs()),
            calls: sums.outcomes.total(),
            outcomes: sums.outcomes.0.clone().into_iter().collect(),
            median_micros: sums.durations.percentile(50),
            p95_micros: sums.durations.percentile(95),
        }
    }
}

fn top(names: Counts) -> Vec<Ranked> {
    let mut ranked: Vec<_> = names.0.into_iter().map(|(name, calls)| Ranked { name, calls }).collect();
    ranked.sort_unstable_by(|a, b| (b.calls, &a.name).cmp(&(a.calls, &b.name)));
    ranked.truncate(TOP_NAMES);
    ranked
}

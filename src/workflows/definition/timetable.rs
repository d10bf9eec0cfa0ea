//! The times of a cron expression in a time zone.
//!
//! A fixed time that the clocks skip comes right after the gap, and one that they repeat comes once. An interval,
//! such as `*/15 * * * *`, follows real time.

use chrono::{SubsecRound, Utc};
use chrono_tz::{TZ_VARIANTS, Tz};
use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Year};

use crate::error::{Error, Result};
use crate::time::Timestamp;

const MAX_CRON_CHARS: usize = 500;

pub struct Timetable {
    cron: Cron,
    zone: Tz,
}

impl Timetable {
    pub fn new(cron: &str, time_zone: &str) -> Result<Self> {
        super::check_length("cron", cron, MAX_CRON_CHARS)?;
        let parser = CronParser::builder()
            .fixed_time_rule(FixedTimeRule::NoWildcard)
            .year(Year::Disallowed)
            .sloppy_ranges(true)
            .build();
        let cron = parser.parse(cron).map_err(|error| {
            let shape = "Give the minute, hour, day, month and weekday, as in `0 9 * * MON-FRI`";
            Error::field("cron", format!("{shape}. {error}"))
        })?;
        let zone = TZ_VARIANTS.into_iter().find(|zone| zone.name().eq_ignore_ascii_case(time_zone));
        let zone =
            zone.ok_or_else(|| Error::field("timeZone", "Give a time zone's name, such as Europe/Berlin."))?;
        Ok(Self { cron, zone })
    }

    /// In English, such as "At 09:00, on Monday".
    pub fn describe(&self) -> String {
        self.cron.describe()
    }

    /// Its times from just after `time`.
    pub fn after(&self, time: Timestamp) -> impl Iterator<Item = Timestamp> {
        let start = time.0.trunc_subsecs(0).with_timezone(&self.zone);
        self.cron.iter_after(start).map(|next| Timestamp(next.with_timezone(&Utc)))
    }

    /// The last of its times that is after `since` and not after `now`.
    pub fn last_between(&self, since: Timestamp, now: Timestamp) -> Option<Timestamp> {
        let end = now.0.trunc_subsecs(0).with_timezone(&self.zone);
        let last = Timestamp(self.cron.find_previous_occurrence(&end, true).ok()?.with_timezone(&Utc));
        (last > since).then_some(last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Timestamp {
        text.parse().unwrap()
    }

    /// The times that a server finds due when it looks every ten minutes for a day.
    fn due(cron: &str, from: &str) -> Vec<Timestamp> {
        let timetable = Timetable::new(cron, "europe/berlin").unwrap();
        let (mut since, mut due) = (at(from), Vec::new());
        for now in (1..=144).map(|look| at(from) + std::time::Duration::from_secs(look * 600)) {
            if let Some(time) = timetable.last_between(since, now) {
                due.push(time);
                since = time;
            }
        }
        assert_eq!(due, timetable.after(at(from)).take(due.len()).collect::<Vec<_>>());
        due
    }

    #[test]
    fn a_fixed_time_comes_once_on_the_days_that_the_clocks_change() {
        assert_eq!(due("30 2 * * *", "2027-03-27T12:00:00Z"), [at("2027-03-28T01:00:00Z")]);
        assert_eq!(due("30 2 * * *", "2027-10-30T12:00:00Z"), [at("2027-10-31T00:30:00Z")]);
        assert_eq!(due("30 2,14 * * *", "2027-10-30T12:00:00Z").len(), 2);
    }

    #[test]
    fn an_interval_follows_real_time() {
        assert_eq!(due("0 * * * *", "2027-03-27T12:00:00Z").len(), 24);
        assert_eq!(due("0 * * * *", "2027-10-30T12:00:00Z").len(), 24);
    }
}

//! What is kept about the calls of one period. Any two can be added, and none grows with the number of calls.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

/// Of tools, of users and of clients, in one period.
const MAX_NAMES: usize = 500;
/// So a bucket is 4% wide.
const BUCKETS_PER_DOUBLING: f64 = 16.0;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Sums {
    pub outcomes: Counts,
    pub denied_by_hooks: u64,
    pub masked: u64,
    pub durations: Histogram,
    pub tools: Counts,
    pub users: Counts,
    pub clients: Counts,
}

impl Sums {
    pub fn add(&mut self, other: &Self) {
        self.denied_by_hooks += other.denied_by_hooks;
        self.masked += other.masked;
        self.durations.add(&other.durations);
        self.outcomes.add(&other.outcomes);
        self.tools.add(&other.tools);
        self.users.add(&other.users);
        self.clients.add(&other.clients);
    }

    pub fn forget_rare_names(&mut self) {
        for names in [&mut self.tools, &mut self.users, &mut self.clients] {
            names.keep_commonest(MAX_NAMES);
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Counts(pub HashMap<String, u64>);

impl Counts {
    pub fn count(&mut self, name: &str, times: u64) {
        match self.0.get_mut(name) {
            Some(count) => *count += times,
            None => drop(self.0.insert(name.to_owned(), times)),
        }
    }

    fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, times)| self.count(name, *times));
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    /// Misra and Gries's summary: all pay for those that are dropped, so that a busy name that comes late still gets
    /// in. No count falls short by more than the calls divided by `limit`.
    fn keep_commonest(&mut self, limit: usize) {
        if self.0.len() <= limit {
            return;
        }
        let mut counts: Vec<u64> = self.0.values().copied().collect();
        let toll = *counts.select_nth_unstable_by(limit, |a, b| b.cmp(a)).1;
        self.0.retain(|_, count| {
            *count = count.saturating_sub(toll);
            *count > 0
        });
    }
}

/// Microseconds, on a logarithmic scale.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Histogram(BTreeMap<u16, u64>);

impl Histogram {
    pub fn count(&mut self, micros: i64) {
        let bucket = ((micros.max(1) as f64).log2() * BUCKETS_PER_DOUBLING).round();
        *self.0.entry(bucket as u16).or_default() += 1;
    }

    fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(bucket, count)| *self.0.entry(*bucket).or_default() += count);
    }

    /// None if it is empty.
    pub fn percentile(&self, percent: u64) -> Option<u64> {
        let rank = (self.0.values().sum::<u64>() * percent).div_ceil(100);
        let mut passed = 0;
        let (bucket, _) = self.0.iter().find(|(_, count)| {
            passed += **count;
            passed >= rank
        })?;
        Some((f64::from(*bucket) / BUCKETS_PER_DOUBLING).exp2().round() as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_within_three_percent() {
        let mut durations = Histogram::default();
        assert_eq!(durations.percentile(50), None);
        (1..=10_000).for_each(|micros| durations.count(micros));
        assert!(durations.percentile(50).unwrap().abs_diff(5000) < 150);
        assert!(durations.percentile(95).unwrap().abs_diff(9500) < 285);
    }

    #[test]
    fn a_busy_name_that_comes_late_displaces_earlier_ones() {
        let mut names = Counts::default();
        ["a", "b", "c"].iter().for_each(|name| names.count(name, 5));
        for _ in 0..50 {
            names.count("late", 1);
            names.keep_commonest(3);
        }
        assert_eq!(names.0, HashMap::from([("late".into(), 45)]));
    }
}

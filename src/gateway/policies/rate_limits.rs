//! Rate limits, counted exactly: no period, wherever it starts, has more calls than the limit.
//!
//! The counts are in memory, so a restart clears them. A refused call does not count.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Match;
use crate::catalog::Per;
use crate::gateway::subject::Subject;

const FIRST_SWEEP_AT: usize = 1024;

/// A policy, a tenant, and whose calls within it.
type Key = (String, String, String);

#[derive(Default)]
pub struct RateLimits(Mutex<Windows>);

#[derive(Default)]
pub(super) struct Windows {
    /// When each counted call stops counting, soonest first.
    by_key: HashMap<Key, VecDeque<Instant>>,
    size_after_sweep: usize,
}

impl RateLimits {
    /// Counts the call against all of `limits` or, if one is full, against none.
    pub(super) fn admit<'m, 'p>(
        &self,
        limits: impl Iterator<Item = &'m Match<'p>>,
        subject: Subject<'_>,
        now: Instant,
        counts: bool,
    ) -> Result<(), (&'m Match<'p>, Duration)> {
        let limits: Vec<(&Match<'_>, Key)> = limits.map(|found| (found, key(found, subject))).collect();
        if limits.is_empty() {
            return Ok(());
        }
        let mut windows = self.0.lock();
        let waits = limits
            .iter()
            .filter_map(|(found, key)| Some((*found, windows.wait(key, found.policy.limit?, now)?)));
        if let Some(longest) = waits.max_by_key(|(_, wait)| *wait) {
            return Err(longest);
        }
        for (found, key) in limits.into_iter().filter(|_| counts) {
            windows.count(key, now + found.policy.period(), now);
        }
        Ok(())
    }
}

/// Tenants never share a count, even under a shared policy.
fn key(found: &Match<'_>, subject: Subject<'_>) -> Key {
    let principal = &subject.caller.principal;
    let whose = match found.policy.per.unwrap_or(Per::User) {
        Per::User => &principal.id,
        Per::Tenant => "",
        // What a client calls itself is its own choice, so without an OAuth client the user stands in.
        Per::Client => principal.client_id.as_ref().unwrap_or(&principal.id),
        Per::Tool => subject.tool.map_or(&subject.resource.id, |tool| &tool.id),
    };
    (found.policy.id.clone(), principal.tenant.clone(), whose.to_owned())
}

impl Windows {
    /// How long until there is room, if there is none now.
    pub fn wait(&mut self, key: &Key, limit: u32, now: Instant) -> Option<Duration> {
        let window = self.by_key.get_mut(key)?;
        window.drain(..window.partition_point(|end| *end <= now));
        window.iter().nth_back(limit as usize - 1).map(|end| *end - now)
    }

    pub fn count(&mut self, key: Key, end: Instant, now: Instant) {
        self.by_key.entry(key).or_default().push_back(end);
        if self.by_key.len() > FIRST_SWEEP_AT.max(2 * self.size_after_sweep) {
            self.by_key.retain(|_, window| window.back().is_some_and(|last| *last > now));
            self.size_after_sweep = self.by_key.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_returns_as_each_call_leaves_the_period() {
        let (mut windows, key, start) = (Windows::default(), Key::default(), Instant::now());
        let at = |seconds: u64| start + Duration::from_secs(seconds);
        for second in [0, 10] {
            assert_eq!(windows.wait(&key, 2, at(second)), None);
            windows.count(key.clone(), at(second + 60), at(second));
        }

        assert_eq!(windows.wait(&key, 2, at(59)), Some(Duration::from_secs(1)));
        assert_eq!(windows.wait(&key, 1, at(59)), Some(Duration::from_secs(11)));
        assert_eq!(windows.wait(&key, 2, at(60)), None);
    }

    #[test]
    fn idle_callers_are_forgotten() {
        let (mut windows, start) = (Windows::default(), Instant::now());
        for second in 0..10_000 {
            let now = start + Duration::from_secs(second);
            windows.count(
                (second.to_string(), String::new(), String::new()),
                now + Duration::from_secs(5),
                now,
            );
        }
        assert!(windows.by_key.len() <= FIRST_SWEEP_AT);
    }
}

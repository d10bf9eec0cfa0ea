//! Limits on wrong guesses, in a table of fixed size.
//!
//! Keys are hashed into the table and never evicted, so a flood of made-up names can neither grow it nor
//! clear someone's count. A name is throttled alike whether or not it exists.

use std::hash::{BuildHasher, Hash, RandomState};
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::error::{Error, Result};

const SLOTS: usize = 1 << 16;

/// So many guesses at once, and then one for each interval.
#[derive(Clone, Copy, Hash)]
struct Limit {
    burst: u32,
    interval: Duration,
}

const BY_NAME_AND_ADDRESS: Limit = Limit { burst: 10, interval: Duration::from_secs(60) };
/// Looser than the above, so that no single address can lock someone out.
const BY_NAME: Limit = Limit { burst: 50, interval: Duration::from_secs(20) };
const BY_ADDRESS: Limit = Limit { burst: 100, interval: Duration::from_secs(2) };
/// Three codes in a million are right, so whoever has the password still needs years.
const CODES_BY_USER: Limit = Limit { burst: 5, interval: Duration::from_secs(300) };
/// Each makes Toolgate send requests to the provider.
const PROVIDER_BY_ADDRESS: Limit = Limit { burst: 300, interval: Duration::from_millis(500) };

#[derive(Default)]
pub struct Throttle {
    hasher: RandomState,
    /// When each slot will have no guesses against it. Allocated at first use.
    clear_at: Mutex<Vec<Instant>>,
}

/// A guess, counted before it is checked so that parallel ones cannot slip past the limit.
pub struct Guess<'a> {
    throttle: &'a Throttle,
    slots: Vec<(usize, Limit)>,
}

impl Throttle {
    /// A network that `is_familiar` to the user is spared the count that strangers can run up from anywhere.
    pub fn password(
        &self,
        tenant: &str,
        name: &str,
        ip: Option<IpAddr>,
        is_familiar: bool,
    ) -> Result<Guess<'_>> {
        let (name, network) = ((tenant, name.to_ascii_lowercase()), ip.map(network));
        let mut slots =
            vec![self.slot(BY_NAME_AND_ADDRESS, (&name, network)), self.slot(BY_ADDRESS, network)];
        slots.extend((!is_familiar).then(|| self.slot(BY_NAME, &name)));
        self.count(slots, Instant::now())
    }

    pub fn code(&self, user_id: &str) -> Result<Guess<'_>> {
        self.count(vec![self.slot(CODES_BY_USER, user_id)], Instant::now())
    }

    pub fn provider(&self, ip: Option<IpAddr>) -> Result<()> {
        self.count(vec![self.slot(PROVIDER_BY_ADDRESS, ip.map(network))], Instant::now()).map(drop)
    }

    fn slot(&self, limit: Limit, key: impl Hash) -> (usize, Limit) {
        (self.hasher.hash_one((limit, key)) as usize % SLOTS, limit)
    }

    fn count(&self, slots: Vec<(usize, Limit)>, now: Instant) -> Result<Guess<'_>> {
        let mut clear_at = self.clear_at.lock();
        clear_at.resize(SLOTS, now);
        let wait = |&(slot, limit): &(usize, Limit)| {
            clear_at[slot].saturating_duration_since(now + limit.interval * (limit.burst - 1))
        };
        if let Some(wait) = slots.iter().map(wait).max().filter(|wait| !wait.is_zero()) {
            let seconds = wait.as_secs() + 1;
            return Err(Error::Throttled(format!("Too many attempts. Try again in {seconds} seconds.")));
        }
        for &(slot, limit) in &slots {
            clear_at[slot] = clear_at[slot].max(now) + limit.interval;
        }
        Ok(Guess { throttle: self, slots })
    }
}

impl Guess<'_> {
    pub fn was_right(self) {
        let mut clear_at = self.throttle.clear_at.lock();
        self.slots.iter().for_each(|&(slot, limit)| clear_at[slot] -= limit.interval);
    }
}

/// One IPv6 customer has a whole /64.
pub fn network(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_guesses_run_out_and_come_back_one_at_a_time() {
        for (limit, burst, millis) in [
            (BY_NAME_AND_ADDRESS, 10, 60_000),
            (BY_NAME, 50, 20_000),
            (BY_ADDRESS, 100, 2000),
            (CODES_BY_USER, 5, 300_000),
            (PROVIDER_BY_ADDRESS, 300, 500),
        ] {
            let (throttle, start) = (Throttle::default(), Instant::now());
            let guess = |millis| throttle.count(vec![(0, limit)], start + Duration::from_millis(millis));
            let allowed = |millis| (0..1000).filter(|_| guess(millis).is_ok()).count();
            (0..1000).for_each(|_| guess(0).unwrap().was_right());
            assert_eq!([0, millis - 1, millis, 86_400_000].map(allowed), [burst, 0, 1, burst]);
        }
    }

    #[test]
    fn one_network_shares_a_count_and_cannot_lock_out_another() {
        let throttle = Throttle::default();
        let guess = |ip: &str| throttle.password("default", "ada", ip.parse().ok(), false).is_ok();

        assert_eq!((0..100).filter(|host| guess(&format!("2001:db8::{host}"))).count(), 10);
        assert!(guess("2001:db8:0:1::1"));
    }
}

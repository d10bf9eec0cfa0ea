//! Remembers signed messages that are good only once, for as long as they would otherwise be accepted.

use std::collections::BTreeSet;

use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::store::sha256;
use crate::time::Timestamp;

/// Past this, messages are refused: forgetting one would let it be replayed.
const MAX_REMEMBERED: usize = 1_000_000;

/// A DPoP proof or a client assertion. Times are seconds since 1970.
#[derive(Clone, Copy)]
pub struct SingleUse {
    digest: [u8; 32],
    issued_at: Option<i64>,
    accepted_until: i64,
}

impl SingleUse {
    pub fn new(signer: &str, id: &str, issued_at: Option<i64>, accepted_until: i64) -> Self {
        Self { digest: sha256(format!("{signer} {id}")), issued_at, accepted_until }
    }
}

pub struct Replays {
    /// What is older may have been spent before a restart.
    since: i64,
    /// The end comes first, so that the oldest are the first. It is signed, so a replay has the same.
    spent: Mutex<BTreeSet<(i64, [u8; 32])>>,
}

impl Default for Replays {
    fn default() -> Self {
        Self { since: Timestamp::now().0.timestamp(), spent: Mutex::default() }
    }
}

impl Replays {
    /// Call it only for someone who is otherwise authenticated, so that strangers use up no room.
    pub fn spend(&self, noun: &str, message: SingleUse) -> Result<()> {
        let mut spent = self.spent.lock();
        let now = Timestamp::now().0.timestamp();
        while spent.first().is_some_and(|(until, _)| *until < now) {
            spent.pop_first();
        }
        if spent.len() >= MAX_REMEMBERED {
            return Err(Error::Unavailable(format!("Too many {noun}s are in use. Try again in a minute.")));
        }
        let is_forgotten =
            message.accepted_until < now || message.issued_at.is_some_and(|at| at < self.since);
        if is_forgotten || !spent.insert((message.accepted_until, message.digest)) {
            return Err(Error::Unauthenticated(format!("The {noun} is old or used. Sign a new one.")));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_signed_before_a_restart_counts_as_spent() {
        let replays = Replays::default();
        let issued = |at| SingleUse::new("key", "1", Some(at), at + 600);

        assert!(replays.spend("proof", issued(replays.since - 1)).is_err());
        assert!(replays.spend("proof", issued(replays.since)).is_ok());
    }
}

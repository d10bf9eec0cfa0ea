//! Bounds how many of something are held at once, by each user and by all.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

pub struct Quota {
    /// What is counted, in the plural.
    things: &'static str,
    for_each_user: usize,
    in_all: usize,
    held: Arc<Mutex<Held>>,
}

#[derive(Default)]
struct Held {
    total: usize,
    by_user: HashMap<String, usize>,
}

/// Counts as one until it is dropped.
pub struct Share {
    held: Arc<Mutex<Held>>,
    user_id: String,
}

impl Quota {
    pub fn new(things: &'static str, for_each_user: usize, in_all: usize) -> Self {
        Self { things, for_each_user, in_all, held: Arc::default() }
    }

    /// The error says what the limits are.
    pub fn take(&self, user_id: &str) -> Result<Share, String> {
        let Self { things, for_each_user, in_all, .. } = self;
        let mut held = self.held.lock();
        if held.total >= *in_all || held.by_user.get(user_id) >= Some(for_each_user) {
            return Err(format!(
                "There are too many {things}: the limit is {for_each_user} for each user and {in_all} in all."
            ));
        }
        held.total += 1;
        *held.by_user.entry(user_id.to_owned()).or_default() += 1;
        Ok(Share { held: self.held.clone(), user_id: user_id.to_owned() })
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut held = self.held.lock();
        held.total -= 1;
        if let Some(count @ 2..) = held.by_user.remove(&self.user_id) {
            held.by_user.insert(std::mem::take(&mut self.user_id), count - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quota_is_full_for_one_user_and_then_for_all_until_a_share_is_dropped() {
        let quota = Quota::new("seats", 2, 3);
        let _anns = ["ann", "ann"].map(|user| quota.take(user).unwrap());
        assert!(quota.take("ann").is_err());

        let bobs = quota.take("bob").unwrap();
        assert!(quota.take("cy").err().unwrap().contains("2 for each user and 3 in all"));
        drop(bobs);
        assert!(quota.take("cy").is_ok());
    }
}

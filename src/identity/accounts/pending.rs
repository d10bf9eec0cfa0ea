//! Sign-ins that are half done. Each can be finished only by the browser that began it.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::store::{Secret, sha256};

const LIFETIME: Duration = Duration::from_mins(10);
/// Past this, some are forgotten, and those people start again.
const MAX_PENDING: usize = 4096;

pub struct Pending<T>(quick_cache::sync::Cache<[u8; 32], (Instant, T)>);

impl<T: Clone> Default for Pending<T> {
    fn default() -> Self {
        Self(quick_cache::sync::Cache::new(MAX_PENDING))
    }
}

impl<T: Clone> Pending<T> {
    /// `browser` is the visitor's cookie.
    pub fn put(&self, browser: &Secret, ticket: &Secret, value: T) {
        self.0.insert(key(browser, ticket), (Instant::now(), value));
    }

    pub fn get(&self, browser: &Secret, ticket: &Secret) -> Result<T> {
        unexpired(self.0.get(&key(browser, ticket)))
    }

    pub fn take(&self, browser: &Secret, ticket: &Secret) -> Result<T> {
        unexpired(self.0.remove(&key(browser, ticket)).map(|(_, entry)| entry))
    }
}

fn key(browser: &Secret, ticket: &Secret) -> [u8; 32] {
    sha256([sha256(browser.expose()), sha256(ticket.expose())].concat())
}

fn unexpired<T>(entry: Option<(Instant, T)>) -> Result<T> {
    let gone =
        || Error::NotFound("This sign-in has expired, or began in another browser. Start again.".into());
    entry.filter(|(since, _)| since.elapsed() < LIFETIME).map(|(_, value)| value).ok_or_else(gone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_in_is_finished_within_ten_minutes_or_not_at_all() {
        let begun = |seconds| Some((Instant::now().checked_sub(Duration::from_secs(seconds)).unwrap(), ()));
        assert!(unexpired(begun(590)).is_ok() && unexpired(begun(601)).is_err());
    }
}

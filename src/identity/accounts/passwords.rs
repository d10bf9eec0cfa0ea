//! Password hashes: argon2id, off the async threads, and only a few at a time.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::anyhow;
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use crate::error::{Error, Result};
use crate::store::{Db, Secret};

const LENGTH: RangeInclusive<usize> = 12..=1024;
/// Each takes 19 MiB and a core.
const MAX_RUNNING: usize = 2;
const MAX_WAITING: usize = 128;

pub(super) struct Hasher {
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Default for Hasher {
    fn default() -> Self {
        Self { running: Arc::new(Semaphore::new(MAX_RUNNING)), waiting: Semaphore::new(MAX_WAITING) }
    }
}

impl Hasher {
    /// Hashes a password that someone has chosen, if it is long enough.
    pub async fn hash_new(&self, password: Secret) -> Result<String> {
        if !LENGTH.contains(&password.expose().chars().count()) {
            let (min, max) = LENGTH.into_inner();
            return Err(Error::field("password", format!("Choose a password of {min} to {max} characters.")));
        }
        self.run(move || hash(&password)).await
    }

    /// Takes as long without a hash as with one, so that the time does not tell who exists.
    pub async fn verify(&self, password: Secret, stored: Option<String>) -> Result<bool> {
        self.run(move || {
            let Some(stored) = stored else { return hash(&password).map(|_| false) };
            let stored =
                PasswordHash::new(&stored).map_err(|error| anyhow!("a password hash is damaged: {error}"))?;
            Ok(Argon2::default().verify_password(password.expose().as_bytes(), &stored).is_ok())
        })
        .await
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let busy = |_| Error::Unavailable("Too many people are signing in. Try again in a moment.".into());
        let _place = self.waiting.try_acquire().map_err(busy)?;
        let turn = self.running.clone().acquire_owned().await.expect("the semaphore is never closed");
        // The turn goes with the work, which runs on even if the client leaves.
        tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work()
        })
        .await?
    }
}

fn hash(password: &Secret) -> Result<String> {
    let hash = Argon2::default().hash_password(password.expose().as_bytes());
    Ok(hash.map_err(|error| anyhow!("cannot hash a password: {error}"))?.to_string())
}

pub(super) fn stored(db: &Db<'_>, user_id: &str) -> Result<Option<String>> {
    Ok(db.query_row("SELECT password_hash FROM users WHERE id = ?", [user_id], |row| row.get(0))?)
}

/// Also ends every session of the user but `keep`.
pub(super) fn replace(db: &Db<'_>, user_id: &str, hash: &str, keep: Option<&str>) -> Result<()> {
    db.execute("UPDATE users SET password_hash = ? WHERE id = ?", [hash, user_id])?;
    super::sessions::end_all(db, user_id, keep)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn one_password_more_than_may_wait_is_refused_at_once() {
        let hasher = Hasher::default();
        let _no_turns = hasher.running.acquire_many(2).await.unwrap();
        let mut waiting: Vec<_> = (0..128).map(|_| Box::pin(hasher.run(|| Ok(())))).collect();
        assert!(waiting.iter_mut().all(|hash| futures_util::FutureExt::now_or_never(hash).is_none()));

        assert!(matches!(hasher.run(|| Ok(())).await, Err(Error::Unavailable(_))));
    }
}

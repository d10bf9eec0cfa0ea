//! One server's sessions or processes: one for each client, bounded in number, and ended when idle.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::backoff::Backoff;
use super::connection::Connection;
use super::notices::Owner;
use super::wire::{Capabilities, Era};
use crate::catalog::Resource;
use crate::sources::{Code, Failure};

const PROCESSES: Limits = Limits { for_each_user: 8, in_all: 128, idle: Duration::from_secs(10 * 60) };
const SESSIONS: Limits = Limits { for_each_user: 256, in_all: 10_000, idle: Duration::from_secs(30 * 60) };
const SWEEP_PERIOD: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
struct Limits {
    for_each_user: usize,
    in_all: usize,
    idle: Duration,
}

/// Clients without a session of their own share one with those of their user that are like them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub owner: Owner,
    pub session: Option<u128>,
    pub capabilities: Capabilities,
    pub era: Era,
}

/// Locked while it connects, which holds up only the same client.
#[derive(Default)]
pub struct Slot {
    pub connection: Option<Arc<Connection>>,
    pub restarts: Backoff,
}

struct Entry {
    slot: Arc<tokio::sync::Mutex<Slot>>,
    used_at: Instant,
}

type Entries = Mutex<HashMap<Key, Entry>>;

pub struct Pool {
    entries: Arc<Entries>,
    limits: Limits,
}

impl Entry {
    fn is_busy(&self) -> bool {
        let is_held = |slot: &Slot| slot.connection.as_ref().is_some_and(|held| Arc::strong_count(held) > 1);
        Arc::strong_count(&self.slot) > 1 || self.slot.try_lock().is_ok_and(|slot| is_held(&slot))
    }
}

impl Pool {
    pub fn new(resource: &Resource) -> Self {
        let limits = if resource.command.is_some() { PROCESSES } else { SESSIONS };
        let entries = Arc::default();
        tokio::spawn(sweep(Arc::downgrade(&entries), limits.idle));
        Self { entries, limits }
    }

    pub fn slot(&self, key: Key) -> Result<Arc<tokio::sync::Mutex<Slot>>, Failure> {
        let mut entries = self.entries.lock();
        if !entries.contains_key(&key) {
            make_room(&mut entries, self.limits.for_each_user, |other| other.owner == key.owner)?;
            make_room(&mut entries, self.limits.in_all, |_| true)?;
        }
        let entry =
            entries.entry(key).or_insert_with(|| Entry { slot: Arc::default(), used_at: Instant::now() });
        entry.used_at = Instant::now();
        Ok(entry.slot.clone())
    }

    pub fn of_session(&self, session: u128) -> Option<Arc<Connection>> {
        let entries = self.entries.lock();
        let (_, entry) = entries.iter().find(|(key, _)| key.session == Some(session))?;
        entry.slot.try_lock().ok()?.connection.clone()
    }

    pub fn end_session(&self, session: u128) {
        self.entries.lock().retain(|key, _| key.session != Some(session));
    }
}

/// Keeps the entries that `counts` below `limit`, by ending the one that has been idle longest.
fn make_room(
    entries: &mut HashMap<Key, Entry>,
    limit: usize,
    counts: impl Fn(&Key) -> bool,
) -> Result<(), Failure> {
    if entries.keys().filter(|key| counts(key)).count() < limit {
        return Ok(());
    }
    let idle = entries.iter().filter(|(key, entry)| counts(key) && !entry.is_busy());
    let oldest = idle.min_by_key(|(_, entry)| entry.used_at).map(|(key, _)| key.clone());
    oldest.and_then(|key| entries.remove(&key)).map(drop).ok_or_else(|| {
        Failure::new(
            Code::Unavailable,
            format!("All {limit} connections allowed to this server are busy. Try later."),
        )
    })
}

async fn sweep(entries: Weak<Entries>, idle: Duration) {
    loop {
        tokio::time::sleep(SWEEP_PERIOD).await;
        let Some(entries) = entries.upgrade() else { return };
        entries.lock().retain(|_, entry| {
            if entry.is_busy() {
                entry.used_at = Instant::now();
            }
            entry.used_at.elapsed() < idle
        });
    }
}

//! Locks by name, which exist only while someone holds or awaits them.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::{Mutex, OwnedMutexGuard};

#[derive(Default)]
pub(super) struct Turns(parking_lot::Mutex<HashMap<Vec<u8>, Weak<Mutex<()>>>>);

impl Turns {
    pub async fn wait(&self, name: &[u8]) -> OwnedMutexGuard<()> {
        self.lock_named(name).lock_owned().await
    }

    fn lock_named(&self, name: &[u8]) -> Arc<Mutex<()>> {
        let mut locks = self.0.lock();
        if let Some(lock) = locks.get(name).and_then(Weak::upgrade) {
            return lock;
        }
        if locks.len() == locks.capacity() {
            locks.retain(|_, lock| lock.strong_count() > 0);
        }
        let lock = Arc::default();
        locks.insert(name.to_owned(), Arc::downgrade(&lock));
        lock
    }
}

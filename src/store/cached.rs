//! Immutable in-memory snapshots that are never older than the last acknowledged change.
//!
//! Each snapshot has a file whose length counts its changes. Any process lengthens it after a commit, and
//! a reader compares it on every use: one `lseek`, and no query.

use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::sync::Arc;

use arc_swap::ArcSwapOption;

use super::{Db, Store};
use crate::error::Result;

pub trait Load: Sized + Send + Sync + 'static {
    const NAME: &str;

    /// `previous` is there so that what has not changed need not be read again.
    fn load(db: &Db<'_>, previous: Option<&Self>) -> Result<Self>;
}

pub struct Cached<T>(Arc<Shared<T>>);

struct Shared<T> {
    store: Store,
    counter: File,
    loaded: ArcSwapOption<Loaded<T>>,
    /// See [`Cached::change_much`].
    prepared: ArcSwapOption<T>,
    loading: tokio::sync::Mutex<()>,
}

struct Loaded<T> {
    revision: u64,
    snapshot: Arc<T>,
}

impl<T> Clone for Cached<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Load> Cached<T> {
    pub fn new(store: &Store) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            counter: store.dir.open_file(&format!("{}.revision", T::NAME))?,
            store: store.clone(),
            loaded: ArcSwapOption::empty(),
            prepared: ArcSwapOption::empty(),
            loading: tokio::sync::Mutex::new(()),
        })))
    }

    pub fn store(&self) -> &Store {
        &self.0.store
    }

    pub async fn current(&self) -> Result<Arc<T>> {
        match self.0.loaded_at(self.0.revision()?) {
            Some(snapshot) => Ok(snapshot),
            None => Box::pin(self.reload()).await,
        }
    }

    /// Runs `change` atomically. Every later [`Self::current`], in any process, reflects it.
    pub async fn change<R: Send + 'static>(
        &self,
        change: impl FnOnce(&Db<'_>) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        self.commit(move |db| Ok((change(db)?, None))).await
    }

    /// The same for a change that takes long to load. Readers wait for a load once the change is committed, so this
    /// loads it before, and leaves them only the check that nothing else has changed.
    pub async fn change_much<R: Send + 'static>(
        &self,
        change: impl FnOnce(&Db<'_>) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        let loaded = self.0.loaded.load_full();
        self.commit(move |db| {
            let result = change(db)?;
            Ok((result, loaded.map(|loaded| T::load(db, Some(&loaded.snapshot))).transpose()?))
        })
        .await
    }

    async fn commit<R: Send + 'static>(
        &self,
        change: impl FnOnce(&Db<'_>) -> Result<(R, Option<T>)> + Send + 'static,
    ) -> Result<R> {
        let shared = self.0.clone();
        let count = move |(result, prepared): (R, Option<T>)| {
            if let Some(prepared) = prepared {
                shared.prepared.store(Some(Arc::new(prepared)));
            }
            shared.counter.set_len(shared.revision()? + 1)?;
            Ok(result)
        };
        let result = self.0.store.writer.write(change, count).await?;
        // A process that serves from the snapshot loads it now, which also tells those who watch it.
        if self.0.loaded.load().is_some() {
            self.current().await?;
        }
        Ok(result)
    }

    async fn reload(&self) -> Result<Arc<T>> {
        let _one_at_a_time = self.0.loading.lock().await;
        let revision = self.0.revision()?;
        if let Some(snapshot) = self.0.loaded_at(revision) {
            return Ok(snapshot);
        }
        let loaded = self.0.loaded.load_full().map(|loaded| loaded.snapshot.clone());
        let previous = self.0.prepared.swap(None).or(loaded);
        let load = move |db: &Db<'_>| T::load(db, previous.as_deref());
        let snapshot = Arc::new(self.0.store.read(load).await?);
        self.0.loaded.store(Some(Arc::new(Loaded { revision, snapshot: snapshot.clone() })));
        self.0.store.changed.send_replace(());
        Ok(snapshot)
    }
}

impl<T> Shared<T> {
    fn revision(&self) -> std::io::Result<u64> {
        (&self.counter).seek(SeekFrom::End(0))
    }

    fn loaded_at(&self, revision: u64) -> Option<Arc<T>> {
        let loaded = self.loaded.load();
        loaded.as_ref().filter(|loaded| loaded.revision == revision).map(|loaded| loaded.snapshot.clone())
    }
}

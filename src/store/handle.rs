//! Reading and writing one open database.

use std::sync::Arc;

use rusqlite::Connection;

use super::writer::Writer;
use super::{Db, Readers, Sealer};
use crate::error::Result;

#[derive(Clone)]
pub struct Handle {
    pub(super) sealer: Arc<Sealer>,
    pub(super) writer: Writer,
    readers: Readers,
}

impl Handle {
    pub(super) fn start(connection: Connection, readers: Readers, sealer: Arc<Sealer>) -> Result<Self> {
        Ok(Self { writer: Writer::start(connection, sealer.clone())?, readers, sealer })
    }

    pub fn sealer(&self) -> &Sealer {
        &self.sealer
    }

    /// Runs `query` against one consistent state of the database.
    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Db<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let sealer = self.sealer.clone();
        self.readers.read(move |connection| query(&Db { connection, sealer: &sealer })).await
    }

    /// Runs `change` atomically, after every change that was asked for before it. For data that a snapshot
    /// holds, use [`super::Cached::change`].
    pub async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Db<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.writer.write(change, Ok).await
    }
}

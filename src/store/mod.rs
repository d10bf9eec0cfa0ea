//! SQLite: one writer thread, a pool of readers, migrations and sealed secrets.
//!
//! A write that has returned is on disk (`synchronous=FULL`). No transaction spans an `await`.

pub mod backup;
mod cached;
mod checkpoints;
mod columns;
mod data_dir;
mod database;
pub mod entries;
mod handle;
mod ledger;
mod retention;
mod sealer;
pub mod tenants;
mod writer;

use std::ops::Deref;
use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension};

pub use self::cached::{Cached, Load};
pub use self::columns::Json;
pub(crate) use self::columns::text_enum;
pub use self::data_dir::{DataDir, ServerLock};
pub use self::database::{ACTIVITIES, MAIN, RUNS, Readers, Schema};
pub use self::handle::Handle;
pub use self::ledger::Ledger;
pub use self::retention::{Keep, Retention};
pub use self::sealer::{Sealer, Secret, random_bytes, sha256};
use crate::error::Result;

/// A connection inside a transaction.
pub struct Db<'a> {
    connection: &'a Connection,
    pub sealer: &'a Sealer,
}

impl Deref for Db<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection
    }
}

#[derive(Clone)]
pub struct Store {
    dir: DataDir,
    handle: Handle,
    changed: tokio::sync::watch::Sender<()>,
}

impl Deref for Store {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

impl Store {
    pub fn open(dir: &DataDir) -> Result<Self> {
        let _opening = dir.lock_for_opening()?;
        let connection = database::MAIN.open(dir)?;
        let sealer = Arc::new(open_sealer(dir, &connection)?);
        Ok(Self {
            dir: dir.clone(),
            handle: Handle::start(connection, database::MAIN.readers(dir), sealer)?,
            changed: tokio::sync::watch::Sender::new(()),
        })
    }

    pub fn dir(&self) -> &DataDir {
        &self.dir
    }

    /// Fires whenever any snapshot has been replaced.
    pub fn changes(&self) -> tokio::sync::watch::Receiver<()> {
        self.changed.subscribe()
    }
}

pub fn new_id() -> String {
    uuid::Uuid::now_v7().to_string()
}

/// A new database gets a new key. An existing one must find its own: another would lose every secret.
fn open_sealer(dir: &DataDir, connection: &Connection) -> Result<Sealer> {
    const CONTEXT: &str = "key check";
    let path = dir.file(data_dir::KEY_FILE);
    let check: Option<Vec<u8>> =
        connection.query_row("SELECT sealed FROM key_check", [], |row| row.get(0)).optional()?;
    let Some(check) = check else {
        let sealer = if path.exists() { Sealer::read(&path)? } else { Sealer::create(&path)? };
        connection.execute("INSERT INTO key_check VALUES (?)", [sealer.seal(CONTEXT, b"")?])?;
        return Ok(sealer);
    };
    let sealer = Sealer::read(&path)?;
    if sealer.unseal(CONTEXT, &check).is_err() {
        let path = path.display();
        return Err(anyhow::anyhow!("{path} is not the key of this database; restore the original").into());
    }
    Ok(sealer)
}

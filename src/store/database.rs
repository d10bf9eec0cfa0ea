//! Opens the database files, and brings them to the schema in `schema.sql`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::data_dir::RESTORING_FILE;
use super::{DataDir, checkpoints};
use crate::error::Result;

const SCHEMA_SQL: &str = include_str!("../../schema.sql");
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_READERS: u32 = 4;
/// What a write-ahead log shrinks back to after a long read, such as a backup, has let it grow.
const KEPT_WAL_BYTES: u32 = 64 * 1024 * 1024;

/// In the order of a backup: a run finds its workflow in the later copy, and each change its Activity.
pub(super) const DATABASES: [Schema; 3] = [RUNS, MAIN, ACTIVITIES];

pub const MAIN: Schema = Schema {
    file: "toolgate.db",
    pragmas: "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON",
    upgrades: &[],
};

/// `NORMAL` survives the process being killed, and keeps the disk's latency out of every call. Pages of twice the
/// usual size take half the system calls.
pub const ACTIVITIES: Schema = Schema {
    file: "activities.db",
    pragmas: "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL",
    upgrades: &[],
};

/// [`super::Ledger`] syncs what must survive power loss.
pub const RUNS: Schema = Schema {
    file: "runs.db",
    pragmas: "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY",
    upgrades: &[],
};

pub struct Schema {
    pub(super) file: &'static str,
    pragmas: &'static str,
    /// The first takes version 1 to version 2, and so on. Together they must arrive at `schema.sql`.
    upgrades: &'static [&'static str],
}

impl Schema {
    /// The connection for writing. Hold [`DataDir::lock_for_opening`] while calling this.
    pub fn open(&self, dir: &DataDir) -> anyhow::Result<Connection> {
        let path = dir.file(self.file);
        ensure!(
            !dir.file(RESTORING_FILE).exists(),
            "a restore into {} was cut off; run `toolgate restore` again",
            dir.path().display()
        );
        if !path.exists() {
            // SQLite would create it readable by all; its -wal and -shm files copy these permissions.
            dir.open_file(self.file)?;
        }
        let open = || -> anyhow::Result<Connection> {
            let mut connection = Connection::open(&path)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            connection.set_prepared_statement_cache_capacity(128);
            connection.execute_batch(self.pragmas)?;
            // On macOS a plain sync stops short of the disk.
            connection.pragma_update(None, "fullfsync", true)?;
            connection.pragma_update(None, "journal_size_limit", KEPT_WAL_BYTES)?;
            migrate(&mut connection, self.current_sql()?, self.upgrades)?;
            Ok(connection)
        };
        open().with_context(|| format!("cannot open {}", path.display()))
    }

    /// The same for a writer that calls wait for.
    pub fn open_for_calls(&self, dir: &DataDir) -> anyhow::Result<Connection> {
        let mut connection = self.open(dir)?;
        checkpoints::hand_over(&mut connection, self.open(dir)?)?;
        Ok(connection)
    }

    /// Copies one consistent state of it, without holding up its writers.
    pub(super) fn copy(&self, from: &Path, to: &DataDir) -> anyhow::Result<()> {
        to.open_file(self.file)?;
        let flags = OpenFlags::default().difference(OpenFlags::SQLITE_OPEN_CREATE);
        let connection = Connection::open_with_flags(from.join(self.file), flags)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.execute("VACUUM INTO ?", [to.file(self.file).to_string_lossy()])?;
        Ok(())
    }

    /// Like [`Self::copy`], but the tables in `emptied` get no rows.
    pub(super) fn copy_without(&self, emptied: &[&str], from: &Path, to: &DataDir) -> anyhow::Result<()> {
        to.open_file(self.file)?;
        let mut connection = Connection::open(to.file(self.file))?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.pragma_update(None, "foreign_keys", false)?;
        connection.execute("ATTACH ? AS original", [from.join(self.file).to_string_lossy()])?;
        let copy = connection.transaction()?;
        let parts: Vec<(String, bool, String)> = copy
            .prepare(
                "SELECT name, type = 'table', sql FROM original.sqlite_schema WHERE name NOT GLOB 'sqlite_*'",
            )?
            .query_map([], |row| row.try_into())?
            .collect::<Result<_, _>>()?;
        for (name, is_table, sql) in parts {
            copy.execute_batch(&sql)?;
            if is_table && !emptied.contains(&name.as_str()) {
                copy.execute_batch(&format!("INSERT INTO main.{name} SELECT * FROM original.{name}"))?;
            }
        }
        let version: u32 = copy.pragma_query_value(Some("original"), "user_version", |row| row.get(0))?;
        copy.pragma_update(None, "user_version", version)?;
        Ok(copy.commit()?)
    }

    pub fn readers(&self, dir: &DataDir) -> Readers {
        let manager = SqliteConnectionManager::file(dir.file(self.file))
            .with_flags(OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)
            .with_init(|connection| connection.busy_timeout(BUSY_TIMEOUT));
        Readers(r2d2::Pool::builder().max_size(MAX_READERS).min_idle(Some(0)).build_unchecked(manager))
    }

    fn current_sql(&self) -> anyhow::Result<&'static str> {
        let mut sections = SCHEMA_SQL.split("-- database: ");
        sections.find_map(|section| section.strip_prefix(self.file)).context("schema.sql has no such section")
    }
}

fn migrate(connection: &mut Connection, current_sql: &str, upgrades: &[&str]) -> anyhow::Result<()> {
    let latest = u32::try_from(upgrades.len())? + 1;
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(
        version <= latest,
        "a newer Toolgate wrote it (format {version}; this one reads up to {latest}), so upgrade Toolgate"
    );
    if version == latest {
        return Ok(());
    }
    // SQLite changes a table by making it anew, and dropping the old one would delete what refers to its rows.
    connection.pragma_update(None, "foreign_keys", false)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let steps = if version == 0 { &[current_sql] } else { &upgrades[version as usize - 1..] };
    for step in steps {
        transaction.execute_batch(step)?;
    }
    let has_orphans = transaction.prepare("PRAGMA foreign_key_check")?.exists([])?;
    ensure!(!has_orphans, "upgrading it would leave rows that refer to nothing, so it is unchanged");
    transaction.pragma_update(None, "user_version", latest)?;
    transaction.commit()?;
    Ok(connection.pragma_update(None, "foreign_keys", true)?)
}

#[derive(Clone)]
pub struct Readers(r2d2::Pool<SqliteConnectionManager>);

impl Readers {
    /// Runs `query` in a transaction, off the async threads.
    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let pool = self.0.clone();
        tokio::task::spawn_blocking(move || query(&*pool.get()?.transaction()?)).await?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE notes (text TEXT)";
    const UPGRADE: &str = "ALTER TABLE notes ADD COLUMN author TEXT";
    const SECOND: &str = "CREATE TABLE notes (text TEXT, author TEXT)";

    fn schema_of(connection: &Connection) -> String {
        connection.query_row("SELECT group_concat(sql) FROM sqlite_schema", [], |row| row.get(0)).unwrap()
    }

    fn first_version_with_a_note() -> Connection {
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection, FIRST, &[]).unwrap();
        connection.execute("INSERT INTO notes VALUES ('kept')", []).unwrap();
        connection
    }

    #[test]
    fn an_upgraded_database_equals_a_fresh_one_and_keeps_its_rows() {
        let mut upgraded = first_version_with_a_note();
        migrate(&mut upgraded, SECOND, &[UPGRADE]).unwrap();
        let mut fresh = Connection::open_in_memory().unwrap();
        migrate(&mut fresh, SECOND, &[UPGRADE]).unwrap();

        assert_eq!(schema_of(&upgraded), schema_of(&fresh));
        let text: String = upgraded.query_row("SELECT text FROM notes", [], |row| row.get(0)).unwrap();
        assert_eq!(text, "kept");
    }

    #[test]
    fn a_failed_upgrade_changes_nothing() {
        let mut connection = first_version_with_a_note();
        migrate(&mut connection, SECOND, &[UPGRADE, "not SQL"]).unwrap_err();
        assert_eq!(schema_of(&connection), FIRST);
        migrate(&mut connection, FIRST, &[]).unwrap();
    }

    #[test]
    fn an_upgrade_may_remake_a_table_that_others_refer_to_but_not_lose_its_rows() {
        const LINKED: &str = "CREATE TABLE users (id INTEGER PRIMARY KEY);
                              CREATE TABLE tokens (user INTEGER REFERENCES users ON DELETE CASCADE);
                              INSERT INTO users VALUES (1); INSERT INTO tokens VALUES (1)";
        const REMAKE: &str =
            "CREATE TABLE new (id INTEGER PRIMARY KEY) STRICT; INSERT INTO new SELECT id FROM users;
                              DROP TABLE users; ALTER TABLE new RENAME TO users";
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection, LINKED, &[]).unwrap();
        let has_token =
            |connection: &Connection| connection.prepare("SELECT 1 FROM tokens").unwrap().exists([]).unwrap();

        migrate(&mut connection, "", &["DELETE FROM users"]).unwrap_err();
        migrate(&mut connection, "", &[REMAKE]).unwrap();

        assert!(has_token(&connection));
        connection.execute("DELETE FROM users", []).unwrap();
        assert!(!has_token(&connection));
    }
}

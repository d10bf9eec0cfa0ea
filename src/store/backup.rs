//! Backups: one gzipped tar file with the databases and, unless it is left out, the sealing key.
//!
//! Taking one stops no server. Restoring one replaces nothing until all of it has been verified, and
//! deletes nothing.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use flate2::read::GzDecoder;
use flate2::{Compression, GzBuilder};
use rusqlite::Connection;
use tempfile::{NamedTempFile, TempDir};

use super::data_dir::{KEY_FILE, RESTORING_FILE};
use super::database::{ACTIVITIES, DATABASES, MAIN, RUNS};
use super::{DataDir, Db, Schema, Sealer};
use crate::error::Result;
use crate::time::Timestamp;

/// The comment in a backup's gzip header.
const MARK: &[u8] = b"Toolgate backup";
const STAGING_PREFIX: &str = ".toolgate-staging-";
const FILES: [&str; 4] = [RUNS.file, MAIN.file, ACTIVITIES.file, KEY_FILE];

pub struct Restored {
    pub taken_at: Timestamp,
    /// None if the key came from the backup.
    pub key_from: Option<PathBuf>,
    /// The folder that now holds what was there before, if anything was.
    pub replaced: Option<PathBuf>,
}

/// Writes `target`, whole or not at all, and private to its owner.
pub fn create(dir: &DataDir, target: &Path, with_key: bool) -> anyhow::Result<()> {
    let target = std::path::absolute(target)?;
    let is_taken = fs::metadata(&target).is_ok_and(|found| !found.is_file() || found.len() > 0);
    ensure!(!is_taken || open(&target).is_ok(), "it exists, and is not a backup; choose another name");
    let folder = target.parent().filter(|folder| folder.is_dir()).context("its folder does not exist")?;

    // Or a backup that cannot be restored might replace one that can.
    dir.lock_for_opening().and_then(|_opening| Ok(super::open_sealer(dir, &MAIN.open(dir)?)?))?;

    let (_staging, copy) = stage_in(folder)?;
    let mut file = NamedTempFile::new_in(copy.path())?;
    let header = GzBuilder::new().comment(MARK).mtime(Timestamp::now().0.timestamp().try_into()?);
    let mut archive = tar::Builder::new(header.write(BufWriter::new(&mut file), Compression::fast()));
    archive.sparse(false);
    for database in DATABASES {
        // One that no server has used yet is not there.
        dir.lock_for_opening().and_then(|_opening| database.open(dir))?;
        database.copy(dir.path(), &copy)?;
        archive.append_path_with_name(copy.file(database.file), database.file)?;
    }
    if with_key {
        archive.append_path_with_name(dir.key_file(), KEY_FILE)?;
    }
    archive.into_inner()?.finish()?.into_inner().map_err(io::IntoInnerError::into_error)?;
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(sync_folder(folder)?)
}

/// A backup that has been unpacked beside the data that it will replace, and found whole.
pub struct Verified<'a> {
    dir: &'a DataDir,
    copy: DataDir,
    taken_at: Timestamp,
    key_from: Option<PathBuf>,
    _staging: Staging,
}

/// `key` is for a backup without one. The default is the key that `dir` has.
pub fn verify<'a>(dir: &'a DataDir, source: &Path, key: Option<PathBuf>) -> anyhow::Result<Verified<'a>> {
    let (contents, taken_at) = open(source)?;
    let (_staging, copy) = stage_in(dir.path())?;
    unpack(contents, &copy).context("it cannot be unpacked, as when it is damaged or cut short")?;

    let key_from = (!copy.key_file().exists()).then(|| key.unwrap_or_else(|| dir.key_file()));
    if let Some(path) = &key_from {
        let advice = format!("it holds no sealing key; name the {KEY_FILE} that belongs to it with --key");
        let mut key =
            File::open(path).with_context(|| format!("{advice}; cannot read {}", path.display()))?;
        io::copy(&mut key, &mut copy.open_file(KEY_FILE)?)?;
    }
    for database in DATABASES {
        check_whole(&copy.file(database.file))
            .with_context(|| format!("its {} is damaged", database.file))?;
        database.open(&copy)?;
    }
    super::open_sealer(&copy, &MAIN.open(&copy)?).ok().context("the sealing key does not belong to it")?;
    Ok(Verified { dir, copy, taken_at, key_from, _staging })
}

impl Verified<'_> {
    /// Changes the unpacked copy, so that no server can ever start on it as it was.
    pub fn amend<T>(&self, database: Schema, change: impl FnOnce(&Db<'_>) -> Result<T>) -> anyhow::Result<T> {
        let (mut connection, sealer) = (database.open(&self.copy)?, Sealer::read(&self.copy.key_file())?);
        // A write-ahead log would be left behind.
        connection.pragma_update(None, "journal_mode", "DELETE")?;
        let transaction = connection.transaction()?;
        let result = change(&Db { connection: &transaction, sealer: &sealer })?;
        transaction.commit()?;
        Ok(result)
    }

    /// Hold the server's lock while calling this.
    pub fn install(self) -> anyhow::Result<Restored> {
        let Self { dir, copy, taken_at, key_from, _staging } = self;
        for name in FILES {
            copy.open_file(name)?.sync_all()?;
        }
        let _opening = dir.lock_for_opening()?;
        // Several files cannot change at once, so a mark keeps a mixture of old and new from being opened.
        dir.open_file(RESTORING_FILE)?;
        sync_folder(dir.path())?;

        let with_logs = |name| ["", "-wal", "-shm"].map(|suffix| format!("{name}{suffix}"));
        let mut replaced = None;
        let aside = dir.file(&Timestamp::now().0.format("replaced-%Y%m%dT%H%M%S%.3fZ").to_string());
        for name in FILES.into_iter().flat_map(with_logs).filter(|name| dir.file(name).exists()) {
            fs::rename(dir.file(&name), DataDir::open(aside.clone())?.file(&name))?;
            replaced = Some(aside.clone());
        }
        for name in FILES {
            fs::rename(copy.file(name), dir.file(name))?;
        }
        sync_folder(dir.path())?;
        fs::remove_file(dir.file(RESTORING_FILE))?;
        Ok(Restored { taken_at, key_from, replaced })
    }
}

fn open(path: &Path) -> anyhow::Result<(GzDecoder<File>, Timestamp)> {
    let contents = GzDecoder::new(File::open(path)?);
    let header = contents.header().filter(|header| header.comment() == Some(MARK));
    let taken_at = header.and_then(|header| header.mtime_as_datetime());
    Ok((contents, Timestamp(taken_at.context("it is not a Toolgate backup")?.into())))
}

/// A folder that is deleted when dropped, and the lock that shows that it is in use.
type Staging = (TempDir, File);

/// On the disk of `folder`, so that files can be renamed into it. It deletes those that a killed command left there.
fn stage_in(folder: &Path) -> anyhow::Result<(Staging, DataDir)> {
    for found in fs::read_dir(folder).into_iter().flatten().flatten() {
        if found.file_name().to_string_lossy().starts_with(STAGING_PREFIX)
            && File::open(found.path()).is_ok_and(|left| left.try_lock().is_ok())
        {
            fs::remove_dir_all(found.path()).ok();
        }
    }
    let staging = TempDir::with_prefix_in(STAGING_PREFIX, folder)?;
    let lock = File::open(staging.path())?;
    // Some network disks have no such locks, and then nothing is deleted above either.
    lock.try_lock().ok();
    let copy = DataDir::open(staging.path().to_owned())?;
    Ok(((staging, lock), copy))
}

fn unpack(contents: GzDecoder<File>, copy: &DataDir) -> anyhow::Result<()> {
    let mut archive = tar::Archive::new(contents);
    for entry in archive.entries()? {
        let mut entry = entry?;
        let name = FILES.into_iter().find(|name| *entry.path_bytes() == *name.as_bytes());
        io::copy(&mut entry, &mut copy.open_file(name.context("it holds a file that no backup has")?)?)?;
    }
    // The checksum of it all comes at the very end.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(())
}

fn check_whole(database: &Path) -> anyhow::Result<()> {
    let connection = Connection::open(database)?;
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(version > 0, "it is missing or empty");
    let verdict: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    ensure!(verdict == "ok", "{verdict}");
    Ok(())
}

/// Makes renames survive a power cut.
fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

//! The folder that holds everything stored. It and its files are private to their owner.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::database::{ACTIVITIES, DATABASES, MAIN, RUNS};

pub(super) const KEY_FILE: &str = "secret.key";
/// There while a restore swaps the files.
pub(super) const RESTORING_FILE: &str = "restoring";
/// More than a start writes, even the first.
const ROOM_TO_START: usize = 2 * 1024 * 1024;

#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

/// Held for as long as a server runs on the folder.
pub struct ServerLock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl DataDir {
    /// `path`, or else the platform's per-user data folder.
    pub fn locate(path: Option<&Path>) -> anyhow::Result<PathBuf> {
        match path {
            Some(path) => Ok(std::path::absolute(path)?),
            None => Ok(dirs::data_local_dir()
                .context("there is no home folder; pass --data-dir")?
                .join("toolgate")),
        }
    }

    /// Creates the folder if need be.
    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        let created = DirBuilder::new().mode(0o700).recursive(true).create(&path);
        created.with_context(|| format!("cannot create {}", path.display()))?;
        // An empty folder was made for this. Any other may be shared with who knows what.
        if path.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            make_private(&path).ok();
        }
        Ok(Self(path))
    }

    pub fn holds_data(path: &Path) -> bool {
        path.join(MAIN.file).exists()
    }

    /// For files that were put here by other means, such as a key that was copied back.
    pub fn make_files_private(&self) {
        let names = DATABASES.map(|database| database.file).into_iter().chain([KEY_FILE]);
        for path in names.map(|name| self.file(name)).filter(|path| path.exists()) {
            if let Err(error) = make_private(&path) {
                tracing::warn!(
                    "Other users have access to {}, and that cannot be changed: {error}",
                    path.display()
                );
            }
        }
    }

    pub fn key_file(&self) -> PathBuf {
        self.file(KEY_FILE)
    }

    /// None where it is not known.
    pub fn free_bytes(&self) -> Option<u64> {
        rustix::fs::statvfs(&self.0).ok().map(|disk| disk.f_bavail * disk.f_frsize)
    }

    /// The size of the files of Activities and runs.
    pub fn bytes_of_history(&self) -> u64 {
        [ACTIVITIES, RUNS]
            .iter()
            .filter_map(|database| self.file(database.file).metadata().ok())
            .map(|file| file.len())
            .sum()
    }

    /// It tries to write, since quotas and reserved blocks do not show in [`Self::free_bytes`].
    pub fn is_full(&self) -> bool {
        use ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};

        let written =
            tempfile::tempfile_in(&self.0).and_then(|mut file| file.write_all(&vec![0; ROOM_TO_START]));
        written.is_err_and(|error| matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge))
    }

    /// Fills this empty folder with a copy of the catalog in `original`, if there is one, to try changes on.
    pub fn copy_catalog_from(&self, original: &Path) -> anyhow::Result<()> {
        if Self::holds_data(original) {
            // These may hold gigabytes, and no config reads them.
            MAIN.copy_without(&["transcripts", "large_results"], original, self)?;
            std::fs::copy(original.join(KEY_FILE), self.file(KEY_FILE))
                .with_context(|| format!("cannot read {KEY_FILE}"))?;
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub(super) fn open_file(&self, name: &str) -> anyhow::Result<File> {
        let path = self.file(name);
        let mut options = OpenOptions::new();
        options.mode(0o600).read(true).write(true).create(true).truncate(false);
        options.open(&path).with_context(|| format!("cannot open {}", path.display()))
    }

    /// Keeps two processes from creating or upgrading the files at once.
    pub fn lock_for_opening(&self) -> anyhow::Result<File> {
        let file = self.open_file("open.lock")?;
        file.lock()?;
        Ok(file)
    }

    pub fn lock_for_serving(&self) -> anyhow::Result<ServerLock> {
        let file = self.open_file("serve.lock")?;
        match file.try_lock() {
            Ok(()) => Ok(ServerLock(file)),
            Err(TryLockError::WouldBlock) => {
                bail!("another server is using {}; stop it, or pass another --data-dir", self.0.display())
            }
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}

fn make_private(path: &Path) -> std::io::Result<()> {
    match path.metadata()?.permissions().mode() {
        mode if mode & 0o077 == 0 => Ok(()),
        mode => std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode & 0o700)),
    }
}

//! `toolgate backup` and `toolgate restore`

use std::path::PathBuf;

use anyhow::Context;
use serde_json::{Value, json};

use super::storage::Storage;
use crate::activity::{Activities, Activity, ActivitySettings, Via};
use crate::gateway::approvals;
use crate::store::backup::{self, Restored};
use crate::store::{DataDir, MAIN, RUNS, tenants};
use crate::text::counted;
use crate::workflows::{runs, scheduler};

#[derive(clap::Args)]
pub(super) struct Backup {
    /// The file to write, such as toolgate.tar.gz; an earlier backup there is replaced
    file: PathBuf,
    /// Leave the sealing key out, and keep a copy of it elsewhere
    #[arg(long)]
    without_key: bool,
    #[command(flatten)]
    storage: Storage,
}

impl Backup {
    pub async fn run(self) -> anyhow::Result<()> {
        let (dir, file) = (self.storage.open_existing()?, self.file.display());
        record(&dir, "createBackup", json!({ "file": file.to_string(), "withKey": !self.without_key })).await;
        backup::create(&dir, &self.file, !self.without_key)
            .with_context(|| format!("cannot write {file}"))?;
        println!("Wrote the catalog, users, runs and Activities to {file}.");
        if self.without_key {
            println!(
                "The sealing key is not in it, and it cannot be restored without. Keep a copy of {}.",
                dir.key_file().display()
            );
        } else {
            println!(
                "The sealing key is in it, so whoever reads it can read every stored credential. \
                 Keep it private, or pass --without-key."
            );
        }
        Ok(())
    }
}

#[derive(clap::Args)]
pub(super) struct Restore {
    /// The backup
    file: PathBuf,
    /// The sealing key, for a backup without it [default: the one in the data folder]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Only verify the backup; the server may be running
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    storage: Storage,
}

impl Restore {
    pub async fn run(self) -> anyhow::Result<()> {
        let (dir, file) = (self.storage.open()?, self.file.display());
        let refusal = || format!("{file} cannot be restored, and nothing was replaced");
        let _lock = (!self.check).then(|| dir.lock_for_serving()).transpose().with_context(refusal)?;
        let verified = backup::verify(&dir, &self.file, self.key).with_context(refusal)?;
        if self.check {
            println!("{file} is whole, and the sealing key fits it. Nothing was replaced.");
            return Ok(());
        }
        let cut_off = verified.amend(RUNS, runs::fail_unfinished).with_context(refusal)?;
        let cancelled = verified.amend(MAIN, approvals::cancel_open).with_context(refusal)?;
        verified.amend(MAIN, scheduler::forget_missed_times).with_context(refusal)?;
        let Restored { taken_at, key_from, replaced } = verified.install()?;
        record(&dir, "restoreBackup", json!({ "file": file.to_string(), "takenAt": taken_at })).await;

        println!(
            "Restored the backup of {}. Tokens and roles that were revoked since then are back.",
            taken_at.0
        );
        let origin = key_from.map_or("the backup".into(), |path| path.display().to_string());
        println!("The sealing key came from {origin}.");
        if cut_off > 0 {
            let runs = counted(cut_off, "run");
            println!("Marked {runs} in progress as Failed, so that no call is repeated unasked.");
        }
        if cancelled > 0 {
            let requests = counted(cancelled, "open request");
            println!("Cancelled {requests} for approval, as such a call may have run since.");
        }
        if let Some(folder) = replaced {
            println!(
                "The earlier data and its key are in {}. Delete that once all is well.",
                folder.display()
            );
        }
        Ok(())
    }
}

/// A log that cannot be written must not stand in the way of saving the rest.
async fn record(dir: &DataDir, action: &'static str, arguments: Value) {
    let record = async {
        let activities = Activities::open(dir, ActivitySettings::default())?;
        let mut activity = Activity::unattended(action, Via::Cli, tenants::DEFAULT);
        activities.set_arguments(&mut activity, &arguments.to_string());
        activities.record(activity).await
    };
    if let Err(error) = record.await {
        eprintln!("warning: this is not on record. {error}");
    }
}

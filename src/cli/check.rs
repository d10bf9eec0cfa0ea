//! `toolgate check`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use futures_util::future::join_all;

use super::storage::Storage;
use crate::catalog::Resource;
use crate::config::Config;
use crate::error::Severity;
use crate::server::{Trial, mistakes};
use crate::text::counted;

#[derive(clap::Args)]
pub(super) struct Check {
    /// The config file, in place of --config
    file: Option<PathBuf>,
    #[command(flatten)]
    storage: Storage,
}

impl Check {
    pub async fn run(mut self) -> anyhow::Result<()> {
        let path = self.file.or(self.storage.config).context("name the config file with --config")?;
        self.storage.config = Some(path.clone());
        let config = Config::read(&path)?;
        let trial = Trial::of(&config, &self.storage.locate()?).await?;
        trial.check_settings(&config.settings).await?;
        let unreachable = import_remote(&trial).await?;

        let found = mistakes(&trial.app, &unreachable).await?;
        for mistake in &found {
            let is_error = mistake.severity == Severity::Error;
            eprintln!("{}: {}", if is_error { "error" } else { "warning" }, mistake.message);
        }
        let errors = found.iter().filter(|mistake| mistake.severity == Severity::Error).count();
        let advice = "`toolgate inspect` shows the names of a description's tools";
        ensure!(errors == 0, "{} has {}; {advice}", path.display(), counted(errors, "error"));
        let snapshot = trial.app.catalog.current().await?;
        println!(
            "{} is valid: {}, {}.",
            path.display(),
            counted(snapshot.resources.len(), "resource"),
            counted(snapshot.tools.len(), "tool")
        );
        Ok(())
    }
}

/// Returns the resources that could not be read. That is no fault of the config's.
async fn import_remote(trial: &Trial) -> anyhow::Result<Vec<Arc<Resource>>> {
    let app = &trial.app;
    let snapshot = app.catalog.current().await?;
    let results =
        join_all(snapshot.resources.iter().map(|resource| app.importer.import_if_outdated(resource))).await;
    app.sources.mcp.shut_down().await;
    let mut unreachable = Vec::new();
    for (resource, result) in snapshot.resources.iter().zip(results) {
        if let Err(error) = result {
            eprintln!("warning: Cannot read the tools of {}. {error}", resource.name);
            unreachable.push(resource.clone());
        }
    }
    Ok(unreachable)
}

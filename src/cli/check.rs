//! `toolgate check`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use futures_util::future::join_all;

use super::storage::Storage;
use crate::catalog::{Resource, Unmatched};
use crate::config::Config;
use crate::error::Severity;
use crate::server::{Trial, workflow_mistakes};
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

        let snapshot = trial.app.catalog.current().await?;
        let mut errors = 0;
        snapshot
            .policy_warnings(None, trial.app.site.knows_countries())
            .iter()
            .for_each(|warning| eprintln!("warning: {warning}"));
        for unmatched in snapshot.unmatched_patterns(None) {
            match unreachable.iter().find(|resource| might_match(&unmatched, resource)) {
                Some(resource) => eprintln!(
                    "warning: \"{}\" cannot be checked without {}.",
                    unmatched.pattern, resource.name
                ),
                None if !unmatched.declared => eprintln!("warning: {unmatched} It was made through the API."),
                None => {
                    eprintln!("error: {unmatched}");
                    errors += 1;
                }
            }
        }
        ensure!(
            errors == 0,
            "{} has patterns that match nothing; `toolgate inspect` shows a description's names",
            path.display()
        );
        let is_usable = report_workflows(&trial, &unreachable).await?;
        ensure!(is_usable, "{} has workflows or schedules that cannot run", path.display());
        println!(
            "{} is valid: {}, {}.",
            path.display(),
            counted(snapshot.resources.len(), "resource"),
            counted(snapshot.tools.len(), "tool")
        );
        Ok(())
    }
}

/// Returns whether there is no error.
async fn report_workflows(trial: &Trial, unreachable: &[Arc<Resource>]) -> anyhow::Result<bool> {
    let mut is_usable = true;
    for mistake in workflow_mistakes(&trial.app).await? {
        let may_exist =
            |tool: &String| unreachable.iter().any(|resource| tool.starts_with(&resource.prefix()));
        let is_error =
            mistake.severity == Severity::Error && !mistake.missing_tool.as_ref().is_some_and(may_exist);
        eprintln!("{}: {}", if is_error { "error" } else { "warning" }, mistake.message);
        is_usable &= !is_error;
    }
    Ok(is_usable)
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

fn might_match(unmatched: &Unmatched, resource: &Resource) -> bool {
    let (start, prefix) = (unmatched.pattern.split('*').next().unwrap_or_default(), resource.prefix());
    unmatched.field == "methods"
        || unmatched.field == "tools" && (start.starts_with(&prefix) || prefix.starts_with(start))
}

//! A config applied to a throwaway copy of the stored catalog, to see what would come of it.

use std::path::Path;
use std::sync::Arc;

use tempfile::TempDir;

use super::upkeep::Upkeep;
use crate::app::App;
use crate::config::{Config, Settings};
use crate::store::DataDir;

pub struct Trial {
    pub app: Arc<App>,
    _folder: TempDir,
}

impl Trial {
    pub async fn of(config: &Config, data_dir: &Path) -> anyhow::Result<Self> {
        let folder = TempDir::with_prefix("toolgate-")?;
        let copy = DataDir::open(folder.path().join("data"))?;
        let (target, original) = (copy.clone(), data_dir.to_owned());
        tokio::task::spawn_blocking(move || target.copy_catalog_from(&original)).await??;
        let (app, _) = super::assemble(&copy, &config.settings, config.settings.listen)?;
        app.credentials.forget_connections().await?;
        super::apply(&app, Some(config)).await?;
        Ok(Self { app, _folder: folder })
    }

    /// Finds what else would stop a start, such as a certificate that cannot be read.
    pub async fn check_settings(&self, settings: &Settings) -> anyhow::Result<()> {
        settings.check()?;
        Upkeep::prepare(&self.app, settings).await.map(drop)
    }
}

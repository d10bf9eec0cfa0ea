//! `toolgate export`

use std::io::Write;

use super::storage::Storage;
use crate::config;
use crate::store::Store;

#[derive(clap::Args)]
pub(super) struct Export {
    #[command(flatten)]
    storage: Storage,
}

impl Export {
    pub async fn run(self) -> anyhow::Result<()> {
        let export = Store::open(&self.storage.open_existing()?)?.read(config::Export::of).await?;
        export.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        if !export.variables.is_empty() {
            eprintln!("Secrets are left out. Set these variables where the file is used:");
            export.variables.iter().for_each(|name| eprintln!("  {name}"));
        }
        Ok(std::io::stdout().write_all(export.text.as_bytes())?)
    }
}

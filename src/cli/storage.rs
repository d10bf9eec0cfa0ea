//! The flags of every command that touches stored data.

use std::path::PathBuf;

use crate::config::Config;
use crate::store::DataDir;

#[derive(clap::Args)]
pub(super) struct Storage {
    /// The config file
    #[arg(long, value_name = "FILE", env = "TOOLGATE_CONFIG")]
    pub config: Option<PathBuf>,
    /// Where data is kept [default: the config's data_dir, or the per-user data folder]
    #[arg(long, value_name = "DIR", env = "TOOLGATE_DATA_DIR")]
    data_dir: Option<PathBuf>,
}

impl Storage {
    /// Names the folder on standard error, so that nobody works on the wrong one unawares.
    pub fn locate(&self) -> anyhow::Result<PathBuf> {
        self.folder().inspect(|path| eprintln!("Data folder: {}", path.display()))
    }

    pub fn folder(&self) -> anyhow::Result<PathBuf> {
        let chosen = match (&self.data_dir, &self.config) {
            (None, Some(config)) => Config::read_settings(config, &["data_dir"])?.data_dir,
            (flag, _) => flag.clone(),
        };
        DataDir::locate(chosen.as_deref())
    }

    pub fn open(&self) -> anyhow::Result<DataDir> {
        DataDir::open(self.locate()?)
    }

    /// For a command that only reads, to which an empty folder is a mistake.
    pub fn open_existing(&self) -> anyhow::Result<DataDir> {
        let folder = self.locate()?;
        let advice = "name the server's folder with --data-dir";
        anyhow::ensure!(DataDir::holds_data(&folder), "nothing is stored in {}; {advice}", folder.display());
        DataDir::open(folder)
    }
}

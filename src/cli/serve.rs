//! `toolgate serve`

use std::io::Write;
use std::net::SocketAddr;
use std::num::NonZeroU16;

use super::logging::LogFormat;
use super::storage::Storage;
use crate::config::{Config, Settings, parse_listen};
use crate::identity::accounts::links::Purpose;
use crate::server::{self, Server};
use crate::store::DataDir;

#[derive(clap::Args)]
pub(super) struct Serve {
    #[command(flatten)]
    storage: Storage,
    /// The address to listen on [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDR", value_parser = parse_listen)]
    listen: Option<SocketAddr>,
    /// Threads that serve requests [default: one for each core]
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroU16>,
    /// How the log on standard error is written
    #[arg(long, value_name = "FORMAT", default_value = "text", env = "TOOLGATE_LOG_FORMAT")]
    pub log_format: LogFormat,
}

impl Serve {
    pub async fn run(self) -> anyhow::Result<()> {
        let config = self.storage.config.as_deref().map(Config::read).transpose()?;
        let mut settings = config.as_ref().map(|config| config.settings.clone()).unwrap_or_default();
        settings.listen = self.listen.unwrap_or(settings.listen);
        settings.workers = self.workers.or(settings.workers);
        let folder = self.storage.folder()?;
        self.announce(&format!("Data folder: {}", folder.display()));
        let dir = DataDir::open(folder)?;
        loop {
            match self.start(dir.clone(), settings.clone(), config.as_ref()).await {
                Ok(server) => return server.run(self.storage.config).await,
                Err(error) if dir.is_full() => {
                    tracing::error!("The disk is full, so the server starts once there is room: {error:#}");
                    if server::wait_for_room(&dir).await?.is_break() {
                        return Ok(());
                    }
                }
                Err(error) => return Err(error),
            }
        }
    }

    async fn start(
        &self,
        dir: DataDir,
        settings: Settings,
        config: Option<&Config>,
    ) -> anyhow::Result<Server> {
        let server = Server::start(dir, settings, config).await?;
        if let Some(link) = server.app.accounts.offer_setup().await? {
            let (url, minutes) = (link.url(server.app.site.url()), Purpose::Setup.lifetime().as_secs() / 60);
            self.announce(&format!(
                "\nTo create the first admin, open this link within {minutes} minutes:\n\n  {url}\n"
            ));
        }
        Ok(server)
    }

    fn announce(&self, text: &str) {
        match self.log_format {
            // Standard error may be a file on a full disk, at which `eprintln!` panics.
            LogFormat::Text => drop(writeln!(std::io::stderr(), "{text}")),
            LogFormat::Json => tracing::info!("{}", text.trim()),
        }
    }
}

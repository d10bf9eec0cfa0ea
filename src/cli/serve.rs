//! `toolgate serve`

use std::net::SocketAddr;
use std::num::NonZeroU16;

use super::logging::LogFormat;
use super::storage::Storage;
use crate::config::{Config, parse_listen};
use crate::identity::accounts::links::Purpose;
use crate::server::Server;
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
        let server = Server::start(DataDir::open(folder)?, settings, config.as_ref()).await?;
        if let Some(link) = server.app.accounts.offer_setup().await? {
            let (url, minutes) = (link.url(server.app.site.url()), Purpose::Setup.lifetime().as_secs() / 60);
            self.announce(&format!(
                "\nTo create the first admin, open this link within {minutes} minutes:\n\n  {url}\n"
            ));
        }
        server.run(self.storage.config).await
    }

    fn announce(&self, text: &str) {
        match self.log_format {
            LogFormat::Text => eprintln!("{text}"),
            LogFormat::Json => tracing::info!("{}", text.trim()),
        }
    }
}

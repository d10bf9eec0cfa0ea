//! `toolgate sample-api`

use std::net::SocketAddr;

use crate::config::parse_listen;
use crate::demo::sample_api;

#[derive(clap::Args)]
pub(super) struct SampleApi {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", value_parser = parse_listen, default_value = "127.0.0.1:9000")]
    listen: SocketAddr,
    /// The key that requests must have in X-Api-Key
    #[arg(long, env = "EXPENSES_KEY", hide_env_values = true)]
    key: String,
}

impl SampleApi {
    pub async fn run(self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.listen.ip().is_loopback(),
            "the sample API listens on loopback only, such as 127.0.0.1:9000"
        );
        let address = sample_api::start(self.listen, self.key)?;
        println!("The sample expenses API is at http://{address}/v1. It keeps nothing when it stops.");
        std::future::pending().await
    }
}

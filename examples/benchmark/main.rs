//! Measures Toolgate beside nginx as a plain proxy, and beside other gateways and workflow engines.
//!
//! ```text
//! cargo run --release --example benchmark
//! ```
//!
//! It needs Linux, two cores, nginx and taskset. The server under test gets one core; the load and the
//! upstream share another. All traffic stays on loopback, and every reply is checked.

mod calls;
mod contest;
mod features;
mod fixtures;
mod footprint;
mod guards;
mod imports;
mod load;
mod peers;
mod process;
mod report;
mod scale;
mod servers;
mod upstream;
mod workflows;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use clap::Parser;

use self::fixtures::{Issuer, VARIANTS};
use self::load::Exchange;
use self::peers::Peers;

#[derive(Parser)]
pub struct Options {
    /// Rounds of each measurement. Rounds of all servers alternate, and the median counts
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..=50))]
    rounds: u32,
    /// The length of a round
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=60))]
    seconds: u64,
    /// Only the parts whose title contains this
    #[arg(long, default_value = "")]
    only: String,
    /// How many Activities a long log has
    #[arg(long, default_value_t = 1_000_000)]
    activities: usize,
    /// Be the upstream of the stdio calls
    #[arg(long, hide = true)]
    stdio_server: bool,
    /// The executable to measure [default: a release build of this checkout]
    #[arg(long)]
    toolgate: Option<PathBuf>,
    /// Descriptions whose import is timed, besides generated ones
    #[arg(long = "import", value_name = "FILE")]
    imports: Vec<PathBuf>,
    /// Where the upstream listens. It serves /openapi.json, /jwks.json and /mcp for a peer's config
    #[arg(long, default_value = "127.0.0.1:0")]
    upstream: SocketAddr,
    /// Other gateways and workflow engines to measure; see docs/performance.md
    #[arg(long, value_name = "FILE")]
    peers: Option<PathBuf>,
    /// Write the upstream's description to this file, for a peer's config, and stop
    #[arg(long, value_name = "FILE")]
    write_description: Option<PathBuf>,
}

/// What every part of the benchmark works with.
pub struct Bench {
    options: Options,
    executable: PathBuf,
    peers: Peers,
    issuer: Issuer,
    /// One for each user.
    tokens: Vec<String>,
    upstream: SocketAddr,
}

impl Bench {
    fn wants(&self, title: &str) -> bool {
        title.contains(&self.options.only)
    }

    /// Every user asks for several records.
    fn exchanges(&self, make: impl Fn(&str, usize) -> Option<Exchange>) -> Vec<Exchange> {
        (0..VARIANTS * 7).filter_map(|index| make(&self.tokens[index / 7], index % VARIANTS)).collect()
    }

    fn round(&self) -> Duration {
        Duration::from_secs(self.options.seconds)
    }
}

#[actix_web::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    if options.stdio_server {
        return features::upstream::serve_stdio();
    }
    if let Some(file) = &options.write_description {
        return Ok(std::fs::write(file, fixtures::description(calls::TOOLS).to_string())?);
    }
    ensure!(options.upstream.ip().is_loopback(), "the benchmark sends load to loopback only");
    let peers = options.peers.as_deref().map(Peers::read).transpose()?.unwrap_or_default();
    let executable = options.toolgate.clone().map_or_else(process::build_toolgate, Ok)?;
    process::pin(std::process::id(), process::LOAD_CORE)?;
    let issuer = Issuer::new()?;
    let upstream = upstream::start(options.upstream, issuer.jwks.clone())?;
    let tokens = (0..VARIANTS).map(|user| issuer.token(user, "clerk")).collect::<anyhow::Result<_>>()?;
    let bench = Bench { options, executable, peers, issuer, tokens, upstream };

    calls::run(&bench).await?;
    footprint::run(&bench).await?;
    workflows::run(&bench).await?;
    scale::run(&bench).await?;
    imports::run(&bench).await?;
    features::run(&bench).await
}

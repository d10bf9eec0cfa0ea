//! What it costs to run at all: the time to start, and memory.

use crate::calls::{CONNECTIONS, Work};
use crate::load::{self, Exchange};
use crate::report::{heading, median, row};
use crate::servers::{Server, Setup};
use crate::{Bench, process};

const TITLE: &str = "Start and memory, 1,000 tools";

/// The peers are those that list tools, since they have as many.
pub async fn run(bench: &Bench) -> anyhow::Result<()> {
    if !bench.wants(TITLE) {
        return Ok(());
    }
    let memory =
        ["Resident when idle, MiB", "Of that its own", "Resident under load, MiB", "Of that its own"];
    heading(TITLE, &[&["", "Start to first answered call, ms"][..], &memory].concat());
    let toolgate = Server::toolgate(bench, &Setup::named("Toolgate")).await?;
    measure(bench, "Toolgate", toolgate, &Work::Small.exchanges(bench)).await?;
    for peer in bench.peers.gateways.iter().filter(|peer| peer.work.contains(&Work::List)) {
        if let Some(server) = peer.start(bench, Work::Small).await? {
            measure(bench, &peer.name, server, &peer.exchanges(bench, Work::Small)).await?;
        }
    }
    Ok(())
}

async fn measure(bench: &Bench, name: &str, mut server: Server, calls: &[Exchange]) -> anyhow::Result<()> {
    let mut starts = Vec::new();
    for _ in 0..bench.options.rounds {
        starts.push(server.restart(&calls[0]).await?.as_secs_f64() * 1e3);
    }
    let pid = server.process.pid();
    let memory = || anyhow::Ok([process::resident_mib(pid)?, process::anonymous_mib(pid)?]);
    let idle = memory()?;
    load::run(server.address, calls, CONNECTIONS, bench.round() * 2).await?;
    let figures = [median(starts)].into_iter().chain(idle).chain(memory()?);
    row(&[name.into()].into_iter().chain(figures.map(|figure| format!("{figure:.0}"))).collect::<Vec<_>>());
    Ok(())
}

//! Two workers against one. Both may use both cores, which they share with the load and the upstream.

use crate::calls::{CONNECTIONS, EVERY_DETECTOR, Work};
use crate::contest::{self, Contestant};
use crate::servers::{Server, Setup};
use crate::{Bench, process};

pub async fn compare(bench: &Bench, title: &str) -> anyhow::Result<()> {
    let mut servers = Vec::new();
    for (name, settings) in [("One worker", "workers = 1"), ("Two workers", "workers = 2")] {
        let setup = Setup { settings, detect: Some(EVERY_DETECTOR), ..Setup::named(name) };
        let server = Server::toolgate(bench, &setup).await?;
        process::pin(server.process.pid(), &[process::SERVER_CORE, process::LOAD_CORE].join(","))?;
        servers.push((name, server));
    }
    for (size, work) in [("1 KB", Work::Small), ("100 KB", Work::Large)] {
        let both =
            servers.iter().map(|(name, server)| Contestant::toolgate(name, server, work.exchanges(bench), 1));
        contest::hold(bench, &format!("{title}, every detector on {size}"), CONNECTIONS, both.collect())
            .await?;
    }
    Ok(())
}

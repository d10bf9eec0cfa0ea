//! Other gateways and workflow engines, which a file names and which are measured in the same rounds.

use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use serde_json::json;

use crate::Bench;
use crate::calls::{TOOLS, Work};
use crate::contest::Contestant;
use crate::fixtures::Issuer;
use crate::load::Exchange;
use crate::process::on_server_core;
use crate::servers::Server;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Peers {
    pub gateways: Vec<Gateway>,
    pub engines: Vec<Engine>,
}

/// It has the upstream's tools at `/mcp`, unprefixed.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gateway {
    pub name: String,
    pub work: Vec<Work>,
    /// See [`Server::peer`].
    pub command: Option<String>,
    /// How many operations that command's description has.
    tools: Option<usize>,
    /// In place of `command`, for one that is running.
    address: Option<SocketAddr>,
    pid: Option<u32>,
    /// If it does not take the benchmark's own.
    token: Option<String>,
    /// See [`Work::grouped_exchange`].
    #[serde(default)]
    groups_arguments: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Engine {
    pub name: String,
    /// Runs a workflow of three steps for a while, and prints its runs per second.
    command: String,
}

pub struct Serving<'a> {
    gateway: &'a Gateway,
    address: SocketAddr,
    pid: u32,
    _started: Option<Server>,
}

impl Peers {
    pub fn read(file: &Path) -> anyhow::Result<Self> {
        let read = || anyhow::Ok(toml::from_str::<Self>(&std::fs::read_to_string(file)?)?);
        read().with_context(|| format!("cannot read {}", file.display()))
    }

    /// Those that do `work`, once each has shown that it checks tokens.
    pub async fn serving(&self, bench: &Bench, work: Work) -> anyhow::Result<Vec<Serving<'_>>> {
        let forged = Exchange::call(&Issuer::new()?.token(0, "clerk")?, "getOrder", json!({ "id": 1 }));
        let mut all = Vec::new();
        for gateway in self.gateways.iter().filter(|gateway| gateway.work.contains(&work)) {
            let (address, pid, _started) =
                match (gateway.start(bench, work).await?, gateway.address, gateway.pid) {
                    (Some(server), ..) => (server.address, server.process.pid(), Some(server)),
                    (None, Some(address), Some(pid)) if address.ip().is_loopback() => (address, pid, None),
                    _ => bail!("{} needs a `command`, or a `pid` and an `address` on loopback", gateway.name),
                };
            ensure!(forged.send_once(address).await?.0 == 401, "{} takes a forged token", gateway.name);
            all.push(Serving { gateway, address, pid, _started });
        }
        Ok(all)
    }
}

impl Gateway {
    /// None if it has no command.
    pub async fn start(&self, bench: &Bench, work: Work) -> anyhow::Result<Option<Server>> {
        let Some(command) = &self.command else { return Ok(None) };
        let first = &self.exchanges(bench, work)[0];
        Ok(Some(Server::peer(bench, command, self.tools.unwrap_or(TOOLS), first).await?))
    }

    pub fn exchanges(&self, bench: &Bench, work: Work) -> Vec<Exchange> {
        let exchange = if self.groups_arguments { Work::grouped_exchange } else { Work::exchange };
        bench.exchanges(|token, id| Some(exchange(work, self.token.as_deref().unwrap_or(token), id)))
    }
}

impl Serving<'_> {
    pub fn contestant(&self, bench: &Bench, work: Work) -> Contestant<'_> {
        Contestant::new(&self.gateway.name, self.address, self.pid, self.gateway.exchanges(bench, work))
    }
}

impl Engine {
    pub fn runs_per_second(&self) -> anyhow::Result<f64> {
        let output = on_server_core(Path::new("sh")).args(["-c", &self.command]).output()?;
        let figure = str::from_utf8(&output.stdout)?.trim().parse();
        figure.with_context(|| format!("{} said: {}", self.name, String::from_utf8_lossy(&output.stderr)))
    }
}

//! The cost of calls and listings, and of running at all.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::ensure;
use serde_json::json;

use crate::fixtures::{VARIANTS, marker};
use crate::load::{self, Exchange};
use crate::report::{heading, median, quantile, row};
use crate::servers::{Server, Setup};
use crate::upstream::{LARGE_BYTES, SMALL_BYTES};
use crate::{Bench, guards, process};

/// The usual size of the catalog.
pub const TOOLS: usize = 1000;
const CONNECTIONS: usize = 32;
const WARM_UP: Duration = Duration::from_millis(500);
const EVERY_DETECTOR: &[&str] = &["pii", "phi", "pci", "gdpr", "ccpa", "coppa", "secrets"];
const HOOK: &str = r#"[[hooks]]
    name = "Small ids"
    on = "call_tool"
    tools = ["*"]
    script = "exports.onEvent = async ({ args, user }) => ({ verdict: args.id < 1000 && user ? 'allow' : 'deny' })""#;

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Small,
    Large,
    Change,
    Mcp,
    List,
}

impl Work {
    /// As a gateway's client sends it.
    fn exchange(self, token: &str, id: usize) -> Exchange {
        let call = |tool: &str, bytes: usize| {
            Exchange::call(token, tool, json!({ "id": id, "view": "full" })).expecting(marker(id), bytes)
        };
        match self {
            Self::Small => call("getOrder", SMALL_BYTES * 3 / 4),
            Self::Large => call("getArchive", LARGE_BYTES * 3 / 4),
            Self::Mcp => call("findOrder", SMALL_BYTES * 3 / 4),
            Self::Change => Exchange::call(
                token,
                "changeOrder",
                json!({ "id": id, "note": "Asked by phone", "amount": 12.5 }),
            )
            .expecting(marker(id), 0),
            Self::List => Exchange::mcp(token, "tools/list", json!({}))
                .expecting(format!("getThing{}", TOOLS - 4), TOOLS * 100),
        }
    }

    /// The same work for a plain proxy, which has none to match a listing.
    fn proxied(self, token: &str, id: usize) -> Option<Exchange> {
        let headers = format!("authorization: Bearer {token}\r\n");
        let http =
            |line: String, body: &str| Some(Exchange::http(&line, &headers, body).expecting(marker(id), 0));
        match self {
            Self::Small => http(format!("GET /orders/{id}?view=full"), ""),
            Self::Large => http(format!("GET /archives/{id}?view=full"), ""),
            Self::Change => http(format!("POST /orders/{id}"), r#"{"note":"Asked by phone","amount":12.5}"#),
            Self::Mcp => Some(self.exchange(token, id)),
            Self::List => None,
        }
    }
}

struct Contestant<'a> {
    name: String,
    address: SocketAddr,
    pid: u32,
    exchanges: Vec<Exchange>,
    /// Toolgate, whose record must hold every answered call.
    recording: Option<&'a Server>,
    rounds: Vec<Round>,
}

struct Round {
    cpu_micros: f64,
    per_second: f64,
    p50_micros: f64,
    p99_micros: f64,
}

impl Contestant<'_> {
    async fn measure(&mut self, bench: &Bench, connections: usize) -> anyhow::Result<()> {
        let count_activities =
            || self.recording.map(|toolgate| guards::activities(bench, toolgate)).transpose();
        let (recorded, cpu, started) = (count_activities()?, process::cpu_time(self.pid)?, Instant::now());
        let times = load::run(self.address, &self.exchanges, connections, bench.round()).await?;
        let (elapsed, cpu, calls) = (started.elapsed(), process::cpu_time(self.pid)? - cpu, times.len());
        ensure!(
            count_activities()? == recorded.map(|before| before + calls),
            "the record does not match the answered calls"
        );
        let micros = || times.iter().map(|time| time.as_secs_f64() * 1e6);
        self.rounds.push(Round {
            cpu_micros: cpu.as_secs_f64() * 1e6 / calls as f64,
            per_second: calls as f64 / elapsed.as_secs_f64(),
            p50_micros: median(micros()),
            p99_micros: quantile(micros(), 0.99),
        });
        Ok(())
    }
}

struct Field<'a> {
    bench: &'a Bench,
    nginx: Server,
    tokens: Vec<String>,
}

pub async fn run(bench: &Bench) -> anyhow::Result<()> {
    let tokens =
        (0..VARIANTS).map(|user| bench.issuer.token(user, "clerk")).collect::<anyhow::Result<_>>()?;
    let field = Field { bench, nginx: Server::nginx(bench.upstream).await?, tokens };
    let usual = [Setup::named("Toolgate")];
    let sizes = [
        Setup { tools: 10, ..Setup::named("Toolgate, 10 tools") },
        Setup { tools: 10_000, ..Setup::named("Toolgate, 10,000 tools") },
        Setup { tools: 10, detect: None, ..Setup::named("No policy or masking rule, 10 tools") },
        Setup { tools: 10_000, detect: None, ..Setup::named("No policy or masking rule, 10,000 tools") },
    ];
    let extras = [
        Setup::named("Toolgate"),
        Setup { sign_in: r#"auth = "exchange""#, ..Setup::named("With a delegated token") },
        Setup { more: (0..100).map(policy).collect(), ..Setup::named("With 100 more policies") },
        Setup { more: HOOK.into(), ..Setup::named("With a hook") },
    ];
    let detectors = [
        Setup { detect: None, ..Setup::named("No policy or masking rule") },
        Setup::named("Toolgate"),
        Setup { detect: Some(EVERY_DETECTOR), ..Setup::named("With every detector") },
    ];
    field.compare("REST call, 1 KB reply", Work::Small, CONNECTIONS, &sizes).await?;
    field.compare("REST call, with more to do", Work::Small, CONNECTIONS, &extras).await?;
    field.compare("REST call, 100 KB reply", Work::Large, CONNECTIONS, &detectors).await?;
    field.compare("REST call that changes something", Work::Change, CONNECTIONS, &usual).await?;
    field.compare("MCP call, 1 KB reply", Work::Mcp, CONNECTIONS, &usual).await?;
    field.compare("Listing 1,000 tools, filtered", Work::List, CONNECTIONS, &usual).await?;
    field.compare("One connection", Work::Small, 1, &usual).await?;
    field.footprint("Start and memory, 1,000 tools").await
}

/// Each is evaluated for every call, and none matches.
fn policy(index: usize) -> String {
    let when = match index % 4 {
        0 => format!("args.id > {}", 1000 + index),
        1 => format!("user.name == 'former-{index}' && args.view == 'full'"),
        2 => format!("'contractor-{index}' in user.roles"),
        _ => format!("tool.name == 'getOrder' && args.view == 'view-{index}'"),
    };
    format!("[[policies]]\nname = 'Policy {index}'\ntools = ['get*']\nwhen = \"{when}\"\naction = 'deny'\n")
}

impl Field<'_> {
    /// Every user asks for several records.
    fn exchanges(&self, make: impl Fn(&str, usize) -> Option<Exchange>) -> Vec<Exchange> {
        (0..VARIANTS * 7).filter_map(|index| make(&self.tokens[index / 7], index % VARIANTS)).collect()
    }

    async fn compare(
        &self,
        title: &str,
        work: Work,
        connections: usize,
        setups: &[Setup],
    ) -> anyhow::Result<()> {
        let bench = self.bench;
        if !bench.wants(title) {
            return Ok(());
        }
        let mut toolgates = Vec::new();
        for setup in setups {
            let toolgate = Server::toolgate(bench, setup).await?;
            guards::prove(bench, &toolgate, setup).await?;
            toolgates.push((setup.name, toolgate));
        }
        let contestant = |name: &str, address, pid, exchanges| Contestant {
            name: name.into(),
            address,
            pid,
            exchanges,
            recording: None,
            rounds: Vec::new(),
        };
        let mut all = vec![contestant(
            "nginx",
            self.nginx.address,
            self.nginx.process.pid(),
            self.exchanges(|token, id| work.proxied(token, id)),
        )];
        all.extend(toolgates.iter().map(|(name, toolgate)| Contestant {
            recording: Some(toolgate).filter(|_| work != Work::List),
            ..contestant(
                name,
                toolgate.address,
                toolgate.process.pid(),
                self.exchanges(|token, id| Some(work.exchange(token, id))),
            )
        }));
        if let Some(peer) = &bench.options.peer {
            let exchanges =
                self.exchanges(|token, id| Some(work.exchange(peer.token.as_deref().unwrap_or(token), id)));
            all.push(contestant("Peer", peer.address, peer.pid, exchanges));
        }
        all.retain(|contestant| !contestant.exchanges.is_empty());
        for contestant in &all {
            load::run(contestant.address, &contestant.exchanges, connections, WARM_UP).await?;
        }
        for _ in 0..bench.options.rounds {
            for contestant in &mut all {
                contestant.measure(bench, connections).await?;
            }
        }
        print(title, &all);
        Ok(())
    }

    async fn footprint(&self, title: &str) -> anyhow::Result<()> {
        let bench = self.bench;
        if !bench.wants(title) {
            return Ok(());
        }
        let mut toolgate = Server::toolgate(bench, &Setup::named("Toolgate")).await?;
        let exchanges = self.exchanges(|token, id| Some(Work::Small.exchange(token, id)));
        let mut starts = Vec::new();
        for _ in 0..bench.options.rounds {
            starts.push(toolgate.restart(bench, &exchanges[0]).await?.as_secs_f64() * 1e3);
        }
        let idle = process::resident_mib(toolgate.process.pid())?;
        load::run(toolgate.address, &exchanges, CONNECTIONS, bench.round() * 2).await?;
        let loaded = process::resident_mib(toolgate.process.pid())?;
        heading(
            title,
            &["Start to first answered call, ms", "Resident when idle, MiB", "Resident under load, MiB"],
        );
        row(&[median(starts), idle, loaded].map(|figure| format!("{figure:.0}")));
        Ok(())
    }
}

/// A ratio is taken within each round, so that a slow spell of the machine weighs on both sides of it.
fn print(title: &str, all: &[Contestant<'_>]) {
    let yardstick = &all[0];
    heading(
        title,
        &["", "CPU µs per call", &format!("× {}", yardstick.name), "Calls per second", "p50 µs", "p99 µs"],
    );
    for contestant in all {
        let of = |figure: fn(&Round) -> f64| median(contestant.rounds.iter().map(figure));
        let ratios = contestant
            .rounds
            .iter()
            .zip(&yardstick.rounds)
            .map(|(own, other)| own.cpu_micros / other.cpu_micros);
        row(&[
            contestant.name.clone(),
            format!("{:.1}", of(|round| round.cpu_micros)),
            format!("{:.2}", median(ratios)),
            format!("{:.0}", of(|round| round.per_second)),
            format!("{:.0}", of(|round| round.p50_micros)),
            format!("{:.0}", of(|round| round.p99_micros)),
        ]);
    }
}

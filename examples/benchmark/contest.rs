//! Servers that take turns at the same load, and the table of their figures.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::ensure;

use crate::load::{self, Exchange};
use crate::peers::Engine;
use crate::report::{heading, median, quantile, row};
use crate::servers::Server;
use crate::{Bench, guards, process};

const WARM_UP: Duration = Duration::from_millis(500);

pub struct Contestant<'a> {
    name: &'a str,
    address: SocketAddr,
    pid: u32,
    exchanges: Vec<Exchange>,
    /// A Toolgate, and how many Activities it must record for each exchange.
    recording: Option<(&'a Server, usize)>,
    rounds: Vec<Round>,
}

struct Round {
    cpu_micros: f64,
    per_second: f64,
    p50_micros: f64,
    p99_micros: f64,
}

impl<'a> Contestant<'a> {
    pub fn new(name: &'a str, address: SocketAddr, pid: u32, exchanges: Vec<Exchange>) -> Self {
        Self { name, address, pid, exchanges, recording: None, rounds: Vec::new() }
    }

    pub fn toolgate(name: &'a str, server: &'a Server, exchanges: Vec<Exchange>, activities: usize) -> Self {
        let recording = Some((server, activities));
        Self { recording, ..Self::new(name, server.address, server.process.pid(), exchanges) }
    }

    /// Returns how long each exchange took, and the exchanges per second.
    async fn take_turn(&self, bench: &Bench, connections: usize) -> anyhow::Result<(Vec<Duration>, f64)> {
        let count_activities =
            || self.recording.map(|(toolgate, _)| guards::activities(bench, toolgate)).transpose();
        let (recorded, started) = (count_activities()?, Instant::now());
        let times = load::run(self.address, &self.exchanges, connections, bench.round()).await?;
        let per_second = times.len() as f64 / started.elapsed().as_secs_f64();
        ensure!(
            count_activities()?
                == recorded.zip(self.recording).map(|(before, (_, each))| before + times.len() * each),
            "the record does not match the answered calls"
        );
        Ok((times, per_second))
    }

    /// The median of what `figure` makes of each round of its own and the same round of `other`. So a slow spell of
    /// the machine weighs on both sides of a ratio.
    fn against(&self, other: &Self, figure: fn(&Round, &Round) -> f64) -> f64 {
        median(self.rounds.iter().zip(&other.rounds).map(|(own, other)| figure(own, other)))
    }
}

/// The first that has any exchanges is the yardstick for CPU, and the first Toolgate that for throughput.
pub async fn hold(
    bench: &Bench,
    title: &str,
    connections: usize,
    all: Vec<Contestant<'_>>,
) -> anyhow::Result<()> {
    hold_beside(bench, title, connections, all, &[]).await
}

/// `engines` take their turns too.
pub async fn hold_beside(
    bench: &Bench,
    title: &str,
    connections: usize,
    mut all: Vec<Contestant<'_>>,
    engines: &[Engine],
) -> anyhow::Result<()> {
    all.retain(|contestant| !contestant.exchanges.is_empty());
    for contestant in &all {
        load::run(contestant.address, &contestant.exchanges, connections, WARM_UP).await?;
    }
    let mut engine_rates = vec![Vec::new(); engines.len()];
    for _ in 0..bench.options.rounds {
        let cpu_before = all.iter().map(|contestant| process::cpu_time(contestant.pid));
        let mut turns = Vec::new();
        for (contestant, cpu_before) in all.iter().zip(cpu_before.collect::<anyhow::Result<Vec<_>>>()?) {
            turns.push((cpu_before, contestant.take_turn(bench, connections).await?));
        }
        for (engine, rates) in engines.iter().zip(&mut engine_rates) {
            rates.push(engine.runs_per_second()?);
        }
        // Only now, so that what a server puts off until after its replies counts too.
        for (contestant, (cpu_before, (times, per_second))) in all.iter_mut().zip(turns) {
            let cpu = process::cpu_time(contestant.pid)? - cpu_before;
            let micros = || times.iter().map(|time| time.as_secs_f64() * 1e6);
            contestant.rounds.push(Round {
                cpu_micros: cpu.as_secs_f64() * 1e6 / times.len() as f64,
                per_second,
                p50_micros: median(micros()),
                p99_micros: quantile(micros(), 0.99),
            });
        }
    }
    let toolgate = all.iter().find(|contestant| contestant.recording.is_some()).unwrap_or(&all[0]);
    print(title, &all, toolgate);
    for (engine, rates) in engines.iter().zip(engine_rates) {
        let lead = median(toolgate.rounds.iter().zip(&rates).map(|(round, rate)| round.per_second / rate));
        let (name, rate) = (engine.name.clone(), format!("{:.0}", median(rates)));
        row(&[name, String::new(), String::new(), rate, format!("{lead:.2}"), String::new(), String::new()]);
    }
    Ok(())
}

fn print(title: &str, all: &[Contestant<'_>], toolgate: &Contestant<'_>) {
    let yardstick = &all[0];
    let (cost, lead) = (format!("× {}", yardstick.name), format!("{} does × as many", toolgate.name));
    heading(title, &["", "CPU µs per call", &cost, "Calls per second", &lead, "p50 µs", "p99 µs"]);
    for contestant in all {
        let of = |figure: fn(&Round) -> f64| median(contestant.rounds.iter().map(figure));
        row(&[
            contestant.name.into(),
            format!("{:.1}", of(|round| round.cpu_micros)),
            format!("{:.2}", contestant.against(yardstick, |own, other| own.cpu_micros / other.cpu_micros)),
            format!("{:.0}", of(|round| round.per_second)),
            format!("{:.2}", toolgate.against(contestant, |own, other| own.per_second / other.per_second)),
            format!("{:.0}", of(|round| round.p50_micros)),
            format!("{:.0}", of(|round| round.p99_micros)),
        ]);
    }
}

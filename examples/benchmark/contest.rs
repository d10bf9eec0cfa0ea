//! Servers that take turns at the same load, and the table of their figures.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::ensure;

use crate::load::{self, Exchange};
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

    async fn measure(&mut self, bench: &Bench, connections: usize) -> anyhow::Result<()> {
        let count_activities =
            || self.recording.map(|(toolgate, _)| guards::activities(bench, toolgate)).transpose();
        let (recorded, cpu, started) = (count_activities()?, process::cpu_time(self.pid)?, Instant::now());
        let times = load::run(self.address, &self.exchanges, connections, bench.round()).await?;
        let (elapsed, cpu, calls) = (started.elapsed(), process::cpu_time(self.pid)? - cpu, times.len());
        ensure!(
            count_activities()?
                == recorded.zip(self.recording).map(|(before, (_, each))| before + calls * each),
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

/// The first that has any exchanges is the yardstick.
pub async fn hold(
    bench: &Bench,
    title: &str,
    connections: usize,
    mut all: Vec<Contestant<'_>>,
) -> anyhow::Result<()> {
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
            contestant.name.into(),
            format!("{:.1}", of(|round| round.cpu_micros)),
            format!("{:.2}", median(ratios)),
            format!("{:.0}", of(|round| round.per_second)),
            format!("{:.0}", of(|round| round.p50_micros)),
            format!("{:.0}", of(|round| round.p99_micros)),
        ]);
    }
}

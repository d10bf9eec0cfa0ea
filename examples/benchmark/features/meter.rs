//! What one operation costs, and the table of how that grows.

use std::time::{Duration, Instant};

use anyhow::Context;
use futures_util::future::try_join_all;

use super::stage::Stage;
use crate::calls::CONNECTIONS;
use crate::load::{self, Connection, Exchange};
use crate::process;
use crate::report::{heading, median, row};

/// Once a measurement has taken this many rounds' time, it starts no further round.
const PATIENCE: u32 = 4;
const ONCE_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Cost {
    /// In seconds, of the server, its child processes and any command.
    cpu: f64,
    /// In seconds, until the answer.
    time: f64,
    /// The server's.
    peak_mib: f64,
}

pub type Costs = Vec<(&'static str, Cost)>;

pub struct Meter<'a> {
    stage: &'a Stage<'a>,
    pub costs: Costs,
}

impl<'a> Meter<'a> {
    pub fn new(stage: &'a Stage<'a>) -> Self {
        Self { stage, costs: Vec::new() }
    }

    /// Keeps that many connections busy.
    pub async fn load(
        &mut self,
        name: &'static str,
        connections: usize,
        exchanges: &[Exchange],
    ) -> anyhow::Result<()> {
        let (address, length) = (self.stage.server.address, self.length());
        once_each(self.stage, exchanges, connections).await.context(name)?;
        self.rounds(name, async || load::run(address, exchanges, connections, length).await).await
    }

    /// For requests that are good only once. `make` gives those of one round.
    pub async fn fresh(
        &mut self,
        name: &'static str,
        mut make: impl FnMut() -> anyhow::Result<Vec<Exchange>>,
    ) -> anyhow::Result<()> {
        let stage = self.stage;
        self.rounds(name, async || once_each(stage, &make()?, CONNECTIONS).await).await
    }

    /// One at a time, and at least once in each round.
    pub async fn repeat(
        &mut self,
        name: &'static str,
        mut operation: impl AsyncFnMut() -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let length = self.length();
        let round = async || {
            let mut times = Vec::new();
            while times.iter().sum::<Duration>() < length {
                let started = Instant::now();
                operation().await?;
                times.push(started.elapsed());
            }
            Ok(times)
        };
        self.rounds(name, round).await
    }

    /// Each size has half of a round.
    fn length(&self) -> Duration {
        self.stage.bench.round() / 2
    }

    async fn rounds(
        &mut self,
        name: &'static str,
        mut round: impl AsyncFnMut() -> anyhow::Result<Vec<Duration>>,
    ) -> anyhow::Result<()> {
        let (bench, pid) = (self.stage.bench, self.stage.server.process.pid());
        let cpu_time = || anyhow::Ok(process::cpu_time(pid)? + process::commands_cpu_time()?);
        let (started, mut cpu, mut times) = (Instant::now(), Vec::new(), Vec::new());
        process::take_peak_mib(pid)?;
        while cpu.len() < bench.options.rounds as usize && started.elapsed() < bench.round() * PATIENCE {
            let before = cpu_time()?;
            let taken = round().await.context(name)?;
            cpu.push(cpu_time()?.saturating_sub(before).as_secs_f64() / taken.len() as f64);
            times.push(median(taken.iter().map(Duration::as_secs_f64)));
        }
        let peak_mib = process::take_peak_mib(pid)?;
        self.costs.push((name, Cost { cpu: median(cpu), time: median(times), peak_mib }));
        Ok(())
    }
}

pub async fn once_each(
    stage: &Stage<'_>,
    exchanges: &[Exchange],
    connections: usize,
) -> anyhow::Result<Vec<Duration>> {
    let one_connection = async |share: &[Exchange]| {
        let (mut connection, mut times) = (Connection::open(stage.server.address).await?, Vec::new());
        for exchange in share {
            let started = Instant::now();
            tokio::time::timeout(ONCE_TIMEOUT, connection.exchange(exchange)).await??;
            times.push(started.elapsed());
        }
        anyhow::Ok(times)
    };
    Ok(try_join_all(exchanges.chunks(exchanges.len().div_ceil(connections)).map(one_connection))
        .await?
        .concat())
}

pub fn print(title: &str, sizes: [&str; 2], usual: &Costs, large: &Costs) {
    let [first, second] = sizes.map(|size| format!("{size}: CPU"));
    heading(title, &["", &first, "Time", "Peak MiB", &second, "Time", "Peak MiB", "× CPU"]);
    let cells = |cost: &Cost| [seconds(cost.cpu), seconds(cost.time), format!("{:.0}", cost.peak_mib)];
    for ((name, usual), (_, large)) in usual.iter().zip(large) {
        let growth = format!("{:.1}", large.cpu / usual.cpu);
        row(&[&[name.to_string()][..], &cells(usual), &cells(large), &[growth]].concat());
    }
}

pub fn seconds(time: f64) -> String {
    match time {
        ..1e-3 => format!("{:.0} µs", time * 1e6),
        ..1e-2 => format!("{:.1} ms", time * 1e3),
        ..1.0 => format!("{:.0} ms", time * 1e3),
        _ => format!("{time:.1} s"),
    }
}

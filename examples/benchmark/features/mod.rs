//! Every feature, through the interfaces that people call, at a usual size and at ten times that.
//!
//! `--only features` runs them all. A part that fails says why, and the others still run.

mod api;
mod calls;
mod catalog;
mod clients;
mod log;
mod meter;
mod results;
mod runs;
mod samples;
mod stage;
mod stalls;
mod streams;
mod tls;
pub mod upstream;
mod workers;

use anyhow::ensure;

use self::meter::Costs;
pub use self::samples::Sample;
use crate::Bench;

pub async fn run(bench: &Bench) -> anyhow::Result<()> {
    let mut parts = Parts { bench, failed: Vec::new() };
    parts.grow("Ways in", ["1 KB reply", "10 KB"], calls::ways_in).await;
    parts.grow("Ways out", ["1 KB reply", "10 KB"], calls::ways_out).await;
    parts.grow("Every detector", ["100 KB", "1 MB"], results::detectors).await;
    parts.grow("Large payloads", ["1 MB", "10 MB"], results::large).await;
    parts.grow("A large catalog", ["1,000 tools", "10,000"], catalog::measure).await;
    parts.grow("A long log", ["A tenth of the log", "All of it"], log::measure).await;
    parts.grow("Long runs and chats", ["As named", "Ten times"], runs::measure).await;
    parts.grow("Open streams", ["500 streams", "5,000"], streams::measure).await;
    parts.run("Two workers against one", workers::compare).await;
    parts.run("Small calls beside slow work", stalls::measure).await;
    ensure!(parts.failed.is_empty(), "these parts failed: {}", parts.failed.join("; "));
    Ok(())
}

struct Parts<'a> {
    bench: &'a Bench,
    failed: Vec<&'static str>,
}

impl Parts<'_> {
    async fn run(&mut self, title: &'static str, part: impl AsyncFnOnce(&Bench, &str) -> anyhow::Result<()>) {
        if self.bench.wants(&format!("features: {title}"))
            && let Err(error) = part(self.bench, title).await
        {
            eprintln!("\n{title} failed: {error:#}");
            self.failed.push(title);
        }
    }

    /// `part` is given what to multiply its usual size by, and starts a server of its own each time.
    async fn grow(
        &mut self,
        title: &'static str,
        sizes: [&str; 2],
        part: impl AsyncFn(&Bench, usize) -> anyhow::Result<Costs>,
    ) {
        let both = async |bench: &Bench, title: &str| {
            meter::print(title, sizes, &part(bench, 1).await?, &part(bench, 10).await?);
            Ok(())
        };
        self.run(title, both).await;
    }
}

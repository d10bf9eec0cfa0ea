//! How long small calls take on one worker and one core, while one slow thing is done there again and again.
//!
//! The calls are due at a steady pace, and one that is held up counts from when it was due. So a stall weighs on the
//! figures by its length, as it would on callers who do not know of each other.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::Context;
use futures_util::future::try_join_all;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::meter::seconds;
use super::samples::Content;
use super::stage::Stage;
use super::streams::Streams;
use super::{catalog, clients, log, runs};
use crate::calls::{EVERY_DETECTOR, TOOLS, Work};
use crate::load::{Connection, Exchange};
use crate::report::{heading, median, quantile, row};
use crate::servers::Setup;
use crate::{Bench, fixtures, scale};

const CALLERS: u32 = 50;
/// Of each caller.
const PACE: Duration = Duration::from_millis(100);
const CALL_TIMEOUT: Duration = Duration::from_secs(60);
const LARGE_BYTES: usize = 10_000_000;

pub async fn measure(bench: &Bench, title: &str) -> anyhow::Result<()> {
    let setup =
        Setup { detect: Some(EVERY_DETECTOR), more: runs::workflows(bench, 1), ..Setup::named("Toolgate") };
    let (stage, length) = (&Stage::new(bench, setup).await?, bench.options.activities / 10);
    scale::fill(bench, &stage.server, length).await?;
    clients::choose_password(stage).await?;
    heading(title, &["Beside", "Which takes", "p50", "p99", "Longest"]);
    let rest = async || {
        tokio::time::sleep(bench.round()).await;
        Ok(())
    };
    beside(stage, "Nothing", rest).await?;
    beside(stage, "A sign-in with a password", async || clients::sign_in(stage).await).await?;
    let large = [
        ("10 MB from REST, with every detector", stage.calls("rest_getOrder", Content::Digits, LARGE_BYTES)),
        ("10 MB from MCP, with every detector", stage.calls("mcp_findOrder", Content::Orders, LARGE_BYTES)),
        ("10 MB of arguments", stage.changes(LARGE_BYTES)?),
    ];
    for (name, exchanges) in large {
        // The upstream makes its sample now, and not while it has small calls to answer.
        let send = async || stage.exchange(&exchanges[0]).await;
        send().await?;
        beside(stage, name, send).await?;
    }
    beside(stage, "Replaying a policy on a tenth of a long log", async || log::replay(stage, length).await)
        .await?;
    beside(stage, "Downloading that log as CSV", async || log::download(stage, length).await).await?;
    beside(stage, "A backup", async || log::back_up(stage).await).await?;
    beside(stage, "A run over 10,000 items", async || runs::for_each(stage, 10).await.map(drop)).await?;
    let mut streams = Streams::open(stage, 10).await?;
    beside(stage, "Telling 5,000 streams of an edit", async || streams.announce(stage).await).await?;
    drop(streams);
    let source = json!({ "specText": fixtures::description(TOOLS * 10).to_string() });
    let resource = json!({ "name": "extra", "kind": "openapi", "auth": "none", "baseUrl": format!("http://{}", bench.upstream) });
    let import = async || catalog::import(stage, resource.clone(), source.clone(), "extra_getOrder").await;
    beside(stage, "Importing 10,000 tools, and deleting them", import).await
}

async fn beside(
    stage: &Stage<'_>,
    name: &str,
    mut work: impl AsyncFnMut() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (bench, address, done) = (stage.bench, stage.server.address, CancellationToken::new());
    let (calls, stop) = (Work::Small.exchanges(bench), done.clone().drop_guard());
    // On a thread of their own, so that the slow work's client cannot be what holds them up.
    let caller = tokio::task::spawn_blocking(move || {
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(paced(address, &calls, &done))
    });
    let (started, mut count) = (Instant::now(), 0);
    while started.elapsed() < bench.round() * bench.options.rounds {
        work().await.context(name.to_owned())?;
        count += 1;
    }
    let each = started.elapsed() / count;
    drop(stop);
    let times = caller.await??;
    let longest = times.iter().copied().fold(0.0, f64::max);
    let figures = [each.as_secs_f64(), median(times.clone()), quantile(times, 0.99), longest].map(seconds);
    row(&[&[name.to_owned()][..], &figures].concat());
    Ok(())
}

/// Returns the seconds that each call took.
async fn paced(
    address: SocketAddr,
    calls: &[Exchange],
    done: &CancellationToken,
) -> anyhow::Result<Vec<f64>> {
    let caller = async |index: u32| {
        let (mut connection, mut times) = (Connection::open(address).await?, Vec::new());
        let mut due = Instant::now() + PACE * index / CALLERS;
        for call in calls.iter().cycle().skip(index as usize).step_by(CALLERS as usize) {
            if due > Instant::now() {
                tokio::time::sleep_until(due.into()).await;
                // That the timer is late is not the server's doing.
                due = Instant::now();
            }
            tokio::time::timeout(CALL_TIMEOUT, connection.exchange(call)).await??;
            times.push(due.elapsed().as_secs_f64());
            due += PACE;
            if done.is_cancelled() {
                break;
            }
        }
        anyhow::Ok(times)
    };
    Ok(try_join_all((0..CALLERS).map(caller)).await?.concat())
}

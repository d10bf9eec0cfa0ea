//! The cost of a durable run, and of runs that wait.

use anyhow::ensure;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use crate::calls::{self, Work};
use crate::contest::{self, Contestant};
use crate::fixtures::{VARIANTS, marker};
use crate::load::Exchange;
use crate::servers::{Server, Setup};
use crate::{Bench, guards};

const RUNS: &str = "Workflow of three calls, started over MCP";
const CALLS: &str = "REST call beside waiting runs";
const AT_A_TIME: usize = 64;
const WAITING: usize = 10_000;
/// The call that starts it, the start, and its three calls.
const ACTIVITIES_PER_RUN: usize = 5;
const WORKFLOWS: &str = r#"
    [[agents]]
    name = "clerk"

    [[workflows]]
    name = "Look up"
    default_agent = "clerk"
    expose = { tool_name = "look_up", description = "Reads three orders.", inputs = [{ name = "id", required = true }] }
    steps = [
        { name = "first", kind = "deterministic", tools = [{ tool = "getOrder", args = { id = "{{ int(input.id) }}" } }] },
        { name = "second", kind = "deterministic", tools = [{ tool = "getOrder", args = { id = "{{ steps.first.lines[0].quantity }}" } }] },
        { name = "third", kind = "deterministic", tools = [{ tool = "getOrder", args = { id = "{{ int(input.id) }}", view = "full" } }] },
    ]

    [[workflows]]
    name = "Change"
    default_agent = "clerk"
    expose = { tool_name = "change", description = "Changes an order, once that is approved." }
    steps = [{ name = "change", kind = "deterministic", tools = [{ tool = "changeOrder", args = { id = 1 } }] }]

    [[policies]]
    name = "Changes"
    tools = ["changeOrder"]
    action = "approval"
    flow = "managers"

    [[approval_flows]]
    name = "managers"
    steps = [{ roles = ["manager"] }]"#;

pub async fn run(bench: &Bench) -> anyhow::Result<()> {
    if !bench.wants(RUNS) && !bench.wants(CALLS) {
        return Ok(());
    }
    let setup = Setup { more: WORKFLOWS.into(), ..Setup::named("Toolgate") };
    let (idle, waiting) = (Server::toolgate(bench, &setup).await?, Server::toolgate(bench, &setup).await?);
    guards::prove(bench, &idle, &setup).await?;
    park_runs(bench, &waiting).await?;
    let both = |exchanges: fn(&Bench) -> Vec<Exchange>, activities: usize| {
        [("Toolgate", &idle), ("With 10,000 runs waiting for approval", &waiting)]
            .map(|(name, server)| Contestant::toolgate(name, server, exchanges(bench), activities))
            .into()
    };
    contest::hold_beside(bench, RUNS, AT_A_TIME, both(look_ups, ACTIVITIES_PER_RUN), &bench.peers.engines)
        .await?;
    contest::hold(bench, CALLS, calls::CONNECTIONS, both(|bench| Work::Small.exchanges(bench), 1)).await
}

/// Only a completed run's output has the marker.
fn look_ups(bench: &Bench) -> Vec<Exchange> {
    bench.exchanges(|token, id| {
        Some(Exchange::call(token, "run_look_up", json!({ "id": id.to_string() })).expecting(marker(id), 0))
    })
}

async fn park_runs(bench: &Bench, toolgate: &Server) -> anyhow::Result<()> {
    let park = async |index: usize| {
        let start =
            Exchange::call(&bench.tokens[index % VARIANTS], "run_change", json!({ "wait_seconds": 1 }));
        let (_, reply) = start.send_once(toolgate.address).await?;
        ensure!(reply.contains("WaitingForConfirmation"), "the run does not wait: {reply}");
        Ok(())
    };
    stream::iter(0..WAITING).map(park).buffer_unordered(VARIANTS).try_collect().await
}

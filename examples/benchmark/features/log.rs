//! Reading a long log of Activities, which real calls have made.

use anyhow::ensure;
use reqwest::Method;
use serde_json::json;

use super::api::{items, send};
use super::meter::{Costs, Meter};
use super::stage::Stage;
use crate::fixtures::marker;
use crate::load::Exchange;
use crate::servers::Setup;
use crate::{Bench, scale};

/// Who makes the log's first call, and no other.
const RARE_USER: usize = 987_654;
const MAX_REPLAYED: usize = 1_000_000;

pub async fn measure(bench: &Bench, factor: usize) -> anyhow::Result<Costs> {
    let (stage, length) =
        (Stage::new(bench, Setup::named("Toolgate")).await?, bench.options.activities / 10 * factor);
    let rare = Exchange::call(&bench.issuer.token(RARE_USER, "clerk")?, "getOrder", json!({ "id": 1 }));
    stage.exchange(&rare.expecting(marker(1), 0)).await?;
    scale::fill(bench, &stage.server, length).await?;
    let (mut meter, api, user) = (Meter::new(&stage), &stage.api, format!("user-{RARE_USER}"));

    let first_page = async || {
        ensure!(items(&api.get("/activities?brief=true&outcome=denied").await?)?.len() == 100);
        Ok(())
    };
    meter.repeat("The latest 100 denials", first_page).await?;
    for (name, filter) in
        [("A filter with one match, to the end", "user"), ("A search with one match, to the end", "search")]
    {
        let find = async || {
            ensure!(api.count(&format!("/activities?brief=true&{filter}={user}")).await? == 1);
            Ok(())
        };
        meter.repeat(name, find).await?;
    }
    meter.repeat("The overview's charts", async || charts(&stage).await).await?;
    meter.repeat("Replaying a policy on all", async || replay(&stage, length).await).await?;
    meter.repeat("Downloading all as CSV", async || download(&stage, length).await).await?;
    let commands = [
        ("`toolgate activities --last 100`", &["activities", "--last", "100"][..], 100),
        ("`toolgate activities --user`, with one match", &["activities", "--user", &user], 1),
        ("`toolgate activities`", &["activities"], length),
    ];
    for (name, args, lines) in commands {
        let print = async || {
            ensure!(stage.command(args).await?.0 >= lines);
            Ok(())
        };
        meter.repeat(name, print).await?;
    }
    meter.repeat("`toolgate backup`", async || back_up(&stage).await).await?;
    Ok(meter.costs)
}

async fn charts(stage: &Stage<'_>) -> anyhow::Result<()> {
    ensure!(stage.api.get("/overview?range=month").await?.to_string().contains("getOrder"));
    Ok(())
}

pub async fn replay(stage: &Stage<'_>, length: usize) -> anyhow::Result<()> {
    let policy = json!({ "name": "Draft", "tools": ["get*"], "when": "args.id % 10 == 3", "action": "deny" });
    let last = length.min(MAX_REPLAYED);
    let report = stage.api.post("/policies/replay", json!({ "policy": policy, "last": last })).await?;
    let changed = report["changedCount"].as_u64().unwrap_or_default();
    ensure!(changed > last as u64 / 20, "a replay changed only {changed} calls");
    Ok(())
}

pub async fn download(stage: &Stage<'_>, length: usize) -> anyhow::Result<()> {
    let (mut response, mut lines) = (send(stage.api.request(Method::GET, "/activities.csv")).await?, 0);
    while let Some(chunk) = response.chunk().await? {
        lines += memchr::memchr_iter(b'\n', &chunk).count();
    }
    ensure!(lines >= length, "a download has only {lines} lines");
    Ok(())
}

pub async fn back_up(stage: &Stage<'_>) -> anyhow::Result<()> {
    stage.command(&["backup", "backup"]).await?;
    Ok(tokio::fs::remove_file(stage.server.folder.path().join("backup")).await?)
}

//! Listing, searching and changing a catalog. A change includes the next call, which pays for what it put off.

use anyhow::ensure;
use serde_json::{Value, json};

use super::api::items;
use super::clients::Session;
use super::meter::{Costs, Meter};
use super::stage::{Stage, samples_url};
use crate::Bench;
use crate::calls::TOOLS;
use crate::fixtures::marker;
use crate::load::{Exchange, bearer};
use crate::servers::Setup;

const LIST_HOOK: &str =
    "exports.onEvent = ({ tools }) => ({ tools: tools.filter((tool) => !tool.name.startsWith('list')) })";

pub async fn measure(bench: &Bench, factor: usize) -> anyhow::Result<Costs> {
    let tools = TOOLS * factor;
    let stage = Stage::new(bench, Setup { tools, ..Setup::named("Toolgate") }).await?;
    let (mut meter, api, token) = (Meter::new(&stage), &stage.api, &bench.tokens[0]);
    let listed = |exchange: Exchange| [exchange.expecting(format!("getThing{}", tools - 4), tools * 100)];
    let listing = listed(Exchange::mcp(token, "tools/list", json!({})));
    meter.load("`tools/list`", 1, &listing).await?;
    let session = Session::open(&stage, token).await?;
    meter
        .load("`tools/list`, in a legacy session", 1, &listed(session.request("tools/list", json!({}))))
        .await?;
    meter.load("`search_tools`", 1, &searches(bench)).await?;
    let search = async || {
        ensure!(
            items(&api.get("/tools/search?q=update+thing+77").await?)?
                .iter()
                .any(|it| it["name"] == "updateThing77")
        );
        Ok(())
    };
    meter.repeat("The console's search", search).await?;

    let tool = api.find("/tools", "search=getArchive", "getArchive").await?;
    meter.repeat("Editing one tool", async || edit(&stage, &tool).await).await?;
    let import_one = async || {
        let url = samples_url(bench);
        let resource = json!({ "name": "extra", "kind": "openapi", "auth": "none", "spec": format!("{url}/openapi.json"), "baseUrl": url });
        import(&stage, resource, json!({}), "extra_getOrder").await
    };
    meter.repeat("Importing a small API, and deleting it", import_one).await?;
    let orders = api.find("/resources", "", "orders").await?;
    let import_again = async || {
        let report = api.post(&format!("{orders}/import-tools"), json!({})).await?;
        ensure!(report["added"] == json!([]), "an import found new tools");
        call(&stage, "getOrder").await
    };
    meter.repeat("Importing all again, unchanged", import_again).await?;

    let inspect = async || {
        ensure!(stage.command(&["inspect", "orders.json"]).await?.0 >= tools);
        Ok(())
    };
    meter.repeat("`toolgate inspect`", inspect).await?;
    meter.repeat("`toolgate check`", async || stage.command(&["check"]).await.map(drop)).await?;

    api.post(
        "/hooks",
        json!({ "name": "No lists", "on": "list_tools", "tools": ["*"], "script": LIST_HOOK }),
    )
    .await?;
    meter.load("`tools/list` with a hook", 1, &listing).await?;
    Ok(meter.costs)
}

fn searches(bench: &Bench) -> Vec<Exchange> {
    let search = |(user, token): (usize, &String)| {
        let index = user * 4 + 5;
        let call = json!({ "name": "search_tools", "arguments": { "query": format!("update the record of thing{index}") } });
        Exchange::mcp_at("/mcp/search", &bearer(token), "tools/call", call)
            .expecting(format!("updateThing{index}"), 0)
    };
    bench.tokens.iter().enumerate().map(search).collect()
}

/// `tool` is its path in the API.
pub async fn edit(stage: &Stage<'_>, tool: &str) -> anyhow::Result<()> {
    let description = format!("Returns an order of {}.", fastrand::u64(..));
    ensure!(stage.api.put(tool, json!({ "description": description })).await?["description"] == description);
    call(stage, "getOrder").await
}

/// Makes a resource, imports its tools, calls one of them, and deletes it.
pub async fn import(stage: &Stage<'_>, resource: Value, source: Value, tool: &str) -> anyhow::Result<()> {
    let resource = stage.api.create("/resources", resource).await?;
    stage.api.post(&format!("{resource}/import-tools"), source).await?;
    call(stage, tool).await?;
    stage.api.delete(&resource).await
}

async fn call(stage: &Stage<'_>, tool: &str) -> anyhow::Result<()> {
    stage
        .exchange(&Exchange::call(&stage.bench.tokens[0], tool, json!({ "id": 1 })).expecting(marker(1), 0))
        .await
}

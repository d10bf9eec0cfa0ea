//! Long runs, long chats, and a long list of runs.

use anyhow::ensure;
use serde_json::{Value, json};

use super::api::items;
use super::meter::{self, Costs, Meter};
use super::stage::{Stage, samples_url};
use super::upstream::prompt;
use crate::Bench;
use crate::calls::CONNECTIONS;
use crate::fixtures::marker;
use crate::load::Exchange;
use crate::servers::Setup;

const STEPS: usize = 20;
const ITEMS: usize = 1000;
const MODEL_CALLS: usize = 9;
const TURNS: usize = 100;
const STORED_RUNS: usize = 5000;

pub async fn measure(bench: &Bench, factor: usize) -> anyhow::Result<Costs> {
    let stage =
        Stage::new(bench, Setup { more: workflows(bench, factor), ..Setup::named("Toolgate") }).await?;
    let (mut meter, api) = (Meter::new(&stage), &stage.api);
    let steps =
        [Exchange::call(&bench.tokens[0], "run_steps", json!({})).expecting(marker(STEPS * factor - 1), 0)];
    meter.load("A run of 20 steps, over MCP", 1, &steps).await?;

    let mut run = String::new();
    let each = async || {
        run = for_each(&stage, factor).await?;
        Ok(())
    };
    meter.repeat("A run over 1,000 items, followed over REST", each).await?;
    let timeline = async || {
        ensure!(api.count(&format!("{run}/timeline?limit=1000")).await? >= ITEMS * factor);
        Ok(())
    };
    meter.repeat("Reading all of its timeline", timeline).await?;
    let model_step = async || {
        ensure!(stage.command(&["run", "Model"]).await?.1.ends_with(&marker(MODEL_CALLS * factor)));
        Ok(())
    };
    meter.repeat("A model step of 9 calls, by `toolgate run`", model_step).await?;

    let chat = api.create("/conversations", json!({ "assistant": "Helper" })).await?;
    let turn = async || {
        api.post(&format!("{chat}/turns"), json!({ "message": prompt(1) })).await?;
        let last = api.last_event(&format!("{chat}/events")).await?;
        ensure!(
            last["turn"]["state"] == "Completed" && last.to_string().contains(&marker(1)),
            "a turn ended as {last}"
        );
        Ok(())
    };
    for _ in 0..TURNS * factor {
        turn().await?;
    }
    meter.repeat("A chat's turn with one call, after 100 turns", turn).await?;
    let page = async |path: &str, length: usize| {
        ensure!(items(&api.get(path).await?)?.len() == length);
        Ok(())
    };
    meter.repeat("Opening that chat", async || page(&format!("{chat}/turns"), 50).await).await?;

    let starts = bench.tokens.iter().cycle().take(STORED_RUNS * factor);
    let starts =
        starts.map(|token| Exchange::call(token, "run_nothing", json!({})).expecting("Completed".into(), 0));
    meter::once_each(&stage, &starts.collect::<Vec<_>>(), CONNECTIONS).await?;
    meter
        .repeat("One workflow's last run, behind 5,000 others", async || {
            page("/runs?workflow=Items&limit=1", 1).await
        })
        .await?;
    let own = format!("/runs?limit=1&userId={}", api.get(&run).await?["userId"].as_str().unwrap_or_default());
    meter.repeat("One user's last run, behind those", async || page(&own, 1).await).await?;
    meter
        .repeat("Failed runs, of which there are none", async || page("/runs?state=Failed", 0).await)
        .await?;
    Ok(meter.costs)
}

/// Returns the run's path in the API.
pub async fn for_each(stage: &Stage<'_>, factor: usize) -> anyhow::Result<String> {
    let ids: Value = (0..ITEMS * factor).collect();
    let run = stage.api.create("/runs", json!({ "workflow": "Items", "inputs": { "ids": ids } })).await?;
    let last = stage.api.last_event(&format!("{run}/events")).await?;
    ensure!(last["run"]["state"] == "Completed", "a run ended as {last}");
    Ok(run)
}

pub fn workflows(bench: &Bench, factor: usize) -> String {
    let step = |id: usize| {
        format!("{{ name = 'step{id}', tools = [{{ tool = 'getOrder', args = {{ id = {id} }} }}] }},")
    };
    let steps: String = (0..STEPS * factor).map(step).collect();
    let (url, prompt) = (samples_url(bench), prompt(MODEL_CALLS * factor));
    format!(
        r#"[[models]]
           name = "scripted"
           provider = "openai"
           base_url = "{url}"
           model = "scripted"

           [[agents]]
           name = "clerk"

           [[assistants]]
           name = "Helper"
           agent = "clerk"
           tools = [{{ tool = "*Order", confirmation = "Auto" }}]

           [[workflows]]
           name = "Steps"
           default_agent = "clerk"
           expose = {{ tool_name = "steps", description = "Reads orders, one in each step." }}
           steps = [{steps}]

           [[workflows]]
           name = "Nothing"
           default_agent = "clerk"
           expose = {{ tool_name = "nothing", description = "Skips its only step." }}
           steps = [{{ name = "skip", when = "false", tools = [{{ tool = "getOrder", args = {{ id = 1 }} }}] }}]

           [[workflows]]
           name = "Model"
           default_agent = "clerk"
           steps = [{{ name = "ask", kind = "model", prompt = "{prompt}", max_turns = 100, tools = [{{ tool = "getOrder" }}] }}]

           [[workflows]]
           name = "Items"
           default_agent = "clerk"

           [[workflows.steps]]
           name = "each"
           for_each = "input.ids"
           max_items = 10000
           concurrency = 8
           tools = [{{ tool = "getOrder", args = {{ id = "{{{{ item }}}}" }} }}]"#
    )
}

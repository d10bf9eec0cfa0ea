//! `toolgate run`

use std::io::Write;
use std::time::Duration;

use anyhow::bail;
use serde_json::{Value, json};

use super::client::{Client, ServerFlags};
use super::runs::field;
use crate::json::Object;

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub(super) struct StartRun {
    #[command(flatten)]
    server: ServerFlags,
    /// The workflow's name or id
    workflow: String,
    /// Its inputs
    #[arg(value_name = "NAME=VALUE", value_parser = parse_input)]
    inputs: Vec<(String, Value)>,
    /// The agent to act through [default: the workflow's]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// A key of your choice; repeating it follows the same run, and starts no second one
    #[arg(long, value_name = "KEY")]
    request_id: Option<String>,
    /// Print the run's id at once, and do not wait for its output
    #[arg(long)]
    detach: bool,
}

fn parse_input(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write an input as NAME=VALUE, such as month=2027-01")?;
    Ok((name.to_owned(), value.into()))
}

impl StartRun {
    pub async fn run(self) -> anyhow::Result<()> {
        let Self { server, workflow, inputs, agent, request_id, detach } = self;
        let (client, inputs) = (server.client()?, Object::from_iter(inputs));
        let body =
            json!({ "workflow": workflow, "inputs": inputs, "agent": agent, "clientRequestId": request_id });
        let id = field(&client.post(client.url(&["runs"])?, &body).await?, "id");
        if detach {
            return Ok(writeln!(std::io::stdout(), "{id}")?);
        }
        eprintln!("Run {id}. It goes on if you stop waiting.");
        match follow(&client, &id).await? {
            Value::String(text) => Ok(writeln!(std::io::stdout(), "{text}")?),
            json => Ok(writeln!(std::io::stdout(), "{json}")?),
        }
    }
}

/// Returns the run's output. Meanwhile it says what the run waits for.
async fn follow(client: &Client, id: &str) -> anyhow::Result<Value> {
    let (mut pause, mut told) = (FIRST_PAUSE, Vec::new());
    loop {
        let mut run = client.get(client.url(&["runs", id])?).await?;
        match &*field(&run, "state") {
            "Completed" => return Ok(run["output"].take()),
            "Failed" => bail!("the run failed: {}", field(&run, "failureReason")),
            "Cancelled" => bail!("the run was cancelled"),
            _ => {}
        }
        let waits = run["waits"].as_array().cloned().unwrap_or_default();
        for wait in waits.iter().filter(|wait| !told.contains(*wait)) {
            eprintln!("{} {}", field(wait, "message"), field(wait, "url"));
        }
        told = waits;
        tokio::time::sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

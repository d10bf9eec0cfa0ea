//! `toolgate runs`

use std::io::Write;

use serde_json::{Value, json};

use super::client::ServerFlags;

#[derive(clap::Args)]
pub(super) struct Runs {
    #[command(flatten)]
    server: ServerFlags,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List runs, newest first
    List {
        /// A workflow's name or id
        #[arg(long)]
        workflow: Option<String>,
        /// Such as Running or Failed
        #[arg(long)]
        state: Option<String>,
        /// How many to list
        #[arg(long, value_name = "N", default_value_t = 20)]
        last: u32,
        /// Print JSON Lines
        #[arg(long)]
        json: bool,
    },
    /// Print a run and its timeline as JSON
    Show { id: String },
    /// Cancel a run, and the runs that it started
    Cancel { id: String },
}

impl Runs {
    pub async fn run(self) -> anyhow::Result<()> {
        let (client, mut output) = (self.server.client()?, std::io::stdout());
        match self.action {
            Action::List { workflow, state, last, json } => {
                let mut url = client.url(&["runs"])?;
                let query = [("workflow", workflow), ("state", state), ("limit", Some(last.to_string()))];
                url.set_query(Some(&serde_urlencoded::to_string(query)?));
                for run in client.get(url).await?["items"].as_array().into_iter().flatten() {
                    writeln!(output, "{}", if json { run.to_string() } else { line(run) })?;
                }
            }
            Action::Show { id } => {
                let mut run = client.get(client.url(&["runs", &id])?).await?;
                run["timeline"] = client.get(client.url(&["runs", &id, "timeline"])?).await?["items"].take();
                writeln!(output, "{run:#}")?;
            }
            Action::Cancel { id } => {
                let run = client.post(client.url(&["runs", &id, "cancel"])?, &json!({})).await?;
                writeln!(output, "{}", line(&run))?;
            }
        }
        Ok(())
    }
}

fn line(run: &Value) -> String {
    let [id, created, state, workflow, user] =
        ["id", "createdAt", "state", "workflow", "user"].map(|name| field(run, name));
    format!("{id}  {created:.19}Z  {state:23}  {workflow} ({user})")
}

/// A text field, fit for the terminal.
pub(super) fn field(object: &Value, name: &str) -> String {
    super::printable(object[name].as_str().unwrap_or_default())
}

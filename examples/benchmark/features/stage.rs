//! A Toolgate with governance on, with an upstream of each kind, and with an admin.

use std::ops::Range;
use std::process::Stdio;

use anyhow::{Context, ensure};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use super::api::Api;
use super::meter;
use super::samples::{Content, Sample};
use crate::fixtures::{VARIANTS, marker};
use crate::load::Exchange;
use crate::servers::{Server, Setup};
use crate::{Bench, guards, process};

/// Large samples come in fewer variants, to stay within this together.
const SAMPLES_BYTES: usize = 4 << 20;

pub struct Stage<'a> {
    pub bench: &'a Bench,
    pub server: Server,
    pub api: Api,
}

impl<'a> Stage<'a> {
    pub async fn new(bench: &'a Bench, mut setup: Setup) -> anyhow::Result<Self> {
        let (url, sign_in, own) = (samples_url(bench), setup.sign_in, std::env::current_exe()?);
        setup.more += &rest_resource(bench, "rest", &url, sign_in);
        setup.more += &format!(
            r#"[[resources]]
               name = "graphql"
               kind = "graphql"
               base_url = "{url}/graphql"
               spec = "{url}/schema.graphql"
               {sign_in}

               [[resources]]
               name = "mcp"
               kind = "mcp"
               base_url = "{url}/mcp"
               {sign_in}

               [[resources]]
               name = "stdio"
               kind = "mcp"
               command = {own:?}
               args = ["--stdio-server"]

               [[toolsets]]
               name = "search"
               tools = ["*"]
               mode = "search""#
        );
        let server = Server::toolgate(bench, &setup).await?;
        guards::prove(bench, &server, &setup).await?;
        let token = server
            .command(bench, &["token", "--user", "admin", "--role", "admin", "--role", "clerk", "--api"])?;
        Ok(Self { bench, api: Api::new(server.address, token.trim().into())?, server })
    }

    /// Runs a command on the server's core, with its config and its admin's token. Returns how many lines it
    /// printed, and the last of them.
    pub async fn command(&self, args: &[&str]) -> anyhow::Result<(usize, String)> {
        let mut child = tokio::process::Command::new("taskset")
            .args(["--cpu-list", process::SERVER_CORE])
            .arg(&self.bench.executable)
            .args(args)
            .current_dir(&self.server.folder)
            .envs([
                ("TOOLGATE_CONFIG", "toolgate.toml"),
                ("TOOLGATE_URL", &self.api.url),
                ("TOOLGATE_TOKEN", &self.api.token),
            ])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let (output, mut errors) = child.stdout.take().zip(child.stderr.take()).context("no pipes")?;
        let (mut lines, mut count, mut last) =
            (BufReader::with_capacity(1 << 16, output).lines(), 0, String::new());
        let read = async {
            while let Some(line) = lines.next_line().await? {
                (count, last) = (count + 1, line);
            }
            Ok(())
        };
        let mut problem = String::new();
        tokio::try_join!(read, errors.read_to_string(&mut problem))?;
        ensure!(child.wait().await?.success(), "toolgate {args:?} failed: {problem}");
        Ok((count, last))
    }

    /// Fails on a wrong reply.
    pub async fn exchange(&self, exchange: &Exchange) -> anyhow::Result<()> {
        meter::once_each(self, std::slice::from_ref(exchange), 1).await.map(drop)
    }

    /// Each user asks for another sample. `make` gets their token.
    pub fn asking(
        &self,
        content: Content,
        bytes: usize,
        make: impl Fn(&str, Sample) -> Exchange,
    ) -> Vec<Exchange> {
        // Masking can halve a text.
        let ask = |id: usize| {
            make(&self.bench.tokens[id], Sample { id, bytes, content }).expecting(marker(id), bytes / 2)
        };
        ids(bytes).map(ask).collect()
    }

    pub fn calls(&self, tool: &str, content: Content, bytes: usize) -> Vec<Exchange> {
        self.asking(content, bytes, |token, sample| Exchange::call(token, tool, json!(sample)))
    }

    /// Calls whose arguments are as large as `bytes`, and whose reply is small.
    pub fn changes(&self, bytes: usize) -> anyhow::Result<Vec<Exchange>> {
        let order: serde_json::Value = serde_json::from_str(&Sample { bytes, ..Sample::default() }.text())?;
        let change = |id: usize| {
            let arguments = json!({ "id": id, "bytes": 1000, "order": order });
            Exchange::call(&self.bench.tokens[id], "rest_changeOrder", arguments).expecting(marker(id), 0)
        };
        Ok(ids(bytes).map(change).collect())
    }
}

fn ids(bytes: usize) -> Range<usize> {
    0..(SAMPLES_BYTES / bytes).clamp(1, VARIANTS)
}

pub fn samples_url(bench: &Bench) -> String {
    format!("http://{}/samples", bench.upstream)
}

/// Its tools are `<name>_getOrder` and `<name>_changeOrder`.
pub fn rest_resource(bench: &Bench, name: &str, base_url: &str, sign_in: &str) -> String {
    let spec = samples_url(bench) + "/openapi.json";
    format!(
        "\n[[resources]]\nname = '{name}'\nkind = 'openapi'\nbase_url = '{base_url}'\nspec = '{spec}'\n{sign_in}\n"
    )
}

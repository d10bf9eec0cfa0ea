//! Starts the servers that are measured.

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use tempfile::TempDir;

use crate::Bench;
use crate::fixtures::{self, AUDIENCE, ISSUER};
use crate::load::Exchange;
use crate::process::Pinned;

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// Everything but the address and the resources is a default.
const SERVE: [&str; 3] = ["serve", "--config", "toolgate.toml"];

/// Toolgate with governance on: a token, access rules, a policy, validation, masking and the record.
#[derive(Clone)]
pub struct Setup {
    pub name: &'static str,
    /// REST tools. There is one MCP tool besides.
    pub tools: usize,
    /// How it signs in to both upstreams.
    pub sign_in: &'static str,
    /// What is masked. With None there is no masking rule, and no policy.
    pub detect: Option<&'static [&'static str]>,
    /// Further settings, and further entries.
    pub settings: &'static str,
    pub more: String,
}

impl Setup {
    pub fn named(name: &'static str) -> Self {
        let sign_in = r#"headers = { Authorization = "Bearer the-upstreams-own-key" }"#;
        Self {
            name,
            tools: crate::calls::TOOLS,
            sign_in,
            detect: Some(&["pci", "email"]),
            settings: "",
            more: String::new(),
        }
    }

    fn policy_and_masking(&self) -> String {
        let Some(detect) = self.detect else { return String::new() };
        format!(
            r#"[[policies]]
               name = "Old orders"
               tools = ["*Order", "getArchive"]
               when = "args.id > 100000 && !('manager' in user.roles)"
               action = "deny"

               [[masking_rules]]
               name = "Payment data"
               tools = ["*"]
               detect = {detect:?}"#
        )
    }
}

pub struct Server {
    pub process: Pinned,
    pub address: SocketAddr,
    pub folder: TempDir,
    command: (PathBuf, Vec<String>),
}

impl Server {
    /// A plain proxy, with keep-alive on both sides and no log.
    pub async fn nginx(upstream: SocketAddr) -> anyhow::Result<Self> {
        Self::nginx_with(upstream, "").await
    }

    /// `more` goes into its `server` block.
    pub async fn nginx_with(upstream: SocketAddr, more: &str) -> anyhow::Result<Self> {
        let (folder, address) = (TempDir::new()?, free_address()?);
        let temporary: String = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path .;"))
            .concat();
        let config = format!(
            "daemon off; master_process off; pid pid; error_log stderr; events {{}}
             http {{
                 access_log off; keepalive_requests 1000000000; {temporary}
                 upstream api {{ server {upstream}; keepalive 64; keepalive_requests 1000000000; }}
                 server {{
                     listen {address}; {more}
                     location / {{
                         proxy_pass http://api; proxy_http_version 1.1; proxy_set_header Connection ''; proxy_buffers 8 64k;
                     }}
                 }}
             }}"
        );
        std::fs::write(folder.path().join("nginx.conf"), config)?;
        let nginx =
            Some(Path::new("/usr/sbin/nginx")).filter(|path| path.exists()).unwrap_or(Path::new("nginx"));
        let (args, first) =
            (["-p", ".", "-e", "stderr", "-c", "nginx.conf"], Exchange::http("GET /orders/1", "", ""));
        Self::start(nginx, &args, folder, address, &first).await.context("nginx did not start")
    }

    pub async fn toolgate(bench: &Bench, setup: &Setup) -> anyhow::Result<Self> {
        let (folder, address, upstream) = (TempDir::new()?, free_address()?, bench.upstream);
        let (Setup { tools, sign_in, settings, more, .. }, rules) = (setup, setup.policy_and_masking());
        let config = format!(
            r#"listen = "{address}"
               data_dir = "data"
               {settings}

               [[issuers]]
               issuer = "{ISSUER}"
               audience = "{AUDIENCE}"
               jwks_file = "jwks.json"
               default_roles = ["operator"]

               [[resources]]
               name = "orders"
               kind = "openapi"
               base_url = "http://{upstream}"
               spec = "orders.json"
               prefix = ""
               {sign_in}

               [[resources]]
               name = "search"
               kind = "mcp"
               base_url = "http://{upstream}/mcp"
               prefix = ""
               {sign_in}

               [[access_rules]]
               name = "Staff only"
               tools = ["*"]
               roles = ["clerk", "manager"]

               [[access_rules]]
               name = "Managers delete"
               tools = ["delete*"]
               roles = ["manager"]

               {rules}
               {more}"#
        );
        std::fs::write(folder.path().join("toolgate.toml"), config)?;
        write_documents(bench, *tools, folder.path())?;
        Self::start(&bench.executable, &SERVE, folder, address, &Exchange::http("GET /healthz", "", "")).await
    }

    /// Runs a shell command in a folder with `orders.json` and `jwks.json`. `$1` is where it must listen, and `$2`
    /// is the upstream. It must end with `exec`, so that the gateway is the process that is measured.
    pub async fn peer(bench: &Bench, command: &str, tools: usize, first: &Exchange) -> anyhow::Result<Self> {
        let (folder, address) = (TempDir::new()?, free_address()?);
        write_documents(bench, tools, folder.path())?;
        let args = ["-c", command, "sh", &address.to_string(), &bench.upstream.to_string()];
        Self::start(Path::new("sh"), &args, folder, address, first).await
    }

    async fn start(
        program: &Path,
        args: &[&str],
        folder: TempDir,
        address: SocketAddr,
        first: &Exchange,
    ) -> anyhow::Result<Self> {
        let args: Vec<String> = args.iter().map(|arg| (*arg).to_owned()).collect();
        let process = Pinned::spawn(program, &args, folder.path())?;
        let mut server = Self { process, address, folder, command: (program.into(), args) };
        server.first_answer(first).await.map(|()| server)
    }

    /// Kills it, and returns the time from starting it again to its answer to `first`.
    pub async fn restart(&mut self, first: &Exchange) -> anyhow::Result<Duration> {
        self.process.kill();
        let started = Instant::now();
        self.process = Pinned::spawn(&self.command.0, &self.command.1, self.folder.path())?;
        self.first_answer(first).await?;
        Ok(started.elapsed())
    }

    /// The output of a Toolgate command on this server's data.
    pub fn command(&self, bench: &Bench, args: &[&str]) -> anyhow::Result<String> {
        let output = Command::new(&bench.executable)
            .args(args)
            .args(&SERVE[1..])
            .current_dir(self.folder.path())
            .output()?;
        ensure!(
            output.status.success(),
            "toolgate {args:?} failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }

    /// The header line that lets a request use the REST API.
    pub fn admin_header(&self, bench: &Bench) -> anyhow::Result<String> {
        let token = self.command(bench, &["token", "--user", "admin", "--role", "admin", "--api"])?;
        Ok(format!("authorization: Bearer {}\r\n", token.trim()))
    }

    async fn first_answer(&mut self, exchange: &Exchange) -> anyhow::Result<()> {
        let started = Instant::now();
        loop {
            let answer = exchange.send_once(self.address).await;
            if answer.as_ref().is_ok_and(|(status, body)| exchange.is_answered_by(*status, body.as_bytes())) {
                return Ok(());
            }
            if self.process.has_ended() || started.elapsed() > START_TIMEOUT {
                let log = std::fs::read_to_string(self.folder.path().join("log"))?;
                bail!("the server did not answer as it should: {:.500}\n{log}", format!("{answer:?}"));
            }
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }
}

fn write_documents(bench: &Bench, tools: usize, folder: &Path) -> std::io::Result<()> {
    std::fs::write(folder.join("jwks.json"), bench.issuer.jwks.to_string())?;
    std::fs::write(folder.join("orders.json"), fixtures::description(tools).to_string())
}

pub fn free_address() -> std::io::Result<SocketAddr> {
    TcpListener::bind("127.0.0.1:0")?.local_addr()
}

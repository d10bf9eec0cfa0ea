//! The real executable, in a folder of its own.

use std::fs::{self, OpenOptions};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::{Api, Mcp, eventually};

/// A config file, other files beside it, and a data folder.
pub struct Setup {
    folder: TempDir,
    env: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Finished {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Setup {
    pub fn new(config: &str) -> Self {
        let setup = Self { folder: TempDir::new().unwrap(), env: Vec::new() };
        setup.file("toolgate.toml", config)
    }

    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, contents);
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `toolgate ARGS` in this folder, with its config and data. `TOOLGATE_BIN` names another build to test.
    pub fn command(&self, args: &[&str]) -> Command {
        let program = std::env::var("TOOLGATE_BIN").unwrap_or_else(|_| env!("CARGO_BIN_EXE_toolgate").into());
        let mut command = Command::new(std::path::absolute(program).unwrap());
        command
            .args(args)
            .current_dir(self.folder.path())
            .envs(self.env.iter().cloned())
            .stdin(Stdio::null());
        command
            .env("TOOLGATE_CONFIG", self.path("toolgate.toml"))
            .env("TOOLGATE_DATA_DIR", self.path("data"));
        command
    }

    pub fn run(&self, args: &[&str]) -> Finished {
        let output = self.command(args).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished {
            success: output.status.success(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// The output of a command that must succeed.
    pub fn output(&self, args: &[&str]) -> String {
        let finished = self.run(args);
        assert!(finished.success, "toolgate {args:?} failed: {}", finished.stderr);
        finished.stdout
    }

    /// A token for `/mcp`. `flags` are more of `toolgate token`'s, such as `--api`.
    pub fn token_with(&self, user: &str, roles: &[&str], flags: &[&str]) -> String {
        let roles: Vec<&str> = roles.iter().flat_map(|role| ["--role", role]).collect();
        self.output(&[&["token", "--user", user], &roles[..], flags].concat()).trim().to_owned()
    }

    pub fn token(&self, user: &str, roles: &[&str]) -> String {
        self.token_with(user, roles, &[])
    }

    /// What `toolgate activities FLAGS` prints.
    pub fn activities(&self, flags: &[&str]) -> Vec<Value> {
        let lines = self.output(&[&["activities"], flags].concat());
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The Activities of calls.
    pub fn calls(&self) -> Vec<Value> {
        self.activities(&["--kind", "call"])
    }

    /// What the server has written to standard error and standard output.
    pub fn log(&self) -> String {
        fs::read_to_string(self.path("server.log")).unwrap_or_default()
    }

    pub async fn wait_for_log(&self, text: &str) {
        eventually(&format!("the log says: {text}"), async || self.log().contains(text).then_some(())).await;
    }

    pub async fn start(self) -> Toolgate {
        let (process, url) = self.serve("127.0.0.1:0").await;
        Toolgate { setup: self, process, url }
    }

    async fn serve(&self, address: &str) -> (Child, String) {
        let earlier = self.log().len();
        let log = OpenOptions::new().create(true).append(true).open(self.path("server.log")).unwrap();
        let mut command = self.command(&["serve", "--listen", address, "--workers", "2"]);
        let mut process = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let url = eventually("the server listens", async || {
            assert!(process.try_wait().unwrap().is_none(), "the server ended:\n{}", self.log());
            Some(self.log()[earlier..].split_once("Listening on ")?.1.split_once(". ")?.0.to_owned())
        })
        .await;
        (process, url)
    }
}

/// A running server. It is killed when dropped.
pub struct Toolgate {
    setup: Setup,
    process: Child,
    /// Without a trailing slash.
    pub url: String,
}

impl Deref for Toolgate {
    type Target = Setup;

    fn deref(&self) -> &Setup {
        &self.setup
    }
}

impl Toolgate {
    pub async fn start(config: &str) -> Self {
        Setup::new(config).start().await
    }

    pub fn mcp(&self, token: &str) -> Mcp {
        Mcp::new(&format!("{}/mcp", self.url), token)
    }

    pub fn api(&self, token: &str) -> Api {
        Api::new(&self.url, token)
    }

    /// An MCP client of a user with these roles.
    pub fn user(&self, name: &str, roles: &[&str]) -> Mcp {
        self.mcp(&self.token(name, roles))
    }

    pub fn member(&self) -> Mcp {
        self.user("member", &["member"])
    }

    /// An API client of an instance admin.
    pub fn admin(&self) -> Api {
        self.api(&self.token_with("admin", &["admin"], &["--api"]))
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// Kills the server, and starts it again on the same address and data.
    pub async fn restart(&mut self) {
        self.kill();
        self.start_again().await;
    }

    /// After it has been killed or stopped.
    pub async fn start_again(&mut self) {
        self.process = self.setup.serve(self.url.split_once("://").unwrap().1).await.0;
    }

    /// The same on a new port, for a test that restarts so often that another might take its port meanwhile.
    pub async fn restart_elsewhere(&mut self) {
        self.kill();
        (self.process, self.url) = self.setup.serve("127.0.0.1:0").await;
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("kill")
                .args(["-s", name, &self.process.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    }

    /// Sends SIGTERM, and returns whether the server then ended well.
    pub async fn stop(&mut self) -> bool {
        self.signal("TERM");
        eventually("the server ends", async || self.process.try_wait().unwrap()).await.success()
    }

    /// Sends SIGHUP, and returns what the server logged of it.
    pub async fn reload(&self) -> String {
        let earlier = self.log().len();
        self.signal("HUP");
        eventually("the server reloads", async || {
            let log = self.log().split_off(earlier);
            (log.contains("Applied the entries") || log.contains("not reloaded")).then_some(log)
        })
        .await
    }
}

impl Drop for Toolgate {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("The server's log:\n{}", self.log());
        } else {
            assert!(!self.log().contains("panicked"), "the server panicked:\n{}", self.log());
        }
    }
}

//! Each guide's `console` blocks are typed into one shell, and must print what the guide shows.
//!
//! There `…` stands for any text. Only the ports differ from the guide's.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use regex::Regex;

use super::{code_blocks, files_in, find_all, read, repository};
use crate::support::{Setup, eventually, free_port};

/// Bash in a copy of the examples. It ends with all that it has started.
struct Terminal {
    setup: Setup,
    shell: Child,
    ports: [(&'static str, String); 2],
    typed: usize,
}

impl Terminal {
    fn open() -> Self {
        let setup = Setup::new("");
        let ports = [":8080", ":9000"].map(|port| (port, format!(":{}", free_port())));
        let executables = Path::new(env!("CARGO_BIN_EXE_toolgate")).parent().unwrap();
        let shell = Command::new("bash")
            .args(["-o", "pipefail"])
            .current_dir(setup.path(""))
            .env_clear()
            .env("PATH", format!("{}:{}", executables.display(), std::env::var("PATH").unwrap()))
            .envs(["HOME", "TMPDIR"].map(|name| (name, setup.path(""))))
            .env("TOOLGATE_URL", format!("http://127.0.0.1{}", ports[0].1))
            .stdin(Stdio::piped())
            .stderr(File::create(setup.path("shell.log")).unwrap())
            .process_group(0)
            .spawn()
            .unwrap();
        let terminal = Self { setup, shell, ports, typed: 0 };
        for file in [files_in("examples"), files_in("assets/demo")].concat() {
            terminal.setup.write(&file, terminal.with_own_ports(&read(&file)));
            let permissions = repository(&file).metadata().unwrap().permissions();
            fs::set_permissions(terminal.setup.path(&file), permissions).unwrap();
        }
        terminal
    }

    fn with_own_ports(&self, text: &str) -> String {
        self.ports.iter().fold(text.to_owned(), |text, (usual, own)| text.replace(usual, own))
    }

    /// As the guides show it: without the lines that name the data folder.
    fn printed(&self, file: &str) -> String {
        let text = fs::read_to_string(self.setup.path(file)).unwrap_or_default();
        text.split_inclusive('\n').filter(|line| !line.starts_with("Data folder: ")).collect()
    }

    async fn expect(&mut self, command: &str, shown: &str) {
        self.typed += 1;
        let (output, status) = (format!("{}.output", self.typed), format!("{}.status", self.typed));
        let input = self.shell.stdin.as_mut().unwrap();
        writeln!(input, "{{ {command}\n}} </dev/null >{output} 2>&1; echo $? >{status}").unwrap();
        let pattern = regex::escape(shown.trim()).replace('…', ".*");
        let pattern = Regex::new(&format!("(?s)^{pattern}$")).unwrap();
        let is_as_shown = || pattern.is_match(self.printed(&output).trim());

        let status = eventually(command, async || self.printed(&status).trim().parse::<u8>().ok()).await;
        if command.ends_with('&') {
            eventually(&format!("`{command}` prints:\n{shown}"), async || is_as_shown().then_some(())).await;
        } else {
            assert!(
                status == 0 && is_as_shown(),
                "`{command}` ended with {status}, and should print:\n{shown}"
            );
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let group = rustix::process::Pid::from_child(&self.shell);
        rustix::process::kill_process_group(group, rustix::process::Signal::KILL).unwrap();
        self.shell.wait().unwrap();
        if std::thread::panicking() {
            eprintln!("It printed:\n{}", self.printed(&format!("{}.output", self.typed)));
            eprintln!("{}", self.printed("shell.log"));
        }
    }
}

async fn follow(guide: &str, example: &str) {
    let (guide, example) = (read(guide), read(example));
    for snippet in code_blocks("toml", &guide) {
        assert!(example.contains(snippet), "the example lacks:\n{snippet}");
    }

    let mut terminal = Terminal::open();
    let session = terminal.with_own_ports(&format!("\n{}", code_blocks("console", &guide).concat()));
    for exchange in session.split("\n$ ").skip(1) {
        let command = find_all(r"^((?:.*\\\n)*.*)", exchange)[0];
        terminal.expect(command, &exchange[command.len()..]).await;
    }
    assert!(terminal.typed > 0);
}

#[tokio::test]
#[ignore = "needs curl and jq; run tests/run.sh"]
async fn an_api_is_put_in_front_of_claude() {
    follow("docs/guides/your-api.md", "examples/rest-api.toml").await;
}

#[tokio::test]
#[ignore = "needs curl and jq; run tests/run.sh"]
async fn a_risky_call_waits_for_approval() {
    follow("docs/guides/risky-calls.md", "examples/approvals.toml").await;
}

#[tokio::test]
#[ignore = "needs curl and jq; run tests/run.sh"]
async fn a_workflow_is_published_as_a_tool() {
    follow("docs/guides/workflow-as-tool.md", "examples/workflow.toml").await;
}

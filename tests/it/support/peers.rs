//! Other people's clients and servers: the scripts in `tests/peers/`, with what `tests/run.sh` installs.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

/// A file in `tests/peers/`.
pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/peers").join(name)
}

/// Something that `tests/run.sh` installs, such as `bin/node` or `venv/bin/python`.
pub fn installed(name: &str) -> PathBuf {
    let path = path(".installed").join(name);
    assert!(path.exists(), "{} is missing; run tests/run.sh --install", path.display());
    path
}

pub fn node(script: &str) -> Command {
    let mut command = Command::new(installed("bin/node"));
    command.arg(path(script));
    command
}

pub fn python(script: &str) -> Command {
    let mut command = Command::new(installed("venv/bin/python"));
    command.arg("-u").arg(path(script));
    command
}

/// Runs a script that must succeed, with JSON in on standard input and JSON out on standard output.
pub fn exchange(command: &mut Command, input: &Value) -> Value {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_string());
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?} failed:\n{stdout}\n{stderr}");
    serde_json::from_str(&stdout)
        .unwrap_or_else(|_| panic!("{command:?} printed no JSON:\n{stdout}\n{stderr}"))
}

/// A script that listens on a free loopback port, and prints its URL as its first line. It is killed when dropped.
pub struct Server {
    pub url: String,
    process: Child,
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let url = lines.next().unwrap_or_else(|| panic!("{command:?} ended without printing its URL"));
        std::thread::spawn(move || lines.for_each(drop));
        Self { url, process }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

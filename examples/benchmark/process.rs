//! Child processes, and what Linux says that they use.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, ensure};

pub const SERVER_CORE: &str = "0";
pub const LOAD_CORE: &str = "1";
/// `USER_HZ`, the unit of the times in `/proc`, is 100 on every architecture that Rust supports.
const TICK: Duration = Duration::from_millis(10);
/// Where those times are in `stat`, after the program's name.
const OWN_TIME_FIELD: usize = 11;
const ENDED_CHILDREN_TIME_FIELD: usize = 13;

pub fn build_toolgate() -> anyhow::Result<PathBuf> {
    // With the example too, so that Cargo chooses the same features and reuses what it has just built.
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--release", "--bin", "toolgate", "--example", "benchmark"])
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    ensure!(cargo.status()?.success(), "the build failed");
    Ok(std::env::current_exe()?.ancestors().nth(3).context("no target folder")?.join("release/toolgate"))
}

pub fn pin(pid: u32, core: &str) -> anyhow::Result<()> {
    let pinned =
        Command::new("taskset").args(["--all-tasks", "--pid", "--cpu-list", core, &pid.to_string()]).output();
    ensure!(
        pinned.context("the benchmark needs taskset")?.status.success(),
        "cannot pin process {pid} to core {core}"
    );
    Ok(())
}

pub fn on_server_core(program: &Path) -> Command {
    let mut command = Command::new("taskset");
    command.args(["--cpu-list", SERVER_CORE]).arg(program);
    command
}

/// A process on the server's core, killed when dropped.
pub struct Pinned(Child);

impl Pinned {
    pub fn spawn(program: &Path, args: &[String], folder: &Path) -> anyhow::Result<Self> {
        Ok(Self(
            on_server_core(program)
                .args(args)
                .current_dir(folder)
                .env("TOOLGATE_LOG", "error")
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(std::fs::File::create(folder.join("log"))?)
                .spawn()?,
        ))
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.0.try_wait(), Ok(None))
    }

    pub fn kill(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        self.kill();
    }
}

/// User and system time so far, of all its threads and of its running children.
pub fn cpu_time(pid: u32) -> anyhow::Result<Duration> {
    let mut time = user_and_system_time(pid, OWN_TIME_FIELD)?;
    for thread in std::fs::read_dir(format!("/proc/{pid}/task"))? {
        // A thread may have ended since it was listed.
        for child in
            std::fs::read_to_string(thread?.path().join("children")).unwrap_or_default().split_whitespace()
        {
            time += cpu_time(child.parse()?)?;
        }
    }
    Ok(time)
}

/// User and system time so far, of the commands that the benchmark has run to their end.
pub fn commands_cpu_time() -> anyhow::Result<Duration> {
    user_and_system_time(std::process::id(), ENDED_CHILDREN_TIME_FIELD)
}

fn user_and_system_time(pid: u32, field: usize) -> anyhow::Result<Duration> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let fields = stat.rsplit_once(')').context("an unexpected /proc format")?.1.split_whitespace();
    Ok(TICK * fields.skip(field).take(2).map(str::parse::<u32>).sum::<Result<u32, _>>()?)
}

pub fn resident_mib(pid: u32) -> anyhow::Result<f64> {
    memory_mib(pid, "VmRSS:")
}

/// What is resident, less the pages of files such as the executable, which the system can drop.
pub fn anonymous_mib(pid: u32) -> anyhow::Result<f64> {
    memory_mib(pid, "RssAnon:")
}

/// The most that has been resident since this was last asked.
pub fn take_peak_mib(pid: u32) -> anyhow::Result<f64> {
    let peak = memory_mib(pid, "VmHWM:")?;
    std::fs::write(format!("/proc/{pid}/clear_refs"), "5")?;
    Ok(peak)
}

fn memory_mib(pid: u32, field: &str) -> anyhow::Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status"))?;
    let kib = status
        .split_once(field)
        .and_then(|(_, rest)| rest.split_whitespace().next())
        .context("an unexpected /proc format")?;
    Ok(kib.parse::<f64>()? / 1024.0)
}

//! A server that is a child process, with one message on each line of its input and output.

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::{mpsc, oneshot};
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use super::{Background, Line, Outlet};
use crate::catalog::Resource;
use crate::sources::mcp::notices::Herald;
use crate::sources::mcp::wire::on_one_line;
use crate::sources::{Failure, Link, MAX_REPLY_BYTES};

/// All that a process sees of Toolgate's own environment, where other resources' keys may be.
const INHERITED: [&str; 9] = ["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TMPDIR", "TZ", "USER"];
const MIN_SECRET_BYTES: usize = 8;
const MAX_UNSENT: usize = 64;
const MAX_LOG_LINE_BYTES: usize = 2048;
/// How long a process has to exit by itself once its input is closed, and again once it is told to.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

/// Launchers such as `npx` leave the server as a grandchild, so the whole group is ended.
struct Process {
    child: Child,
    group: Option<Pid>,
}

impl Process {
    fn signal(&self, signal: Signal) {
        self.group.map(|group| kill_process_group(group, signal));
    }

    async fn stop(&mut self) {
        for signal in [Signal::TERM, Signal::KILL] {
            if tokio::time::timeout(EXIT_PATIENCE, self.child.wait()).await.is_ok() {
                return;
            }
            self.signal(signal);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}

pub async fn start(
    link: &Link,
    program: &str,
    herald: Herald,
    background: Background,
) -> Result<Arc<Line>, Failure> {
    let (outlet, unsent) = mpsc::channel(MAX_UNSENT);
    let line = Arc::new(Line::new(Outlet::Stdio(outlet), link, herald, background));
    let (starting, started) = oneshot::channel();
    let (supervised, program) = (line.clone(), program.to_owned());
    line.background.spawn(move || async move {
        match spawn(&supervised.herald.resource, &program) {
            Ok(process) => {
                starting.send(Ok(())).ok();
                supervise(process, supervised, unsent).await;
            }
            Err(error) => drop(starting.send(Err(error))),
        }
    });
    let unwanted = line.closed.clone().drop_guard();
    started.await.map_err(|_| line.loss())?.map_err(|error| {
        Failure::upstream(format!("The command of {} cannot be started: {error}.", link.resource.name))
    })?;
    unwanted.disarm();
    Ok(line)
}

fn spawn(resource: &Resource, program: &str) -> std::io::Result<Process> {
    let folder = resource.cwd.as_deref().unwrap_or(Path::new("."));
    let path =
        if program.contains('/') { std::path::absolute(folder.join(program))? } else { program.into() };
    let child = Command::new(path)
        .args(resource.args.iter().map(|argument| argument.expose()))
        .current_dir(folder)
        .env_clear()
        .envs(INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
        .envs(resource.env.iter().map(|(name, value)| (name, value.expose())))
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    Ok(Process { group: child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)), child })
}

async fn supervise(mut process: Process, line: Arc<Line>, unsent: mpsc::Receiver<String>) {
    let child = &mut process.child;
    let (Some(input), Some(output), Some(log)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return line.closed.cancel();
    };
    let last_words = tokio::task::spawn_local(read_log(log, line.link()));
    let was_wanted = tokio::select! {
        biased;
        () = line.closed.cancelled() => false,
        () = read_messages(output, &line) => true,
        () = write_messages(input, unsent) => true,
    };
    line.closed.cancel();
    process.stop().await;
    let status = process.child.try_wait().ok().flatten().map_or("killed".into(), |status| status.to_string());
    drop(process);
    if was_wanted && let Ok(Ok(last_words)) = tokio::time::timeout(EXIT_PATIENCE, last_words).await {
        tracing::warn!(
            "The process of {} has ended ({status}). It last wrote: {last_words:?}",
            line.herald.resource.name
        );
    }
}

async fn write_messages(mut input: ChildStdin, mut unsent: mpsc::Receiver<String>) {
    while let Some(message) = unsent.recv().await {
        let mut line = on_one_line(message);
        line.push(b'\n');
        if input.write_all(&line).await.is_err() {
            return;
        }
    }
}

async fn read_messages(output: ChildStdout, line: &Line) {
    let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_REPLY_BYTES);
    let mut messages = FramedRead::new(output, codec);
    while let Some(Ok(message)) = messages.next().await {
        line.receive(String::from_utf8_lossy(&message).into_owned()).await;
    }
}

/// Logs what the process writes to its standard error, without its secrets, and returns the last line.
async fn read_log(log: ChildStderr, link: Link) -> String {
    let (mut log, mut bytes, mut last) = (BufReader::new(log), Vec::new(), String::new());
    let mut continues_a_line = false;
    while let Ok(1..) = (&mut log).take(MAX_LOG_LINE_BYTES as u64).read_until(b'\n', &mut bytes).await {
        let is_whole = bytes.ends_with(b"\n") || bytes.len() < MAX_LOG_LINE_BYTES;
        // A longer line is left out, since a secret that is cut in two would not be recognised.
        if is_whole && !continues_a_line && !bytes.trim_ascii().is_empty() {
            last = without_secrets(&link, String::from_utf8_lossy(bytes.trim_ascii()).into_owned());
            tracing::debug!("{}: {last:?}", link.resource.name);
        }
        continues_a_line = !is_whole;
        bytes.clear();
    }
    last
}

/// Any argument or variable may be a key, unless it is too short to be one.
fn without_secrets(link: &Link, text: String) -> String {
    let given = link.resource.args.iter().chain(link.resource.env.values()).map(|given| given.expose());
    let words: Vec<_> = link.credentials().collect();
    let secrets =
        words.iter().map(|word| word.expose()).chain(given).filter(|secret| secret.len() >= MIN_SECRET_BYTES);
    let text = secrets.fold(text, |text, secret| text.replace(secret, "[hidden]"));
    crate::masking::for_record(&text, MAX_LOG_LINE_BYTES).0
}

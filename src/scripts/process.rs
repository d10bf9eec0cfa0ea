//! One child process, as the server sees it. It is killed when dropped.

use std::collections::HashSet;
use std::io;
use std::process::Stdio;
use std::thread::{self, ThreadId};

use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio::process::{Child, Command};

use super::child;
use super::protocol::{self, MAX_REPORT_BYTES, Report};

const LOST: &str = "The script ran out of memory or stack, or its process was ended.";

pub(super) struct Process {
    pub tenant: String,
    /// The keys of the scripts that it holds.
    pub loaded: HashSet<String>,
    child: Child,
    orders: Sender,
    reports: BufReader<Receiver>,
    /// Whose runtime watches the pipes.
    thread: ThreadId,
}

impl Process {
    pub async fn start(tenant: &str) -> io::Result<Self> {
        let ((input, orders), (reports, output)) = (io::pipe()?, io::pipe()?);
        // On Linux this stays the running version, even once an upgrade has replaced the file.
        let executable =
            if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        // Our own descriptors close on exec already. Those that the server was started with may not.
        close_fds::set_fds_cloexec_threadsafe(3, &[]);
        let child = Command::new(executable)
            .arg0("toolgate")
            .args([child::COMMAND, &std::process::id().to_string()])
            .env_clear()
            // Otherwise the allocator maps a gibibyte before the child can limit its memory.
            .env("MIMALLOC_ARENA_RESERVE", "64MiB")
            .current_dir("/")
            .stdin(input)
            .stdout(output)
            .stderr(Stdio::null())
            // Ctrl-C is for the server, which lets its calls finish.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        let mut process = Self {
            tenant: tenant.to_owned(),
            loaded: HashSet::new(),
            child,
            orders: Sender::from_owned_fd(orders.into())?,
            reports: BufReader::new(Receiver::from_owned_fd(reports.into())?),
            thread: thread::current().id(),
        };
        match process.receive().await {
            Ok(Report::Ready) => Ok(process),
            _ => Err(io::Error::other("it ended at once")),
        }
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Hands the pipes to this thread's runtime, so that no answer waits for another worker.
    pub fn on_this_thread(self) -> io::Result<Self> {
        let thread = thread::current().id();
        if thread == self.thread {
            return Ok(self);
        }
        let orders = Sender::from_owned_fd_unchecked(self.orders.into_nonblocking_fd()?)?;
        let reports = Receiver::from_owned_fd_unchecked(self.reports.into_inner().into_nonblocking_fd()?)?;
        Ok(Self { orders, reports: BufReader::new(reports), thread, ..self })
    }

    pub async fn send(&mut self, message: &impl Serialize) -> Result<(), String> {
        self.orders.write_all(&protocol::encode(message)).await.map_err(|_| LOST.into())
    }

    pub async fn receive(&mut self) -> Result<Report, String> {
        let mut line = Vec::new();
        let read = (&mut self.reports).take(MAX_REPORT_BYTES as u64).read_until(b'\n', &mut line).await;
        match read {
            Ok(_) if line.ends_with(b"\n") => serde_json::from_slice(&line)
                .map_err(|error| format!("What the script returned cannot be read: {error}.")),
            Ok(MAX_REPORT_BYTES) => {
                Err(format!("The script returned or sent more than {} MiB.", MAX_REPORT_BYTES >> 20))
            }
            _ => Err(LOST.into()),
        }
    }
}

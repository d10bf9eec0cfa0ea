//! The child process: it limits itself, and then carries out one order at a time until the server is gone.

mod engine;
mod host;

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::time::{Duration, Instant};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::Value;

use self::engine::Loaded;
use super::protocol::{self, Order, Report};

/// The executable's hidden command.
pub const COMMAND: &str = "run-scripts";
/// Of address space, the executable's own included.
const MAX_MEMORY_BYTES: u64 = 512 * 1024 * 1024;
/// The engine collects garbage by the number of objects, however large the strings and buffers in them are.
/// Those take time to fill, so collecting after this much work bounds them too.
const WORK_BETWEEN_COLLECTIONS: Duration = Duration::from_millis(20);
const PARENT_CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// `parent` is the server's process id.
pub fn run(parent: u32) -> io::Result<()> {
    end_with(parent)?;
    limit(Resource::Core, 0)?;
    limit(Resource::Nofile, 0)?;
    #[cfg(target_os = "linux")]
    limit(Resource::As, MAX_MEMORY_BYTES)?;
    send(&Report::Ready)?;
    let mut scripts = HashMap::new();
    let mut worked = Duration::ZERO;
    loop {
        let (line, started) = (receive()?, Instant::now());
        let order =
            serde_json::from_str(&line).map_err(|error| format!("The event cannot be read: {error}."));
        send(&match order.and_then(|order| carry_out(order, &mut scripts)) {
            Ok(value) => Report::Returned(value),
            Err(problem) => Report::Failed(host::shorten(problem)),
        })?;
        worked += started.elapsed();
        if worked >= WORK_BETWEEN_COLLECTIONS {
            boa_engine::gc::force_collect();
            worked = Duration::ZERO;
        }
    }
}

fn carry_out(order: Order<'_, Value>, scripts: &mut HashMap<String, Box<Loaded>>) -> Result<Value, String> {
    match order {
        Order::Check { source } => engine::check(&source).map(|()| Value::Null),
        Order::Run { key, source, event } => {
            host::start_run();
            let kept = key.as_deref().and_then(|key| scripts.remove(key));
            let mut script = match source {
                Some(source) => Box::new(Loaded::new(&source)?),
                None => kept.ok_or("The script is not loaded.")?,
            };
            let returned = script.call(&event)?;
            scripts.extend(key.map(|key| (key.into_owned(), script)));
            Ok(returned)
        }
    }
}

/// An idle child ends when its input does, but one in an endless loop would not notice.
fn end_with(parent: u32) -> io::Result<()> {
    let watch = move || {
        while std::os::unix::process::parent_id() == parent {
            std::thread::sleep(PARENT_CHECK_INTERVAL);
        }
        std::process::exit(1)
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

fn limit(resource: Resource, most: u64) -> io::Result<()> {
    let most = Some(getrlimit(resource).maximum.map_or(most, |inherited| inherited.min(most)));
    Ok(setrlimit(resource, Rlimit { current: most, maximum: most })?)
}

fn send(report: &Report) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(&protocol::encode(report))?;
    output.flush()
}

fn receive() -> io::Result<String> {
    io::stdin().lock().lines().next().unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()))
}

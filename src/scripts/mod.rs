//! The sandbox in which people's JavaScript runs.
//!
//! The engine can bound neither its time nor its memory, so scripts run in child processes of this
//! executable. A process serves one tenant, and gives each script a global object of its own. It holds no
//! secret and can open nothing: what a script logs or fetches goes through the server.

pub mod child;
mod digits;
mod fetch;
mod pool;
mod process;
mod protocol;

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

pub use self::digits::restore_digits;
pub use self::fetch::{Network, check_host};
use self::pool::Pool;
use self::process::Process;
use self::protocol::{MAX_LOG_LINES, Order, Report};
use crate::error::{Error, Result};
use crate::masking;
use crate::outbound::Outbound;

const MAX_SOURCE_BYTES: usize = 512 * 1024;
/// Of a logged line, or of an error.
const MAX_TEXT_BYTES: usize = 2048;
const MAX_FETCHES: usize = 16;
const CHECK_TIMEOUT: Duration = Duration::from_secs(20);

/// A script that exports `onEvent`, and what it may use.
#[derive(Clone, Copy)]
pub struct Script<'a> {
    pub source: &'a str,
    /// Names this version of this script, which is then kept loaded. Without one, each run starts afresh.
    pub key: Option<&'a str>,
    /// Whose data it is given.
    pub tenant: &'a str,
    /// Counts from when a process is free for it.
    pub timeout: Duration,
    pub network: Network<'a>,
}

/// The error and the logs are bounded and masked, fit for an Activity.
pub struct Run {
    pub result: Result<Value, String>,
    pub logs: Vec<String>,
}

pub struct Sandbox {
    pool: Pool,
    outbound: Outbound,
}

impl Sandbox {
    pub fn new(outbound: Outbound) -> Self {
        Self { pool: Pool::new(), outbound }
    }

    /// Parses a script, and runs none of it.
    pub async fn check(&self, tenant: &str, source: &str) -> Result<()> {
        let invalid = |message| Error::field("script", message);
        if source.len() > MAX_SOURCE_BYTES {
            return Err(invalid(format!("A script has at most {} KiB.", MAX_SOURCE_BYTES / 1024)));
        }
        let parse = async |process: &mut Process| {
            let order: Order<'_, ()> = Order::Check { source: source.into() };
            self.carry_out(process, &order, Network::NONE, &mut Vec::new()).await
        };
        let parsed = self.pool.lend(tenant, CHECK_TIMEOUT, parse).await.map_err(Error::Unavailable)?;
        parsed.map(drop).map_err(invalid)
    }

    /// Calls the script's `onEvent`, and waits for what it returns. Dropping the future stops the script.
    pub async fn run(&self, script: Script<'_>, event: &impl Serialize) -> Run {
        let mut logs = Vec::new();
        let run = async |process: &mut Process| {
            // A script that fails is loaded anew, so that nothing half done is left to the next event.
            let loaded = script.key.and_then(|key| process.loaded.take(key));
            let source = loaded.is_none().then(|| script.source.into());
            let order = Order::Run { key: script.key.map(Into::into), source, event };
            let result = self.carry_out(process, &order, script.network, &mut logs).await?;
            if result.is_ok() {
                process.loaded.extend(loaded.or_else(|| script.key.map(Into::into)));
            }
            Ok(result)
        };
        let result = self.pool.lend(script.tenant, script.timeout, run).await.flatten();
        Run { result: result.map_err(|problem| for_record(&problem)), logs }
    }

    /// The outer error means that the process is lost; the inner one is the script's.
    async fn carry_out(
        &self,
        process: &mut Process,
        order: &Order<'_, impl Serialize>,
        network: Network<'_>,
        logs: &mut Vec<String>,
    ) -> Result<Result<Value, String>, String> {
        process.send(order).await?;
        let mut fetches = 0;
        loop {
            match process.receive().await? {
                Report::Returned(value) => return Ok(Ok(value)),
                Report::Failed(problem) => return Ok(Err(problem)),
                Report::Log(line) if logs.len() < MAX_LOG_LINES => logs.push(for_record(&line)),
                Report::Fetch(request) if fetches < MAX_FETCHES => {
                    fetches += 1;
                    process.send(&Box::pin(network.fetch(&self.outbound, request)).await).await?;
                }
                Report::Fetch(_) => {
                    return Err(format!("The script called fetch more than {MAX_FETCHES} times."));
                }
                Report::Log(_) | Report::Ready => return Err("The script's process misbehaved.".into()),
            }
        }
    }
}

/// Text from a script, bounded and masked.
pub fn for_record(text: &str) -> String {
    let (masked, was_cut) = masking::for_record(text, MAX_TEXT_BYTES);
    if was_cut { masked + "…" } else { masked }
}

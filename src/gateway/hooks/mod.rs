//! Hooks: what their scripts are told, and what becomes of their answers.
//!
//! Each hook sees what the one before it left. Shared hooks run last, so a tenant's cannot undo them.

mod call;
mod event;
mod list;
mod trial;

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) use self::list::{Curation, list_hooks};
pub use self::trial::HookTrial;
use crate::activity::{Decision, Stage, Verdict};
use crate::catalog::{Hook, OnError};
use crate::error::Result;
use crate::outbound::{Outbound, Reach};
use crate::scripts::{self, Network, Run, Sandbox, Script};
use crate::store::entries::Stored;

pub struct Hooks {
    /// Script steps use it too.
    pub sandbox: Sandbox,
}

impl Hooks {
    pub fn new(outbound: Outbound) -> Self {
        Self { sandbox: Sandbox::new(outbound) }
    }

    pub async fn check_syntax(&self, tenant: &str, script: &str) -> Result<()> {
        self.sandbox.check(tenant, script).await
    }

    /// Runs a hook for a caller in `tenant`.
    async fn run(&self, hook: &Stored<Hook>, tenant: &str, event: &impl Serialize) -> Run {
        let key = format!("{}@{}", hook.id, hook.version);
        self.sandbox.run(Script { key: Some(&key), ..script(hook, tenant, hook.trusted) }, event).await
    }
}

fn script<'a>(hook: &'a Hook, tenant: &'a str, trusted: bool) -> Script<'a> {
    Script {
        source: &hook.script,
        key: None,
        tenant,
        timeout: Duration::from_millis(hook.timeout_ms.into()),
        network: Network { hosts: &hook.allowed_hosts, reach: Reach::of(trusted) },
    }
}

/// `shape` shows the script's author what is expected.
fn read_answer<T: DeserializeOwned>(returned: serde_json::Value, shape: &str) -> Result<T, String> {
    if !returned.is_object() {
        return Err(format!("`onEvent` must return {shape}."));
    }
    crate::json::from_input(returned)
        .map_err(|error| scripts::for_record(&format!("`onEvent` must return {shape}: {error}.")))
}

fn decision(hook: &Hook, verdict: Verdict, reason: Option<String>, logs: Vec<String>) -> Decision {
    Decision { rules: vec![hook.name.clone()], reason, logs, ..Decision::new(Stage::Hook, verdict) }
}

fn failed(hook: &Hook, problem: &str, logs: Vec<String>) -> Decision {
    let verdict = if hook.on_error == OnError::Allow { Verdict::Allow } else { Verdict::Deny };
    decision(hook, verdict, Some(format!("The hook failed. {problem}")), logs)
}

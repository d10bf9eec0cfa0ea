//! Hooks: JavaScript that runs when tools are listed or called.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::selector::selects_by_its_fields;
use super::{Pattern, Selects};
use crate::error::{Error, Result};
use crate::scripts;
use crate::store::entries::{self, Author, Entry};
use crate::store::text_enum;

const DEFAULT_TIMEOUT_MS: u32 = 1000;
const MAX_TIMEOUT_MS: u32 = 30_000;
const MAX_ALLOWED_HOSTS: usize = 100;

text_enum! {
    pub enum HookEvent {
        CallTool = "call_tool",
        ListTools = "list_tools",
    }
}

text_enum! {
    pub enum OnError {
        Deny = "deny",
        Allow = "allow",
    }
}

/// A script that judges or changes the calls to some tools, or how they are listed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name", "script"]))]
pub struct Hook {
    pub name: String,
    pub description: String,
    pub on: HookEvent,
    /// Tool names, with `*` wildcards.
    pub tools: Vec<Pattern>,
    /// Resource names. On `call_tool` these cover an MCP server's prompts and resources too.
    pub resources: Vec<Pattern>,
    /// Narrows the choice to tools with these HTTP methods.
    pub methods: Vec<String>,
    /// JavaScript that sets `exports.onEvent`.
    pub script: String,
    /// For one event, with its fetches.
    #[serde(alias = "timeout_ms")]
    pub timeout_ms: u32,
    /// What happens when the script throws, runs out of time or memory, or returns something else than it should.
    #[serde(alias = "on_error")]
    pub on_error: OnError,
    /// Where `fetch` may go, such as `api.example.com`, `*.example.com` or `10.0.0.5:8080`.
    #[serde(alias = "allowed_hosts")]
    pub allowed_hosts: Vec<String>,
}

impl Default for Hook {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            on: HookEvent::CallTool,
            tools: Vec::new(),
            resources: Vec::new(),
            methods: Vec::new(),
            script: String::new(),
            timeout_ms: DEFAULT_TIMEOUT_MS,
            on_error: OnError::Deny,
            allowed_hosts: Vec::new(),
        }
    }
}

selects_by_its_fields!(Hook);

impl Hook {
    /// Checks what a run depends on, but for the script's syntax, which takes the sandbox.
    pub fn check_runnable(&self) -> Result<()> {
        if self.script.trim().is_empty() {
            return Err(Error::field("script", "A hook needs a `script` that sets `exports.onEvent`."));
        }
        if !(1..=MAX_TIMEOUT_MS).contains(&self.timeout_ms) {
            return Err(Error::field("timeoutMs", format!("Give 1 to {MAX_TIMEOUT_MS} milliseconds.")));
        }
        if self.allowed_hosts.len() > MAX_ALLOWED_HOSTS {
            return Err(Error::field("allowedHosts", format!("Give at most {MAX_ALLOWED_HOSTS} hosts.")));
        }
        let checked = self.allowed_hosts.iter().try_for_each(|host| scripts::check_host(host));
        checked.map_err(|problem| Error::field("allowedHosts", problem))
    }
}

impl Entry for Hook {
    const NOUN: &str = "hook";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        self.selector().validate()?;
        self.check_runnable()
    }

    /// The script chooses what is asked of the hosts, so it has the reach of whoever last changed either.
    fn destinations(&self) -> Vec<String> {
        self.allowed_hosts.iter().chain([&self.script]).cloned().collect()
    }
}

//! A workflow as people write it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Input, MAX_DESCRIPTION_CHARS, McpExposure, Step, check, check_count, check_length, check_range, inputs,
    version, within,
};
use crate::catalog::workflow_tools;
use crate::error::{Error, Finding, Result, Severity};
use crate::store::entries::{self, Author, Entry, Stored};
use crate::store::{Db, tenants};

pub(super) const MAX_STEPS: usize = 200;
pub(super) const MAX_RETRIES: u32 = 20;
pub(super) const MAX_BACKOFF_MS: u32 = 60 * 60 * 1000;
pub(super) const MAX_TIMEOUT_SECONDS: u32 = 90 * 24 * 60 * 60;
const DEFAULT_BACKOFF_MS: u32 = 1000;
const MAX_INPUTS: usize = 100;
const MAX_CONCURRENCY: u32 = 10_000;
/// Each is parsed when the workflow is published, and when it first runs.
const MAX_EXPRESSIONS: usize = 2000;

/// A procedure of steps. Changes go to this draft, and reach runs when it is published.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name"]))]
pub struct Workflow {
    pub name: String,
    pub description: String,
    pub inputs: Vec<Input>,
    /// The name of the agent for runs that name none, as those from MCP.
    #[serde(alias = "default_agent")]
    pub default_agent: Option<String>,
    /// How often a step that fails is tried again.
    pub retries: u32,
    /// The wait before the first retry. Each further one waits twice as long, up to an hour.
    #[serde(alias = "backoff_ms")]
    pub backoff_ms: u32,
    /// For a whole run, not counting the time that it waits for people.
    #[serde(alias = "timeout_seconds")]
    pub timeout_seconds: Option<u32>,
    /// How many of its runs may go at once. The rest stay queued.
    pub concurrency: Option<u32>,
    /// The last one's output is the run's.
    pub steps: Vec<Step>,
    /// The API changes it at `/api/workflows/{id}/mcp-exposure`.
    #[schemars(extend("readOnly" = true))]
    pub expose: Option<McpExposure>,
    /// The name of the user who made it.
    #[serde(alias = "created_by")]
    #[schemars(extend("readOnly" = true))]
    pub created_by: Option<String>,
}

impl Default for Workflow {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            inputs: Vec::new(),
            default_agent: None,
            retries: 0,
            backoff_ms: DEFAULT_BACKOFF_MS,
            timeout_seconds: None,
            concurrency: None,
            steps: Vec::new(),
            expose: None,
            created_by: None,
        }
    }
}

impl Workflow {
    /// How long to wait before trying `step` again, after it has failed this often. None if it is not retried.
    pub fn retry_after(&self, step: &Step, failures: u32) -> Option<Duration> {
        let first = step.backoff_ms.unwrap_or(self.backoff_ms);
        let wait = first.saturating_mul(2u32.saturating_pow(failures.saturating_sub(1))).min(MAX_BACKOFF_MS);
        (failures <= step.retries.unwrap_or(self.retries)).then(|| Duration::from_millis(wait.into()))
    }

    /// Its own inputs, and those that only `exposure` declares.
    pub fn inputs_with<'a>(&'a self, exposure: Option<&'a McpExposure>) -> impl Iterator<Item = &'a Input> {
        let exposed = exposure.into_iter().flat_map(|exposure| &exposure.inputs);
        self.inputs.iter().chain(exposed.filter(|input| self.inputs.iter().all(|own| own.name != input.name)))
    }

    /// What a version keeps of it.
    pub fn content(&self) -> Self {
        Self { expose: None, created_by: None, ..self.clone() }
    }

    pub(super) fn position(&self, step: &str) -> Option<usize> {
        self.steps.iter().position(|candidate| candidate.name == step)
    }

    fn validate_steps(&self) -> Result<()> {
        check_count("steps", &self.steps, MAX_STEPS)?;
        for (at, step) in self.steps.iter().enumerate() {
            step.validate().map_err(|error| within(&format!("steps[{at}]"), error))?;
            if self.position(&step.name) != Some(at) {
                let message = format!("An earlier step is named \"{}\" too. Rename one.", step.name);
                return Err(Error::field(format!("steps[{at}].name"), message));
            }
        }
        if self.steps.iter().map(|step| step.expressions().len()).sum::<usize>() > MAX_EXPRESSIONS {
            return Err(Error::field(
                "steps",
                format!("A workflow has at most {MAX_EXPRESSIONS} expressions."),
            ));
        }
        Ok(())
    }
}

impl Entry for Workflow {
    const NOUN: &str = "workflow";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, author: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        check_length("description", &self.description, MAX_DESCRIPTION_CHARS)?;
        check_count("inputs", &self.inputs, MAX_INPUTS)?;
        inputs::validate(&self.inputs)?;
        check_range("retries", self.retries, 0..=MAX_RETRIES)?;
        check_range("backoffMs", self.backoff_ms, 0..=MAX_BACKOFF_MS)?;
        check_range("timeoutSeconds", self.timeout_seconds, 1..=MAX_TIMEOUT_SECONDS)?;
        check_range("concurrency", self.concurrency, 1..=MAX_CONCURRENCY)?;
        self.expose.iter().try_for_each(McpExposure::validate).map_err(|error| within("expose", error))?;
        self.validate_steps()?;
        // What the config file declares is published, where the API makes a draft.
        let findings = if *author == Author::ConfigFile { check::by_itself(self) } else { Vec::new() };
        match findings.into_iter().find(|finding| finding.severity == Severity::Error) {
            Some(Finding { field, message, .. }) => Err(Error::field(field, message)),
            None => Ok(()),
        }
    }

    fn saved(db: &Db<'_>, entry: &Stored<Self>, _: Option<&Self>) -> Result<()> {
        if entry.tenant == tenants::SHARED {
            return Err(Error::field("tenant", "A workflow belongs to one tenant, and cannot be shared."));
        }
        if let Some(exposure) = &entry.expose {
            workflow_tools::claim_name(db, &entry.id, &entry.tenant, &exposure.tool_name)?;
        }
        if entry.declared {
            version::publish(db, entry, None, "")?;
        }
        Ok(())
    }
}

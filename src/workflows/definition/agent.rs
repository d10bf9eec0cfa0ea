//! Agents: the identity that a run acts under, beside its user's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MAX_DESCRIPTION_CHARS, Workflow, check_count, check_length};
use crate::catalog::Pattern;
use crate::error::{Error, Result};
use crate::store::entries::{self, Author, Entry};
use crate::store::text_enum;

pub(super) const MAX_INSTRUCTION_CHARS: usize = 100_000;
const MAX_SCOPES: usize = 1000;
const MAX_WORKFLOWS: usize = 100;
pub(super) const MAX_SKILLS: usize = 100;

text_enum! {
    #[derive(Default)]
    pub enum AgentKind {
        #[default]
        Standard = "Standard",
        /// Its model is offered workflows as tools.
        Orchestrator = "Orchestrator",
    }
}

text_enum! {
    #[derive(Default)]
    pub enum SkillMode {
        /// The whole skill is part of the instructions.
        #[default]
        Always = "always",
        /// The model sees the description, and reads the rest with `load_skill`.
        OnDemand = "on_demand",
    }
}

/// A skill's place on an agent or a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SkillUse {
    /// Its name.
    pub skill: String,
    #[serde(default)]
    pub mode: SkillMode,
}

/// The identity that a run acts under. It narrows what the run's user may do, and never adds to it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name"]))]
pub struct Agent {
    pub name: String,
    pub description: String,
    pub kind: AgentKind,
    /// The OAuth scopes that it may use. A tool with a scope needs it from both the agent and the user.
    pub scopes: Vec<String>,
    /// What its model is told before every step and chat.
    pub instructions: String,
    /// The name of the model for steps that name none.
    pub model: Option<String>,
    pub skills: Vec<SkillUse>,
    /// For an orchestrator: the exposed workflows that it may run, by their own names or their tools', with
    /// `*` wildcards. Empty means all.
    pub workflows: Vec<Pattern>,
}

impl Agent {
    pub fn allows(&self, scope: &str) -> bool {
        self.scopes.iter().any(|allowed| allowed == scope)
    }

    /// Whether its model is offered `workflow` as a tool.
    pub fn orchestrates(&self, workflow: &Workflow) -> bool {
        let Some(exposure) = workflow.expose.as_ref().filter(|_| self.kind == AgentKind::Orchestrator) else {
            return false;
        };
        let names = [&workflow.name, &exposure.tool_name, &format!("run_{}", exposure.tool_name)];
        self.workflows.is_empty() || self.workflows.iter().any(|pattern| pattern.matches_any(&names))
    }
}

impl Entry for Agent {
    const NOUN: &str = "agent";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        check_length("description", &self.description, MAX_DESCRIPTION_CHARS)?;
        check_length("instructions", &self.instructions, MAX_INSTRUCTION_CHARS)?;
        check_count("scopes", &self.scopes, MAX_SCOPES)?;
        check_count("skills", &self.skills, MAX_SKILLS)?;
        check_count("workflows", &self.workflows, MAX_WORKFLOWS)?;
        crate::identity::check_scopes(&self.scopes)?;
        if self.kind == AgentKind::Standard && !self.workflows.is_empty() {
            return Err(Error::field("workflows", "Only an agent of the kind Orchestrator runs workflows."));
        }
        Ok(())
    }
}

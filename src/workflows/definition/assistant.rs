//! Assistant profiles: what people chat with.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agent::{MAX_INSTRUCTION_CHARS, MAX_SKILLS};
use super::step::MAX_TOOLS;
use super::{Confirmation, MAX_DESCRIPTION_CHARS, SkillUse, check_count, check_length};
use crate::catalog::operation::Operation;
use crate::catalog::{OfferedTool, Pattern};
use crate::error::{Error, Result};
use crate::store::entries::{self, Author, Entry};

const MAX_STARTERS: usize = 10;
const MAX_STARTER_CHARS: usize = 500;

/// An agent with tools and skills, for people to chat with.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["name", "agent"]))]
pub struct Assistant {
    pub name: String,
    pub description: String,
    /// The name of the agent whose model, scopes, instructions and skills it has.
    pub agent: String,
    /// Besides the agent's.
    pub instructions: String,
    /// The first that matches a tool counts.
    pub tools: Vec<AssistantTool>,
    /// Besides the agent's.
    pub skills: Vec<SkillUse>,
    /// Messages to suggest in an empty conversation.
    pub starters: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AssistantTool {
    /// A tool's name, with `*` wildcards.
    pub tool: Pattern,
    #[serde(default = "requires_confirmation")]
    pub confirmation: Confirmation,
}

fn requires_confirmation() -> Confirmation {
    Confirmation::RequiresConfirmation
}

impl Assistant {
    /// None if it does not have the tool. Workflows come only with an orchestrating agent.
    pub fn confirmation_of(&self, offered: &OfferedTool) -> Option<Confirmation> {
        if matches!(offered.tool.definition.operation, Operation::Workflow(_)) {
            return None;
        }
        let names = [&offered.tool.name, &offered.tool.imported_name];
        self.tools.iter().find(|used| used.tool.matches_any(&names)).map(|used| used.confirmation)
    }
}

impl Entry for Assistant {
    const NOUN: &str = "assistant";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        if self.agent.is_empty() {
            return Err(Error::field(
                "agent",
                "An assistant needs an `agent`: the name of the one that it acts as.",
            ));
        }
        check_length("description", &self.description, MAX_DESCRIPTION_CHARS)?;
        check_length("instructions", &self.instructions, MAX_INSTRUCTION_CHARS)?;
        check_count("tools", &self.tools, MAX_TOOLS)?;
        check_count("skills", &self.skills, MAX_SKILLS)?;
        check_count("starters", &self.starters, MAX_STARTERS)?;
        self.starters.iter().try_for_each(|starter| check_length("starters", starter, MAX_STARTER_CHARS))
    }
}

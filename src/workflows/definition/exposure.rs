//! How a workflow appears as an MCP tool.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Input, Workflow, check_count, check_length, inputs};
use crate::catalog::workflow_tools::{CLIENT_REQUEST_ID, WAIT_SECONDS};
use crate::error::{Error, Result};
use crate::store::{Db, entries};

const MAX_TOOL_NAME_CHARS: usize = 48;
const MAX_DESCRIPTION_CHARS: usize = 1000;
const MAX_INPUTS: usize = 20;
/// Every `run_` tool has these arguments besides its inputs.
const RESERVED_INPUTS: [&str; 2] = [WAIT_SECONDS, CLIENT_REQUEST_ID];

/// Offers a workflow's latest published version as the tool `run_<toolName>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct McpExposure {
    /// A lower-case letter, then lower-case letters, digits and `_`. Unique within the tenant.
    #[serde(alias = "tool_name")]
    pub tool_name: String,
    /// What agents read to decide when to call it.
    pub description: String,
    /// What a call may give. Any other input is refused.
    #[serde(default)]
    pub inputs: Vec<Input>,
}

impl McpExposure {
    pub fn validate(&self) -> Result<()> {
        let name = &self.tool_name;
        let is_tidy = name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.chars().all(|character| matches!(character, 'a'..='z' | '0'..='9' | '_'));
        if !is_tidy || name.len() > MAX_TOOL_NAME_CHARS {
            return Err(Error::field(
                "toolName",
                format!(
                    "A tool name is a lower-case letter followed by lower-case letters, digits and _, up to \
                     {MAX_TOOL_NAME_CHARS} characters."
                ),
            ));
        }
        if self.description.trim().is_empty() {
            return Err(Error::field(
                "description",
                "Say what it does, so that agents know when to call it.",
            ));
        }
        check_length("description", &self.description, MAX_DESCRIPTION_CHARS)?;
        check_count("inputs", &self.inputs, MAX_INPUTS)?;
        let is_reserved = |input: &Input| RESERVED_INPUTS.contains(&&*input.name.to_ascii_lowercase());
        if let Some(at) = self.inputs.iter().position(is_reserved) {
            return Err(Error::field(
                format!("inputs[{at}].name"),
                format!("Every workflow tool already has `{}`. Choose another name.", self.inputs[at].name),
            ));
        }
        inputs::validate(&self.inputs)
    }
}

/// Call it after all of a transaction's changes, so that two workflows in the config file can swap names.
pub fn check_tool_names(db: &Db<'_>) -> Result<()> {
    let (workflows, mut owners) = (entries::all::<Workflow>(db)?, HashMap::new());
    for workflow in &workflows {
        let Some(McpExposure { tool_name, .. }) = &workflow.expose else { continue };
        if let Some(other) = owners.insert((&workflow.tenant, tool_name), &workflow.name) {
            return Err(Error::Conflict(format!(
                "The workflows \"{other}\" and \"{}\" cannot both have the tool name {tool_name}.",
                workflow.name
            )));
        }
    }
    Ok(())
}

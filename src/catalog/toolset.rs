//! Toolsets: named selections of tools. One narrows what a caller sees, and never grants.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::selector::selects_by_its_fields;
use super::{Pattern, Selects, names};
use crate::error::Result;
use crate::store::entries::{Author, Entry};
use crate::store::text_enum;

text_enum! {
    #[derive(Default)]
    pub enum ToolsetMode {
        #[default]
        List = "list",
        /// Lists only three tools, which search, describe and call the rest.
        Search = "search",
    }
}

/// A selection of tools, served at `/mcp/<name>`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name"]))]
pub struct Toolset {
    pub name: String,
    /// Given to clients as the server's instructions.
    pub description: String,
    /// Tool names, with `*` wildcards.
    pub tools: Vec<Pattern>,
    /// Resource names. These bring an MCP server's prompts and resources too.
    pub resources: Vec<Pattern>,
    /// Narrows the choice to tools with these HTTP methods.
    pub methods: Vec<String>,
    pub mode: ToolsetMode,
}

selects_by_its_fields!(Toolset);

impl Entry for Toolset {
    const NOUN: &str = "toolset";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        names::check(&self.name)?;
        self.selector().validate()
    }
}

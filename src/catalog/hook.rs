//! Hooks: JavaScript that runs when tools are listed or called.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::selector::selects_by_its_fields;
use super::{Pattern, Selects};
use crate::error::Result;
use crate::store::entries::{self, Author, Entry};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Hook {
    pub name: String,
    /// Tool names, with `*` wildcards.
    pub tools: Vec<Pattern>,
    /// Resource names. These cover an MCP server's prompts and resources too.
    pub resources: Vec<Pattern>,
    /// Narrows the choice to tools with these HTTP methods.
    pub methods: Vec<String>,
}

selects_by_its_fields!(Hook);

impl Entry for Hook {
    const NOUN: &str = "hook";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        self.selector().validate()
    }
}

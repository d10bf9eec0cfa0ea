//! Access rules: the roles or permissions that a caller needs for some tools.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::selector::selects_by_its_fields;
use super::{Pattern, Selects};
use crate::error::{Error, Result};
use crate::store::entries::{self, Author, Entry};

/// Every rule that selects a tool must hold for its caller.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name"]))]
pub struct AccessRule {
    pub name: String,
    pub description: String,
    /// Tool names, with `*` wildcards.
    pub tools: Vec<Pattern>,
    /// Resource names. These cover an MCP server's prompts and resources too.
    pub resources: Vec<Pattern>,
    /// Narrows the choice to tools with these HTTP methods.
    pub methods: Vec<String>,
    /// The caller needs any one of these.
    pub roles: Vec<String>,
    /// The caller needs all of these.
    pub permissions: Vec<String>,
}

selects_by_its_fields!(AccessRule);

impl Entry for AccessRule {
    const NOUN: &str = "access rule";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        self.selector().validate()?;
        if self.roles.is_empty() && self.permissions.is_empty() {
            return Err(Error::field(
                "roles",
                "An access rule needs `roles` or `permissions`, or it stops nobody.",
            ));
        }
        Ok(())
    }
}

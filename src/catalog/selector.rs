//! How rules and toolsets choose tools.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::{OfferedTool, Resource, Tool};
use crate::error::{Error, Result};
use crate::store::entries::Entry;

const METHODS: [&str; 9] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY"];

/// A name in which `*` stands for any run of characters.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Pattern {
    text: String,
    matcher: WildMatch,
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn matches_any(&self, names: &[impl AsRef<str>]) -> bool {
        names.iter().any(|name| self.matcher.matches(name.as_ref()))
    }

    pub(super) fn matches_resource(&self, resource: &Resource) -> bool {
        self.matches_any(&[resource.name.as_str(), resource.original_name()])
    }
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self { matcher: WildMatch::new(&text), text }
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.text
    }
}

impl JsonSchema for Pattern {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Pattern".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

/// Selects the tools that `tools` or `resources` name, narrowed to `methods` if there are any.
#[derive(Clone, Copy)]
pub struct Selector<'a> {
    pub tools: &'a [Pattern],
    pub resources: &'a [Pattern],
    pub methods: &'a [String],
}

/// An entry that chooses tools.
pub trait Selects: Entry {
    fn selector(&self) -> Selector<'_>;
}

/// The three fields are declared in each entry, since serde cannot both flatten a type and refuse unknown keys.
macro_rules! selects_by_its_fields {
    ($entry:ty) => {
        impl $crate::catalog::Selects for $entry {
            fn selector(&self) -> $crate::catalog::Selector<'_> {
                $crate::catalog::Selector {
                    tools: &self.tools,
                    resources: &self.resources,
                    methods: &self.methods,
                }
            }
        }
    };
}

pub(super) use selects_by_its_fields;

impl Selector<'_> {
    pub fn validate(self) -> Result<()> {
        if self.tools.is_empty() && self.resources.is_empty() && self.methods.is_empty() {
            return Err(Error::field("tools", "Choose tools with `tools`, `resources` or `methods`."));
        }
        let known = |method: &&String| METHODS.iter().any(|known| known.eq_ignore_ascii_case(method));
        match self.methods.iter().find(|method| !known(method)) {
            Some(method) => {
                Err(Error::field("methods", format!("\"{method}\" is none of {}.", METHODS.join(", "))))
            }
            None => Ok(()),
        }
    }

    pub fn selects_offered(self, offered: &OfferedTool) -> bool {
        self.selects(&offered.resource, &offered.tool, &offered.names)
    }

    /// `names` are the tool's, from [`Tool::names`].
    pub(super) fn selects(self, resource: &Resource, tool: &Tool, names: &[String]) -> bool {
        let named = (self.tools.is_empty() && self.resources.is_empty())
            || self.tools.iter().any(|pattern| pattern.matches_any(names))
            || self.names(resource);
        let has_method =
            |method: http::Method| self.methods.iter().any(|own| own.eq_ignore_ascii_case(method.as_str()));
        named && (self.methods.is_empty() || tool.definition.operation.method().is_some_and(has_method))
    }

    /// Whether it covers an MCP server's prompts and resources.
    pub fn selects_resource(self, resource: &Resource) -> bool {
        self.methods.is_empty() && self.names(resource)
    }

    fn names(self, resource: &Resource) -> bool {
        self.resources.iter().any(|pattern| pattern.matches_resource(resource))
    }
}

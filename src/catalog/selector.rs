//! How rules and toolsets choose tools.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::{Resource, Tool};
use crate::error::{Error, Result};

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

    pub fn matches_any(&self, names: [&str; 2]) -> bool {
        names.iter().any(|name| self.matcher.matches(name))
    }

    /// Both the first and the current name count, so a rename frees a tool from nothing.
    fn matches_tool(&self, tool: &Tool) -> bool {
        self.matches_any([&tool.name, &tool.imported_name])
    }

    fn matches_resource(&self, resource: &Resource) -> bool {
        self.matches_any([&resource.name, &resource.original_name])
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

/// A pattern that matches nothing, and so guards or offers nothing.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Unmatched {
    /// The kind of entry, such as `access rule`.
    pub kind: &'static str,
    pub tenant: String,
    pub name: String,
    /// `tools` or `resources`.
    pub field: &'static str,
    pub pattern: String,
}

impl std::fmt::Display for Unmatched {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { kind, name, field, pattern, .. } = self;
        write!(
            formatter,
            "In the {kind} \"{name}\", the pattern \"{pattern}\" matches no {field}, so it has no effect."
        )
    }
}

impl<'a> Selector<'a> {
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

    pub fn selects(self, resource: &Resource, tool: &Tool) -> bool {
        let named = (self.tools.is_empty() && self.resources.is_empty())
            || self.tools.iter().any(|pattern| pattern.matches_tool(tool))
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

    /// Each pattern that matches none of these, with the name of its field.
    pub(super) fn unmatched(
        self,
        resources: &[&Resource],
        tools: &[&Tool],
    ) -> Vec<(&'static str, &'a Pattern)> {
        let of_tools =
            self.tools.iter().filter(|pattern| !tools.iter().any(|tool| pattern.matches_tool(tool)));
        let of_resources = self
            .resources
            .iter()
            .filter(|pattern| !resources.iter().any(|resource| pattern.matches_resource(resource)));
        of_tools
            .map(|pattern| ("tools", pattern))
            .chain(of_resources.map(|pattern| ("resources", pattern)))
            .collect()
    }
}

//! What a source says about its tools, before anyone has named or edited them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::InputSchema;
use super::operation::Operation;
use crate::json::Object;

pub const MAX_DESCRIPTION_CHARS: usize = 2000;
/// For one tool, as `tools/list` sends it.
pub const MAX_DEFINITION_BYTES: usize = 64 * 1024;
const SUMMARY_CHARS: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    /// What the resource calls it, unique there: an operation id, a GraphQL field, an MCP tool's name.
    pub name: String,
    pub description: String,
    pub input_schema: InputSchema,
    /// The OAuth scopes that it needs, separated by spaces.
    pub scope: Option<String>,
    /// Every other field of an MCP tool (`title`, `annotations`, `outputSchema`, unknown ones), listed as it is.
    pub extra: Object,
    /// It becomes a tool only where the resource's `include` gives its exact name.
    pub opt_in: bool,
    pub operation: Operation,
}

/// A tool in one line of a list.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gist {
    /// What its resource calls it.
    source_name: String,
    /// The start of its description.
    summary: String,
    /// For a GraphQL tool, GET for a query and POST for a mutation.
    method: Option<String>,
    path: Option<String>,
    read_only: bool,
}

impl Definition {
    pub fn gist(&self) -> Gist {
        Gist {
            source_name: self.name.clone(),
            summary: self
                .description
                .lines()
                .next()
                .unwrap_or_default()
                .chars()
                .take(SUMMARY_CHARS)
                .collect(),
            method: self.operation.method().map(|method| method.to_string()),
            path: self.operation.as_http().map(|operation| operation.path.clone()),
            read_only: self.is_read_only(),
        }
    }

    /// An MCP server's hint is taken at its word here, as there is nothing else to go by.
    pub fn is_read_only(&self) -> bool {
        match self.operation {
            Operation::Mcp(_) => self.annotation("readOnlyHint") == Some(&Value::Bool(true)),
            _ => self.operation.is_safe(),
        }
    }

    fn annotation(&self, name: &str) -> Option<&Value> {
        self.extra.get("annotations")?.get(name)
    }

    /// The tool as `tools/list` shows it under `name`.
    pub fn listed<'a>(&'a self, name: &'a str) -> impl Serialize + 'a {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Listed<'a> {
            name: &'a str,
            description: &'a str,
            input_schema: &'a InputSchema,
            #[serde(skip_serializing_if = "Option::is_none")]
            annotations: Option<rmcp::model::ToolAnnotations>,
            #[serde(flatten)]
            extra: &'a Object,
        }
        let Self { description, input_schema, extra, operation, .. } = self;
        let annotations = operation.annotations().filter(|_| !extra.contains_key("annotations"));
        Listed { name, description, input_schema, annotations, extra }
    }

    /// Makes `text` a description that clients accept: trimmed, never empty, and within the limit.
    pub fn fit_description(text: &str, fallback: &str) -> String {
        let text = Some(text.trim()).filter(|text| !text.is_empty()).unwrap_or(fallback);
        if text.chars().nth(MAX_DESCRIPTION_CHARS).is_none() {
            return text.to_owned();
        }
        text.chars().take(MAX_DESCRIPTION_CHARS - 1).chain(['…']).collect()
    }
}

/// Everything that one look at a resource found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Discovery {
    pub tools: Vec<Definition>,
    pub notes: Notes,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Notes {
    /// Operations that cannot be called.
    pub skipped: Vec<Skipped>,
    /// Parts of the description that were left out or loosened.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub operation: String,
    pub reason: String,
}

//! One tool of an MCP server.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct McpOperation {
    /// The tool's name on its server.
    pub name: String,
    /// For each argument whose name clients reject: the name that is listed, and the server's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub renamed: BTreeMap<String, String>,
}

impl McpOperation {
    pub fn new(name: String) -> Self {
        Self { name, renamed: BTreeMap::new() }
    }
}

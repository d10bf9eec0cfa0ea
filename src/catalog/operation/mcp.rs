//! One tool of an MCP server.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct McpOperation {
    /// The tool's name on its server.
    pub name: String,
}

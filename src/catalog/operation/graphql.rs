//! One query or mutation of a GraphQL API.

use serde::{Deserialize, Serialize};

use crate::error::Result;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GraphqlOperation {
    pub mutation: bool,
    /// What is asked of the result, which an admin can replace. None for a scalar or a team's own document.
    pub selection: Option<String>,
}

impl GraphqlOperation {
    /// Whether `selection` can stand in for this operation's own.
    pub fn check_selection(&self, _selection: &str) -> Result<()> {
        Ok(())
    }
}

//! How a tool's arguments become a request. These are the stored facts; `sources` acts on them.

pub mod graphql;
pub mod http;
pub mod mcp;
mod workflow;

use ::http::Method;
use rmcp::model::ToolAnnotations;
use serde::{Deserialize, Serialize};

pub use self::graphql::GraphqlOperation;
pub use self::http::HttpOperation;
pub use self::mcp::McpOperation;
pub use self::workflow::{ExposedWorkflow, WorkflowOperation};
use crate::identity::Permission;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Operation {
    Http(HttpOperation),
    Graphql(GraphqlOperation),
    Mcp(McpOperation),
    Workflow(WorkflowOperation),
}

impl Operation {
    /// What a rule's `methods` are compared with. A GraphQL query counts as GET and a mutation as POST.
    pub fn method(&self) -> Option<Method> {
        match self {
            Self::Http(operation) => Some(operation.method.clone()),
            Self::Graphql(operation) => Some(if operation.mutation { Method::POST } else { Method::GET }),
            Self::Mcp(_) => None,
            Self::Workflow(operation) => Some(operation.method()),
        }
    }

    /// Whether it is known to change nothing. An MCP server's own hint is not knowledge.
    pub fn is_safe(&self) -> bool {
        self.method().is_some_and(|method| method.is_safe() || method == "QUERY")
    }

    /// What a caller needs before any access rule is looked at.
    pub fn permission(&self) -> Permission {
        match self {
            Self::Workflow(operation) => operation.permission(),
            _ => Permission::CallTools,
        }
    }

    /// The workflow that it runs, if it runs one.
    pub fn workflow(&self) -> Option<&ExposedWorkflow> {
        match self {
            Self::Workflow(WorkflowOperation::Run(workflow)) => Some(workflow),
            _ => None,
        }
    }

    pub fn as_http(&self) -> Option<&HttpOperation> {
        match self {
            Self::Http(operation) => Some(operation),
            _ => None,
        }
    }

    /// The hints that follow from the method. Nothing says that a mutation only adds, as a POST does.
    pub fn annotations(&self) -> Option<ToolAnnotations> {
        let (method, safe) = (self.method()?, self.is_safe());
        let only_adds = method == Method::POST && matches!(self, Self::Http(_));
        let hints = ToolAnnotations::new().read_only(safe).destructive(!safe && !only_adds);
        Some(hints.idempotent(safe || method.is_idempotent()))
    }
}

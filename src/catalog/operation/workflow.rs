//! What a workflow's tools do. Toolgate answers them itself.

use http::Method;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::identity::Permission;
use crate::json::Object;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WorkflowOperation {
    Run(Box<ExposedWorkflow>),
    GetStatus,
    GetOutput,
}

/// What decisions about a workflow's tools are made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExposedWorkflow {
    pub id: String,
    pub name: String,
    pub tenant: String,
    pub status: String,
    pub creator: String,
    /// The names of its declared inputs.
    pub inputs: Vec<String>,
}

impl WorkflowOperation {
    pub(super) fn method(&self) -> Method {
        if matches!(self, Self::Run(_)) { Method::POST } else { Method::GET }
    }

    pub(super) fn permission(&self) -> Permission {
        match self {
            Self::Run(_) => Permission::RunWorkflowInstance,
            Self::GetStatus | Self::GetOutput => Permission::ViewWorkflowInstance,
        }
    }

    /// An input is text: anything else becomes its JSON. Models send null for what they mean to leave out.
    pub fn make_inputs_text(&self, arguments: &mut Object) {
        arguments.retain(|_, value| !value.is_null());
        let Self::Run(workflow) = self else { return };
        for (name, value) in arguments {
            if !value.is_string() && workflow.inputs.contains(name) {
                *value = Value::String(value.to_string());
            }
        }
    }
}

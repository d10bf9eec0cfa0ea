//! What policies, hooks and masking rules decide about.

use crate::catalog::operation::ExposedWorkflow;
use crate::catalog::{Guards, OfferedTool, Resource, Tool};
use crate::condition::{Facts, ToolFacts, WorkflowFacts};
use crate::identity::Caller;
use crate::json::Object;
use crate::time::Timestamp;

/// A request that the caller has access to, with its checked arguments.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub caller: &'a Caller,
    pub resource: &'a Resource,
    /// None for a prompt or a resource.
    pub tool: Option<&'a Tool>,
    pub guards: &'a Guards,
    pub arguments: &'a Object,
    /// The tool of the workflow that the call runs, or whose run it reads.
    pub run_tool: Option<&'a OfferedTool>,
}

impl<'a> Subject<'a> {
    pub fn facts(&self) -> Facts<'a> {
        let (caller, principal) = (self.caller, &*self.caller.principal);
        Facts {
            args: self.arguments,
            claims: Some(&principal.claims),
            user_id: &principal.id,
            user_name: &principal.name,
            roles: &principal.roles,
            tenant: &principal.tenant,
            client_id: Some(principal.client_id.as_deref().unwrap_or_default()),
            client_name: caller.client_name.as_deref().unwrap_or_default(),
            agent: principal.agent(),
            tool: tool_facts(self.resource, self.tool),
            workflow: workflow_facts(self.run_tool),
            ip: caller.ip,
            country: caller.country.as_deref(),
            via: caller.via.as_str(),
            now: Timestamp::now(),
            workspace: Default::default(),
        }
    }
}

pub(super) fn workflow_facts(run_tool: Option<&OfferedTool>) -> WorkflowFacts<'_> {
    match run_tool.and_then(|offered| offered.tool.definition.operation.workflow()) {
        Some(ExposedWorkflow { id, name, tenant, status, creator, .. }) => {
            WorkflowFacts { id, name, tenant, status, creator }
        }
        None => WorkflowFacts::default(),
    }
}

pub(super) fn tool_facts<'a>(resource: &'a Resource, tool: Option<&'a Tool>) -> ToolFacts<'a> {
    let of_resource = ToolFacts {
        resource: &resource.name,
        labels: &resource.labels,
        read_only: true,
        ..ToolFacts::default()
    };
    let Some(tool) = tool else { return of_resource };
    ToolFacts {
        name: &tool.name,
        imported_name: &tool.imported_name,
        method: tool.definition.operation.method(),
        read_only: tool.definition.is_read_only(),
        ..of_resource
    }
}

//! Toolgate's own permissions.

use crate::store::text_enum;

pub(super) const PREFIX: &str = "toolgate:";

text_enum! {
    pub enum Permission {
        UseMcpServer = "toolgate:use-mcp-server",
        CallTools = "toolgate:call-tools",
        UseChat = "toolgate:use-chat",
        ViewCatalog = "toolgate:view-catalog",
        CreateResource = "toolgate:create-resource",
        UpdateResource = "toolgate:update-resource",
        DeleteResource = "toolgate:delete-resource",
        ImportMcpTools = "toolgate:import-mcp-tools",
        ManageTools = "toolgate:manage-tools",
        ManageToolsets = "toolgate:manage-toolsets",
        ManageAccessRules = "toolgate:manage-access-rules",
        ViewUsers = "toolgate:view-users",
        ManageUsers = "toolgate:manage-users",
        ManageRoles = "toolgate:manage-roles",
        ManagePolicies = "toolgate:manage-policies",
        ManageHooks = "toolgate:manage-hooks",
        ManageMaskingRules = "toolgate:manage-masking-rules",
        ViewActivities =  "toolgate:view-activities",
        ManageModels = "toolgate:manage-models",
        ViewUsage = "toolgate:view-usage",
        ManageWorkflows = "toolgate:manage-workflows",
        ManageAgents = "toolgate:manage-agents",
        ExposeWorkflows = "toolgate:expose-workflows",
        RunWorkflowInstance = "toolgate:run-workflow-instance",
        ViewWorkflowInstance = "toolgate:view-workflow-instance",
        ViewAllRuns = "toolgate:view-all-runs",
        ConfirmRuns = "toolgate:confirm-runs",
    }
}

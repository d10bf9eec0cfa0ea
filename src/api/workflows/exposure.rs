//! Exposing a workflow as an MCP tool, and withdrawing it.

use serde_json::json;

use super::{WorkflowDraft, change};
use crate::api::input::Replacement;
use crate::api::route::{Context, Route};
use crate::error::{Error, Result};
use crate::identity::{Permission, Principal};
use crate::json;
use crate::store::Db;
use crate::store::entries::{self, Stored};
use crate::workflows::definition::{
    Ingredient, McpExposure, Version, Workflow, check_may_steer, check_tool_names,
};

pub(super) fn routes() -> Vec<Route> {
    let permission = Permission::ExposeWorkflows;
    vec![
        Route::new("PUT /api/workflows/{id}/mcp-exposure", "exposeWorkflow", permission, expose).summary(
            "Offers a published workflow as the MCP tool run_<toolName>, or changes how it is offered.",
        ),
        Route::new("DELETE /api/workflows/{id}/mcp-exposure", "withdrawWorkflow", permission, withdraw)
            .summary("Stops offering a workflow as an MCP tool."),
    ]
}

async fn expose(context: Context, replacement: Replacement<McpExposure>) -> Result<WorkflowDraft> {
    let Replacement { version, value: exposure } = replacement;
    change(&context, context.id.clone(), move |db, principal, workflow| {
        exposure.validate()?;
        let Some(latest) = Version::latest(db, &workflow.id)? else {
            return Err(Error::Conflict("Publish this workflow first. Only published versions run.".into()));
        };
        latest.check_callable_as(&exposure)?;
        let exposed = set(db, principal, &workflow.id, Some(exposure), version.unwrap_or(workflow.version))?;
        check_tool_names(db)?;
        check_may_steer(db, principal, &exposed.tenant, Ingredient::Workflow(&exposed.name))?;
        WorkflowDraft::of(db, exposed)
    })
    .await
}

async fn withdraw(context: Context, (): ()) -> Result<()> {
    change(&context, context.id.clone(), |db, principal, workflow| {
        set(db, principal, &workflow.id, None, workflow.version).map(drop)
    })
    .await
}

fn set(
    db: &Db<'_>,
    by: &Principal,
    id: &str,
    exposure: Option<McpExposure>,
    version: i64,
) -> Result<Stored<Workflow>> {
    entries::update(
        db,
        &by.author(),
        id,
        json::to_object(&json!({ "expose": exposure, "version": version }))?,
    )
}

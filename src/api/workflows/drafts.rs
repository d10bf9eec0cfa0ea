//! Listing, making, changing and deleting workflows.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Publication, WorkflowDraft, change, check_unused, hidden_from};
use crate::api::entries::InTenant;
use crate::api::input::{New, Patch};
use crate::api::paging::{List, Paged};
use crate::api::route::{Access, Context, Deleted, Route};
use crate::error::{Error, Result};
use crate::identity::Permission;
use crate::store::Db;
use crate::store::entries::{self, Stored};
use crate::time::Timestamp;
use crate::workflows::definition::{
    Ingredient, Input, Listed, Schedule, StepKind, Workflow, check_may_steer,
};

pub(super) fn routes() -> Vec<Route> {
    let manage = Permission::ManageWorkflows;
    vec![
        Route::new("GET /api/workflows", "listWorkflows", Access::SignedIn, list)
            .summary("Lists workflows, by name. Whoever may only run them sees the published ones."),
        Route::new("GET /api/workflows/{id}", "getWorkflow", Permission::ViewCatalog, get)
            .summary("Shows a workflow's draft."),
        Route::new("POST /api/workflows", "createWorkflow", manage, create)
            .summary("Creates a workflow, as a draft.")
            .creates(),
        Route::new("PUT /api/workflows/{id}", "updateWorkflow", manage, update)
            .summary("Changes the given fields of a workflow's draft, and keeps the rest."),
        Route::new("DELETE /api/workflows/{id}", "deleteWorkflow", manage, delete)
            .summary("Deletes a workflow. Its runs are kept."),
    ]
}

/// A workflow as it runs: as last published, or else as drafted.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WorkflowSummary {
    id: String,
    tenant: String,
    name: String,
    description: String,
    #[serde(flatten)]
    publication: Publication,
    /// What a run takes.
    inputs: Vec<Input>,
    default_agent: Option<String>,
    step_kinds: Vec<StepKind>,
    /// Its MCP tool's name without `run_`, if it is exposed.
    tool_name: Option<String>,
    declared: bool,
    updated_at: Timestamp,
}

impl WorkflowSummary {
    fn of(listed: &Listed) -> Result<Self> {
        let Listed { entry, latest } = listed;
        let workflow = latest.as_ref().map_or(&entry.value, |latest| &latest.workflow);
        Ok(Self {
            id: entry.id.clone(),
            tenant: entry.tenant.clone(),
            name: entry.name.clone(),
            description: workflow.description.clone(),
            publication: Publication::of(listed)?,
            inputs: workflow.inputs_with(entry.expose.as_ref()).cloned().collect(),
            default_agent: workflow.default_agent.clone(),
            step_kinds: workflow.steps.iter().map(|step| step.kind).collect(),
            tool_name: entry.expose.as_ref().map(|exposure| exposure.tool_name.clone()),
            declared: entry.declared,
            updated_at: entry.updated_at,
        })
    }
}

async fn list(context: Context, Paged(filter, page): Paged<InTenant>) -> Result<List<WorkflowSummary>> {
    let (principal, author) = (&context.caller()?.principal, context.author()?);
    let sees_drafts = principal.can(Permission::ViewCatalog);
    if !sees_drafts {
        principal.require(Permission::RunWorkflowInstance)?;
    }
    let definitions = context.app.definitions.current().await?;
    let all = definitions.workflows_of(author.tenant(filter.tenant.as_deref())?).iter();
    let hides = hidden_from(&context).await?;
    let seen = all.filter(|listed| (sees_drafts || listed.latest.is_some()) && !hides(listed));
    let List { items, next_cursor } = page.of(seen, |listed| (&listed.entry.name, &listed.entry.id))?;
    let items = items.into_iter().map(|listed| WorkflowSummary::of(listed)).collect::<Result<_>>()?;
    Ok(List { items, next_cursor })
}

async fn get(context: Context, (): ()) -> Result<WorkflowDraft> {
    let author = context.author()?;
    context.app.store.read(move |db| WorkflowDraft::of(db, entries::get(db, &author, &context.id)?)).await
}

async fn create(context: Context, New { tenant, value }: New<Workflow>) -> Result<WorkflowDraft> {
    if value.expose.is_some() {
        return Err(exposure_has_its_own_route());
    }
    let author = context.author()?;
    let value = Workflow { created_by: Some(context.caller()?.principal.name.clone()), ..value };
    let create =
        move |db: &Db<'_>| WorkflowDraft::of(db, entries::create(db, &author, tenant.as_deref(), value)?);
    context.app.definitions.change(create).await
}

async fn update(context: Context, Patch { mut fields, .. }: Patch<Workflow>) -> Result<WorkflowDraft> {
    let is_read_only =
        |field: &str| Publication::FIELDS.contains(&field) || ["createdBy", "created_by"].contains(&field);
    fields.retain(|field, _| !is_read_only(field));
    let expose = fields.shift_remove("expose");
    change(&context, context.id.clone(), move |db, principal, before| {
        let after = entries::update::<Workflow>(db, &principal.author(), &before.id, fields)?;
        let current: Value = serde_json::to_value(&before.expose)?;
        if expose.is_some_and(|expose| expose != current) {
            return Err(exposure_has_its_own_route());
        }
        if after.name != before.name {
            check_unscheduled(db, &before)?;
            check_may_steer(db, principal, &after.tenant, Ingredient::Workflow(&after.name))?;
        }
        WorkflowDraft::of(db, after)
    })
    .await
}

async fn delete(context: Context, (): ()) -> Result<Deleted> {
    change(&context, context.id.clone(), |db, principal, workflow| {
        entries::delete::<Workflow>(db, &principal.author(), &workflow.id)?;
        check_unscheduled(db, &workflow)?;
        Ok(Deleted::of_tenant(workflow.value.name, workflow.tenant))
    })
    .await
}

fn check_unscheduled(db: &Db<'_>, workflow: &Stored<Workflow>) -> Result<()> {
    let schedules = entries::all::<Schedule>(db)?.into_iter().filter(|schedule| schedule.starts(workflow));
    check_unused(&workflow.value, "schedules", schedules.map(|schedule| schedule.value.name).collect())
}

fn exposure_has_its_own_route() -> Error {
    Error::field(
        "expose",
        "Expose a workflow with PUT /api/workflows/{id}/mcp-exposure, once it is published.",
    )
}

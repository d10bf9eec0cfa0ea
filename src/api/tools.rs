//! `/api/tools`

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::input::{Body, Patch, PatchOf, Target, take};
use super::paging::{List, Paged};
use super::route::{Context, Deleted, Route};
use super::tool_search::ToolFilter;
use crate::catalog::operation::Operation;
use crate::catalog::tools::{self, Edits, NewTool, ToolChanges};
use crate::catalog::{Auth, InputSchema, Resource, ResourceSpec, Status, Tool};
use crate::error::{Error, Result};
use crate::gateway::ToolTrial;
use crate::identity::Permission::{ManageTools, ViewCatalog};
use crate::json::{self, Object};
use crate::sources::platform::Exposure;
use crate::store::Db;
use crate::store::entries::Stored;
use crate::time::Timestamp;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /api/tools", "listTools", ViewCatalog, list)
            .summary("Lists tools, Active and Inactive, by name."),
        Route::new("GET /api/tools/{id}", "getTool", ViewCatalog, get).summary("Shows one tool."),
        Route::new("POST /api/tools", "createTool", ManageTools, create)
            .summary("Registers one tool by hand.")
            .creates(),
        Route::new("PUT /api/tools/{id}", "updateTool", ManageTools, update)
            .summary("Edits, enables or disables a tool. Edits survive imports; a null undoes one."),
        Route::new("PUT /api/tools", "updateToolSettings", ManageTools, update_named)
            .summary("Edits, enables or disables the tool that the body names."),
        Route::new("DELETE /api/tools/{id}", "deleteTool", ManageTools, delete)
            .summary("Deletes a tool for good. No import brings it back."),
        // The pipeline decides whether the call is made, and records it. Its decisions name rules.
        Route::new("POST /api/tools/{id}/try", "tryTool", ViewCatalog, try_out)
            .summary("Really calls a tool, as the caller, and shows each stage's decision.")
            .exposure(Exposure::Never)
            .changes_nothing(),
    ]
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Tool")]
pub(super) struct ToolView {
    id: String,
    tenant: String,
    resource_id: String,
    resource: String,
    name: String,
    /// Its first name, which patterns go on matching.
    imported_name: String,
    /// What its resource calls it.
    source_name: String,
    status: Status,
    description: String,
    input_schema: InputSchema,
    /// The OAuth scopes that a caller needs, separated by spaces.
    scope: Option<String>,
    method: Option<String>,
    path: Option<String>,
    selection: Option<String>,
    /// Whether a run may send a call again when it cannot tell what became of it.
    safe_to_repeat: bool,
    /// It is known, or its MCP server says, that it changes nothing.
    read_only: bool,
    /// What people have changed.
    edits: Edits,
    version: i64,
    created_at: Timestamp,
    updated_at: Timestamp,
}

impl ToolView {
    pub fn new(resource: &Stored<ResourceSpec>, tool: &Tool) -> Self {
        let definition = &tool.definition;
        let http = definition.operation.as_http();
        Self {
            id: tool.id.clone(),
            tenant: resource.tenant.clone(),
            resource_id: resource.id.clone(),
            resource: resource.name.clone(),
            name: tool.name.clone(),
            imported_name: tool.imported_name.clone(),
            source_name: definition.name.clone(),
            status: tool.status,
            description: definition.description.clone(),
            input_schema: definition.input_schema.clone(),
            scope: tool.scope(resource.auth() != Auth::None).map(str::to_owned),
            method: http.map(|operation| operation.method.to_string()),
            path: http.map(|operation| operation.path.clone()),
            selection: if let Operation::Graphql(operation) = &definition.operation {
                operation.selection.clone()
            } else {
                None
            },
            safe_to_repeat: tool.is_safe_to_repeat(),
            read_only: definition.is_read_only(),
            edits: (*tool.edits).clone(),
            version: tool.version,
            created_at: tool.created_at,
            updated_at: tool.updated_at,
        }
    }

    fn of((resource, tool): (Stored<ResourceSpec>, Tool)) -> Self {
        Self::new(&resource, &tool)
    }
}

async fn list(context: Context, Paged(filter, page): Paged<ToolFilter>) -> Result<List<ToolView>> {
    let snapshot = context.app.catalog.current().await?;
    Ok(page
        .of(filter.apply(&snapshot.tools, &context.author()?)?.into_iter(), |(_, tool)| {
            (&tool.name, &tool.id)
        })?
        .map(|(resource, tool)| ToolView::new(resource, tool)))
}

/// The tool that the path names, as calls meet it.
pub(super) async fn named(context: &Context) -> Result<(Arc<Resource>, Arc<Tool>)> {
    let (author, snapshot) = (context.author()?, context.app.catalog.current().await?);
    let found = snapshot.tool(&context.id).filter(|(resource, _)| author.sees(&resource.tenant));
    found.cloned().ok_or_else(|| Error::not_found("tool"))
}

async fn get(context: Context, (): ()) -> Result<ToolView> {
    let author = context.author()?;
    context.app.store.read(move |db| tools::get(db, &author, &context.id).map(ToolView::of)).await
}

async fn create(context: Context, Body(new): Body<NewTool>) -> Result<ToolView> {
    let author = context.author()?;
    context.app.catalog.change(move |db| tools::register(db, &author, new).map(ToolView::of)).await
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Editable {
    #[serde(flatten)]
    edits: Edits,
    status: Status,
}

impl Target for Editable {
    const ID_FIELD: &str = "toolId";
}

async fn update(context: Context, Patch { mut fields, .. }: Patch<Editable>) -> Result<ToolView> {
    let author = context.author()?;
    let (status, version) = (take(&mut fields, "status")?, take(&mut fields, "version")?);
    let change = move |db: &Db<'_>| {
        // A client may send back the whole tool. What it did not alter is no edit, and goes on following imports.
        let shown = json::to_object(&ToolView::of(tools::get(db, &author, &context.id)?))?;
        fields.retain(|field, value| shown.get(field) != Some(value) && field != "updatedAt");
        tools::update(db, &author, &context.id, ToolChanges { status, version, edits: fields })
            .map(ToolView::of)
    };
    context.app.catalog.change(change).await
}

async fn update_named(context: Context, PatchOf { id, patch }: PatchOf<Editable>) -> Result<ToolView> {
    update(Context { id, ..context }, patch).await
}

async fn delete(context: Context, (): ()) -> Result<Deleted> {
    let (author, changes) =
        (context.author()?, ToolChanges { status: Some(Status::Deleted), ..ToolChanges::default() });
    let (resource, tool) =
        context.app.catalog.change(move |db| tools::update(db, &author, &context.id, changes)).await?;
    Ok(Deleted::of_tenant(tool.name, resource.tenant))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Trial {
    #[serde(default)]
    arguments: Object,
}

async fn try_out(context: Context, Body(trial): Body<Trial>) -> Result<ToolTrial> {
    let ((resource, tool), caller) = (named(&context).await?, context.caller()?);
    // By its name, the caller's own tenant might have another tool.
    if !resource.is_listed_in(&caller.principal.tenant) {
        return Err(Error::Forbidden(format!("Only a user of {} can call its tools.", resource.tenant)));
    }
    let gateway = &context.app.gateway;
    gateway.try_out(&gateway.shelf(caller.clone(), None).await?, &tool.name, &trial.arguments).await
}

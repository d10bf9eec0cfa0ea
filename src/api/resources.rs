//! `/api/resources`: settings, imports and the review of upstream changes.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entries::{self, InTenant};
use super::input::{Body, Patch, PatchOf, Target};
use super::paging::{List, NoFilter, Paged};
use super::route::{Context, Route};
use crate::app::App;
use crate::catalog::imports::{self, LastImport};
use crate::catalog::{Candidate, Kind, Notes, Resource, ResourceSpec, Snapshot, Status};
use crate::error::{Error, Result};
use crate::identity::Owner;
use crate::identity::Permission::{
    CreateResource, DeleteResource, ImportMcpTools, UpdateResource, ViewCatalog,
};
use crate::json::Object;
use crate::sources::Upload;
use crate::sources::import::{ImportProgress, ImportReport, PendingChanges, Preview};
use crate::sources::platform::Exposure;
use crate::store::Db;
use crate::store::entries::Entry;
use crate::time::Timestamp;

pub(super) fn routes() -> Vec<Route> {
    let mut routes = entries::routes::<ResourceSpec>(
        ViewCatalog,
        [CreateResource, UpdateResource, DeleteResource],
        Exposure::OptIn,
    );
    // A new resource has no tools until an import, which is not offered by default.
    for route in routes.iter_mut().filter(|route| route.method == http::Method::POST) {
        route.exposure = Exposure::Offered;
    }
    routes.extend([
        Route::new("PUT /api/resources", "updateResourceSettings", UpdateResource, update)
            .summary("Changes the given fields of the resource that the body names."),
        Route::new("PUT /api/resources/dpop-requirement", "setDpopRequirement", UpdateResource, set_dpop)
            .summary("Says whether a resource accepts only DPoP-bound tokens."),
        Route::new(
            "PUT /api/resources/sensitivity-labels",
            "setSensitivityLabels",
            UpdateResource,
            set_labels,
        )
        .summary("Says what kinds of data a resource's tools return."),
        Route::new("GET /api/resources/{id}/status", "getResourceStatus", ViewCatalog, status)
            .summary("Shows how a resource's latest import went, and whether it can be reached."),
        Route::new("GET /api/resource-health", "listResourceHealth", ViewCatalog, list_health)
            .summary("Lists resources by name, each with its number of tools and what needs attention."),
        Route::new("POST /api/resources/preview", "previewResource", ImportMcpTools, preview)
            .summary("Shows the tools that a resource would have, without saving anything.")
            .exposure(Exposure::Never),
        Route::new("GET /api/resources/{id}/operations", "listResourceOperations", ViewCatalog, operations)
            .summary("Lists a resource's imported operations, also those that its settings leave out."),
        Route::new("POST /api/resources/{id}/check", "checkResource", ImportMcpTools, check)
            .summary("Looks for upstream changes now, as Toolgate does by itself from time to time."),
        Route::new("POST /api/resources/{id}/import-tools", "importTools", ImportMcpTools, import)
            .summary("Imports a resource's tools now. People's edits stay, and deleted tools stay deleted."),
        Route::new("GET /api/resources/{id}/pending-changes", "getPendingChanges", ViewCatalog, pending)
            .summary("Shows the upstream changes that wait for review."),
        Route::new(
            "POST /api/resources/{id}/pending-changes/accept",
            "acceptPendingChanges",
            ImportMcpTools,
            accept,
        )
        .summary("Applies the upstream changes that were reviewed."),
    ]);
    routes
}

impl Target for ResourceSpec {
    const ID_FIELD: &str = "resourceId";
}

async fn update(
    context: Context,
    PatchOf { id, patch }: PatchOf<ResourceSpec>,
) -> Result<entries::Saved<ResourceSpec>> {
    entries::update(Context { id, ..context }, patch).await
}

async fn set_field(
    context: Context,
    id: String,
    field: &str,
    value: Value,
) -> Result<entries::Saved<ResourceSpec>> {
    update(context, PatchOf { id, patch: Patch::new(Object::from_iter([(field.to_owned(), value)])) }).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct DpopRequirement {
    resource_id: String,
    requires_dpop: bool,
}

async fn set_dpop(
    context: Context,
    Body(input): Body<DpopRequirement>,
) -> Result<entries::Saved<ResourceSpec>> {
    set_field(context, input.resource_id, "requiresDpop", input.requires_dpop.into()).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct SensitivityLabels {
    resource_id: String,
    labels: Vec<String>,
}

async fn set_labels(
    context: Context,
    Body(input): Body<SensitivityLabels>,
) -> Result<entries::Saved<ResourceSpec>> {
    set_field(context, input.resource_id, "labels", input.labels.into()).await
}

/// The resource that the path names.
pub(super) async fn named(context: &Context) -> Result<Arc<Resource>> {
    let (author, snapshot) = (context.author()?, context.app.catalog.current().await?);
    let resource = snapshot.resource(&context.id).filter(|resource| author.sees(&resource.tenant));
    resource.cloned().ok_or_else(|| Error::not_found(ResourceSpec::NOUN))
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ResourceHealth {
    resource_id: String,
    name: String,
    tool_count: usize,
    active_tool_count: usize,
    imported_at: Option<Timestamp>,
    /// Set while an import is under way.
    importing: Option<ImportProgress>,
    has_pending_changes: bool,
    /// Why the latest look at its tools failed.
    problem: Option<String>,
}

impl ResourceHealth {
    fn new(app: &App, snapshot: &Snapshot, resource: &Arc<Resource>, last: Option<&LastImport>) -> Self {
        let tools = snapshot.tools.iter().filter(|(owner, _)| Arc::ptr_eq(owner, resource));
        Self {
            resource_id: resource.id.clone(),
            name: resource.name.clone(),
            tool_count: tools.clone().count(),
            active_tool_count: tools.filter(|(_, tool)| tool.status == Status::Active).count(),
            imported_at: last.map(|last| last.imported_at),
            importing: app.importer.progress(&resource.id),
            has_pending_changes: last.is_some_and(|last| last.has_pending),
            problem: app.importer.problem(&resource.id),
        }
    }
}

async fn list_health(context: Context, Paged(filter, page): Paged<InTenant>) -> Result<List<ResourceHealth>> {
    let (app, author) = (context.app.clone(), context.author()?);
    let (tenant, snapshot) = (author.tenant(filter.tenant.as_deref())?, app.catalog.current().await?);
    let mut own: Vec<_> = snapshot.resources.iter().filter(|it| it.is_listed_in(tenant)).cloned().collect();
    own.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
    let List { items, next_cursor } = page.of(own.into_iter(), |resource| (&resource.name, &resource.id))?;
    let read = move |db: &Db<'_>| {
        let health = |resource: &Arc<Resource>| {
            Ok(ResourceHealth::new(&app, &snapshot, resource, imports::last(db, &resource.id)?.as_ref()))
        };
        Ok(List { items: items.iter().map(health).collect::<Result<_>>()?, next_cursor })
    };
    context.app.store.read(read).await
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ResourceStatus {
    #[serde(flatten)]
    health: ResourceHealth,
    /// The names of the headers that are stored for it.
    header_names: Vec<String>,
    /// The names of the query parameters that are stored for it.
    query_names: Vec<String>,
    has_client_secret: bool,
    /// The `aud` of the tokens that Toolgate issues for it, if it does.
    audience: Option<String>,
    #[serde(flatten)]
    notes: Notes,
}

async fn status(context: Context, (): ()) -> Result<ResourceStatus> {
    let (app, resource) = (&context.app, named(&context).await?);
    let last = app.store.read(move |db| imports::last(db, &context.id)).await?;
    Ok(ResourceStatus {
        health: ResourceHealth::new(app, &*app.catalog.current().await?, &resource, last.as_ref()),
        header_names: resource.headers.keys().cloned().collect(),
        query_names: resource.query.keys().cloned().collect(),
        has_client_secret: resource.client_secret.is_some(),
        audience: resource.takes_own_tokens().then(|| resource.own_token_audience()),
        notes: last.map(|last| last.notes).unwrap_or_default(),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Draft {
    resource: ResourceSpec,
    #[serde(default)]
    upload: Upload,
}

async fn preview(context: Context, Body(draft): Body<Draft>) -> Result<Preview> {
    // It sends requests to any URL, which otherwise takes both permissions.
    context.caller()?.principal.require(CreateResource)?;
    context.app.importer.preview(draft.resource, draft.upload, &context.author()?).await
}

async fn operations(context: Context, Paged(NoFilter {}, page): Paged<NoFilter>) -> Result<List<Candidate>> {
    let (resource, snapshot) = (named(&context).await?, context.app.catalog.current().await?);
    page.of(snapshot.candidates(&resource.id).into_iter(), |candidate| (&candidate.name, ""))
}

async fn check(context: Context, (): ()) -> Result<ResourceStatus> {
    let resource = named(&context).await?;
    context.author()?.check_owns(&resource)?;
    context.app.importer.check_now(&resource).await?;
    status(context, ()).await
}

async fn import(context: Context, Body(upload): Body<Upload>) -> Result<ImportReport> {
    // Otherwise an agent could make itself a second platform resource, with a wider `include`.
    if context.caller()?.is_agent() && named(&context).await?.kind == Kind::Platform {
        return Err(Error::Forbidden("A platform resource cannot be imported through a tool.".into()));
    }
    let asked_by = Some(Owner::of(&context.caller()?.principal));
    context.app.importer.import(&named(&context).await?, upload, context.author()?, asked_by).await
}

async fn pending(context: Context, (): ()) -> Result<PendingChanges> {
    context.app.importer.pending(context.author()?, context.id).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reviewed {
    /// The `digest` of the changes that were reviewed.
    digest: String,
}

async fn accept(context: Context, Body(reviewed): Body<Reviewed>) -> Result<ImportReport> {
    context.app.importer.accept(context.author()?, context.id, reviewed.digest).await
}

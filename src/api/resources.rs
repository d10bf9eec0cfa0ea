//! `/api/resources`: settings, imports and the review of upstream changes.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entries;
use super::input::{Body, Patch, PatchOf, Target};
use super::route::{Context, Route};
use crate::activity::Via;
use crate::catalog::{Kind, Notes, Resource, ResourceSpec, imports};
use crate::error::{Error, Result};
use crate::identity::Owner;
use crate::identity::Permission::{
    CreateResource, DeleteResource, ImportMcpTools, UpdateResource, ViewCatalog,
};
use crate::json::Object;
use crate::sources::Upload;
use crate::sources::import::{ImportReport, PendingChanges};
use crate::sources::platform::Exposure;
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
struct ResourceStatus {
    tool_count: usize,
    /// The names of the headers that are stored for it.
    header_names: Vec<String>,
    /// The `aud` of the tokens that Toolgate issues for it, if it does.
    audience: Option<String>,
    imported_at: Option<Timestamp>,
    has_pending_changes: bool,
    /// Why the latest look at its tools failed.
    problem: Option<String>,
    #[serde(flatten)]
    notes: Notes,
}

async fn status(context: Context, (): ()) -> Result<ResourceStatus> {
    let (app, resource) = (&context.app, named(&context).await?);
    let last = app.store.read(move |db| imports::last(db, &context.id)).await?;
    Ok(ResourceStatus {
        tool_count: app
            .catalog
            .current()
            .await?
            .tools
            .iter()
            .filter(|(owner, _)| owner.id == resource.id)
            .count(),
        header_names: resource.headers.keys().cloned().collect(),
        audience: resource.takes_own_tokens().then(|| resource.own_token_audience()),
        imported_at: last.as_ref().map(|last| last.imported_at),
        has_pending_changes: last.as_ref().is_some_and(|last| last.has_pending),
        problem: app.importer.problem(&resource.id),
        notes: last.map(|last| last.notes).unwrap_or_default(),
    })
}

async fn import(context: Context, Body(upload): Body<Upload>) -> Result<ImportReport> {
    // Otherwise an agent could make itself a second platform resource, with a wider `include`.
    if context.caller()?.via == Via::Mcp && named(&context).await?.kind == Kind::Platform {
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

//! Workflows, agents and schedules.

mod agents;
mod assistants;
mod drafts;
mod exposure;
mod schedules;
mod step_tools;
mod versions;

use schemars::JsonSchema;
use serde::Serialize;

use super::route::{Context, Route};
use crate::error::{Error, Result};
use crate::identity::{Permission, Principal};
use crate::store::Db;
use crate::store::entries::{self, Entry, Stored};
use crate::workflows::definition::{Listed, Workflow, WorkflowStatus};

pub(super) fn routes() -> Vec<Route> {
    [
        drafts::routes,
        versions::routes,
        step_tools::routes,
        exposure::routes,
        agents::routes,
        assistants::routes,
        schedules::routes,
    ]
    .into_iter()
    .flat_map(|routes| routes())
    .collect()
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Publication {
    status: WorkflowStatus,
    /// The number of the version that new runs use.
    published_version: Option<u32>,
    /// The draft differs from that version.
    has_unpublished_changes: bool,
}

impl Publication {
    const FIELDS: [&str; 3] = ["status", "publishedVersion", "hasUnpublishedChanges"];

    fn of(listed: &Listed) -> Result<Self> {
        let is_current =
            listed.latest.as_ref().map(|latest| latest.has_content_of(&listed.entry)).transpose()?;
        Ok(Self {
            status: listed.status(),
            published_version: listed.latest.as_ref().map(|latest| latest.number),
            has_unpublished_changes: is_current != Some(true),
        })
    }
}

/// A workflow's draft.
#[derive(Serialize, JsonSchema)]
struct WorkflowDraft {
    #[serde(flatten)]
    entry: Stored<Workflow>,
    #[serde(flatten)]
    publication: Publication,
}

impl WorkflowDraft {
    fn of(db: &Db<'_>, entry: Stored<Workflow>) -> Result<Self> {
        let listed = Listed::read(db, entry)?;
        Ok(Self { publication: Publication::of(&listed)?, entry: listed.entry })
    }
}

/// Whoever may only run workflows learns of none whose tool is closed to them.
pub(super) async fn hidden_from(context: &Context) -> Result<impl Fn(&Listed) -> bool + use<>> {
    let (gateway, caller) = (&context.app.gateway, context.caller()?);
    let (shelf, sees_all) =
        (gateway.shelf(caller.clone(), None).await?, caller.principal.can(Permission::ViewCatalog));
    if !sees_all {
        gateway.curate(&shelf).await;
    }
    Ok(move |listed: &Listed| !sees_all && shelf.hides_workflow(&listed.entry.id))
}

/// Runs `apply` on the workflow with the id `id`, in one transaction.
async fn change<R: Send + 'static>(
    context: &Context,
    id: String,
    apply: impl FnOnce(&Db<'_>, &Principal, Stored<Workflow>) -> Result<R> + Send + 'static,
) -> Result<R> {
    let principal = context.caller()?.principal.clone();
    let on_entry = move |db: &Db<'_>| apply(db, &principal, entries::get(db, &principal.author(), &id)?);
    context.app.definitions.change(on_entry).await
}

/// Refuses to delete or rename what `users` refer to by name.
fn check_unused<T: Entry>(used: &T, noun: &str, users: Vec<String>) -> Result<()> {
    if users.is_empty() {
        return Ok(());
    }
    Err(Error::Conflict(format!(
        "The {} \"{}\" is used by these {noun}: {}. Change or delete them first.",
        T::NOUN,
        used.name(),
        users.join(", ")
    )))
}

//! Checking a draft, publishing it, and the versions that come of that.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change;
use crate::api::input::{Body, New};
use crate::api::paging::{List, NoFilter, Paged};
use crate::api::route::{Context, Route};
use crate::error::{Error, Finding, Result, Severity};
use crate::identity::Permission;
use crate::store::{Db, entries};
use crate::workflows::definition::{self, Ingredient, Version, Workflow, check_may_steer};

/// A version can be a megabyte.
const MAX_PAGE: usize = 50;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new("POST /api/workflows/check", "checkWorkflow", Permission::ManageWorkflows, check)
            .summary("Finds what publishing this workflow would, and saves nothing.")
            .changes_nothing(),
        Route::new(
            "POST /api/workflows/{id}/publish",
            "publishWorkflow",
            Permission::ManageWorkflows,
            publish,
        )
        .summary("Checks a workflow's draft, and makes it the version that new runs use."),
        Route::new("GET /api/workflows/{id}/versions", "listWorkflowVersions", Permission::ViewCatalog, list)
            .summary("Lists a workflow's published versions, newest first."),
    ]
}

#[derive(Serialize, JsonSchema)]
struct WorkflowCheck {
    /// Errors, and then warnings.
    problems: Vec<Finding>,
}

async fn check(context: Context, New { tenant, value }: New<Workflow>) -> Result<WorkflowCheck> {
    let surroundings = context.app.surroundings(context.author()?.tenant(tenant.as_deref())?).await?;
    Ok(WorkflowCheck { problems: surroundings.check(&value, &context.app.gateway.hooks).await? })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Publish {
    /// What has changed.
    #[serde(default)]
    note: String,
    /// The `version` of the draft that you read. If someone has changed it since, nothing is published.
    version: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
struct PublishedWorkflow {
    #[serde(flatten)]
    version: Version,
    warnings: Vec<Finding>,
}

async fn publish(context: Context, Body(request): Body<Publish>) -> Result<PublishedWorkflow> {
    let (app, author, id) = (&context.app, context.author()?, context.id.clone());
    let checked = app.store.read(move |db| entries::get::<Workflow>(db, &author, &id)).await?;
    let problems = app.surroundings(&checked.tenant).await?.check(&checked, &app.gateway.hooks).await?;
    if problems.iter().any(|problem| problem.severity == Severity::Error) {
        return Err(Error::Findings(problems));
    }
    change(&context, context.id.clone(), move |db, principal, draft| {
        if draft.version != checked.version || request.version.is_some_and(|read| read != draft.version) {
            return Err(Error::outdated("workflow"));
        }
        let version = definition::publish(db, &draft, Some(&principal.name), &request.note)?;
        check_may_steer(db, principal, &draft.tenant, Ingredient::Workflow(&draft.name))?;
        Ok(PublishedWorkflow { version, warnings: problems })
    })
    .await
}

async fn list(context: Context, Paged(NoFilter {}, page): Paged<NoFilter>) -> Result<List<Version>> {
    let (author, id, limit) = (context.author()?, context.id, page.limit_or(MAX_PAGE).min(MAX_PAGE));
    let before = page.after()?.unwrap_or(u32::MAX);
    let read = move |db: &Db<'_>| {
        let workflow = entries::get::<Workflow>(db, &author, &id)?;
        Version::before(db, &workflow.id, before, limit + 1)
    };
    List::cut(context.app.store.read(read).await?, limit, |version| serde_json::to_vec(&version.number))
}

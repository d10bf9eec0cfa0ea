//! `/api/runs`: starting runs, finding them, and stepping in.

mod timeline;

use bytes::Bytes;
use futures_util::stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::input::Body;
use super::paging::{List, Paged};
use super::reply::Download;
use super::route::{Access, Context, Route};
use crate::error::{Error, Result};
use crate::identity::Permission::{RunWorkflowInstance, ViewAllRuns, ViewWorkflowInstance};
use crate::json::Object;
use crate::sources::platform::Exposure;
use crate::workflows::definition::Data;
use crate::workflows::runs::{Filter, Labels, NewRun, Plan, Resolve, Run, State};
use crate::workflows::usage::{self, Usage};

const DEFAULT_LIMIT: usize = 100;

/// None is ever a tool: agents have the workflows' own, which rules can tell apart and labels follow.
pub(super) fn routes() -> Vec<Route> {
    let (run, view) = (Access::from(RunWorkflowInstance), Access::from(ViewWorkflowInstance));
    let routes = [
        Route::new("POST /api/runs", "startRun", run, start)
            .summary("Starts a run of a workflow's latest published version, as the caller.")
            .creates(),
        Route::new("GET /api/runs", "listRuns", view, list)
            .summary("Lists the runs that the caller may see, newest first."),
        Route::new("GET /api/runs/{id}", "getRun", view, get)
            .summary("Shows a run, with its inputs and output."),
        Route::new("GET /api/runs/{id}/output", "getRunOutput", view, output)
            .summary("Downloads the output of a completed run."),
        Route::new("GET /api/runs/{id}/timeline", "getRunTimeline", view, timeline::list)
            .summary("Lists each attempt at a run's steps, calls and model turns, oldest first."),
        Route::new("GET /api/runs/{id}/events", "followRun", view, timeline::follow)
            .summary("Streams a run's timeline so far, and then each change until the run ends."),
        Route::new("POST /api/runs/{id}/cancel", "cancelRun", run, cancel)
            .summary("Cancels a run, and the runs that it started."),
        Route::new("POST /api/runs/{id}/retry", "retryRun", run, retry)
            .summary("Goes on with a failed or cancelled run, from the step at which it stopped."),
        Route::new("POST /api/runs/{id}/resolve", "resolveRun", run, resolve)
            .summary("Says what to do about a call whose outcome is unknown."),
    ];
    routes.map(|route| route.exposure(Exposure::Never)).into()
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Start {
    /// Its name or id.
    #[serde(alias = "workflowId")]
    workflow: String,
    #[serde(default, alias = "input")]
    inputs: Object,
    /// In place of the workflow's default agent.
    agent: Option<String>,
    /// A start that repeats it gets the same run. With other inputs it is refused.
    client_request_id: Option<String>,
}

async fn start(context: Context, Body(start): Body<Start>) -> Result<Run> {
    let (caller, definitions) = (context.caller()?.clone(), context.app.definitions.current().await?);
    let tenant = &caller.principal.tenant;
    let by_id = definitions.workflow(&start.workflow).filter(|listed| listed.entry.tenant == *tenant);
    let listed = by_id.or_else(|| definitions.workflow_named(tenant, &start.workflow));
    let hides = super::workflows::hidden_from(&context).await?;
    let listed = listed.filter(|listed| !hides(listed));
    let version = listed.ok_or_else(|| Error::not_found("workflow"))?.published()?.clone();
    let new = NewRun {
        caller,
        plan: Plan::Workflow(version),
        input: start.inputs,
        agent: start.agent,
        request_key: start.client_request_id,
        labels: Labels::new(),
    };
    Ok(Run::clone(&context.app.runs.start_directly(new).await?.run))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Which {
    /// Its name or id.
    workflow: Option<String>,
    state: Option<State>,
    /// Without `view-all-runs`, only the caller's own runs are listed anyway.
    user_id: Option<String>,
    /// Lists the runs that this one started.
    parent_id: Option<String>,
    /// For an instance admin: another tenant.
    tenant: Option<String>,
}

async fn list(context: Context, Paged(which, page): Paged<Which>) -> Result<List<Run>> {
    let (who, definitions) = (&context.caller()?.principal, context.app.definitions.current().await?);
    let tenant = who.author().tenant(which.tenant.as_deref())?.to_owned();
    let user_id = which.user_id.or_else(|| (!who.can(ViewAllRuns)).then(|| who.id.clone()));
    if user_id.as_ref() != Some(&who.id) {
        who.require(ViewAllRuns)?;
    }
    // A workflow that has been deleted is still found by its id.
    let id_of =
        |named: String| definitions.workflow_named(&tenant, &named).map_or(named, |it| it.entry.id.clone());
    let filter = Filter {
        workflow_id: which.workflow.map(id_of),
        tenant: Some(tenant),
        user_id,
        parent_id: which.parent_id,
        state: which.state,
        conversation_id: None,
    };
    let limit = page.limit_or(DEFAULT_LIMIT);
    let found = context.app.runs.list(filter, page.after()?, limit + 1).await?;
    List::cut(found, limit, |run| serde_json::to_vec(&run.id))
}

#[derive(Serialize, JsonSchema)]
struct RunDetail {
    #[serde(flatten)]
    run: Run,
    #[schemars(with = "Object")]
    inputs: Data,
    /// Once it has completed.
    #[schemars(with = "Option<Value>")]
    output: Option<Data>,
    /// Of models, without its child runs.
    usage: Usage,
}

async fn visible(context: &Context) -> Result<Run> {
    context.app.runs.get_without_output(&context.id).await?.shown_to(&context.caller()?.principal)
}

async fn with_output(context: &Context) -> Result<Run> {
    context.app.runs.get_for(&context.caller()?.principal, &context.id).await
}

async fn get(context: Context, (): ()) -> Result<RunDetail> {
    let (run, Context { app, id, .. }) = (with_output(&context).await?, context);
    let inputs = app.runs.input(&id).await?;
    let usage = app.store.read(move |db| usage::of_run(db, &id)).await?;
    Ok(RunDetail { inputs, output: run.output.clone(), usage, run })
}

async fn output(context: Context, (): ()) -> Result<Download> {
    let Run { id, state, output, .. } = with_output(&context).await?;
    let output = output.ok_or_else(|| Error::Conflict(format!("This run has no output: it is {state}.")))?;
    let is_text = output.as_raw().get().starts_with('"');
    let (extension, media_type) =
        if is_text { ("txt", "text/plain; charset=utf-8") } else { ("json", "application/json") };
    let whole = stream::iter([Ok(Bytes::from(output.text().into_owned()))]);
    Ok(Download::new(format!("run-{id}.{extension}"), media_type, whole))
}

async fn check_control(context: &Context) -> Result<()> {
    visible(context).await?.check_controlled_by(&context.caller()?.principal)
}

async fn cancel(context: Context, (): ()) -> Result<Run> {
    check_control(&context).await?;
    context.app.runs.cancel(&context.id).await
}

async fn retry(context: Context, (): ()) -> Result<Run> {
    check_control(&context).await?;
    context.app.runs.retry(&context.id).await
}

async fn resolve(context: Context, Body(resolve): Body<Resolve>) -> Result<Run> {
    check_control(&context).await?;
    context.app.runs.resolve(&context.id, &context.caller()?.principal.name, resolve).await
}

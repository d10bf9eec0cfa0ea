//! A step's allowlist, one tool at a time. These change the draft.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{WorkflowDraft, change};
use crate::api::input::Body;
use crate::api::route::{Context, Route};
use crate::error::{Error, Result};
use crate::identity::Permission;
use crate::json;
use crate::store::entries;
use crate::workflows::definition::{Arguments, Confirmation, StepTool};

pub(super) fn routes() -> Vec<Route> {
    let manage = Permission::ManageWorkflows;
    vec![
        Route::new("POST /api/steps/tools", "addStepTool", manage, add)
            .summary("Adds a tool to a step of a workflow's draft.")
            .creates(),
        Route::new("PUT /api/steps/tools", "updateStepTool", manage, update)
            .summary("Changes a tool's confirmation mode, arguments or position on a step."),
        Route::new("DELETE /api/steps/tools", "removeStepTool", manage, remove)
            .summary("Takes a tool off a step."),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Placement {
    workflow_id: String,
    /// The step's name.
    step: String,
    /// The tool's name.
    tool: String,
    /// `Auto` for a new one.
    confirmation: Option<Confirmation>,
    args: Option<Arguments>,
    /// Where it goes in the step's order, from 0. A new one goes last.
    position: Option<usize>,
    /// Which one is meant, from 0, if the step calls this tool more than once.
    occurrence: Option<usize>,
}

impl Placement {
    /// Returns where it was, too.
    fn take_from(&self, tools: &mut Vec<StepTool>) -> Result<(usize, StepTool)> {
        let places: Vec<usize> = (0..tools.len()).filter(|at| tools[*at].tool == self.tool).collect();
        if places.len() > 1 && self.occurrence.is_none() {
            return Err(Error::field(
                "occurrence",
                "The step calls this tool more than once. Say which call.",
            ));
        }
        let at =
            *places.get(self.occurrence.unwrap_or(0)).ok_or_else(|| Error::not_found("tool on this step"))?;
        Ok((at, tools.remove(at)))
    }

    fn put(self, tools: &mut Vec<StepTool>, otherwise_at: usize, current: StepTool) {
        let confirmation = self.confirmation.unwrap_or(current.confirmation);
        let placed = StepTool { tool: self.tool, confirmation, args: self.args.unwrap_or(current.args) };
        tools.insert(self.position.unwrap_or(otherwise_at).min(tools.len()), placed);
    }
}

async fn add(context: Context, Body(placement): Body<Placement>) -> Result<WorkflowDraft> {
    let catalog = context.app.catalog.current().await?;
    edit(context, placement, move |placement, tenant, tools| {
        if catalog.view(tenant).tool(&placement.tool).is_none() {
            return Err(Error::field(
                "tool",
                format!("There is no active tool \"{:.100}\".", placement.tool),
            ));
        }
        placement.put(tools, usize::MAX, StepTool::default());
        Ok(())
    })
    .await
}

async fn update(context: Context, Body(placement): Body<Placement>) -> Result<WorkflowDraft> {
    edit(context, placement, |placement, _, tools| {
        let (at, current) = placement.take_from(tools)?;
        placement.put(tools, at, current);
        Ok(())
    })
    .await
}

async fn remove(context: Context, Body(placement): Body<Placement>) -> Result<WorkflowDraft> {
    edit(context, placement, |placement, _, tools| placement.take_from(tools).map(drop)).await
}

/// `apply` is given the workflow's tenant and the step's tools.
async fn edit(
    context: Context,
    placement: Placement,
    apply: impl FnOnce(Placement, &str, &mut Vec<StepTool>) -> Result<()> + Send + 'static,
) -> Result<WorkflowDraft> {
    change(&context, placement.workflow_id.clone(), |db, principal, draft| {
        let mut steps = draft.value.steps;
        let step = steps.iter_mut().find(|step| step.name == placement.step);
        apply(placement, &draft.tenant, &mut step.ok_or_else(|| Error::not_found("step"))?.tools)?;
        let changes = json::to_object(&json!({ "steps": steps }))?;
        WorkflowDraft::of(db, entries::update(db, &principal.author(), &draft.id, changes)?)
    })
    .await
}

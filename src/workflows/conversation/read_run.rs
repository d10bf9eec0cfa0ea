//! The built-in tool `read_run`. It alone brings in data from outside its conversation, so each call is on record.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Conversation, Outcome};
use crate::error::Error;
use crate::gateway::OpenCall;
use crate::identity::{Permission, Principal};
use crate::json::{self, Object};
use crate::sources::Failure;
use crate::workflows::definition::Data;
use crate::workflows::runs::{Filter, Labels, Run, Stop, Wait};

pub(super) const READ_RUN: &str = "read_run";
const RUNS_LISTED: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ReadRun {
    /// Leave it out to list the user's latest runs.
    run_id: Option<String>,
}

impl Conversation<'_> {
    pub(super) async fn read_run(&self, arguments: Object) -> Result<Outcome, Stop> {
        let (services, shelf) = (self.task.services(), self.task.shelf().await?);
        let mut call = services.gateway.open_call(&shelf, READ_RUN, &arguments).await?;
        let (reply, labels) = match self.look_up(arguments, &shelf.caller.principal, &mut call).await {
            Ok((found, labels)) => (Ok(found.to_string()), labels),
            Err(failure) => (Err(failure), Labels::new()),
        };
        let text = match call.close(reply).await {
            Ok(text) => text,
            Err(failure) => return Ok(failure.into()),
        };
        self.model.check_cleared(&labels)?;
        self.task.add_labels(&labels);
        Ok(Outcome::done(services.results.show(self.owner(), text, &labels, &self.model).await?))
    }

    /// Only the user's own runs, even if they may see everyone's, and no turn of another chat.
    async fn look_up(
        &self,
        arguments: Object,
        user: &Principal,
        call: &mut OpenCall<'_>,
    ) -> Result<(Value, Labels), Failure> {
        let (runs, may_view) = (self.task.runs(), user.can(Permission::ViewWorkflowInstance));
        let ReadRun { run_id } = json::from_input(arguments.into())
            .map_err(|error| Failure::invalid_arguments(error.to_string()))?;
        let Some(id) = run_id.filter(|id| !id.trim().is_empty()) else {
            let (tenant, user_id) = (Some(user.tenant.clone()), Some(user.id.clone()));
            let latest =
                runs.list(Filter { tenant, user_id, ..Filter::default() }, None, RUNS_LISTED).await?;
            return Ok((latest.iter().filter(|_| may_view).map(outline).collect(), Labels::new()));
        };
        let run = runs.get(id.trim()).await?;
        if !may_view || run.conversation_id.is_some() || !run.belongs_to(user) {
            return Err(Error::not_found("run").into());
        }
        let (mask, mut read) = (call.clear_reading(&run.id, &run.workflow_id).await?, outline(&run));
        let waits = run.waits.into_iter().map(|wait| Wait { message: mask(wait.message), ..wait });
        read["failure_reason"] = json!(run.failure_reason.map(&mask));
        read["waits_for"] = json!(waits.collect::<Vec<_>>());
        read["output"] = json!(run.output.map(|output| Data::from_text(mask(output.text().into_owned()))));
        Ok((read, run.labels))
    }
}

/// It holds none of the run's data, so it has no labels.
fn outline(run: &Run) -> Value {
    json!({ "run_id": run.id, "workflow": run.workflow, "state": run.state, "created_at": run.created_at })
}

//! A start over REST or by a schedule. For an exposed workflow it counts as a call of its tool, so that whatever
//! guards the tool cannot be passed by the console's Run button.

use serde_json::json;

use super::start::refusal;
use crate::catalog::operation::{Operation, WorkflowOperation};
use crate::catalog::workflow_tools::{CLIENT_REQUEST_ID, WAIT_SECONDS};
use crate::error::{Error, Result};
use crate::gateway::Start;
use crate::json::Object;
use crate::sources::{Code, Failure};
use crate::workflows::runs::{NewRun, Plan, Runs, Watch};

impl Runs {
    pub async fn start_directly(&self, mut new: NewRun) -> Result<Watch> {
        let (gateway, definitions) = (&self.services().gateway, self.services().definitions.current().await?);
        let shelf = gateway.shelf(new.caller.clone(), None).await?;
        let (Plan::Workflow(version) | Plan::Chat { version, .. }) = &new.plan;
        let Some(tool) = shelf.run_tool(&version.workflow_id).map(|offered| &offered.tool) else {
            return self.start(new).await;
        };
        let Operation::Workflow(operation @ WorkflowOperation::Run(exposed)) = &tool.definition.operation
        else {
            unreachable!("a workflow's tool runs it");
        };
        // Its errors name the input, which the tool's do not.
        let exposure = definitions.workflow(&exposed.id).and_then(|listed| listed.entry.expose.as_ref());
        version.accept_inputs(new.input.clone(), exposure)?;

        let mut arguments = new.input.clone();
        arguments.retain(|name, _| exposed.inputs.contains(name));
        let has_default_agent = new.agent.is_none() || new.agent == version.workflow.default_agent;
        let can_be_held = has_default_agent && arguments.len() == new.input.len();
        operation.make_inputs_text(&mut arguments);
        arguments.insert(WAIT_SECONDS.into(), 0.into());
        arguments.extend(new.request_key.as_deref().map(|key| (CLIENT_REQUEST_ID.into(), key.into())));

        let mut call = gateway.open_call(&shelf, &tool.name, &arguments).await?;
        let started = match call.clear_start(can_be_held).await {
            Ok(Start::Cleared(cleared)) => {
                take_changes(&mut new.input, &exposed.inputs, &arguments, cleared);
                self.start(new).await
            }
            Ok(Start::Approved(id)) => self.watch(&id).await,
            Err(failure) => {
                call.close(Err(failure.clone())).await.ok();
                let is_barred = failure.code == Code::NotFound;
                return Err(error_of(if is_barred { shelf.why_not(&tool.name) } else { failure }));
            }
        };
        let reply = started.as_ref().map(|watch| json!({ "run_id": watch.run.id }).to_string());
        let recorded = call.close(reply.map_err(refusal)).await;
        started.and_then(|watch| recorded.map(|_| watch).map_err(error_of))
    }
}

/// Only what hooks have changed, since the other inputs would lose their types.
fn take_changes(inputs: &mut Object, names: &[String], sent: &Object, mut cleared: Object) {
    for name in names {
        match cleared.shift_remove(name) {
            same if same.as_ref() == sent.get(name) => None,
            Some(value) => inputs.insert(name.clone(), value),
            None => inputs.shift_remove(name),
        };
    }
}

fn error_of(Failure { code, error, .. }: Failure) -> Error {
    match code {
        Code::NotFound | Code::Denied | Code::StepUpRequired | Code::ApprovalRejected => {
            Error::Forbidden(error)
        }
        Code::InvalidArguments => Error::invalid(error),
        Code::RateLimited => Error::Throttled(error),
        Code::ApprovalPending => Error::Conflict(error),
        Code::ConnectionRequired | Code::UpstreamError | Code::Unavailable => Error::Unavailable(error),
    }
}

//! Clearing a start as a call of the workflow's `run_` tool.

use serde_json::Value;

use super::OpenCall;
use crate::catalog::OfferedTool;
use crate::error::Error;
use crate::gateway::clearance::Clearance;
use crate::gateway::policies::Progress;
use crate::gateway::{Action, Shelf, ToolCall};
use crate::json::Object;
use crate::sources::{Code, Failure, Peer};

pub enum Start {
    /// The run may start. These are the arguments as hooks have left them.
    Cleared(Object),
    /// An earlier call was approved, and has started the run of this id.
    Approved(String),
}

impl OpenCall<'_> {
    /// An approved call runs later, as the tool. So only a start whose arguments say all of it `can_be_held`.
    pub async fn clear_start(&mut self, can_be_held: bool) -> Result<Start, Failure> {
        let (gateway, shelf, record) = (self.gateway, self.shelf, &mut self.record);
        // Like a client that takes tasks, it is told of a request at once.
        let peer = &Peer { takes_tasks: true, ..Peer::default() };
        let call = ToolCall { name: self.name, arguments: Some(&self.arguments), peer };
        let clearance = gateway.clear(shelf, call.name, call.arguments, Progress::default(), record).await;
        let repeated = match can_be_held {
            true => gateway.answer_repeat(shelf, call, &clearance, record).await,
            false => None,
        };
        let answer = match (repeated, clearance) {
            (Some(answer), _) => answer?,
            (None, Err(failure)) => return Err(failure),
            (None, Ok(Clearance::Cleared(permit))) => {
                record.write_ahead().await?;
                let (Action::Call { arguments, .. } | Action::Relay { params: arguments, .. }) =
                    permit.action();
                return Ok(Start::Cleared(arguments.clone()));
            }
            (None, Ok(Clearance::Held(held))) if can_be_held => {
                gateway.await_approval(shelf, held, peer, record).await?
            }
            (None, Ok(Clearance::Held(_))) => {
                let problem = format!(
                    "This start needs approval, which is given for what {} takes. Leave out the agent, and any input \
                     that the tool does not declare.",
                    call.name
                );
                return Err(Failure::new(Code::Denied, problem));
            }
        };
        let result: Value = serde_json::from_str(answer.text()).map_err(Error::from)?;
        Ok(Start::Approved(result["structuredContent"]["run_id"].as_str().unwrap_or_default().to_owned()))
    }
}

impl Shelf {
    /// None unless the workflow is exposed. The caller may have no access to it.
    pub fn run_tool(&self, workflow_id: &str) -> Option<&OfferedTool> {
        self.view().run_tool(workflow_id)
    }

    /// Whether the workflow is exposed as a tool that the caller may not use.
    pub fn hides_workflow(&self, workflow_id: &str) -> bool {
        self.run_tool(workflow_id).is_some_and(|offered| self.tool(&offered.tool.name).is_none())
    }
}

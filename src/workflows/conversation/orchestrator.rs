//! Workflows as the tools of an Orchestrator agent's model.
//!
//! Starting a child and reading its output are two calls through the gateway. Between them the parent waits, and
//! holds nothing. The child starts with the labels of all that its parent's step has seen, and its own come back.

use serde_json::Value;

use super::Conversation;
use crate::catalog::OfferedTool;
use crate::catalog::workflow_tools::{CLIENT_REQUEST_ID, GET_RUN_OUTPUT, WAIT_SECONDS};
use crate::gateway::Shelf;
use crate::json::Object;
use crate::sources::Failure;
use crate::workflows::definition::Data;
use crate::workflows::models::ToolSpec;
use crate::workflows::runs::{Called, Reason, Stop};

impl Conversation<'_> {
    /// Those that the agent orchestrates and its user may run.
    pub(super) async fn workflow_tools(&self, shelf: &Shelf) -> Result<Vec<ToolSpec>, Stop> {
        let definitions = self.task.services().definitions.current().await?;
        let is_orchestrated = |offered: &&OfferedTool| {
            let workflow = offered.tool.definition.operation.workflow();
            let listed = workflow.and_then(|workflow| definitions.workflow(&workflow.id));
            listed.is_some_and(|listed| self.agent.orchestrates(&listed.entry))
        };
        let describe = |offered| {
            let mut tool = super::toolbox::describe(shelf, offered)?;
            // The engine does the waiting, and has a key of its own.
            if let Some(arguments) = tool.schema["properties"].as_object_mut() {
                arguments.retain(|name, _| name != WAIT_SECONDS && name != CLIENT_REQUEST_ID);
            }
            Ok(tool)
        };
        shelf.tools().filter(is_orchestrated).map(describe).collect()
    }

    /// Like a call of any tool, whose result is the child's output.
    pub(super) async fn run_child(&self, key: &str, tool: &str, inputs: &Object) -> Result<Called, Stop> {
        let started = self.task.call(key, tool, inputs).await?;
        let Ok(child) = &started.result else { return Ok(started) };
        let id = child.json()["run_id"].as_str().unwrap_or_default();
        self.task.effect(&format!("{key}.child"), "child run", self.await_child(id)).await?;
        let which = Object::from_iter([("run_id".into(), id.into())]);
        let read = self.task.call(&format!("{key}.output"), GET_RUN_OUTPUT, &which).await?;
        // The child may have been retried while that call waited, and have seen more.
        self.task.add_labels(&self.task.runs().get(id).await?.labels);
        Ok(Called {
            result: read.result.and_then(|report| outcome(report.json())),
            edited: started.edited,
            labels: self.task.labels(),
        })
    }

    async fn await_child(&self, id: &str) -> Result<Value, Stop> {
        let child = self.task.runs().get(id).await?;
        if !child.state.has_ended() {
            let message = format!("It waits for its run of the workflow \"{}\".", child.workflow);
            return Err(self.task.wait_for(Reason::Child, child.id, message, None));
        }
        self.task.add_labels(&child.labels);
        Ok(serde_json::json!({ "runId": child.id, "state": child.state }))
    }
}

fn outcome(report: &Value) -> Result<Data, Failure> {
    match (report["output"].as_str(), report["failure_reason"].as_str()) {
        (Some(output), _) => Ok(Data::from_text(output.to_owned())),
        (None, Some(reason)) => Err(Failure::upstream(format!("The run failed. {reason}"))),
        (None, None) => Err(Failure::upstream("The run was cancelled.")),
    }
}

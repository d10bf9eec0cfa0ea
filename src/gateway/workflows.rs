//! Finds the workflow that a call touches, so that the later stages decide with it in view.

use serde_json::Value;
use serde_json::value::RawValue;

use super::access::Admitted;
use super::arguments::{self, Validated};
use super::record::Record;
use super::{Gateway, Shelf};
use crate::activity::{Decision, Stage, Verdict};
use crate::catalog::OfferedTool;
use crate::catalog::operation::{Operation, WorkflowOperation};
use crate::error::Error;
use crate::sources::Failure;

impl Gateway {
    pub(super) async fn validate<'a>(
        &self,
        shelf: &'a Shelf,
        admitted: Admitted<'a, OfferedTool>,
        arguments: Option<&RawValue>,
        record: &mut Record<'_>,
    ) -> Result<Validated<'a>, Failure> {
        let offered = admitted.offered();
        let mut validated = arguments::validate(admitted, arguments, shelf.view(), record).await?;
        validated.run_tool = match &offered.tool.definition.operation {
            Operation::Workflow(WorkflowOperation::Run(_)) => Some(offered),
            Operation::Workflow(_) => Some(Box::pin(self.find_run_tool(shelf, &validated, record)).await?),
            _ => None,
        };
        Ok(validated)
    }

    /// A run that is not the caller's to see, or whose workflow is not exposed, is one that does not exist.
    async fn find_run_tool<'a>(
        &self,
        shelf: &'a Shelf,
        validated: &Validated<'_>,
        record: &mut Record<'_>,
    ) -> Result<&'a OfferedTool, Failure> {
        let run_id = validated.subject().arguments.get("run_id").and_then(Value::as_str).unwrap_or_default();
        let workflow_id = self.sources.workflows.workflow_of(&shelf.caller, run_id).await?;
        workflow_id.and_then(|id| shelf.view().run_tool(&id)).ok_or_else(|| {
            let reason = Some("The caller may see no such run of an exposed workflow.".into());
            record.decide(Decision { reason, ..Decision::new(Stage::Access, Verdict::Deny) });
            Error::not_found("run").into()
        })
    }
}

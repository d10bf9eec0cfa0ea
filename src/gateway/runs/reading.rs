//! Clearing and masking what a model reads of a run, as `get_run_output` would.

use super::OpenCall;
use crate::activity::Verdict;
use crate::catalog::OfferedTool;
use crate::catalog::workflow_tools::GET_RUN_OUTPUT;
use crate::error::Error;
use crate::gateway::masking;
use crate::gateway::subject::Subject;
use crate::json::Object;
use crate::sources::Failure;

impl OpenCall<'_> {
    /// Returns what masks the run's texts. That tool reads only exposed workflows' runs, so it bars no others.
    pub async fn clear_reading(
        &mut self,
        run_id: &str,
        workflow_id: &str,
    ) -> Result<impl Fn(String) -> String + use<>, Failure> {
        let (gateway, shelf, record) = (self.gateway, self.shelf, &mut self.record);
        let (arguments, run_tool) =
            (&Object::from_iter([("run_id".into(), run_id.into())]), shelf.run_tool(workflow_id));
        let subject =
            shelf.view().tool(GET_RUN_OUTPUT).map(|OfferedTool { tool, resource, guards, .. }| Subject {
                caller: &shelf.caller,
                resource,
                tool: Some(tool),
                guards,
                arguments,
                run_tool,
            });
        if let Some(subject) = subject.filter(|_| run_tool.is_some()) {
            gateway.curate_on_record(shelf, record).await;
            let access = shelf.access_to(GET_RUN_OUTPUT);
            let is_allowed = access.verdict == Verdict::Allow;
            record.decide(access);
            if !is_allowed {
                return Err(Error::not_found("run").into());
            }
            gateway.clear_at_once(subject, record).await?;
        }
        let masks = subject.map(masking::applying).unwrap_or_default();
        Ok(move |text: String| {
            masks.iter().fold(text, |text, mask| mask.masker.mask(&text).text.into_owned())
        })
    }
}

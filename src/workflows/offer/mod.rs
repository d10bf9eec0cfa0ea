//! Workflows as tools: what `run_<name>`, `get_run_status` and `get_run_output` do.
//!
//! A call arrives here only after the gateway has cleared it, and its answer goes back through masking. Who may
//! call what is decided there; which runs someone may see is decided in `access`.

mod access;
mod direct;
mod report;
mod settings;
mod start;

use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use serde_json::Value;

use self::report::Window;
pub use self::settings::McpServerSettings;
use super::definition::Definitions;
use super::runs::Runs;
use crate::activity::Activities;
use crate::catalog::operation::WorkflowOperation;
use crate::error::{Error, Result};
use crate::identity::Caller;
use crate::sources::workflows::{OwnRuns, RunAnswer, WorkflowCall};
use crate::sources::{Failure, Sources};
use crate::store::Cached;

pub struct Offer {
    pub settings: McpServerSettings,
    pub runs: Runs,
    pub definitions: Cached<Definitions>,
    pub activities: Activities,
    pub site_url: String,
}

impl Offer {
    pub fn attach_to(self, sources: &Sources) -> Arc<Self> {
        let offer = Arc::new(self);
        sources.workflows.attach(&offer);
        offer
    }

    async fn answer(&self, call: WorkflowCall<'_>) -> Result<RunAnswer, Failure> {
        // A number too large to be a length becomes the largest.
        let count = |name| number(&call, name).map(|number| number as usize);
        let inline = Window { offset: 0, length: self.settings.inline_output_characters };
        let window = match call.operation {
            WorkflowOperation::Run(workflow) => {
                let run = self.run(&call, workflow).await?;
                return Ok(self.report(run, inline).await?);
            }
            WorkflowOperation::GetStatus => inline,
            // A parent takes its child's output whole, as it does any tool's result.
            WorkflowOperation::GetOutput if call.caller.principal.acting.is_some() => Window::WHOLE,
            WorkflowOperation::GetOutput => Window {
                offset: count("offset").unwrap_or(0),
                length: self.settings.page_length(count("max_characters")),
            },
        };
        let run_id = text(&call, "run_id").unwrap_or_default();
        let run = self.runs.get_for(&call.caller.principal, run_id).await?;
        Ok(self.report(Arc::new(run), window).await?)
    }
}

impl OwnRuns for Offer {
    fn workflow_of<'a>(
        &'a self,
        caller: &'a Caller,
        run_id: &'a str,
    ) -> LocalBoxFuture<'a, Result<Option<String>>> {
        Box::pin(async move {
            match self.runs.get_without_output(run_id).await.and_then(|run| run.shown_to(&caller.principal)) {
                Err(Error::NotFound(_)) => Ok(None),
                found => Ok(Some(found?.workflow_id)),
            }
        })
    }

    fn call<'a>(&'a self, call: WorkflowCall<'a>) -> LocalBoxFuture<'a, Result<RunAnswer, Failure>> {
        Box::pin(self.answer(call))
    }
}

fn text<'a>(call: &WorkflowCall<'a>, argument: &str) -> Option<&'a str> {
    call.arguments.get(argument).and_then(Value::as_str)
}

fn number(call: &WorkflowCall<'_>, argument: &str) -> Option<f64> {
    call.arguments.get(argument)?.as_number()?.as_str().parse().ok()
}

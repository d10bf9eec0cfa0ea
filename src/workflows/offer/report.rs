//! What all three tools say of a run.

use std::sync::Arc;

use serde::Serialize;

use super::Offer;
use crate::activity::Outcome;
use crate::catalog::workflow_tools::{GET_RUN_OUTPUT, GET_RUN_STATUS};
use crate::error::Result;
use crate::sources::Output;
use crate::sources::mcp::wire::Writer;
use crate::sources::workflows::RunAnswer;
use crate::time::Timestamp;
use crate::workflows::runs::{Reason, Run, State, Wait};

/// A part of an output, in characters.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub offset: usize,
    pub length: usize,
}

impl Window {
    pub const WHOLE: Self = Self { offset: 0, length: usize::MAX };
}

#[derive(Serialize)]
struct Report<'a> {
    run_id: &'a str,
    workflow: &'a str,
    state: State,
    done: bool,
    #[serde(flatten)]
    page: Option<Page<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_for: Option<&'a str>,
    /// Where a person answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    started_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    completed_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[derive(Serialize)]
struct Page<'a> {
    output: &'a str,
    /// There is more after it.
    truncated: bool,
    output_length: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

impl<'a> Page<'a> {
    fn cut(whole: &'a str, Window { offset, length }: Window) -> Self {
        let rest = split_after(whole, offset).1;
        let (output, after) = split_after(rest, length);
        let truncated = !after.is_empty();
        Self {
            output,
            truncated,
            output_length: whole.chars().count(),
            next_offset: truncated.then(|| offset + length),
        }
    }
}

fn split_after(text: &str, characters: usize) -> (&str, &str) {
    let mut rest = text.chars();
    if let Some(last) = characters.checked_sub(1) {
        rest.nth(last);
    }
    text.split_at(text.len() - rest.as_str().len())
}

impl Offer {
    pub(super) async fn report(&self, run: Arc<Run>, window: Window) -> Result<RunAnswer> {
        let describe = |wait: Wait| (format!("Step \"{}\": {}", wait.step, wait.message), wait.url);
        let (waiting_for, url) = self.wait_of(&run).await?.map(describe).unzip();
        let output = run.output.as_ref().map(|output| output.text().into_owned());
        let text = output.or_else(|| run.failure_reason.clone()).or(waiting_for).unwrap_or_default();
        let frame = move |text: &str| Report::new(&run, text, url.flatten().as_deref(), window).into_output();
        Ok(RunAnswer { text, frame: Box::new(frame) })
    }

    /// What most holds a run up, looking through its children. It has a `url` if it takes a person.
    pub async fn wait_of(&self, run: &Run) -> Result<Option<Wait>> {
        let Some(wait) = run.waits.iter().min_by_key(|wait| wait.reason) else { return Ok(None) };
        Ok(Some(match (wait.reason, &wait.id) {
            (Reason::Operator, _) => {
                Wait { url: Some(format!("{}/runs/{}", self.site_url, run.id)), ..wait.clone() }
            }
            (Reason::Child, Some(child)) => {
                let deeper = Box::pin(self.wait_of(&self.runs.get(child).await?)).await?;
                // The child's words stay out, as its own workflow's masking rules are not this call's.
                Wait { url: deeper.and_then(|deeper| deeper.url), ..wait.clone() }
            }
            _ => wait.clone(),
        }))
    }
}

impl<'a> Report<'a> {
    /// `text` is the run's output, or why it failed, or what it waits for.
    fn new(run: &'a Run, text: &'a str, url: Option<&'a str>, window: Window) -> Self {
        let done = run.state.has_ended();
        let page = (run.state == State::Completed).then(|| Page::cut(text, window));
        let poll = || format!("poll {GET_RUN_STATUS} with this run_id");
        let hint = match (page.as_ref().and_then(|page| page.next_offset), url) {
            (Some(next), _) => {
                Some(format!("The output is cut. Call {GET_RUN_OUTPUT} with offset {next} to read on."))
            }
            _ if done => None,
            (_, Some(url)) => {
                Some(format!("The run waits for a person. Send them to {url}, and then {}.", poll()))
            }
            _ => Some(format!("The run is still going. Do not start it again: {}.", poll())),
        };
        Self {
            run_id: &run.id,
            workflow: &run.workflow,
            state: run.state,
            done,
            page,
            failure_reason: run.failure_reason.as_ref().map(|_| text),
            waiting_for: (!run.waits.is_empty()).then_some(text),
            url,
            started_at: run.started_at,
            completed_at: run.completed_at,
            hint,
        }
    }

    fn into_output(self) -> Output {
        let json = serde_json::to_string(&self).expect("JSON values serialize");
        let result = Writer::object(2 * json.len()).text_content(&json).raw("structuredContent", &json);
        Output::Result { json: result.finish(), outcome: Outcome::Ok }
    }
}

//! Workflows as a source of tools. They live in a layer above this one, which is handed in as a trait.

use std::sync::{Arc, OnceLock, Weak};

use futures_util::future::LocalBoxFuture;

use super::{Failure, Link, Output, Peer};
use crate::catalog::operation::WorkflowOperation;
use crate::error::{Error, Result};
use crate::identity::Caller;
use crate::json::Object;

pub struct WorkflowCall<'a> {
    pub caller: &'a Caller,
    pub operation: &'a WorkflowOperation,
    pub arguments: &'a Object,
    pub link: &'a Link,
    pub peer: &'a Peer,
}

/// Makes the result from a run's text once that has been masked. Cutting it first could split a value in two.
pub type Frame = Box<dyn FnOnce(&str) -> Output>;

pub struct RunAnswer {
    /// All of its output, or why it failed, or what it waits for.
    pub text: String,
    pub frame: Frame,
}

pub trait OwnRuns: Send + Sync {
    /// The id of the workflow of a run. None for a run that the caller may not see.
    fn workflow_of<'a>(
        &'a self,
        caller: &'a Caller,
        run_id: &'a str,
    ) -> LocalBoxFuture<'a, Result<Option<String>>>;

    fn call<'a>(&'a self, call: WorkflowCall<'a>) -> LocalBoxFuture<'a, Result<RunAnswer, Failure>>;
}

/// Weak, since runs make their calls through the sources in turn.
#[derive(Default)]
pub struct Workflows(OnceLock<Weak<dyn OwnRuns>>);

impl Workflows {
    pub fn attach(&self, runs: &Arc<impl OwnRuns + 'static>) {
        self.0.get_or_init(|| Arc::downgrade(runs) as Weak<dyn OwnRuns>);
    }

    pub async fn workflow_of(&self, caller: &Caller, run_id: &str) -> Result<Option<String>> {
        self.runs()?.workflow_of(caller, run_id).await
    }

    pub(super) async fn call(&self, call: WorkflowCall<'_>) -> (Result<Output, Failure>, Option<Frame>) {
        match async { self.runs()?.call(call).await }.await {
            Ok(RunAnswer { text, frame }) => (Ok(Output::Text(text)), Some(frame)),
            Err(failure) => (Err(failure), None),
        }
    }

    fn runs(&self) -> Result<Arc<dyn OwnRuns>> {
        self.0
            .get()
            .and_then(Weak::upgrade)
            .ok_or_else(|| Error::Unavailable("Workflows are not running.".into()))
    }
}

//! What each kind of step does.

use std::time::Duration;

use serde_json::json;

use super::calls::Again;
use super::{Stop, Task};
use crate::json::{self, Object};
use crate::scripts::{self, Network, Script};
use crate::sources::Failure;
use crate::workflows::definition::{Data, Scope, StepKind};
use crate::workflows::{chat, conversation};

const DEFAULT_SCRIPT_SECONDS: u32 = 10;
/// A script holds one of its tenant's few processes.
const MAX_SCRIPT_SECONDS: u32 = 300;
const MAX_QUOTED_CHARS: usize = 500;

pub(super) enum Output {
    Own(Data),
    /// The result of the call with this key, which is then stored once.
    Of(String),
}

impl Task<'_> {
    pub(super) async fn perform(&self) -> Result<Output, Stop> {
        match self.step().kind {
            StepKind::Deterministic => Box::pin(self.call_in_order()).await,
            StepKind::Script => Box::pin(self.run_script()).await.map(Output::Own),
            StepKind::Model => match &self.run().conversation_id {
                Some(id) => Box::pin(chat::take_turn(self, id)).await.map(Output::Own),
                None => Box::pin(conversation::model_step(self)).await.map(Output::Own),
            },
        }
    }

    async fn call_in_order(&self) -> Result<Output, Stop> {
        let (mut output, mut previous) = (Output::Own(Data::default()), None);
        for (at, tool) in self.step().tools.iter().enumerate() {
            let scope = Scope { previous: previous.as_ref(), ..self.scope() };
            let arguments = tool.args.render(&scope).map_err(Stop::failed)?;
            let call = self.make_call(&at.to_string(), &tool.tool, &arguments, Again::InLaterAttempt).await?;
            if let Some(failure) = call.failure.as_ref().filter(|_| !call.has_output()) {
                return Err(Stop::Failed {
                    reason: describe(&tool.tool, failure),
                    retryable: call.retryable,
                });
            }
            (output, previous) =
                (Output::Of(call.key.clone()), Some(call.output.clone().unwrap_or_default()));
        }
        Ok(output)
    }

    async fn run_script(&self) -> Result<Data, Stop> {
        let (run, step, scope) = (self.run(), self.step(), self.scope());
        let event = json::to_object(&json!({
            "input": scope.input,
            "steps": scope.steps,
            "item": scope.item.map(|(_, item)| item),
            "index": scope.item.map(|(index, _)| index),
            "run": { "id": run.id, "startedAt": scope.started_at },
            "user": { "id": run.user_id, "name": run.user },
        }))?;
        let seconds = step.timeout_seconds.unwrap_or(DEFAULT_SCRIPT_SECONDS).min(MAX_SCRIPT_SECONDS);
        let script = Script {
            source: &step.script,
            // A script that stayed loaded could carry one user's data into another's run.
            key: None,
            tenant: &run.tenant,
            timeout: Duration::from_secs(seconds.into()),
            network: Network::NONE,
        };
        let ran = self.unless_cancelled(self.services().gateway.hooks.sandbox.run(script, &event)).await?;
        self.logs.replace(ran.logs);
        let returned = ran.result.map_err(|reason| Stop::Failed { reason, retryable: true })?;
        let mut returned = Object::from_iter([("output".to_owned(), returned)]);
        scripts::restore_digits(&mut returned, &event).map_err(Stop::failed)?;
        Ok(Data::new(returned["output"].take()))
    }
}

fn describe(tool: &str, failure: &Failure) -> String {
    let body = failure.details.get("body").filter(|body| *body != "");
    let quote = body.map(|body| format!(" It said: {:.MAX_QUOTED_CHARS$}", body.to_string()));
    format!("{tool} ({}): {}{}", failure.code, failure.error, quote.unwrap_or_default())
}

//! Trying a hook on a sample event, with no call made and nothing saved.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::event::Event;
use super::{Hooks, call, list, script};
use crate::catalog::{Hook, HookEvent};
use crate::error::Result;
use crate::identity::Caller;
use crate::json::{self, Object};
use crate::scripts::Run;

#[derive(Serialize, JsonSchema)]
pub struct HookTrial {
    /// What the script was given.
    event: Object,
    /// What it returned, as a call or a listing would read it.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Value>,
    /// Why it failed, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    logs: Vec<String>,
}

impl Hooks {
    /// The fields that `sample` lacks are empty, or the caller's own.
    pub async fn try_out(&self, caller: &Caller, hook: &Hook, sample: Object) -> Result<HookTrial> {
        let user = &caller.principal;
        hook.check_runnable()?;
        self.check_syntax(&user.tenant, &hook.script).await?;
        let empty = match hook.on {
            HookEvent::CallTool => json!({ "tool": null, "resource": "", "args": {} }),
            HookEvent::ListTools => json!({ "tools": [] }),
        };
        let mut event = json::to_object(&Event::new(caller, empty))?;
        event.extend(sample);

        let Run { result, logs } =
            self.sandbox.run(script(hook, &user.tenant, user.author().is_trusted()), &event).await;
        let args = event.get("args").and_then(Value::as_object).cloned().unwrap_or_default();
        let answer = result.and_then(|returned| match hook.on {
            HookEvent::CallTool => call::Answer::read(returned, &args).map(|answer| json!(answer)),
            HookEvent::ListTools => list::Answer::read(returned).map(|answer| json!(answer)),
        });
        Ok(HookTrial { event, error: answer.as_ref().err().cloned(), result: answer.ok(), logs })
    }
}

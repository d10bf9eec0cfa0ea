//! `call_tool` hooks, which allow a call, deny it or change its arguments.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::event::{Event, ToolFacts};
use super::{Hooks, decision, failed, read_answer};
use crate::activity::Verdict;
use crate::catalog::{HookEvent, OnError};
use crate::gateway::record::Record;
use crate::gateway::subject::Subject;
use crate::json::Object;
use crate::scripts::{self, Run};
use crate::sources::{Code, Failure};

#[derive(Serialize)]
struct Call<'a> {
    /// None for a prompt or a resource.
    tool: Option<ToolFacts<'a>>,
    resource: &'a str,
    args: &'a Object,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ruling {
    Allow,
    Deny,
}

/// A misspelt `args` would otherwise let the original ones through.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Answer {
    verdict: Ruling,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<Object>,
}

impl Answer {
    pub fn read(returned: Value, given: &Object) -> Result<Self, String> {
        // A denial stands whatever else is wrong with it, or `on_error = "allow"` would let the call through.
        if returned["verdict"] == "deny" {
            let reason = returned["reason"].as_str().map(scripts::for_record);
            return Ok(Self { verdict: Ruling::Deny, reason, args: None });
        }
        let mut answer: Self = read_answer(returned, r#"{verdict: "allow" | "deny", reason?, args?}"#)?;
        answer.reason = answer.reason.as_deref().map(scripts::for_record);
        if let Some(args) = &mut answer.args {
            scripts::restore_digits(args, given).map_err(|problem| scripts::for_record(&problem))?;
        }
        Ok(answer)
    }
}

impl Hooks {
    /// Returns the new arguments, if the hooks changed them.
    pub(in crate::gateway) async fn on_call(
        &self,
        subject: &Subject<'_>,
        record: &mut Record<'_>,
    ) -> Result<Option<Object>, Failure> {
        let (caller, resource) = (subject.caller, subject.resource);
        let mut changed = None;
        for hook in subject.guards.hooks.iter().filter(|hook| hook.on == HookEvent::CallTool) {
            let args = changed.as_ref().unwrap_or(subject.arguments);
            let tool = subject.tool.map(|tool| ToolFacts::new(resource, tool));
            let event = Event::new(caller, Call { tool, resource: &resource.name, args });
            let Run { result, logs } = self.run(hook, &caller.principal.tenant, &event).await;
            let refusal = match result.and_then(|returned| Answer::read(returned, args)) {
                Ok(Answer { verdict: Ruling::Allow, reason, args: returned }) => {
                    let new = returned.filter(|returned| returned != args);
                    let reason = reason.or_else(|| new.as_ref().map(|_| "It changed the arguments.".into()));
                    record.decide(decision(hook, Verdict::Allow, reason, logs));
                    changed = new.or(changed);
                    continue;
                }
                Ok(Answer { verdict: Ruling::Deny, reason, .. }) => {
                    record.decide(decision(hook, Verdict::Deny, reason.clone(), logs));
                    reason.unwrap_or_else(|| format!("The hook \"{}\" denied this call.", hook.name))
                }
                Err(problem) => {
                    record.decide(failed(hook, &problem, logs));
                    if hook.on_error == OnError::Allow {
                        continue;
                    }
                    // The cause may quote the script or what it fetched, which are not the caller's to see.
                    format!(
                        "The hook \"{}\" failed, so this call is denied. Its Activity has the cause.",
                        hook.name
                    )
                }
            };
            return Err(Failure::new(Code::Denied, refusal).with("hook", hook.name.as_str()));
        }
        Ok(changed)
    }
}

//! `list_tools` hooks, which drop tools and reword them. They run for a call too, so a dropped tool is not there.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::event::{Event, ToolFacts};
use super::{Hooks, decision, failed, read_answer};
use crate::activity::{Decision, Verdict};
use crate::catalog::{Guards, Hook, HookEvent, OfferedTool, OnError, Tool, View};
use crate::gateway::access;
use crate::identity::Caller;
use crate::scripts::Run;
use crate::store::entries::Stored;

/// What the hooks made of one caller's tools, at one moment.
#[derive(Default)]
pub(in crate::gateway) struct Curation {
    /// By the tool's id.
    changes: HashMap<String, Change>,
    pub decisions: Vec<Decision>,
}

enum Change {
    /// By the hook of this name.
    Dropped(String),
    Reworded(Box<Tool>),
}

#[derive(Serialize)]
struct List<'a> {
    tools: Vec<Listed<'a>>,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    facts: ToolFacts<'a>,
    title: Option<&'a str>,
    description: &'a str,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Answer {
    tools: Vec<Kept>,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    name: String,
    title: Option<String>,
    description: Option<String>,
}

impl Answer {
    pub fn read(returned: Value) -> Result<Self, String> {
        read_answer(returned, "{tools: [{name, title?, description?}]}")
    }
}

pub(in crate::gateway) fn list_hooks(guards: &Guards) -> impl Iterator<Item = &Arc<Stored<Hook>>> {
    guards.hooks.iter().filter(|hook| hook.on == HookEvent::ListTools)
}

impl Hooks {
    /// A hook is given the caller's tools whatever the toolset, so that none can bring a dropped tool back.
    pub(in crate::gateway) async fn on_list(&self, caller: &Caller, view: &View) -> Curation {
        let mut curation = Curation::default();
        for hook in list_hooks(&view.guards) {
            let is_given = |offered: &&OfferedTool| {
                offered.guards.hooks.iter().any(|own| Arc::ptr_eq(own, hook))
                    && access::admit_to_tool(caller, None, offered).is_ok()
                    && curation.dropped_by(&offered.tool).is_none()
            };
            let given: Vec<&OfferedTool> = view.tools.iter().filter(is_given).collect();
            if given.is_empty() {
                continue;
            }
            let tools = given.iter().map(|offered| curation.listed(offered)).collect();
            let Run { result, logs } =
                self.run(hook, &caller.principal.tenant, &Event::new(caller, List { tools })).await;
            let answer = result.and_then(Answer::read);
            curation.decisions.push(match &answer {
                Ok(_) => decision(hook, Verdict::Allow, None, logs),
                Err(problem) => failed(hook, problem, logs),
            });
            match answer {
                Ok(answer) => curation.keep_only(&answer.tools, &given, hook),
                Err(_) if hook.on_error == OnError::Allow => {}
                Err(_) => curation.keep_only(&[], &given, hook),
            }
        }
        curation
    }
}

impl Curation {
    /// The name of the hook that dropped `tool`, if one did.
    pub fn dropped_by(&self, tool: &Tool) -> Option<&str> {
        match self.changes.get(&tool.id)? {
            Change::Dropped(hook) => Some(hook),
            Change::Reworded(_) => None,
        }
    }

    /// Whether a hook failed or logged something.
    pub fn is_worth_recording(&self) -> bool {
        self.decisions.iter().any(|decision| decision.reason.is_some() || !decision.logs.is_empty())
    }

    pub fn worded<'a>(&'a self, tool: &'a Tool) -> &'a Tool {
        match self.changes.get(&tool.id) {
            Some(Change::Reworded(reworded)) => reworded,
            _ => tool,
        }
    }

    fn listed<'a>(&'a self, offered: &'a OfferedTool) -> Listed<'a> {
        let tool = self.worded(&offered.tool);
        Listed {
            facts: ToolFacts::new(&offered.resource, tool),
            title: tool.title(),
            description: &tool.definition.description,
        }
    }

    /// Goes by the tools that were given, so a hook can neither add one nor rename one.
    fn keep_only(&mut self, kept: &[Kept], given: &[&OfferedTool], hook: &Hook) {
        let kept: HashMap<&str, &Kept> = kept.iter().map(|kept| (kept.name.as_str(), kept)).collect();
        for offered in given {
            let tool = self.worded(&offered.tool);
            let change = match kept.get(tool.name.as_str()) {
                None => Some(Change::Dropped(hook.name.clone())),
                Some(kept) => tool
                    .reworded(kept.title.as_deref(), kept.description.as_deref())
                    .map(|reworded| Change::Reworded(Box::new(reworded))),
            };
            self.changes.extend(change.map(|change| (offered.tool.id.clone(), change)));
        }
    }
}

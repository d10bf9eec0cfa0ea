//! Starting a turn, and executing it.

use std::sync::Arc;

use super::transcript::Scribe;
use super::{Chats, Conversation, Turn, check_available, find_assistant, history};
use crate::activity::Via;
use crate::error::{Error, Result};
use crate::identity::Caller;
use crate::json::Object;
use crate::workflows::conversation::{self, Chat};
use crate::workflows::definition::{Assistant, Data, Step, StepKind, StepTool, Version, Workflow};
use crate::workflows::models::Labels;
use crate::workflows::runs::{Filter, NewRun, Plan, Run, Stop, Task};

const MAX_MESSAGE_BYTES: usize = 1 << 20;

impl Chats {
    pub async fn say(&self, caller: &Caller, conversation: Conversation, message: String) -> Result<Turn> {
        if message.trim().is_empty() || message.len() > MAX_MESSAGE_BYTES {
            let problem = format!("A message is not empty, and has at most {} MiB.", MAX_MESSAGE_BYTES >> 20);
            return Err(Error::field("message", problem));
        }
        let (definitions, tenant) = (self.definitions().await?, &caller.principal.tenant);
        let assistant = find_assistant(&definitions, tenant, &conversation.assistant_id)?;
        check_available(&definitions, tenant, assistant)?;
        let busy = || Error::Conflict("The last turn is still going. Wait for it, or cancel it.".into());
        let last = self.last_run(&conversation).await?;
        if last.as_ref().is_some_and(|last| !last.state.has_ended()) {
            return Err(busy());
        }
        let version = Version::new(conversation.id.clone(), 1, self.plan(caller, assistant).await?);
        let new = NewRun {
            caller: Caller { via: Via::Chat, ..caller.clone() },
            plan: Plan::Chat { conversation_id: conversation.id.clone(), version: Arc::new(version) },
            input: Object::from_iter([
                ("message".into(), message.as_str().into()),
                ("assistant".into(), assistant.id.as_str().into()),
            ]),
            agent: None,
            // Only one turn can follow another, however many are sent at once.
            request_key: Some(format!("after {}", last.map(|last| last.id).unwrap_or_default())),
            labels: Labels::new(),
        };
        let started = self.runs.start(new).await.map_err(|error| match error {
            Error::Conflict(_) => busy(),
            other => other,
        })?;
        self.touch(conversation, &message).await?;
        self.view(&started.run).await
    }

    /// The run of the turn that is going, if one is.
    pub async fn going(&self, conversation: &Conversation) -> Result<Run> {
        let going = self.last_run(conversation).await?.filter(|run| !run.state.has_ended());
        going.ok_or_else(|| Error::Conflict("No turn of this conversation is going.".into()))
    }

    pub(super) async fn last_run(&self, conversation: &Conversation) -> Result<Option<Run>> {
        Ok(self.runs.list(turns_of(conversation), None, 1).await?.pop())
    }

    /// One model step, with those of the assistant's tools that the user may call now.
    async fn plan(&self, caller: &Caller, assistant: &Assistant) -> Result<Workflow> {
        let shelf = self.runs.services().gateway.shelf(caller.clone(), None).await?;
        let tools = shelf.tools().filter_map(|offered| {
            let confirmation = assistant.confirmation_of(offered)?;
            Some(StepTool { tool: offered.tool.name.clone(), confirmation, ..StepTool::default() })
        });
        let step = Step {
            name: "reply".into(),
            kind: StepKind::Model,
            prompt: "{{ input.message }}".to_owned().into(),
            tools: tools.collect(),
            skills: assistant.skills.clone(),
            ..Step::default()
        };
        let (name, default_agent) = (assistant.name.clone(), Some(assistant.agent.clone()));
        Ok(Workflow { name, default_agent, steps: vec![step], retries: 0, ..Workflow::default() })
    }
}

pub(super) fn turns_of(conversation: &Conversation) -> Filter {
    Filter { conversation_id: Some(conversation.id.clone()), ..Filter::default() }
}

pub async fn take_turn(task: &Task<'_>, conversation_id: &str) -> Result<Data, Stop> {
    let (run, definitions) = (task.run(), &task.services().definitions);
    let (current, assistant_id) = (definitions.current().await?, &task.scope().input.json()["assistant"]);
    let assistant = find_assistant(&current, &run.tenant, assistant_id.as_str().unwrap_or_default())?;
    let conversation = conversation::Conversation::new(task).await?;
    let (id, turn_id, room) =
        (conversation_id.to_owned(), run.id.clone(), history::room_in(&conversation.model));
    let history = definitions.store().read(move |db| history::read(db, &id, &turn_id, room)).await?;
    task.add_labels(&history.labels);
    let scribe = Scribe::new(task).await?;
    let chat = Chat { instructions: &assistant.instructions, history: &history.messages, listener: &scribe };
    let answer = conversation.in_chat(chat).hold().await;
    scribe.save().await?;
    answer
}

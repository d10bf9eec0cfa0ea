//! The tools that call no resource, and when each is offered.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::read_run::{READ_RUN, ReadRun};
use super::{Conversation, Outcome};
use crate::error::{Error, Result};
use crate::gateway::approvals::Question;
use crate::json::{self, Object};
use crate::sources::Failure;
use crate::workflows::definition::SkillMode;
use crate::workflows::models::{Errand, ToolSpec};
use crate::workflows::results;
use crate::workflows::runs::{Reason, Stop};

const READ_CONTEXT: &str = "read_context";
const LOAD_SKILL: &str = "load_skill";
/// What these return can be had again at no risk.
pub(super) const READING_TOOLS: [&str; 3] = ["read_result", "search_result", READ_CONTEXT];

#[derive(Deserialize, JsonSchema)]
struct ReadContext {
    /// As the prompt gives it.
    name: String,
    /// The byte to start at.
    offset: Option<usize>,
    /// How many bytes to read. The default is as many as fit.
    length: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct LoadSkill {
    name: String,
}

impl Conversation<'_> {
    pub(super) fn built_ins(&self) -> Vec<ToolSpec> {
        let mut tools = results::tools();
        tools.push(ToolSpec::of::<ReadContext>(
            READ_CONTEXT,
            "Reads a slice of a value that was too large to show in the prompt.",
        ));
        if self.skills.in_mode(SkillMode::OnDemand).next().is_some() {
            tools.push(ToolSpec::of::<LoadSkill>(
                LOAD_SKILL,
                "Reads the instructions of one of the listed skills.",
            ));
        }
        if self.task.step().allow_clarification {
            let description = "Asks a person a question and waits for the answer. Use it only if you cannot go on without one.";
            tools.push(ToolSpec::of::<Question>(Question::TOOL, description));
        }
        if self.chat.is_some() {
            tools.push(ToolSpec::of::<ReadRun>(
                READ_RUN,
                "Reads the state and output of one of the user's workflow runs.",
            ));
        }
        tools
    }

    pub(super) async fn call_built_in(
        &self,
        key: &str,
        name: &str,
        mut arguments: Object,
    ) -> Result<Outcome, Stop> {
        results::numbers_from_text(&mut arguments);
        let text = match name {
            Question::TOOL => match read(arguments) {
                Ok(question) => return self.clarify(key, question).await,
                Err(error) => Err(error),
            },
            READ_CONTEXT => read(arguments).and_then(|ReadContext { name, offset, length }| {
                self.read_context(&name, offset.unwrap_or(0), length)
            }),
            LOAD_SKILL => read(arguments).and_then(|LoadSkill { name }| self.load_skill(&name)),
            READ_RUN => return self.read_run(arguments).await,
            _ => {
                let errand = Errand { labels: &self.task.labels(), payer: &self.payer().await? };
                let read = self
                    .task
                    .services()
                    .results
                    .call(self.owner(), name, arguments, &self.model, errand)
                    .await;
                read.inspect(|read| self.task.add_labels(&read.labels)).map(|read| read.text)
            }
        };
        match text {
            Ok(text) => Ok(Outcome::done(text)),
            Err(Error::Invalid { message, .. }) => Ok(Failure::invalid_arguments(message).into()),
            Err(missing @ Error::NotFound(_)) => Ok(Failure::from(missing).into()),
            Err(error) => Err(error.into()),
        }
    }

    async fn clarify(&self, key: &str, question: Question) -> Result<Outcome, Stop> {
        let (gateway, shelf) = (&self.task.services().gateway, self.task.shelf().await?);
        let asked = gateway.question(&shelf, self.asking(key), &question).await?;
        let answer = self.decision(asked, Reason::Clarification, question.question)?;
        Ok(answer.map_or_else(Outcome::from, Outcome::done))
    }

    fn load_skill(&self, name: &str) -> Result<String> {
        let skill =
            self.skills.in_mode(SkillMode::OnDemand).find(|skill| unicase::eq(&*skill.name, name.trim()));
        skill.map(|skill| skill.instructions.clone()).ok_or_else(|| Error::not_found("skill"))
    }
}

fn read<T: DeserializeOwned>(arguments: Object) -> Result<T> {
    json::from_input(arguments.into())
}

//! The tools that call no resource, and when each is offered.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Conversation, Outcome};
use crate::error::{Error, Result};
use crate::gateway::Shelf;
use crate::gateway::approvals::Question;
use crate::identity::Permission;
use crate::json::{self, Object};
use crate::sources::Failure;
use crate::workflows::definition::{Data, SkillMode};
use crate::workflows::models::{Errand, ToolSpec};
use crate::workflows::results;
use crate::workflows::runs::{Filter, Reason, Run, Stop, Wait};

const READ_CONTEXT: &str = "read_context";
const LOAD_SKILL: &str = "load_skill";
const READ_RUN: &str = "read_run";
/// What these return can be had again at no risk.
pub(super) const READING_TOOLS: [&str; 3] = ["read_result", "search_result", READ_CONTEXT];
const RUNS_LISTED: usize = 20;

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

#[derive(Deserialize, JsonSchema)]
struct ReadRun {
    /// Leave it out to list the user's latest runs.
    run_id: Option<String>,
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
            READ_RUN => self.read_run(arguments, &self.task.shelf().await?).await,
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

    /// Only the user's own runs, even if they may see everyone's, and no turn of another chat.
    async fn read_run(&self, arguments: Object, shelf: &Shelf) -> Result<String> {
        let may_view = shelf.caller.principal.can(Permission::ViewWorkflowInstance);
        let (task, own, ReadRun { run_id }) = (self.task, self.task.run(), read(arguments)?);
        let Some(id) = run_id.filter(|id| !id.trim().is_empty()) else {
            let (tenant, user_id) = (Some(own.tenant.clone()), Some(own.user_id.clone()));
            let latest =
                task.runs().list(Filter { tenant, user_id, ..Filter::default() }, None, RUNS_LISTED).await?;
            return Ok(json!(latest.iter().filter(|_| may_view).map(outline).collect::<Vec<_>>()).to_string());
        };
        let run = task.runs().get(id.trim()).await?;
        if !may_view
            || run.conversation_id.is_some()
            || (&run.tenant, &run.user_id) != (&own.tenant, &own.user_id)
        {
            return Err(Error::not_found("run"));
        }
        self.model.check_cleared(&run.labels)?;
        task.add_labels(&run.labels);
        let mut read = outline(&run);
        let mask = |text: String| shelf.mask_of_run(&run.id, &run.workflow_id, text);
        let waits = run.waits.into_iter().map(|wait| Wait { message: mask(wait.message), ..wait });
        read["failure_reason"] = json!(run.failure_reason.map(mask));
        read["waits_for"] = json!(waits.collect::<Vec<_>>());
        read["output"] = json!(run.output.map(|output| Data::from_text(mask(output.text().into_owned()))));
        task.services().results.show(self.owner(), read.to_string(), &run.labels, &self.model).await
    }
}

fn read<T: DeserializeOwned>(arguments: Object) -> Result<T> {
    json::from_input(arguments.into())
}

/// It holds none of the run's data, so it has no labels.
fn outline(run: &Run) -> serde_json::Value {
    json!({ "run_id": run.id, "workflow": run.workflow, "state": run.state, "created_at": run.created_at })
}

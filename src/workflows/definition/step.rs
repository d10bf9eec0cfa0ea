//! Steps, and the tools on them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::agent::MAX_SKILLS;
use super::workflow::{MAX_BACKOFF_MS, MAX_RETRIES, MAX_STEPS, MAX_TIMEOUT_SECONDS};
use super::{
    Arguments, Expression, MAX_DESCRIPTION_CHARS, SkillUse, Template, check_count, check_length, check_range,
};
use crate::error::{Error, Result};
use crate::store::{entries, text_enum};

pub(super) const MAX_TOOLS: usize = 128;
const DEFAULT_MAX_ITEMS: u32 = 100;
const MAX_ITEMS: u32 = 10_000;
const MAX_CONCURRENT_ITEMS: u32 = 32;
const DEFAULT_MAX_TURNS: u32 = 20;
const MAX_TURNS: u32 = 100;

text_enum! {
    #[derive(Default)]
    pub enum StepKind {
        /// Calls its tools in order. Its output is the last one's result.
        #[default]
        Deterministic = "deterministic",
        /// Reshapes data in JavaScript.
        Script = "script",
        /// Gives a model a prompt and its tools.
        Model = "model",
    }
}

text_enum! {
    #[derive(Default)]
    pub enum Confirmation {
        #[default]
        Auto = "Auto",
        /// The run waits until a person approves or rejects the call.
        RequiresConfirmation = "RequiresConfirmation",
    }
}

/// A tool's place on a step.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepTool {
    /// Its name, as `tools/list` has it.
    pub tool: String,
    #[serde(default)]
    pub confirmation: Confirmation,
    /// On a deterministic step: the call's arguments, whose text may hold `{{ }}` placeholders.
    #[serde(default)]
    pub args: Arguments,
}

/// A unit of work, with the tools that it may call.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name"]))]
pub struct Step {
    /// Later steps read its output as `steps.<name>`.
    pub name: String,
    pub description: String,
    pub kind: StepKind,
    /// The steps that it waits for. Without this it waits for the one before it; with `[]`, for none.
    pub needs: Option<Vec<String>>,
    /// CEL. If it is false, the step is skipped and its output is null.
    pub when: Option<Expression>,
    /// CEL for a list. The step runs once for each `item`, and its output is the list of their outputs.
    #[serde(alias = "for_each")]
    pub for_each: Option<Expression>,
    /// A longer `forEach` list fails the step before any item starts.
    #[serde(alias = "max_items")]
    pub max_items: u32,
    /// How many items of `forEach` run at once.
    pub concurrency: u32,
    /// In place of the workflow's.
    pub retries: Option<u32>,
    /// In place of the workflow's.
    #[serde(alias = "backoff_ms")]
    pub backoff_ms: Option<u32>,
    /// For one attempt.
    #[serde(alias = "timeout_seconds")]
    pub timeout_seconds: Option<u32>,
    /// What a deterministic step calls, in order, or what a model may call.
    pub tools: Vec<StepTool>,
    /// For a script step: JavaScript that sets `exports.onEvent`.
    pub script: String,
    /// For a model step: text with `{{ }}` placeholders.
    pub prompt: Template,
    /// For a model step: a model's name, in place of the agent's.
    pub model: Option<String>,
    /// For a model step: a JSON Schema that its output must fit.
    #[serde(alias = "output_schema")]
    pub output_schema: Option<Value>,
    /// For a model step: how often the model may be asked.
    #[serde(alias = "max_turns")]
    pub max_turns: u32,
    /// For a model step: whether the model may ask a person a question.
    #[serde(alias = "allow_clarification")]
    pub allow_clarification: bool,
    /// For a model step: skills besides the agent's.
    pub skills: Vec<SkillUse>,
    /// For a model step: the approval flow whose channels hear of its confirmations and questions.
    pub notify: Option<String>,
}

impl Default for Step {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            kind: StepKind::default(),
            needs: None,
            when: None,
            for_each: None,
            max_items: DEFAULT_MAX_ITEMS,
            concurrency: 1,
            retries: None,
            backoff_ms: None,
            timeout_seconds: None,
            tools: Vec::new(),
            script: String::new(),
            prompt: Template::default(),
            model: None,
            output_schema: None,
            max_turns: DEFAULT_MAX_TURNS,
            allow_clarification: false,
            skills: Vec::new(),
            notify: None,
        }
    }
}

impl Step {
    /// Each of its expressions, with the field that holds it.
    pub(super) fn expressions(&self) -> Vec<(String, &Expression)> {
        let mut found = Vec::new();
        found.extend(self.when.iter().map(|when| ("when".to_owned(), when)));
        found.extend(self.for_each.iter().map(|list| ("forEach".to_owned(), list)));
        found.extend(self.prompt.expressions().map(|placeholder| ("prompt".to_owned(), placeholder)));
        for (at, tool) in self.tools.iter().enumerate() {
            tool.args.collect(format!("tools[{at}].args"), &mut found);
        }
        found
    }

    /// What holds even in a draft.
    pub(super) fn validate(&self) -> Result<()> {
        entries::check_name(&self.name)?;
        // Expressions and the keys of a run's journal give other characters a meaning.
        if !self.name.chars().all(|character| character.is_alphanumeric() || " _-".contains(character)) {
            return Err(Error::field("name", "A step's name has only letters, digits, spaces, _ and -."));
        }
        check_length("description", &self.description, MAX_DESCRIPTION_CHARS)?;
        check_count("needs", self.needs.as_deref().unwrap_or_default(), MAX_STEPS)?;
        check_count("tools", &self.tools, MAX_TOOLS)?;
        check_count("skills", &self.skills, MAX_SKILLS)?;
        check_range("maxItems", self.max_items, 1..=MAX_ITEMS)?;
        check_range("concurrency", self.concurrency, 1..=MAX_CONCURRENT_ITEMS)?;
        check_range("retries", self.retries, 0..=MAX_RETRIES)?;
        check_range("backoffMs", self.backoff_ms, 0..=MAX_BACKOFF_MS)?;
        check_range("timeoutSeconds", self.timeout_seconds, 1..=MAX_TIMEOUT_SECONDS)?;
        check_range("maxTurns", self.max_turns, 1..=MAX_TURNS)?;
        match self.tools.iter().position(|tool| tool.confirmation != Confirmation::Auto) {
            Some(at) if self.kind == StepKind::Deterministic => Err(Error::field(
                format!("tools[{at}].confirmation"),
                "A deterministic step's tools cannot require confirmation. Use a model step, or a policy that \
                 asks for approval.",
            )),
            _ => Ok(()),
        }
    }
}

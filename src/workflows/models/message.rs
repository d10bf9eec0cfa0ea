//! A conversation as any provider can be told it. These types are what a run journals.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::Object;
use crate::workflows::usage::{Payer, Usage};

/// The sensitivity labels of some data.
pub type Labels = BTreeSet<String>;

/// What must be stated to send anything to a model.
#[derive(Clone, Copy)]
pub struct Errand<'a> {
    /// Of everything that is sent.
    pub labels: &'a Labels,
    pub payer: &'a Payer,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [ToolSpec],
    /// Lowers the model's own limit for this request.
    pub max_output_tokens: Option<u32>,
}

impl<'a> Request<'a> {
    pub fn new(system: &'a str, messages: &'a [Message], tools: &'a [ToolSpec]) -> Self {
        Self { system, messages, tools, max_output_tokens: None }
    }
}

/// A tool as it is offered. `schema` is the full one; each provider is sent as much of it as it takes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
    /// Of what it returns. A model that is not cleared for them is not offered it.
    pub labels: Labels,
}

impl ToolSpec {
    /// A built-in tool whose arguments are a `T`.
    pub fn of<T: schemars::JsonSchema>(name: &str, description: &str) -> Self {
        let mut schema = schemars::schema_for!(T);
        schema.remove("title");
        Self {
            name: name.into(),
            description: description.into(),
            schema: schema.into(),
            labels: Labels::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Message {
    User(String),
    Assistant(Said),
    /// Each call of the message before needs exactly one of these.
    Tool {
        call_id: String,
        text: String,
        is_error: bool,
    },
}

/// One message of a model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Said {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// The id of the model that said it. Only that one is sent the provider's own fields again.
    pub(super) author: String,
    /// The provider's own fields, such as reasoning and its signatures.
    pub(super) extra: Object,
}

impl Said {
    /// For an earlier answer of which only the words are kept.
    pub fn words(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ToolCall {
    /// Unique within its conversation.
    pub id: String,
    pub name: String,
    /// As the model wrote them.
    pub(super) arguments: String,
    pub(super) extra: Object,
}

impl ToolCall {
    /// The error is for the model to read.
    pub fn arguments(&self) -> Result<Object, String> {
        if self.arguments.trim().is_empty() {
            return Ok(Object::new());
        }
        let parsed = serde_json::from_str::<Option<Object>>(&self.arguments);
        parsed.map(Option::unwrap_or_default).map_err(|error| {
            format!("The arguments are not a JSON object ({error}), so nothing was called. Call it again.")
        })
    }
}

/// A piece of a reply, as it arrives.
#[derive(Clone, Copy, Debug)]
pub enum Delta<'a> {
    Text(&'a str),
    /// The reply broke off and is asked for again: forget its text so far.
    Restart,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub said: Said,
    /// The model ran out of output tokens. Its calls have been dropped, since they may be incomplete.
    pub cut_off: bool,
    /// The name of the model that answered, which may be a fallback.
    pub model: String,
    pub usage: Usage,
}

//! One request to a model's server, in its provider's format.
//!
//! Replies are read here, not by a client library that normalises them. That would lose what servers need back
//! (signatures, reasoning) and what the looser ones send (calls without an index, arguments as an object).

mod anthropic;
mod openai;
mod transport;

use std::pin::pin;

use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::transport::Fault;
use super::{Model, Provider, Request, Said};
use crate::error::Result;
use crate::outbound::Outbound;
use crate::store::entries::Stored;

/// A reply, as far as it has arrived.
#[derive(Default)]
pub struct Draft {
    pub said: Said,
    pub cut_off: bool,
    /// The server has said that the reply is whole.
    finished: bool,
    /// Those that the server has told. Cached tokens are among the input's.
    pub input_tokens: Option<u32>,
    pub cached_tokens: u32,
    pub output_tokens: Option<u32>,
    /// Of all that the model wrote, to estimate by where the server counts nothing.
    pub output_bytes: usize,
}

/// Builds a [`Draft`] from a provider's events. A reply that was not streamed is one event.
trait Reader {
    fn read(&mut self, event: Value, draft: &mut Draft) -> Result<(), Fault>;
}

/// A request's body, but for its limit on the output.
pub struct Body(Value);

impl Body {
    pub fn chat(model: &Stored<Model>, request: Request<'_>) -> Result<Self> {
        let tools = request.tools.iter().filter(|tool| model.uncleared(&tool.labels).is_empty());
        let body = match model.provider {
            Provider::OpenAi => openai::body(model, request, tools)?,
            Provider::Anthropic => anthropic::body(model, request, tools),
        };
        Ok(Self::with_options(model, body))
    }

    pub fn embedding(model: &Model, texts: &[&str]) -> Self {
        Self::with_options(model, json!({ "model": model.model, "input": texts }))
    }

    fn with_options(model: &Model, mut body: Value) -> Self {
        if let Value::Object(fields) = &mut body {
            crate::json::patch(fields, model.options.clone());
        }
        Self(body)
    }

    pub fn bytes(&self) -> usize {
        self.0.to_string().len()
    }
}

/// `heard` is told of each event, and of the text that it added.
pub async fn chat(
    outbound: &Outbound,
    model: &Stored<Model>,
    Body(body): &Body,
    output_tokens: u32,
    heard: impl Fn(&Draft, &str),
) -> Result<Draft, Fault> {
    let (path, limit_field, mut reader): (_, _, Box<dyn Reader>) = match model.provider {
        Provider::OpenAi => {
            ("chat/completions", openai::limit_field(model), Box::<openai::Chunks>::default())
        }
        Provider::Anthropic => ("messages", "max_tokens", Box::<anthropic::Events>::default()),
    };
    let mut body = body.clone();
    body[limit_field] = output_tokens.into();
    let mut events = pin!(transport::post(outbound, model, path, &body).await?);
    let mut draft = Draft::default();
    draft.said.author.clone_from(&model.id);
    while let Some(event) = events.next().await {
        let Some(event) = event? else { return Ok(draft) };
        let before = draft.said.text.len();
        let outcome = reader.read(event, &mut draft);
        heard(&draft, &draft.said.text[before..]);
        outcome?;
    }
    if draft.finished { Ok(draft) } else { Err(Fault::passing("ended its reply too early")) }
}

/// One vector for each text, and the tokens that the server counted.
pub async fn embed(
    outbound: &Outbound,
    model: &Stored<Model>,
    Body(body): &Body,
) -> Result<(Vec<Vec<f32>>, Option<u32>), Fault> {
    #[derive(Deserialize)]
    struct Item {
        #[serde(default)]
        index: usize,
        embedding: Vec<f32>,
    }
    let reply = pin!(transport::post(outbound, model, "embeddings", body).await?).next().await;
    let reply = reply.transpose()?.flatten().unwrap_or_default();
    let mut items = (Vec::<Item>::deserialize(&reply["data"]).ok())
        .filter(|items| Some(items.len()) == body["input"].as_array().map(Vec::len))
        .ok_or_else(|| Fault::lasting("did not answer with one embedding for each text"))?;
    items.sort_by_key(|item| item.index);
    Ok((items.into_iter().map(|item| item.embedding).collect(), count(&reply["usage"]["prompt_tokens"])))
}

fn count(tokens: &Value) -> Option<u32> {
    tokens.as_u64()?.try_into().ok()
}

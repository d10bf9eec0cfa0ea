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
use super::{BYTES_PER_TOKEN, Model, Provider, Request, Said};
use crate::error::Result;
use crate::outbound::Outbound;
use crate::store::entries::Stored;
use crate::workflows::usage::{Cost, Usage};

/// What Anthropic charges for writing to its five-minute cache, on top of the input price.
const CACHE_WRITE_SURCHARGE: f64 = 0.25;

/// A reply, as far as it has arrived.
#[derive(Default)]
pub struct Draft {
    pub said: Said,
    pub cut_off: bool,
    /// The server has said that the reply is whole.
    finished: bool,
    /// Those that the server has told. What it read from its cache, or wrote to it, is part of the input.
    input_tokens: Option<u32>,
    cached_tokens: u32,
    cache_written_tokens: u32,
    output_tokens: Option<u32>,
    /// Of all that the model wrote, to estimate by where the server counts nothing.
    output_bytes: usize,
}

impl Draft {
    pub fn usage(&self, model: &Model, estimated_input: u32) -> Usage {
        let output = self.output_tokens.unwrap_or(tokens_in(self.output_bytes));
        let usage = model.price(self.input_tokens.unwrap_or(estimated_input), self.cached_tokens, output);
        let surcharge = Cost::of(self.cache_written_tokens, model.input_price * CACHE_WRITE_SURCHARGE);
        Usage { cost: usage.cost + surcharge, ..usage }
    }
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

    pub fn estimated_tokens(&self) -> u32 {
        tokens_in(self.0.to_string().len())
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

fn tokens_in(bytes: usize) -> u32 {
    bytes.div_ceil(BYTES_PER_TOKEN).try_into().unwrap_or(u32::MAX)
}

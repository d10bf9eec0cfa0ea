//! OpenAI's Chat Completions, as the many servers that imitate it really speak it.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Draft, Fault, Reader, count};
use crate::error::{Error, Result};
use crate::json::Object;
use crate::store::entries::Stored;
use crate::workflows::models::{Dialect, Message, Model, Request, Said, ToolCall, ToolSpec, schemas};

/// OpenAI's own limit.
const MAX_TOOLS: usize = 128;
/// llama.cpp's grammar compiler gives up at about 100 kB.
const MAX_GENERIC_TOOL_BYTES: usize = 96_000;

pub(super) fn limit_field(model: &Model) -> &'static str {
    // OpenAI's reasoning models refuse the old name, and not every other server knows the new one.
    if model.dialect() == Dialect::OpenAi { "max_completion_tokens" } else { "max_tokens" }
}

pub(super) fn body<'a>(
    model: &Stored<Model>,
    request: Request<'_>,
    tools: impl Iterator<Item = &'a ToolSpec>,
) -> Result<Value> {
    let system = (!request.system.is_empty()).then(|| json!({ "role": "system", "content": request.system }));
    let messages = request.messages.iter().map(|message| match message {
        Message::User(text) => json!({ "role": "user", "content": text }),
        Message::Assistant(said) => assistant(model, said),
        Message::Tool { call_id, text, .. } => {
            json!({ "role": "tool", "tool_call_id": call_id, "content": text })
        }
    });
    let mut body = json!({
        "model": model.model,
        "stream": true,
        "stream_options": { "include_usage": true },
        "messages": system.into_iter().chain(messages).collect::<Value>(),
    });
    let dialect = model.dialect();
    let tools: Vec<Value> = tools.map(|tool| function(tool, dialect)).collect();
    let (count, bytes) = (tools.len(), serde_json::to_vec(&tools)?.len());
    if count > MAX_TOOLS || (dialect == Dialect::Generic && bytes > MAX_GENERIC_TOOL_BYTES) {
        return Err(Error::TooLarge(format!(
            "{count} tools in {} kB are too many for the model \"{}\". Offer at most {MAX_TOOLS}, and to a \
             server of your own at most {} kB.",
            bytes / 1000,
            model.name,
            MAX_GENERIC_TOOL_BYTES / 1000
        )));
    }
    if count > 0 {
        body["tools"] = tools.into();
    }
    Ok(body)
}

fn function(tool: &ToolSpec, dialect: Dialect) -> Value {
    let mut function = json!({ "name": tool.name, "description": tool.description });
    let schema = schemas::reduce(&tool.schema, dialect);
    // Gemini refuses an object without properties.
    if dialect != Dialect::Gemini || schema["properties"] != json!({}) {
        function["parameters"] = schema;
    }
    json!({ "type": "function", "function": function })
}

fn assistant(model: &Stored<Model>, said: &Said) -> Value {
    let is_own = said.author == model.id;
    let start = |extra: &Object| Value::Object(if is_own { extra.clone() } else { Object::new() });
    let call = |call: &ToolCall| {
        let mut sent = start(&call.extra);
        sent["id"] = call.id.as_str().into();
        sent["type"] = "function".into();
        // Servers parse earlier calls to fill their template, and refuse a request with a broken one.
        let arguments = Value::Object(call.arguments().unwrap_or_default()).to_string();
        sent["function"] = json!({ "name": call.name, "arguments": arguments });
        if !is_own && model.dialect() == Dialect::Gemini {
            // Gemini's word for a call that another model made.
            sent["extra_content"] =
                json!({ "google": { "thought_signature": "skip_thought_signature_validator" } });
        }
        sent
    };
    let mut message = start(&said.extra);
    message["role"] = "assistant".into();
    message["content"] =
        (!said.text.is_empty() || said.calls.is_empty()).then_some(said.text.as_str()).into();
    if !said.calls.is_empty() {
        message["tool_calls"] = said.calls.iter().map(call).collect();
    }
    message
}

#[derive(Default)]
pub(super) struct Chunks {
    /// Where the latest call of each `index` is among the calls.
    positions: HashMap<Option<u64>, usize>,
}

impl Reader for Chunks {
    fn read(&mut self, mut chunk: Value, draft: &mut Draft) -> Result<(), Fault> {
        let usage = &chunk["usage"];
        if let Some(input) = count(&usage["prompt_tokens"]) {
            draft.input_tokens = Some(input);
            draft.cached_tokens = count(&usage["prompt_tokens_details"]["cached_tokens"]).unwrap_or_default();
            // Gemini counts its thinking in the total only.
            let rest = count(&usage["total_tokens"]).map(|total| total.saturating_sub(input));
            draft.output_tokens = count(&usage["completion_tokens"]).max(rest);
        }
        let Some(Value::Object(choice)) = chunk.pointer_mut("/choices/0") else { return Ok(()) };
        match choice.get("finish_reason").and_then(Value::as_str).unwrap_or_default() {
            "" => {}
            "content_filter" => return Err(Fault::lasting("was stopped by its provider's content filter")),
            reason => (draft.finished, draft.cut_off) = (true, reason == "length"),
        }
        draft.finished |= choice.contains_key("message");
        let Some(Value::Object(delta)) = choice.remove("delta").or_else(|| choice.remove("message")) else {
            return Ok(());
        };
        for (field, value) in delta.into_iter().filter(|(field, value)| field != "role" && !value.is_null()) {
            draft.output_bytes += value.as_str().map_or(0, str::len);
            match (field.as_str(), value) {
                ("content" | "refusal", Value::String(text)) => draft.said.text.push_str(&text),
                ("content", Value::Array(parts)) => {
                    draft.said.text.extend(parts.iter().filter_map(|part| part["text"].as_str()));
                }
                ("tool_calls", Value::Array(pieces)) => {
                    for piece in pieces {
                        self.read_call(piece, draft);
                    }
                }
                (_, value) => keep(&mut draft.said.extra, field, value),
            }
        }
        Ok(())
    }
}

impl Chunks {
    fn read_call(&mut self, piece: Value, draft: &mut Draft) {
        let Value::Object(mut fields) = piece else { return };
        let [index, id, function, _] =
            ["index", "id", "function", "type"].map(|field| fields.shift_remove(field).unwrap_or_default());
        let (id, name) = (id.as_str().unwrap_or_default(), function["name"].as_str().unwrap_or_default());
        let arguments = match &function["arguments"] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            whole => whole.to_string(),
        };
        // Some servers give no index or always 0, some no id or always the same, and some repeat the name in
        // every piece. So a name starts a call, unless the one before is the same and still lacks arguments.
        let continues = |call: &ToolCall| {
            let is_whole = call.arguments.trim_end().ends_with('}') && call.arguments().is_ok();
            let is_same = call.name == name && (id.is_empty() || call.id == id);
            name.is_empty() || call.name.is_empty() || (is_same && (!is_whole || arguments.is_empty()))
        };
        let calls = &mut draft.said.calls;
        let known = self.positions.get(&index.as_u64()).copied();
        let known = known.or(calls.len().checked_sub(1).filter(|_| index.is_null()));
        let position = known.filter(|position| continues(&calls[*position])).unwrap_or_else(|| {
            calls.push(ToolCall { id: id.into(), ..ToolCall::default() });
            calls.len() - 1
        });
        self.positions.insert(index.as_u64(), position);
        let call = &mut calls[position];
        if !name.is_empty() {
            call.name = name.into();
        }
        draft.output_bytes += name.len() + arguments.len();
        call.arguments.push_str(&arguments);
        for (field, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
            keep(&mut call.extra, field, value);
        }
    }
}

/// Adds a piece of a field that only the provider understands.
fn keep(extra: &mut Object, field: String, piece: Value) {
    let is_streamed_text = field.starts_with("reasoning") || field.starts_with("thinking");
    match (extra.entry(field).or_insert(Value::Null), piece) {
        (Value::String(text), Value::String(more)) if is_streamed_text => text.push_str(&more),
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (Value::Object(fields), Value::Object(more)) => fields.extend(more),
        (kept, piece) => *kept = piece,
    }
}

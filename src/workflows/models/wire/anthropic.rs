//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Draft, Fault, Reader, count};
use crate::json::Object;
use crate::store::entries::Stored;
use crate::workflows::models::{Dialect, Message, Model, Request, Said, ToolCall, ToolSpec, schemas};

/// The key, among a message's own fields, of its blocks in their order. A call's block has only its type there.
const BLOCKS: &str = "content";

pub(super) fn body<'a>(
    model: &Stored<Model>,
    request: Request<'_>,
    tools: impl Iterator<Item = &'a ToolSpec>,
) -> Value {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in request.messages {
        let (role, mut blocks) = match message {
            Message::User(text) => ("user", vec![text_block(text)]),
            Message::Assistant(said) => ("assistant", assistant(model, said)),
            Message::Tool { call_id, text, is_error } => {
                let result = json!({ "type": "tool_result", "tool_use_id": id(call_id), "content": text, "is_error": is_error });
                ("user", vec![result])
            }
        };
        // Blank text and empty messages are refused, and all results of a turn belong in one message.
        blocks.retain(|block| block["text"].as_str().is_none_or(|text| !text.trim().is_empty()));
        match turns.last_mut() {
            Some((last, earlier)) if *last == role => earlier.extend(blocks),
            _ if blocks.is_empty() => {}
            _ => turns.push((role, blocks)),
        }
    }
    let tool = |tool: &ToolSpec| {
        let schema = schemas::reduce(&tool.schema, Dialect::OpenAi);
        json!({ "name": tool.name, "description": tool.description, "input_schema": schema })
    };
    let tools: Vec<Value> = tools.map(tool).collect();
    let mut body = json!({ "model": model.model, "stream": true });
    if !request.system.trim().is_empty() {
        body["system"] = request.system.into();
    }
    if !tools.is_empty() {
        body["tools"] = tools.into();
        // With tools another turn is likely, and it reads everything up to here from the cache.
        if let Some(last) = turns.last_mut().and_then(|(_, blocks)| blocks.last_mut()) {
            last["cache_control"] = json!({ "type": "ephemeral" });
        }
    }
    body["messages"] =
        turns.into_iter().map(|(role, blocks)| json!({ "role": role, "content": blocks })).collect();
    body
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

/// Another provider's id may hold characters that Anthropic refuses.
fn id(id: &str) -> String {
    id.replace(|character: char| !character.is_ascii_alphanumeric() && character != '-', "_")
}

fn assistant(model: &Stored<Model>, said: &Said) -> Vec<Value> {
    let mut calls = said.calls.iter().map(|call| {
        let input = call.arguments().unwrap_or_default();
        json!({ "type": "tool_use", "id": id(&call.id), "name": call.name, "input": input })
    });
    let own = said.extra.get(BLOCKS).and_then(Value::as_array).filter(|_| said.author == model.id);
    let layout = own.cloned().unwrap_or_else(|| vec![text_block(&said.text)]);
    let mut blocks: Vec<Value> = layout
        .into_iter()
        .filter_map(|block| if is_call(&block) { calls.next() } else { Some(block) })
        .collect();
    blocks.extend(calls);
    blocks
}

fn is_call(block: &Value) -> bool {
    block["type"] == "tool_use"
}

/// Blocks arrive one after another, so each delta belongs to the last.
#[derive(Default)]
pub(super) struct Events {
    blocks: Vec<Value>,
    /// Later counts replace earlier ones.
    usage: Object,
}

impl Reader for Events {
    fn read(&mut self, event: Value, draft: &mut Draft) -> Result<(), Fault> {
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => self.count(&event["message"]["usage"], draft),
            "content_block_start" => self.start(&event["content_block"], draft),
            "content_block_delta" => self.extend(&event["delta"], draft),
            "message_delta" => return self.finish(&event["delta"]["stop_reason"], &event["usage"], draft),
            "message" => {
                for block in event["content"].as_array().into_iter().flatten() {
                    self.start(block, draft);
                }
                return self.finish(&event["stop_reason"], &event["usage"], draft);
            }
            _ => {}
        }
        Ok(())
    }
}

impl Events {
    fn start(&mut self, block: &Value, draft: &mut Draft) {
        let text = |field: &str| block[field].as_str().unwrap_or_default().to_owned();
        if is_call(block) {
            let whole = block["input"].as_object().filter(|input| !input.is_empty());
            let arguments = whole.map(|_| block["input"].to_string()).unwrap_or_default();
            draft.said.calls.push(ToolCall {
                id: text("id"),
                name: text("name"),
                arguments,
                extra: Object::new(),
            });
            self.blocks.push(json!({ "type": "tool_use" }));
        } else if block.is_object() {
            draft.said.text.push_str(&text("text"));
            self.blocks.push(block.clone());
        }
    }

    fn extend(&mut self, delta: &Value, draft: &mut Draft) {
        let Some(block) = self.blocks.last_mut() else { return };
        for field in ["text", "thinking", "signature", "partial_json"] {
            let Some(more) = delta[field].as_str() else { continue };
            draft.output_bytes += more.len();
            if field == "text" {
                draft.said.text.push_str(more);
            }
            match (draft.said.calls.last_mut().filter(|_| is_call(block)), block.get_mut(field)) {
                (Some(call), _) => call.arguments.push_str(more),
                (None, Some(Value::String(so_far))) => so_far.push_str(more),
                (None, _) => block[field] = more.into(),
            }
        }
    }

    fn finish(&mut self, reason: &Value, usage: &Value, draft: &mut Draft) -> Result<(), Fault> {
        self.count(usage, draft);
        draft.output_tokens = count(&usage["output_tokens"]);
        match reason.as_str() {
            None => return Ok(()),
            Some("refusal") => return Err(Fault::lasting("refused to answer")),
            Some(reason) => draft.cut_off = matches!(reason, "max_tokens" | "model_context_window_exceeded"),
        }
        draft.finished = true;
        if self.blocks.iter().any(|block| block["type"] != "text" && !is_call(block)) {
            draft.said.extra.insert(BLOCKS.into(), std::mem::take(&mut self.blocks).into());
        }
        Ok(())
    }

    fn count(&mut self, usage: &Value, draft: &mut Draft) {
        let told = usage.as_object().into_iter().flatten().filter(|(_, tokens)| tokens.is_u64());
        self.usage.extend(told.map(|(kind, tokens)| (kind.clone(), tokens.clone())));
        let tokens = |kind: &str| self.usage.get(kind).and_then(count);
        draft.cached_tokens = tokens("cache_read_input_tokens").unwrap_or_default();
        draft.cache_written_tokens = tokens("cache_creation_input_tokens").unwrap_or_default();
        let cache = draft.cached_tokens.saturating_add(draft.cache_written_tokens);
        draft.input_tokens = tokens("input_tokens").map(|fresh| fresh.saturating_add(cache));
    }
}

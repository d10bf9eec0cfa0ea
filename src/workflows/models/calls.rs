//! Makes the calls of a reply fit to run: whole, with ids of their own, and not lost in the text.

use std::collections::HashSet;

use serde_json::Value;

use super::wire::{Draft, Fault};
use super::{Message, Model, Request, ToolCall};

const MAX_CALLS: usize = 128;
/// Mistral takes exactly nine letters and digits.
const ID_LENGTH: usize = 9;

pub(super) fn settle(mut draft: Draft, model: &Model, request: Request<'_>) -> Result<Draft, Fault> {
    let said = &mut draft.said;
    if draft.cut_off {
        said.calls.clear();
    } else if said.calls.is_empty()
        && let Some(calls) = in_text(&said.text, request)
    {
        if !model.calls_in_text {
            return Err(Fault::lasting(
                "wrote a tool call as text, so its server's tool parser looks wrong. Fix that (vLLM's \
                 --tool-call-parser, llama.cpp's --jinja), or set `calls_in_text` to run such calls",
            ));
        }
        (said.calls, said.text) = (calls, String::new());
    }
    if said.calls.len() > MAX_CALLS {
        return Err(Fault::lasting(format!("made more than {MAX_CALLS} calls at once")));
    }
    let earlier = request.messages.iter().filter_map(|message| match message {
        Message::Tool { call_id, .. } => Some(call_id.clone()),
        _ => None,
    });
    let mut taken: HashSet<String> = earlier.collect();
    for call in &mut said.calls {
        while call.id.is_empty() || !taken.insert(call.id.clone()) {
            call.id = std::iter::repeat_with(fastrand::alphanumeric).take(ID_LENGTH).collect();
        }
    }
    Ok(draft)
}

/// The calls of offered tools that `text` consists of: in `<tool_call>` tags, in a code fence, or bare.
fn in_text(text: &str, request: Request<'_>) -> Option<Vec<ToolCall>> {
    let text = text.trim().trim_start_matches("```json").trim_matches('`').trim_start_matches("[TOOL_CALLS]");
    let text = text.find("<tool_call>").map_or(text, |start| &text[start..]);
    let text = text.replace("<tool_call>", " ").replace("</tool_call>", " ");
    let values: Vec<Value> =
        serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>().ok()?;
    let call = |value: &Value| {
        let tool = request.tools.iter().find(|tool| value["name"] == tool.name)?;
        let arguments = value.get("arguments").or(value.get("parameters"))?;
        let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
        Some(ToolCall { name: tool.name.clone(), arguments, ..ToolCall::default() })
    };
    let each =
        values.iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    each.map(call).collect::<Option<Vec<_>>>().filter(|calls| !calls.is_empty())
}

//! A model's server that follows a script, in either provider's format. It refuses what the real ones refuse.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Received, Reply, Upstream};

pub const MODEL_KEY: &str = "sk-test-4f9a1c7e2b";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    OpenAi,
    Anthropic,
}

impl Wire {
    pub const BOTH: [Self; 2] = [Self::OpenAi, Self::Anthropic];
}

/// What the server answers to one request.
#[derive(Clone, Default)]
pub struct Say {
    text: String,
    /// Each tool's name, with its arguments as text.
    calls: Vec<(String, String)>,
    tokens: (u32, u32),
    cut_off: bool,
    breaks_off: bool,
    delay: Duration,
    status: Option<u16>,
    retry_after: Option<u32>,
    raw: Option<Reply>,
}

impl Say {
    /// Unless told otherwise, it counts 100 tokens in and 20 out.
    pub fn text(text: &str) -> Self {
        Self { text: text.into(), tokens: (100, 20), ..Self::default() }
    }

    /// A string as `arguments` is sent as it is, so it can be broken JSON.
    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::text("").and_call(tool, arguments)
    }

    pub fn and_call(mut self, tool: &str, arguments: Value) -> Self {
        self.calls
            .push((tool.into(), arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned)));
        self
    }

    pub fn status(status: u16) -> Self {
        Self { status: Some(status), ..Self::default() }
    }

    /// Exactly these events, as a stream.
    pub fn events(events: impl IntoIterator<Item = Value>) -> Self {
        Self::reply(stream(events))
    }

    pub fn reply(reply: Reply) -> Self {
        Self { raw: Some(reply), ..Self::default() }
    }

    pub fn retry_after(self, seconds: u32) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }

    pub fn tokens(self, input: u32, output: u32) -> Self {
        Self { tokens: (input, output), ..self }
    }

    /// The model runs out of output tokens.
    pub fn cut_off(self) -> Self {
        Self { cut_off: true, ..self }
    }

    /// The stream ends after the text, without saying that it is whole.
    pub fn breaks_off(self) -> Self {
        Self { breaks_off: true, ..self }
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    fn render(self, wire: Wire) -> Reply {
        let mut reply = match (&self.raw, self.status, wire) {
            (Some(raw), ..) => raw.clone(),
            (_, Some(status), _) => refusal(wire, status, "The script says no."),
            (.., Wire::OpenAi) => stream(self.openai_chunks()),
            (.., Wire::Anthropic) => stream(self.anthropic_events()),
        };
        if let Some(seconds) = self.retry_after {
            reply = reply.header("retry-after", &seconds.to_string());
        }
        reply.after(self.delay)
    }

    fn openai_chunks(&self) -> Vec<Value> {
        let chunk = |delta: Value, reason: Option<&str>| {
            json!({ "id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "scripted",
                    "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }], "usage": null })
        };
        let mut chunks = vec![chunk(json!({ "role": "assistant", "content": "", "refusal": null }), None)];
        chunks.extend(halves(&self.text).map(|text| chunk(json!({ "content": text }), None)));
        if self.breaks_off {
            return chunks;
        }
        for (index, (name, arguments)) in self.calls.iter().enumerate() {
            let start = json!({ "index": index, "id": call_id("call"), "type": "function",
                                "function": { "name": name, "arguments": "" } });
            let rest =
                halves(arguments).map(|text| json!({ "index": index, "function": { "arguments": text } }));
            chunks.extend(
                [start].into_iter().chain(rest).map(|piece| chunk(json!({ "tool_calls": [piece] }), None)),
            );
        }
        let (input, output) = self.tokens;
        let usage =
            json!({ "prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output });
        chunks.push(chunk(json!({}), Some(self.reason(["length", "stop", "tool_calls"]))));
        chunks.extend([
            json!({ "object": "chat.completion.chunk", "choices": [], "usage": usage }),
            json!("[DONE]"),
        ]);
        chunks
    }

    fn anthropic_events(&self) -> Vec<Value> {
        let message = json!({ "id": "msg_1", "type": "message", "role": "assistant", "model": "scripted", "content": [],
                              "stop_reason": null, "usage": { "input_tokens": self.tokens.0, "output_tokens": 1 } });
        let mut events =
            vec![json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })];
        let text = (!self.text.is_empty())
            .then(|| (json!({ "type": "text", "text": "" }), "text_delta", "text", &self.text));
        let calls = self.calls.iter().map(|(name, arguments)| {
            let block = json!({ "type": "tool_use", "id": call_id("toolu"), "name": name, "input": {} });
            (block, "input_json_delta", "partial_json", arguments)
        });
        for (index, (block, kind, field, whole)) in text.into_iter().chain(calls).enumerate() {
            let delta = |text| json!({ "type": "content_block_delta", "index": index, "delta": { "type": kind, field: text } });
            events.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
            events.extend(halves(whole).map(delta));
            events.push(json!({ "type": "content_block_stop", "index": index }));
        }
        if !self.breaks_off {
            let delta = json!({ "stop_reason": self.reason(["max_tokens", "end_turn", "tool_use"]) });
            events.push(json!({ "type": "message_delta", "delta": delta, "usage": { "output_tokens": self.tokens.1 } }));
            events.push(json!({ "type": "message_stop" }));
        }
        events
    }

    fn reason(&self, [cut_off, answered, called]: [&'static str; 3]) -> &'static str {
        match (self.cut_off, self.calls.is_empty()) {
            (true, _) => cut_off,
            (_, true) => answered,
            _ => called,
        }
    }
}

fn halves(text: &str) -> impl Iterator<Item = &str> {
    <[&str; 2]>::from(text.split_at(text.floor_char_boundary(text.len() / 2)))
        .into_iter()
        .filter(|half| !half.is_empty())
}

fn call_id(prefix: &str) -> String {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    format!("{prefix}_{}", CALLS.fetch_add(1, Ordering::Relaxed))
}

fn stream(events: impl IntoIterator<Item = Value>) -> Reply {
    let frame = |event: Value| match (event.as_str(), event["type"].as_str()) {
        (Some(text), _) => format!("data: {text}\n\n"),
        (_, Some(kind)) => format!("event: {kind}\ndata: {event}\n\n"),
        _ => format!("data: {event}\n\n"),
    };
    Reply::new("text/event-stream; charset=utf-8", events.into_iter().map(frame).collect::<String>())
}

fn refusal(wire: Wire, status: u16, message: &str) -> Reply {
    let kind = match status {
        429 => "rate_limit_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    let body = match wire {
        Wire::OpenAi => json!({ "error": { "message": message, "type": kind, "param": null, "code": null } }),
        Wire::Anthropic => json!({ "type": "error", "error": { "type": kind, "message": message } }),
    };
    Reply::json(body).status(status)
}

/// A request for a turn, read the same way for both providers.
#[derive(Clone, Debug)]
pub struct Asked {
    pub body: Value,
}

impl Asked {
    pub fn bytes(&self) -> usize {
        self.body.to_string().len()
    }

    pub fn messages(&self) -> &[Value] {
        items(&self.body["messages"])
    }

    pub fn system(&self) -> String {
        self.body["system"].as_str().map_or_else(|| self.texts("system").concat(), str::to_owned)
    }

    /// What the user last said.
    pub fn prompt(&self) -> String {
        self.texts("user").pop().unwrap()
    }

    pub fn texts(&self, role: &str) -> Vec<String> {
        let texts = self.parts(role).filter_map(|part| part.as_str().or(part["text"].as_str()));
        texts.map(str::to_owned).collect()
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<String> {
        let name = |tool: &Value| tool.get("function").unwrap_or(tool)["name"].as_str().unwrap().to_owned();
        items(&self.body["tools"]).iter().map(name).collect()
    }

    /// The texts of the tools' results so far.
    pub fn results(&self) -> Vec<String> {
        let blocks = self.parts("user").filter_map(|part| part["content"].as_str());
        blocks.map(str::to_owned).chain(self.texts("tool")).collect()
    }

    /// How many messages of the model it holds.
    pub fn turn(&self) -> usize {
        self.messages().iter().filter(|message| message["role"] == "assistant").count()
    }

    fn parts(&self, role: &str) -> impl Iterator<Item = &Value> {
        let contents = self.messages().iter().filter(move |message| message["role"] == role);
        contents.map(|message| &message["content"]).flat_map(|content| match content {
            Value::Array(blocks) => blocks.as_slice(),
            text => std::slice::from_ref(text),
        })
    }

    /// Why a real provider would refuse it.
    fn flaw(&self, wire: Wire) -> Option<&'static str> {
        let (mut seen, mut open) = (Vec::new(), Vec::new());
        for message in self.messages() {
            let blocks = items(&message["content"]);
            let answered = blocks
                .iter()
                .chain([message])
                .filter_map(|part| part.get("tool_use_id").or(part.get("tool_call_id")));
            for id in answered {
                let Some(at) = open.iter().position(|call| *call == id) else {
                    return Some("a result answers no call");
                };
                open.remove(at);
            }
            if message["role"] != "tool" && !open.is_empty() {
                return Some("a call has no result");
            }
            open.extend(blocks.iter().chain(items(&message["tool_calls"])).filter_map(|call| call.get("id")));
            for id in open.iter().filter(|_| message["role"] == "assistant") {
                if seen.contains(id) {
                    return Some("ids of calls must be unique");
                }
                seen.push(*id);
            }
            if wire == Wire::Anthropic
                && (blocks.is_empty() || blocks.iter().any(|block| block["text"] == ""))
            {
                return Some("content must be non-empty");
            }
        }
        (!open.is_empty()).then_some("a call has no result")
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub struct ModelServer {
    pub upstream: Upstream,
    wire: Wire,
}

impl ModelServer {
    /// Until it is given a script, it says "Hello."
    pub fn start(wire: Wire) -> Self {
        let server = Self { upstream: Upstream::start(), wire };
        server.answer(|_| Say::text("Hello."));
        server
    }

    /// A `[[models]]` entry for it, to which more keys can be added.
    pub fn config(&self, name: &str) -> String {
        let provider = if self.wire == Wire::OpenAi { "openai" } else { "anthropic" };
        format!(
            "\n[[models]]\nname = \"{name}\"\nprovider = \"{provider}\"\nbase_url = \"{}/v1\"\n\
             model = \"scripted\"\napi_key = \"{MODEL_KEY}\"\n",
            self.upstream.url
        )
    }

    /// Says these in turn, and then refuses.
    pub fn script(&self, says: impl IntoIterator<Item = Say>) {
        let (says, wire) = (Mutex::new(VecDeque::from_iter(says)), self.wire);
        self.answer(move |_| {
            says.lock().pop_front().unwrap_or(Say::reply(refusal(wire, 400, "The script has ended.")))
        });
    }

    pub fn answer(&self, say: impl Fn(&Asked) -> Say + Send + Sync + 'static) {
        let wire = self.wire;
        self.upstream.answer(move |received: &Received| {
            let (path, key) = match wire {
                Wire::OpenAi => (
                    "/v1/chat/completions",
                    received.header("authorization").and_then(|value| value.strip_prefix("Bearer ")),
                ),
                Wire::Anthropic => {
                    ("/v1/messages", received.header("anthropic-version").and(received.header("x-api-key")))
                }
            };
            let asked = Asked { body: received.json() };
            match asked.flaw(wire) {
                _ if received.target != path => refusal(wire, 404, "Not found."),
                _ if key != Some(MODEL_KEY) => {
                    refusal(wire, 401, &format!("Incorrect API key provided: {key:?}."))
                }
                Some(flaw) => refusal(wire, 400, flaw),
                None => say(&asked).render(wire),
            }
        });
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.upstream.received().iter().map(|received| Asked { body: received.json() }).collect()
    }
}

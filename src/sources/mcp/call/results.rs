//! Turns a server's response into what the gateway hands back.

use std::num::{IntErrorKind, ParseIntError};

use rmcp::model::ErrorCode;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Call;
use crate::activity::Outcome;
use crate::json::Object;
use crate::sources::link::error_body;
use crate::sources::mcp::connection::rpc_failure;
use crate::sources::mcp::names;
use crate::sources::mcp::wire::{self, Era, Members, Message, Writer};
use crate::sources::{Code, Failure, Link, Output};

/// How the revision 2025-11-25 says that the user must first open a link.
const LINKS_REQUIRED: ErrorCode = ErrorCode(-32042);
/// JavaScript rounds the integers above it.
const MAX_EXACT_INTEGER: u64 = 1 << 53;

impl Call<'_> {
    pub(super) fn conclude(&self, response: &Message<'_>) -> Result<Output, Failure> {
        match (&response.result, response.error) {
            (Some(result), _) => self.adopt(result),
            (None, error) => self.translate_error(error.map_or("{}", |error| error.get())),
        }
    }

    fn adopt(&self, result: &Members<'_>) -> Result<Output, Failure> {
        let name = &self.link.resource.name;
        let outcome = match result.text("resultType").as_deref() {
            None | Some("complete") if result.get("isError") == Some(true) => Outcome::ToolError,
            None | Some("complete") => Outcome::Ok,
            Some("input_required") => Outcome::InputRequired,
            Some(other) => {
                return Err(Failure::upstream(format!(
                    "{name} answered with the unknown resultType {other:.100}."
                )));
            }
        };
        let promises_structure =
            self.tool.is_some_and(|tool| tool.definition.extra.contains_key("outputSchema"));
        let structure = result.json("structuredContent");
        let unpromised = structure.filter(|_| !promises_structure);
        let mut json = match unpromised.zip(unpromised.and_then(find_big_integer)) {
            Some((structure, integer)) => as_text_only(result, structure, integer),
            None => Writer::object(result.size()).members(result.iter()),
        };
        if outcome == Outcome::Ok && promises_structure && structure.is_none() {
            json = json.value("structuredContent", &self.structure_from_text(result)?);
        }
        Ok(Output::Result { json: self.with_public_uris(json.finish()), outcome })
    }

    /// Clients reject a result that lacks what the tool's `outputSchema` promises.
    fn structure_from_text(&self, result: &Members<'_>) -> Result<Object, Failure> {
        let content: Value = result.get("content").unwrap_or_default();
        content[0]["text"].as_str().and_then(|text| serde_json::from_str(text).ok()).ok_or_else(|| {
            let name = &self.link.resource.name;
            Failure::upstream(format!(
                "{name} ran the tool, but left out the structured content that it declares."
            ))
            .with("body", error_body(&content.to_string()))
        })
    }

    /// Renames the URIs that a client may go on to read. Only a result that has some is parsed.
    fn with_public_uris(&self, json: String) -> String {
        if self.request.method != "resources/read" && !json.contains(r#""resource_link""#) {
            return json;
        }
        let prefix = self.link.resource.prefix();
        let parsed = (!prefix.is_empty()).then(|| serde_json::from_str::<Object>(&json).ok());
        let Some(mut result) = parsed.flatten() else { return json };
        for (field, items) in &mut result {
            for item in items.as_array_mut().into_iter().flatten() {
                let item = if field == "messages" { item.get_mut("content") } else { Some(item) };
                // A client fetches a web link by itself.
                let is_ours = |item: &Value, uri: &str| {
                    field == "contents" || (item["type"] == "resource_link" && !uri.starts_with("http"))
                };
                if let Some(item) = item
                    && let Some(uri) = item["uri"].as_str().filter(|uri| is_ours(item, uri))
                {
                    item["uri"] = names::public_uri(&prefix, uri).into();
                }
            }
        }
        Value::Object(result).to_string()
    }

    fn translate_error(&self, error: &str) -> Result<Output, Failure> {
        let is_retry = self.peer.round.answers.is_some() || self.peer.round.state.is_some();
        match (wire::error_code(error), self.peer.era) {
            (Some(ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY), Some(Era::Modern))
            | (Some(LINKS_REQUIRED), Some(Era::Legacy)) => Ok(Output::RpcError(error.into())),
            (Some(ErrorCode::INVALID_PARAMS), _) if is_retry => Ok(Output::RpcError(error.into())),
            (Some(LINKS_REQUIRED), _) => {
                self.ask_to_open_links(error).ok_or_else(|| rpc_failure(self.link, error))
            }
            (Some(ErrorCode::HEADER_MISMATCH), _) => {
                // The tool's schema is not the one that we hold.
                self.server.herald(self.client).announce_tools();
                Err(rpc_failure(self.link, error))
            }
            _ if self.tool.is_some() => Err(rpc_failure(self.link, error)),
            _ => relayed_error(self.link, self.request.method, error),
        }
    }

    /// None if the client cannot open links.
    fn ask_to_open_links(&self, error: &str) -> Option<Output> {
        const METHOD: &str = "elicitation/create";
        let links: Vec<&RawValue> = Members::parse(error).ok()?.object("data").get("elicitations")?;
        let links: Vec<_> =
            links.iter().map(|link| Members::parse(link.get()).ok()).collect::<Option<_>>()?;
        if links.is_empty() || !links.iter().all(|link| self.peer.capabilities.can_answer(METHOD, link)) {
            return None;
        }
        let mut result =
            Writer::object(error.len()).value("resultType", "input_required").open("inputRequests");
        for (index, link) in links.iter().enumerate() {
            let question = result.open(&format!("link{index}")).value("method", METHOD);
            result = question.open("params").members(link.except(&["elicitationId"])).close().close();
        }
        Some(Output::Result { json: result.finish(), outcome: Outcome::InputRequired })
    }
}

/// The digits of the first integer in a JSON text that a client would round.
fn find_big_integer(json: &str) -> Option<&str> {
    let (mut in_string, mut is_escaped) = (false, false);
    let is_outside_number = |character: char| {
        in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        in_string || !matches!(character, '0'..='9' | '.' | 'e' | 'E')
    };
    let is_too_big = |error: ParseIntError| *error.kind() == IntErrorKind::PosOverflow;
    json.split(is_outside_number)
        .filter(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
        .find(|digits| digits.parse().map_or_else(is_too_big, |integer: u64| integer > MAX_EXACT_INTEGER))
}

/// Clients prefer structured content to text, and only text keeps every digit of `integer`.
fn as_text_only(result: &Members<'_>, structure: &str, integer: &str) -> Writer {
    let blocks: Vec<&RawValue> = result.get("content").unwrap_or_default();
    let is_repeated = blocks.iter().any(|block| block.get().contains(integer));
    let copy = (!is_repeated).then(|| json!({ "type": "text", "text": structure }).to_string());
    Writer::object(result.size())
        .members(result.except(&["content", "structuredContent"]))
        .array("content", blocks.iter().map(|block| block.get()).chain(copy.as_deref()))
}

/// A server's error for a request about a prompt or a resource.
pub fn relayed_error(link: &Link, method: &str, error: &str) -> Result<Output, Failure> {
    match (wire::error_code(error), method) {
        // Toolgate declares completions on behalf of every server.
        (Some(ErrorCode::METHOD_NOT_FOUND), "completion/complete") => Ok(Output::Result {
            json: json!({ "completion": { "values": [] } }).to_string(),
            outcome: Outcome::Ok,
        }),
        (Some(ErrorCode::RESOURCE_NOT_FOUND), _)
        | (Some(ErrorCode::METHOD_NOT_FOUND), "prompts/get" | "resources/read")
        | (Some(ErrorCode::INVALID_PARAMS), "resources/read") => {
            Err(Failure { code: Code::NotFound, ..rpc_failure(link, error) })
        }
        (Some(ErrorCode::HEADER_MISMATCH | ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY) | None, _) => {
            Err(rpc_failure(link, error))
        }
        _ => Ok(Output::RpcError(error.into())),
    }
}

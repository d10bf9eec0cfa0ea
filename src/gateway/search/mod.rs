//! A toolset in search mode: three small tools stand in for any number of others.

mod ranking;

use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;

use super::pipeline::unknown_tool;
use super::{Shelf, ToolCall};
use crate::sources::{Failure, Output, Peer};

const SEARCH: &str = "search_tools";
const DESCRIBE: &str = "describe_tool";
const CALL: &str = "call_tool";
const DEFAULT_RESULTS: usize = 10;
const MAX_RESULTS: usize = 50;
const SUMMARY_CHARS: usize = 200;

static LISTINGS: LazyLock<[String; 3]> = LazyLock::new(|| {
    let tool = |name: &str,
                description: &str,
                read_only: bool,
                required: &str,
                properties: serde_json::Value| {
        json!({
            "name": name,
            "description": description,
            "inputSchema": { "type": "object", "properties": properties, "required": [required], "additionalProperties": false },
            "annotations": { "readOnlyHint": read_only },
        })
        .to_string()
    };
    let name = json!({ "type": "string", "description": "A name from search_tools." });
    let query = json!({ "type": "string", "description": "A few words for what you want to do." });
    let limit =
        json!({ "type": "integer", "minimum": 1, "maximum": MAX_RESULTS, "default": DEFAULT_RESULTS });
    let arguments = json!({ "type": "object", "description": "Fitting the tool's inputSchema.", "additionalProperties": true });
    [
        tool(
            SEARCH,
            "Finds tools by keyword. Start here: many more tools exist than are listed.",
            true,
            "query",
            json!({ "query": query, "limit": limit }),
        ),
        tool(
            DESCRIBE,
            "Gives a tool's full description and inputSchema. Use it before call_tool.",
            true,
            "name",
            json!({ "name": name }),
        ),
        tool(
            CALL,
            "Calls a tool that search_tools found.",
            false,
            "name",
            json!({ "name": name, "arguments": arguments }),
        ),
    ]
});

pub(super) fn listings<'a>() -> impl Iterator<Item = &'a str> {
    LISTINGS.iter().map(String::as_str)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Search {
    query: String,
    /// A number, or as some clients send it, a string that holds one.
    limit: Option<serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Describe {
    name: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct InnerCall {
    name: String,
    arguments: Option<Box<RawValue>>,
}

impl InnerCall {
    pub fn as_call<'a>(&'a self, peer: &'a Peer) -> ToolCall<'a> {
        ToolCall { name: &self.name, arguments: self.arguments.as_deref(), peer }
    }
}

/// The call inside a `call_tool`. It takes the whole pipeline, under its own name.
pub(super) fn inner_call(shelf: &Shelf, call: ToolCall<'_>) -> Option<InnerCall> {
    if !shelf.is_for_search() || call.name != CALL {
        return None;
    }
    let mut inner: InnerCall = parse(call).ok()?;
    // As for any tool, an object that arrives as a string is read as the object.
    let unquoted = inner.arguments.as_ref().and_then(|raw| serde_json::from_str::<String>(raw.get()).ok());
    inner.arguments = unquoted.and_then(|text| RawValue::from_string(text).ok()).or(inner.arguments);
    Some(inner)
}

/// Whether this call is one that shows the caller's tools.
pub(super) fn shows_tools(shelf: &Shelf, call: ToolCall<'_>) -> bool {
    shelf.is_for_search() && [SEARCH, DESCRIBE].contains(&call.name)
}

/// The answer, if this call is one that the toolset answers itself.
pub(super) fn answer(shelf: &Shelf, call: ToolCall<'_>) -> Option<Result<Output, Failure>> {
    match call.name {
        _ if !shelf.is_for_search() => None,
        SEARCH => Some(parse(call).map(|arguments| search(shelf, &arguments))),
        DESCRIBE => Some(parse(call).and_then(|arguments| describe(shelf, &arguments))),
        CALL => parse::<InnerCall>(call).err().map(Err),
        _ => None,
    }
}

fn parse<T: DeserializeOwned>(call: ToolCall<'_>) -> Result<T, Failure> {
    serde_json::from_str(call.arguments.map_or("{}", RawValue::get))
        .map_err(|error| Failure::invalid_arguments(format!("The arguments do not fit the tool: {error}.")))
}

fn search(shelf: &Shelf, arguments: &Search) -> Output {
    let tools: Vec<_> = shelf.tools().map(|offered| shelf.worded(offered)).collect();
    let found = ranking::rank(&arguments.query, &tools);
    let limit = arguments.limit.as_ref().and_then(|limit| limit.to_string().trim_matches('"').parse().ok());
    let best = found.iter().take(limit.unwrap_or(DEFAULT_RESULTS).clamp(1, MAX_RESULTS)).map(|tool| {
        let summary: String = tool.definition.description.chars().take(SUMMARY_CHARS).collect();
        json!({ "name": tool.name, "description": summary })
    });
    Output::Text(json!({ "tools": best.collect::<Vec<_>>(), "matches": found.len() }).to_string())
}

fn describe(shelf: &Shelf, arguments: &Describe) -> Result<Output, Failure> {
    let offered = shelf.tool(&arguments.name).ok_or_else(|| unknown_tool(&arguments.name))?;
    Ok(Output::Text(offered.listing(shelf.worded(offered)).to_owned()))
}

//! The HTTP headers that repeat parts of a request, so that proxies need not read its body.

use std::borrow::Cow;
use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::catalog::Tool;
use crate::json::Object;

pub const VERSION: &str = "mcp-protocol-version";
pub const SESSION: &str = "mcp-session-id";
pub const METHOD: &str = "mcp-method";
pub const NAME: &str = "mcp-name";
const PARAM_PREFIX: &str = "mcp-param-";
const ANNOTATION: &str = "x-mcp-header";
const WRAPPER: (&str, &str) = ("=?base64?", "?=");

/// The parameter that `Mcp-Name` repeats.
pub fn named_by(method: &str) -> Option<&'static str> {
    match method {
        "tools/call" | "prompts/get" => Some("name"),
        "resources/read" => Some("uri"),
        "tasks/get" | "tasks/update" | "tasks/cancel" => Some("taskId"),
        _ => None,
    }
}

fn unwrap(value: &str) -> Option<&str> {
    value.strip_prefix(WRAPPER.0)?.strip_suffix(WRAPPER.1)
}

pub fn encode(text: &str) -> Cow<'_, str> {
    let is_printable = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if is_printable && text.trim() == text && unwrap(text).is_none() {
        return text.into();
    }
    format!("{}{}{}", WRAPPER.0, BASE64_STANDARD.encode(text), WRAPPER.1).into()
}

/// None if the value is malformed.
pub fn decode(value: &str) -> Option<Cow<'_, str>> {
    match unwrap(value) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok().map(Cow::Owned),
        None => Some(value.into()),
    }
}

/// An argument that its schema asks to have repeated in a header.
pub struct Mirror<'a> {
    pub header: String,
    path: Vec<&'a str>,
}

impl Mirror<'_> {
    fn argument<'v>(&self, arguments: &'v Object) -> Option<&'v Value> {
        let (first, rest) = self.path.split_first()?;
        rest.iter().try_fold(arguments.get(*first)?, |value, key| value.get(key))
    }

    pub fn agrees(&self, arguments: &Object, header: Option<&str>) -> bool {
        match (self.argument(arguments), header) {
            (Some(Value::Number(number)), Some(header)) => header.parse().ok() == number.as_f64(),
            _ => header == self.value(arguments).as_deref(),
        }
    }

    /// None where no header is sent.
    pub fn value(&self, arguments: &Object) -> Option<String> {
        match self.argument(arguments)? {
            Value::String(text) => Some(text.clone()),
            Value::Bool(flag) => Some(flag.to_string()),
            Value::Number(number) => number.as_f64().map(|number| number.to_string()),
            _ => None,
        }
    }
}

pub fn mirrors(tool: &Tool) -> Vec<Mirror<'_>> {
    let is_annotated = tool.definition.input_schema.as_str().contains(ANNOTATION);
    let compiled = is_annotated.then(|| tool.compiled_schema().ok()).flatten();
    compiled.and_then(|compiled| mirrors_in(&compiled.schema).ok()).unwrap_or_default()
}

/// Fails on an annotation for which a client must drop the tool.
pub fn mirrors_in(schema: &Value) -> Result<Vec<Mirror<'_>>, String> {
    let (mut mirrors, mut taken) = (Vec::new(), HashSet::new());
    let mut open = vec![(schema, Vec::new())];
    while let Some((schema, path)) = open.pop() {
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            open.push((property, [path.as_slice(), &[name.as_str()]].concat()));
        }
        let Some(annotation) = schema.get(ANNOTATION) else { continue };
        let name = annotation.as_str().and_then(|name| http::HeaderName::try_from(name).ok());
        let is_scalar = matches!(schema["type"].as_str(), Some("string" | "integer" | "boolean"));
        match name.filter(|name| is_scalar && taken.insert(name.clone())) {
            Some(name) => mirrors.push(Mirror { header: format!("{PARAM_PREFIX}{name}"), path }),
            None => {
                return Err(format!(
                    "Its {ANNOTATION} {annotation} is not a unique header name on a scalar."
                ));
            }
        }
    }
    if count_annotations(schema) > mirrors.len() {
        return Err(format!("It has an {ANNOTATION} that `properties` alone does not lead to."));
    }
    Ok(mirrors)
}

fn count_annotations(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(count_annotations).sum(),
        Value::Object(fields) => {
            usize::from(value[ANNOTATION].is_string()) + fields.values().map(count_annotations).sum::<usize>()
        }
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_survives_a_header() {
        for text in ["plain", "", " padded ", "Zürich", "two\nlines", "=?base64?aGk=?="] {
            let encoded = encode(text);
            assert!(http::HeaderValue::from_str(&encoded).is_ok() && encoded.trim() == encoded, "{text}");
            assert_eq!(decode(&encoded).unwrap(), text);
        }
    }
}

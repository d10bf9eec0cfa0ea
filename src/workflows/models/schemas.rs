//! A tool's schema, reduced to what a server takes. The gateway still validates against the full one.
//!
//! Gemini knows a subset of OpenAPI 3.0, and local servers compile a schema into a grammar, which patterns and
//! large bounds break. What is left out is told to the model in words.

use serde_json::{Value, json};

use super::Dialect;
use crate::json::Object;

/// References are written out, so a recursive schema has to end somewhere.
const MAX_DEPTH: usize = 12;
const MAX_REFERENCES: usize = 100;
const TOLD_IN_WORDS: [&str; 13] = [
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "uniqueItems",
    "default",
];

pub(super) fn reduce(schema: &Value, dialect: Dialect) -> Value {
    let mut root = match dialect {
        Dialect::OpenAi => schema.as_object().cloned().unwrap_or_default(),
        _ => Reducer { root: schema, is_gemini: dialect == Dialect::Gemini, open: Vec::new(), references: 0 }
            .reduce(schema, 0),
    };
    root.shift_remove("$schema");
    root.insert("type".into(), "object".into());
    root.entry("properties").or_insert_with(|| json!({}));
    Value::Object(root)
}

struct Reducer<'a> {
    root: &'a Value,
    is_gemini: bool,
    /// The references that are being written out.
    open: Vec<&'a str>,
    references: usize,
}

impl<'a> Reducer<'a> {
    fn reduce(&mut self, schema: &'a Value, depth: usize) -> Object {
        let mut reduced = self.gather(schema, depth);
        if self.is_gemini && depth > 0 {
            fit_to_gemini(&mut reduced);
        }
        reduced
    }

    /// The keywords of `schema`, of what it refers to, and of its `allOf`.
    fn gather(&mut self, schema: &'a Value, depth: usize) -> Object {
        let mut reduced = Object::new();
        if let Some(reference) = schema["$ref"].as_str() {
            let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
            let target = target.unwrap_or(&Value::Null);
            self.references += 1;
            if self.open.contains(&reference) || self.references > MAX_REFERENCES {
                reduced.extend(target.get("type").map(|kind| ("type".into(), kind.clone())));
            } else {
                self.open.push(reference);
                reduced = self.gather(target, depth);
                self.open.pop();
            }
        }
        for member in schema["allOf"].as_array().into_iter().flatten() {
            merge(&mut reduced, self.gather(member, depth));
        }
        merge(&mut reduced, self.own_keywords(schema, depth));
        reduced
    }

    fn own_keywords(&mut self, schema: &'a Value, depth: usize) -> Object {
        let mut own = Object::new();
        let mut notes = Vec::new();
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            let mut inner = |schema| Value::Object(self.reduce(schema, depth + 1));
            let (keyword, value) = match (keyword.as_str(), value) {
                ("type" | "description" | "enum", _) => (keyword.as_str(), value.clone()),
                ("const", _) => ("enum", json!([value])),
                _ if TOLD_IN_WORDS.contains(&keyword.as_str()) => {
                    notes.push(format!("{keyword}: {value}"));
                    continue;
                }
                _ if depth >= MAX_DEPTH => continue,
                ("required", Value::Array(_)) => ("required", value.clone()),
                ("items", _) => ("items", inner(value)),
                ("properties", Value::Object(properties)) => {
                    ("properties", properties.iter().map(|(name, schema)| (name, inner(schema))).collect())
                }
                ("anyOf" | "oneOf", Value::Array(choices)) if depth > 0 => {
                    ("anyOf", choices.iter().map(inner).collect())
                }
                _ => continue,
            };
            own.insert(keyword.into(), value);
        }
        if !notes.is_empty() {
            note(&mut own, &notes.join(", "));
        }
        own
    }
}

fn merge(schema: &mut Object, more: Object) {
    for (keyword, value) in more {
        let is_required = keyword == "required";
        match (schema.entry(keyword).or_insert(Value::Null), value) {
            (Value::Object(properties), Value::Object(more)) => properties.extend(more),
            (Value::Array(names), Value::Array(mut more)) if is_required => {
                more.retain(|name| !names.contains(name));
                names.extend(more);
            }
            (kept, value) => *kept = value,
        }
    }
}

fn note(schema: &mut Object, note: &str) {
    let description = schema.get("description").and_then(Value::as_str).unwrap_or_default();
    let description = format!("{description} ({note})").trim_start().to_owned();
    schema.insert("description".into(), description.into());
}

/// One type, enums of strings only, arrays with items, and objects with properties.
fn fit_to_gemini(schema: &mut Object) {
    if let Some(Value::Array(types)) = schema.get("type").cloned() {
        let first = types.iter().find(|kind| *kind != "null").cloned();
        schema.insert("type".into(), first.unwrap_or_else(|| "null".into()));
        schema.extend(types.contains(&"null".into()).then(|| ("nullable".into(), true.into())));
    }
    if schema.get("enum").and_then(Value::as_array).is_some_and(|values| !values.iter().all(Value::is_string))
        && let Some(values) = schema.shift_remove("enum")
    {
        note(schema, &format!("one of {values}"));
    }
    let properties = schema.get("properties").and_then(Value::as_object);
    let names: Vec<Value> =
        properties.into_iter().flat_map(Object::keys).map(|name| name.as_str().into()).collect();
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| names.contains(name));
    }
    let kind = match schema.get("type").and_then(Value::as_str) {
        _ if !names.is_empty() => "object",
        _ if schema.contains_key("anyOf") => {
            schema.shift_remove("type");
            return;
        }
        // The gateway parses a string that holds JSON where the schema allows no string.
        Some("object") => {
            note(schema, "a JSON object, written as text");
            schema.retain(|keyword, _| keyword != "properties" && keyword != "required");
            "string"
        }
        Some("array") => {
            schema.entry("items").or_insert_with(|| json!({ "type": "string" }));
            return;
        }
        Some(_) => return,
        None if schema.contains_key("items") => "array",
        None => "string",
    };
    schema.insert("type".into(), kind.into());
}

//! The top of an input schema, which clients want to be a plain object whose properties have plain names.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::dialect;
use crate::json::Object;
use crate::sources::openapi::argument_names;

const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// Bounds the merging of a schema that refers to itself.
const MAX_MERGED: usize = 256;
const OUTLINE_DESCRIPTION_CHARS: usize = 200;

/// Returns the arguments that it renamed: each new name with the server's.
pub fn repair(schema: &mut Value, warnings: &mut Vec<String>) -> BTreeMap<String, String> {
    if !schema.is_object() {
        *schema = json!({});
    }
    schema["type"] = "object".into();
    if !schema["properties"].is_object() {
        schema["properties"] = json!({});
    }
    if COMBINATORS.into_iter().chain(["$ref"]).any(|keyword| schema.get(keyword).is_some()) {
        flatten(schema, warnings);
    }
    spell_out_properties(schema);
    rename_arguments(schema)
}

/// Some clients take only an object as a property's schema, and not `true`.
pub fn spell_out_properties(schema: &mut Value) {
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in
        properties.into_iter().flat_map(Object::values_mut).filter(|property| !property.is_object())
    {
        *property = if *property == false { json!({ "not": {} }) } else { json!({}) };
    }
}

/// Merges the properties of every branch. What only an alternative requires is left for the server to check.
fn flatten(schema: &mut Value, warnings: &mut Vec<String>) {
    let whole = schema.clone();
    let (mut variants, mut required) = (Object::new(), Vec::new());
    let mut open = std::collections::VecDeque::from([(&whole, true)]);
    for _ in 0..MAX_MERGED {
        let Some((part, always_holds)) = open.pop_front() else { break };
        for (name, property) in part["properties"].as_object().into_iter().flatten() {
            if let Value::Array(seen) = variants.entry(name).or_insert_with(|| json!([]))
                && !seen.contains(property)
            {
                seen.push(property.clone());
            }
        }
        required.extend(
            part["required"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|_| always_holds)
                .filter_map(Value::as_str),
        );
        open.extend(
            part["$ref"]
                .as_str()
                .and_then(|target| dialect::resolve(&whole, target))
                .map(|target| (target, always_holds)),
        );
        for keyword in COMBINATORS {
            let branches = part[keyword].as_array().into_iter().flatten();
            open.extend(branches.map(|branch| (branch, always_holds && keyword == "allOf")));
        }
    }
    for seen in variants.values_mut() {
        *seen = if seen.get(1).is_some() { json!({ "anyOf": seen.take() }) } else { seen[0].take() };
    }
    required.sort_unstable();
    required.dedup();
    (schema["properties"], schema["required"]) = (variants.into(), required.into());
    if let Some(root) = schema.as_object_mut() {
        root.retain(|keyword, _| keyword != "$ref" && !COMBINATORS.contains(&keyword.as_str()));
    }
    warnings.push(
        "The parts at the top of its schema are merged, since clients take only a plain object.".into(),
    );
}

fn rename_arguments(schema: &mut Value) -> BTreeMap<String, String> {
    let Value::Object(properties) = schema["properties"].take() else { return BTreeMap::new() };
    let names = argument_names(&properties.keys().map(|own| (own.as_str(), "arg")).collect::<Vec<_>>());
    let pairs = names.iter().cloned().zip(properties.keys().cloned());
    let renamed: BTreeMap<String, String> = pairs.filter(|(name, own)| name != own).collect();
    schema["properties"] = names.into_iter().zip(properties.into_values()).collect();
    for required in schema.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some((name, _)) = renamed.iter().find(|(_, own)| required == own.as_str()) {
            *required = name.as_str().into();
        }
    }
    renamed
}

/// Keeps only each argument's name, type, header and the start of its description.
pub fn outline(schema: &mut Value) {
    const TYPES: [&str; 6] = ["string", "number", "integer", "boolean", "object", "array"];
    let outline = |(name, property): (&String, &Value)| {
        let mut kept = json!({});
        if let Some(kind) = property["type"].as_str().filter(|kind| TYPES.contains(kind)) {
            kept["type"] = kind.into();
        }
        if kept.get("type").is_some_and(|kind| kind == "array") {
            kept["items"] = json!({});
        }
        if let Some(text) = property["description"].as_str() {
            kept["description"] = format!("{text:.OUTLINE_DESCRIPTION_CHARS$}").into();
        }
        if let Some(header) = property.get("x-mcp-header") {
            kept["x-mcp-header"] = header.clone();
        }
        (name.clone(), kept)
    };
    let properties: Object = schema["properties"].as_object().into_iter().flatten().map(outline).collect();
    let listed = schema["required"].as_array().into_iter().flatten();
    let required: std::collections::BTreeSet<&str> = listed.filter_map(Value::as_str).collect();
    *schema = json!({ "type": "object", "properties": properties, "required": required });
}

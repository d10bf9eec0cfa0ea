//! Brings a schema of any draft to JSON Schema 2020-12, and drops what Toolgate cannot check.

use serde_json::{Value, json};

use crate::catalog::InputSchema;
use crate::json::{Object, is_extreme};

const MAPS: [&str; 5] = ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"];
const LISTS: [&str; 4] = ["allOf", "anyOf", "oneOf", "prefixItems"];
const SINGLES: [&str; 10] = [
    "items",
    "additionalProperties",
    "unevaluatedProperties",
    "unevaluatedItems",
    "propertyNames",
    "contains",
    "not",
    "if",
    "then",
    "else",
];

pub fn repair(schema: &mut Value, warnings: &mut Vec<String>) {
    visit(schema, &mut |schema| {
        modernize(schema);
        drop_unsupported_patterns(schema, warnings);
    });
    let whole = schema.clone();
    visit(schema, &mut |schema| {
        let reference = schema.get("$ref").and_then(Value::as_str);
        // What is not a pointer may be an anchor, which compiling checks.
        let dangles = |target: &&str| {
            !target.starts_with('#') || (target.starts_with("#/") && resolve(&whole, target).is_none())
        };
        if let Some(reference) = reference.filter(dangles) {
            warnings
                .push(format!("The reference {reference:.200} leads nowhere, so any value is taken there."));
            schema.shift_remove("$ref");
        }
    });
}

pub fn resolve<'a>(whole: &'a Value, reference: &str) -> Option<&'a Value> {
    whole.pointer(&percent_encoding::percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?)
}

/// Calls `change` on every schema, parents first. Parsing has bounded the depth.
fn visit(schema: &mut Value, change: &mut impl FnMut(&mut Object)) {
    let Some(schema) = schema.as_object_mut() else { return };
    change(schema);
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            (keyword, Value::Object(map)) if MAPS.contains(&keyword) => {
                map.values_mut().for_each(|inner| visit(inner, change))
            }
            (keyword, Value::Array(list)) if LISTS.contains(&keyword) => {
                list.iter_mut().for_each(|inner| visit(inner, change))
            }
            (keyword, inner) if SINGLES.contains(&keyword) => visit(inner, change),
            _ => {}
        }
    }
}

fn modernize(schema: &mut Object) {
    schema.retain(|keyword, value| match keyword.as_str() {
        "$schema" | "id" => false,
        "required" => value.is_array(),
        _ if !is_applicator(keyword) && holds_extreme_number(value) => false,
        "const" | "default" => true,
        _ => !value.is_null(),
    });
    for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(is_exclusive) = schema.get(flag).and_then(Value::as_bool) {
            schema.shift_remove(flag);
            if is_exclusive {
                rename(schema, bound, flag);
            }
        }
    }
    if schema.get("items").is_some_and(Value::is_array) {
        rename(schema, "items", "prefixItems");
        rename(schema, "additionalItems", "items");
    }
    if let Some(Value::Object(dependencies)) = schema.shift_remove("dependencies") {
        for (name, dependency) in dependencies {
            let keyword = if dependency.is_array() { "dependentRequired" } else { "dependentSchemas" };
            if let Value::Object(all) = schema.entry(keyword).or_insert_with(|| json!({})) {
                all.insert(name, dependency);
            }
        }
    }
    if schema.shift_remove("nullable") == Some(Value::Bool(true))
        && let Some(kind) = schema.get_mut("type").filter(|kind| kind.is_string() && *kind != "null")
    {
        *kind = json!([kind, "null"]);
    }
    let kinds =
        schema.get("type").map(|kind| kind.as_array().map_or(std::slice::from_ref(kind), Vec::as_slice));
    if kinds.is_some_and(|kinds| kinds.iter().any(|kind| kind == "array")) {
        schema.entry("items").or_insert_with(|| json!({}));
    }
}

fn is_applicator(keyword: &str) -> bool {
    MAPS.contains(&keyword) || LISTS.contains(&keyword) || SINGLES.contains(&keyword)
}

fn holds_extreme_number(value: &Value) -> bool {
    match value {
        Value::Number(number) => is_extreme(number),
        Value::Array(items) => items.iter().any(holds_extreme_number),
        Value::Object(fields) => fields.values().any(holds_extreme_number),
        _ => false,
    }
}

fn rename(schema: &mut Object, old: &str, new: &str) {
    if let Some(value) = schema.shift_remove(old) {
        schema.insert(new.into(), value);
    }
}

/// The server still checks them.
fn drop_unsupported_patterns(schema: &mut Object, warnings: &mut Vec<String>) {
    if let Some(pattern) =
        schema.get("pattern").filter(|pattern| InputSchema::compile(&json!({ "pattern": pattern })).is_err())
    {
        warnings.push(format!(
            "The pattern {:.200} is left out, since Toolgate cannot run it.",
            pattern.to_string()
        ));
        schema.shift_remove("pattern");
    }
}

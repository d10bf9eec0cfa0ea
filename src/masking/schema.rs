//! Output schemas that masked results still fit.

use serde_json::Value;

/// Keywords that a placeholder could fail, or whose verdict it could turn around.
const DROPPED: &[&str] = &[
    "const",
    "contentEncoding",
    "contentMediaType",
    "contentSchema",
    "else",
    "enum",
    "format",
    "if",
    "maxContains",
    "maxLength",
    "minLength",
    "not",
    "pattern",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
    "uniqueItems",
];
const HOLD_SCHEMAS: &[&str] =
    &["additionalItems", "additionalProperties", "allOf", "anyOf", "contains", "items", "prefixItems"];
const HOLD_NAMED_SCHEMAS: &[&str] =
    &["$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"];

/// Loosens a JSON Schema so that whatever fitted it still fits after masking: a number may be a string, and a
/// string may be any string. Structure, required properties and descriptions stay.
pub fn widen_schema(schema: &mut Value) {
    let schema = match schema {
        Value::Object(schema) => schema,
        Value::Array(schemas) => return schemas.iter_mut().for_each(widen_schema),
        _ => return,
    };
    schema.retain(|keyword, _| !DROPPED.contains(&keyword.as_str()));
    // Branches that have been widened may overlap.
    if let Some(branches) = schema.shift_remove("oneOf") {
        schema.entry("anyOf").or_insert(branches);
    }
    // A masked key no longer matches its pattern.
    if schema.contains_key("patternProperties") {
        schema.shift_remove("additionalProperties");
    }
    for (keyword, value) in schema {
        match value {
            _ if keyword == "type" => allow_string_for_number(value),
            _ if HOLD_SCHEMAS.contains(&keyword.as_str()) => widen_schema(value),
            Value::Object(named) if HOLD_NAMED_SCHEMAS.contains(&keyword.as_str()) => {
                named.values_mut().for_each(widen_schema);
            }
            _ => {}
        }
    }
}

fn allow_string_for_number(declared: &mut Value) {
    let mut types = declared.as_array().cloned().unwrap_or_else(|| vec![declared.clone()]);
    let has = |name: &str| types.iter().any(|kind| kind == name);
    if (has("integer") || has("number")) && !has("string") {
        types.push("string".into());
        *declared = types.into();
    }
}

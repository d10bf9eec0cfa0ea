//! Output schemas that masked results still fit.

use serde_json::Value;

use super::schema_rules::visit;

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

/// Loosens a 2020-12 schema so that whatever fitted it still fits after masking: a number may be a string, and a
/// string may be any string. Structure, required properties and descriptions stay.
pub fn widen(schema: &mut Value) {
    visit(schema, &mut |schema| {
        schema.retain(|keyword, _| !DROPPED.contains(&keyword.as_str()));
        // Branches that have been widened may overlap.
        if let Some(branches) = schema.shift_remove("oneOf") {
            schema.entry("anyOf").or_insert(branches);
        }
        // A masked key no longer matches its pattern.
        if schema.contains_key("patternProperties") {
            schema.shift_remove("additionalProperties");
        }
        schema.get_mut("type").into_iter().for_each(allow_string_for_number);
    });
}

fn allow_string_for_number(declared: &mut Value) {
    let mut types = declared.as_array().cloned().unwrap_or_else(|| vec![declared.clone()]);
    let has = |name: &str| types.iter().any(|kind| kind == name);
    if (has("integer") || has("number")) && !has("string") {
        types.push("string".into());
        *declared = types.into();
    }
}

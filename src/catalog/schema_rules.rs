//! What clients ask of a tool's schema beyond JSON Schema itself, and the walk that applies it to every part.

use serde_json::Value;

use crate::json::Object;

pub const MAX_ARGUMENT_CHARS: usize = 64;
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

pub fn is_argument_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '-')
}

pub fn is_argument_name(name: &str) -> bool {
    (1..=MAX_ARGUMENT_CHARS).contains(&name.len()) && name.chars().all(is_argument_character)
}

/// Some clients reject a list whose items are not described.
pub fn lacks_items(schema: &Object) -> bool {
    let types =
        schema.get("type").map(|kind| kind.as_array().map_or(std::slice::from_ref(kind), Vec::as_slice));
    types.is_some_and(|types| types.iter().any(|kind| kind == "array")) && !schema.contains_key("items")
}

/// Calls `change` on every schema, parents first. Parsing has bounded the depth.
pub fn visit(schema: &mut Value, change: &mut impl FnMut(&mut Object)) {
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

pub fn is_applicator(keyword: &str) -> bool {
    MAPS.contains(&keyword) || LISTS.contains(&keyword) || SINGLES.contains(&keyword)
}

//! States the type of an argument that only implies one. Clients send a value of no stated type as a string.

use serde_json::{Value, json};

use super::dialect::resolve;
use crate::catalog::schema_rules::lacks_items;

/// How many schemas are looked at for one argument, which may refer to itself.
const MAX_LOOKS: usize = 128;

pub fn state(schema: &mut Value) {
    let whole = schema.clone();
    let arguments = schema["properties"].as_object_mut().into_iter().flat_map(|all| all.values_mut());
    for argument in arguments.filter(|argument| argument.get("type").is_none()) {
        let mut looks = MAX_LOOKS;
        let Some(mut types) = implied(&whole, argument, &mut looks) else { continue };
        types.sort_unstable_by_key(|name| (*name == "null", *name));
        types.dedup();
        argument["type"] = match types[..] {
            [] => continue,
            [only] => only.into(),
            _ => types.into(),
        };
        if argument.as_object().is_some_and(lacks_items) {
            argument["items"] = json!({});
        }
    }
}

/// None if a value of any type may fit.
fn implied(whole: &Value, schema: &Value, looks: &mut usize) -> Option<Vec<&'static str>> {
    const NAMES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];
    *looks = looks.checked_sub(1)?;
    if let Some(stated) = schema.get("type") {
        let stated = stated.as_array().map_or(std::slice::from_ref(stated), Vec::as_slice);
        return stated.iter().map(|name| NAMES.into_iter().find(|known| name == known)).collect();
    }
    if let Some(choices) =
        schema.get("const").map(std::slice::from_ref).or(schema["enum"].as_array().map(Vec::as_slice))
    {
        return Some(choices.iter().map(type_of).collect());
    }
    if let Some(branches) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        let types: Option<Vec<_>> = branches.iter().map(|branch| implied(whole, branch, looks)).collect();
        return Some(types?.concat());
    }
    let target = schema["$ref"].as_str().and_then(|reference| resolve(whole, reference));
    let mut parts = target.into_iter().chain(schema["allOf"].as_array().into_iter().flatten());
    parts.find_map(|part| implied(whole, part, looks))
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_i64() => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

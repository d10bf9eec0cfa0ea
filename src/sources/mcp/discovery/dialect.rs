//! Brings a schema of any draft to JSON Schema 2020-12, and drops what Toolgate cannot check.

use serde_json::{Value, json};

use crate::catalog::schema_rules::{is_applicator, lacks_items, visit};
use crate::json::{Object, is_extreme};
use crate::sources::pattern::portable;

pub fn repair(schema: &mut Value, warnings: &mut Vec<String>) {
    visit(schema, &mut |schema| {
        modernize(schema);
        repair_patterns(schema, warnings);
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
    if lacks_items(schema) {
        schema.insert("items".into(), json!({}));
    }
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

/// The server still checks those that are left out.
fn repair_patterns(schema: &mut Object, warnings: &mut Vec<String>) {
    let mut repair = |pattern: &str| {
        let repaired = portable(pattern);
        if repaired.is_none() {
            warnings.push(format!(
                "The pattern {pattern:.200} is left out: it is not a portable, linear-time regex."
            ));
        }
        repaired
    };
    match schema.get("pattern").and_then(Value::as_str).and_then(&mut repair) {
        Some(pattern) => schema.insert("pattern".into(), pattern.into()),
        None => schema.shift_remove("pattern"),
    };
    if let Some(Value::Object(patterned)) = schema.get_mut("patternProperties") {
        let count = patterned.len();
        let written = std::mem::take(patterned).into_iter();
        patterned.extend(written.filter_map(|(pattern, inner)| Some((repair(&pattern)?, inner))));
        // These would now judge the properties that a lost pattern matched.
        if patterned.len() < count {
            schema
                .retain(|keyword, _| keyword != "additionalProperties" && keyword != "unevaluatedProperties");
        }
    }
}

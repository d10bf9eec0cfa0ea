//! The keywords that hold no subschema, in their 2020-12 form.
//!
//! Only what is known and well formed is kept, since one bad keyword makes a client reject the tool.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::Types;
use super::parts::Parts;
use crate::json::{Object, is_extreme};
use crate::sources::openapi::description::{Reader, flag, is_set, items, text};
use crate::sources::pattern::portable;

const COUNTS: [&str; 4] = ["minItems", "maxItems", "minProperties", "maxProperties"];
const LENGTHS: [&str; 2] = ["minLength", "maxLength"];
const BOUNDS: [(&str, &str); 2] = [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")];
/// For a `default`, an example or a `format`. It also bounds their nesting.
const MAX_HINT_BYTES: usize = 200;
const MAX_HINT_BRACKETS: usize = 8;
const STEPS_PER_PATTERN: usize = 50;

/// Each pattern that has been met, and how it is listed if it is usable.
pub type Patterns<'d> = HashMap<&'d str, Option<String>>;

pub fn convert<'d>(
    reader: &Reader<'d>,
    patterns: &mut Patterns<'d>,
    parts: &Parts<'d>,
    types: Types,
) -> Object {
    let mut keywords = Object::new();
    let mut keep =
        |keyword: &str, value: Option<Value>| keywords.extend(value.map(|value| (keyword.into(), value)));
    let number = |keyword: &str| parts.each(keyword).find_map(|value| read_number(reader, keyword, value));
    let count = |keyword| {
        let count = number(keyword)?.as_f64().filter(|count| *count >= 0.0 && count.fract() == 0.0)?;
        Some(Value::from(count as u64))
    };
    let hint = |keyword| parts.each(keyword).find(|hint| is_short(reader, hint));

    if parts.is_binary() && types.allows(Types::STRING) {
        keep("contentEncoding", Some("base64".into()));
    } else {
        let choices = choices(reader, parts, types);
        // Azure's way to say that the list is not complete.
        let is_open = parts.each("x-ms-enum").any(|about| is_set(&about["modelAsString"]));
        let example = || hint("example").or_else(|| items(hint("examples")?).first());
        match choices {
            Some(choices) => keep(if is_open { "examples" } else { "enum" }, Some(choices.into())),
            None if types.has(Types::STRING) => {
                keep(
                    "examples",
                    example().filter(|example| example.is_string()).map(|example| json!([example])),
                );
            }
            None => {}
        }
        for keyword in ["format", "contentEncoding"] {
            keep(keyword, hint(keyword).filter(|name| name.is_string()).cloned());
        }
        LENGTHS.iter().for_each(|keyword| keep(keyword, count(keyword)));
        let mut written = parts.each("pattern").filter_map(Value::as_str);
        keep("pattern", written.find_map(|pattern| read_pattern(reader, patterns, pattern)));
    }
    for (inclusive, exclusive) in BOUNDS {
        // Before 2020-12, the exclusive keyword was a flag on the other.
        let is_flagged = parts
            .all
            .iter()
            .find(|part| part.get(inclusive).is_some())
            .is_some_and(|part| is_set(&part[exclusive]));
        keep(if is_flagged { exclusive } else { inclusive }, number(inclusive));
        keep(exclusive, number(exclusive));
    }
    keep("multipleOf", number("multipleOf").filter(|step| step.as_f64() > Some(0.0)));
    COUNTS.iter().for_each(|keyword| keep(keyword, count(keyword)));
    for flag in ["uniqueItems", "deprecated"] {
        keep(flag, parts.says(flag).then_some(true.into()));
    }
    keep("default", hint("default").filter(|value| !value.is_null()).and_then(|value| as_type(value, types)));
    keywords
}

/// The values that every `enum` and `const` allows. None if there is no such list, or it cannot be right.
fn choices(reader: &Reader<'_>, parts: &Parts<'_>, types: Types) -> Option<Vec<Value>> {
    let lists = parts.each("enum").map(items).chain(parts.each("const").map(std::slice::from_ref));
    let mut shared: Option<Vec<Value>> = None;
    for list in lists.filter(|list| !list.is_empty()) {
        reader.spend(list.len(), list.iter().map(|choice| text(choice).len()).sum());
        let scalar = |choice: &Value| {
            let is_scalar = choice.is_string() || choice.is_boolean() || is_number(choice);
            is_scalar.then(|| as_type(choice, types)).flatten()
        };
        let Some(list) =
            list.iter().filter(|choice| !choice.is_null()).map(scalar).collect::<Option<Vec<_>>>()
        else {
            reader.warn("An `enum` whose values are not plain values of its type is not checked.");
            return None;
        };
        let mut allowed: HashSet<&Value> = list.iter().collect();
        shared = Some(
            shared
                .as_ref()
                .unwrap_or(&list)
                .iter()
                .filter(|choice| allowed.remove(choice))
                .cloned()
                .collect(),
        );
    }
    let mut choices = shared.filter(|choices| !choices.is_empty())?;
    choices.extend(types.allows(Types::NULL).then_some(Value::Null));
    Some(choices)
}

/// Mends what quoting too little or too much does: `1` among strings, and `"1"` among integers.
fn as_type(value: &Value, types: Types) -> Option<Value> {
    match value {
        _ if types.allows(Types::of(value)) => Some(value.clone()),
        // YAML reads `1.10` as 1.1, so which string was meant is lost.
        Value::Number(number) if number.is_f64() => None,
        Value::Number(_) | Value::Bool(_) if types.has(Types::STRING) => Some(value.to_string().into()),
        Value::String(text) => serde_json::from_str(text).ok().filter(|parsed: &Value| {
            (parsed.is_boolean() || is_number(parsed)) && types.has(Types::of(parsed))
        }),
        _ => None,
    }
}

fn read_number(reader: &Reader<'_>, keyword: &str, value: &Value) -> Option<Value> {
    reader.spend(1, text(value).len());
    let number = text(value).trim().parse().ok().map(Value::Number).filter(is_number);
    if number.is_none() && flag(value).is_none() && !value.is_null() {
        reader.warn(format!("A `{keyword}` that is not a finite number is not checked."));
    }
    number
}

fn is_number(value: &Value) -> bool {
    value.as_number().is_some_and(|number| !is_extreme(number) && number.as_f64().is_some())
}

fn is_short(reader: &Reader<'_>, value: &Value) -> bool {
    let mut room = [0; MAX_HINT_BYTES];
    reader.spend(1, text(value).len());
    serde_json::to_writer(&mut room[..], value).is_ok()
        && room.iter().filter(|byte| matches!(byte, b'[' | b'{')).count() <= MAX_HINT_BRACKETS
}

fn read_pattern<'d>(reader: &Reader<'_>, patterns: &mut Patterns<'d>, pattern: &'d str) -> Option<Value> {
    reader.spend(1, pattern.len());
    let usable = patterns.entry(pattern).or_insert_with(|| {
        reader.spend(STEPS_PER_PATTERN, 0);
        portable(pattern)
    });
    if usable.is_none() {
        reader.warn(format!(
            "This pattern is not a portable, linear-time regex, so it is not checked: {pattern}"
        ));
    }
    usable.as_deref().map(Value::from)
}

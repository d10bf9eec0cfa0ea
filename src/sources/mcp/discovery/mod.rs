//! Reads the tools that a server lists. Each is repaired so that it cannot make a client reject the list.

mod dialect;
mod root;
mod types;

use std::collections::HashSet;

use rmcp::model::{Icon, ToolAnnotations};
use serde::Deserialize;

use serde_json::{Value, json};

use super::wire::{Members, headers};
use crate::catalog::operation::{McpOperation, Operation};
use crate::catalog::{Definition, Discovery, InputSchema, MAX_DEFINITION_BYTES, Skipped};
use crate::json::Object;

/// The protocol has no field for a tool's scopes. These are the names in use.
const SCOPE_KEYS: [&str; 4] = ["scope", "scopes", "requiredScopes", "required_scopes"];
/// No name that a tool is listed under is longer.
const LONGEST_NAME_BYTES: usize = 64;

/// `tools` are JSON texts.
pub fn read(tools: &[String]) -> Discovery {
    let (mut discovery, mut seen) = (Discovery::default(), HashSet::new());
    for (index, tool) in tools.iter().enumerate() {
        let name =
            Members::parse(tool).ok().and_then(|tool| tool.text("name")).filter(|name| !name.is_empty());
        if name.as_ref().is_some_and(|name| !seen.insert(name.clone())) {
            continue;
        }
        let mut warnings = Vec::new();
        let defined = name.as_ref().ok_or_else(|| "It has no name.".to_owned());
        let label =
            name.as_ref().map_or_else(|| format!("tool {}", index + 1), |name| format!("{name:.200}"));
        match defined.and_then(|name| define(name, tool, &mut warnings)) {
            Ok(definition) => discovery.tools.push(definition),
            Err(reason) => discovery.notes.skipped.push(Skipped { operation: label.clone(), reason }),
        }
        warnings.dedup();
        discovery.notes.warnings.extend(warnings.iter().map(|warning| format!("{label}: {warning}")));
    }
    discovery
}

fn define(name: &str, tool: &str, warnings: &mut Vec<String>) -> Result<Definition, String> {
    let mut fields: Object =
        serde_json::from_str(tool).map_err(|error| format!("It cannot be read: {error}."))?;
    let scope = scope(&fields);
    let mut take = |key| fields.shift_remove(key).unwrap_or_default();
    // `execution` invites the tasks that Toolgate does not relay.
    let (_, _, description, mut schema) =
        (take("name"), take("execution"), take("description"), take("inputSchema"));
    headers::mirrors_in(&schema)?;
    let renamed = root::repair(&mut schema, warnings);
    dialect::repair(&mut schema, warnings);
    types::state(&mut schema);
    if let Err(problem) = InputSchema::compile(&schema) {
        warnings.push(format!(
            "Its schema is cut down to the arguments' types, as it is not valid: {problem:.300}"
        ));
        root::outline(&mut schema);
    }
    repair_extra(&mut fields, warnings);
    let fallback =
        fields.get("title").and_then(Value::as_str).map(str::trim).filter(|title| !title.is_empty());
    let definition = Definition {
        name: name.to_owned(),
        description: Definition::fit_description(
            description.as_str().unwrap_or_default(),
            fallback.unwrap_or(name),
        ),
        input_schema: InputSchema::new(&schema),
        scope,
        extra: fields,
        opt_in: false,
        operation: Operation::Mcp(McpOperation { name: name.to_owned(), renamed }),
    };
    fit(definition, schema, warnings)
}

fn repair_extra(fields: &mut Object, warnings: &mut Vec<String>) {
    fields.retain(|key, value| {
        let is_sound = match key.as_str() {
            _ if value.is_null() => return false,
            "title" => value.is_string(),
            "_meta" => value.is_object(),
            "icons" => Vec::<Icon>::deserialize(&*value).is_ok(),
            "annotations" => {
                value.as_object_mut().into_iter().for_each(|hints| hints.retain(|_, hint| !hint.is_null()));
                value.is_object() && ToolAnnotations::deserialize(&*value).is_ok()
            }
            "outputSchema" => repair_output_schema(value, warnings),
            _ => true,
        };
        if !is_sound {
            warnings.push(format!("Its {key} is left out, since some clients would reject it."));
        }
        is_sound
    });
}

/// Legacy clients take only the schema of an object.
fn repair_output_schema(schema: &mut Value, warnings: &mut Vec<String>) -> bool {
    if schema["properties"].is_object() && schema["type"].is_null() {
        schema["type"] = "object".into();
    }
    dialect::repair(schema, warnings);
    root::spell_out_properties(schema);
    schema["type"] == "object" && InputSchema::compile(schema).is_ok()
}

/// Gives up the largest parts that a call can do without, until the definition is within the limit.
fn fit(
    mut definition: Definition,
    mut schema: Value,
    warnings: &mut Vec<String>,
) -> Result<Definition, String> {
    let size = |definition: &Definition| json!(definition.listed("")).to_string().len() + LONGEST_NAME_BYTES;
    let limit = MAX_DEFINITION_BYTES >> 10;
    if size(&definition) > MAX_DEFINITION_BYTES {
        warnings.push(format!("It is cut down to fit in {limit} KiB."));
        definition.extra.retain(|key, _| key == "title" || key == "annotations");
    }
    if size(&definition) > MAX_DEFINITION_BYTES {
        root::outline(&mut schema);
        definition.input_schema = InputSchema::new(&schema);
    }
    if size(&definition) > MAX_DEFINITION_BYTES {
        return Err(format!("Even the outline of its definition is larger than {limit} KiB."));
    }
    Ok(definition)
}

/// Looks in the tool, its `_meta` and its annotations, and in the `securitySchemes` of each.
fn scope(tool: &Object) -> Option<String> {
    let places = [
        Some(tool),
        tool.get("_meta").and_then(Value::as_object),
        tool.get("annotations").and_then(Value::as_object),
    ];
    let scopes =
        places.into_iter().flatten().flatten().find_map(|(key, value)| match key.rsplit('/').next() {
            Some("securitySchemes") => {
                let schemes = value.as_array()?;
                let is_optional = schemes.iter().any(|scheme| scheme["type"] == "noauth");
                schemes.iter().find_map(|scheme| scheme.get("scopes")).filter(|_| !is_optional)
            }
            Some(key) if SCOPE_KEYS.contains(&key) => Some(value),
            _ => None,
        })?;
    let listed = scopes.as_array().map_or(std::slice::from_ref(scopes), Vec::as_slice);
    let words: Vec<&str> = listed.iter().filter_map(Value::as_str).flat_map(str::split_whitespace).collect();
    (!words.is_empty()).then(|| words.join(" "))
}

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{code_blocks, find_all, link_targets, pages, read};
use crate::support::{Setup, Toolgate};

fn config_schema() -> Value {
    serde_json::from_str(&Setup::new("").output(&["schema"])).unwrap()
}

/// The keys under `schema`, at any depth.
fn keys<'s>(root: &'s Value, schema: &'s Value) -> Vec<&'s str> {
    let properties = || schema["properties"].as_object().into_iter().flatten();
    let referenced = schema["$ref"].as_str().and_then(|path| root.pointer(&path[1..]));
    let alternatives = ["allOf", "anyOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    let parts = properties().map(|(_, part)| part).chain(schema.get("items")).chain(referenced);
    let nested = parts.chain(alternatives).flat_map(|part| keys(root, part));
    properties().map(|(key, _)| key.as_str()).chain(nested).collect()
}

#[test]
fn every_key_of_the_config_is_in_the_reference_or_on_a_page_that_its_row_links_to() {
    let (schema, reference) = (config_schema(), read("docs/configuration.md"));
    let mut missing = Vec::new();
    for (section, contents) in schema["properties"].as_object().unwrap() {
        let rows = find_all(&format!(r"(?m)^(\|[^|]*`\[*{section}\b.*)"), &reference).concat();
        let files = link_targets(&rows).into_iter().filter_map(|target| target.split('#').next());
        let linked = files.filter(|file| !file.is_empty()).map(|file| read(&format!("docs/{file}")));
        let text = linked.collect::<String>() + &rows;
        let code = find_all("(?s)(```.*?```|`[^`]+`)", &text).join(" ");
        let named = find_all(r"(\w+)", &code);
        // The reference explains these two once, for all entries.
        let own = keys(&schema, contents).into_iter().filter(|key| !["tenant", "description"].contains(key));
        let unnamed = own.chain([section.as_str()]).filter(|key| !named.contains(key));
        missing.extend(unnamed.map(|key| format!("{section}: {key}")));
    }
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn every_config_snippet_fits_the_schema() {
    let validator = jsonschema::validator_for(&config_schema()).unwrap();
    // A guide quotes parts of an example, which is checked whole. The benchmark's file is no config.
    for page in
        pages().iter().filter(|page| !page.starts_with("docs/guides/") && !page.ends_with("performance.md"))
    {
        for snippet in code_blocks("toml", &read(page)) {
            let config = json!(snippet.parse::<toml::Table>().unwrap());
            let errors: Vec<_> = validator.iter_errors(&config).map(|error| error.to_string()).collect();
            assert!(errors.is_empty(), "{page}:\n{snippet}{errors:#?}");
        }
    }
}

#[test]
fn every_command_and_flag_is_in_the_reference() {
    let (setup, reference) = (Setup::new(""), read("docs/commands.md"));
    let flags = find_all("(--[a-z-]+)", &reference);
    let mut commands = vec![String::new()];
    while let Some(command) = commands.pop() {
        assert!(reference.contains(&format!("`toolgate{command}")), "toolgate{command}");
        let help = setup.output(&command.split_whitespace().chain(["-h"]).collect::<Vec<_>>());
        for flag in find_all("(?m)^ +(?:-., )?(--[a-z-]+)", &help) {
            assert!(flags.contains(&flag), "toolgate{command} {flag}");
        }
        let subcommands = find_all("(?m)^  ([a-z][a-z-]*)  ", &help).into_iter();
        commands.extend(subcommands.filter(|name| *name != "help").map(|name| format!("{command} {name}")));
    }
}

#[tokio::test]
async fn the_reference_gives_each_permission_to_the_roles_that_have_it() {
    let mut documented = BTreeSet::new();
    for row in find_all(r"(?m)^(\| `toolgate:.*)", &read("docs/permissions.md")) {
        let cells: Vec<&str> = row.split('|').collect();
        let roles = find_all("`([^`]+)`", cells[3]).into_iter().chain(["admin"]);
        documented.extend(roles.map(|role| format!("{role} {}", cells[1].trim_matches([' ', '`']))));
    }

    let toolgate = Toolgate::start("").await;
    let mut real = BTreeSet::new();
    for role in toolgate.admin().items("/api/built-in-roles").await {
        let permissions = role["permissions"].as_array().unwrap().iter().filter_map(Value::as_str);
        real.extend(permissions.map(|permission| format!("{} {permission}", role["name"].as_str().unwrap())));
    }

    let differences: Vec<_> = documented.symmetric_difference(&real).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

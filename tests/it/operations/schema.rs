use std::path::Path;

use serde_json::{Value, json};
use toolgate::config::Config;

use crate::support::Setup;

fn schema() -> Value {
    serde_json::from_str(&Setup::new("").output(&["schema"])).unwrap()
}

#[test]
fn the_schema_accepts_every_example_and_refuses_mistakes() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap();
    for path in
        examples.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("toml".as_ref()))
    {
        let config: toml::Table = std::fs::read_to_string(&path).unwrap().parse().unwrap();
        assert_eq!(validator.validate(&json!(config)).map_err(|error| error.to_string()), Ok(()), "{path:?}");
    }

    assert!(validator.is_valid(&json!({ "hooks": [{ "name": "a", "file": "a.js", "tenant": "*" }] })));
    for mistake in [
        json!({ "lisen": "127.0.0.1:1" }),
        json!({ "retention": { "runs": { "days": 0 } } }),
        json!({ "resources": [{ "name": "a", "kind": "soap" }] }),
        json!({ "policies": [{ "name": "a" }] }),
    ] {
        assert!(!validator.is_valid(&mistake), "{mistake}");
    }
}

/// For each key under `schema`: a TOML value that holds it and nothing else.
fn probes(root: &Value, schema: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (key, field) in schema["properties"].as_object().into_iter().flatten() {
        let values = probes(root, field).into_iter().chain(["0".to_owned()]);
        found.extend(values.map(|value| format!("{{ {key} = {value} }}")));
    }
    if schema["items"].is_object() {
        found.extend(probes(root, &schema["items"]).iter().map(|item| format!("[{item}]")));
    }
    let target = schema["$ref"].as_str().map(|path| root.pointer(&path[1..]).unwrap());
    let alternatives =
        ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|keyword| schema[keyword].as_array());
    found.extend(target.into_iter().chain(alternatives.flatten()).flat_map(|next| probes(root, next)));
    found
}

/// The schema and `export` spell each field in snake case, so every field needs that alias.
#[test]
fn the_config_file_takes_every_key_that_the_schema_names() {
    let schema = schema();
    let probes = probes(&schema, &schema);
    assert!(probes.contains(&"{ approval_flows = [{ steps = [{ min_approvals = 0 }] }] }".to_owned()));

    let is_unknown = |probe: &&String| {
        let parsed = Config::parse(&probe[1..probe.len() - 1], Path::new("probe.toml"), &|_| None);
        parsed.is_err_and(|error| error.to_string().contains("is not a known key"))
    };
    assert!(is_unknown(&&"{ roles = [{ nam = 0 }] }".to_owned()));
    assert_eq!(probes.iter().filter(is_unknown).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn bash_completes_commands() {
    let setup = Setup::new("");
    let complete =
        "COMP_WORDS=(toolgate rest); COMP_CWORD=1; _toolgate toolgate rest toolgate; echo ${COMPREPLY[@]}";
    setup.write("try.bash", setup.output(&["completions", "bash"]) + complete);

    let output = std::process::Command::new("bash").arg(setup.path("try.bash")).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "restore\n");
}

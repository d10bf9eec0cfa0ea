use serde_json::{Value, json};
use toolgate::workflows::definition::{McpExposure, Version};

/// What a run of a workflow that declares `inputs`, and whose step reads `when`, makes of `given`.
fn accept(inputs: &Value, when: &str, exposed: Value, given: Value) -> Result<Value, String> {
    let workflow = json!({ "name": "W", "inputs": inputs, "steps": [{ "name": "s", "when": when }] });
    let version = Version::new("w".into(), 1, serde_json::from_value(workflow).unwrap());
    let exposure: McpExposure =
        serde_json::from_value(json!({ "toolName": "w", "description": "W", "inputs": exposed })).unwrap();
    let accepted = version.accept_inputs(serde_json::from_value(given).unwrap(), Some(&exposure));
    accepted.map(Value::Object).map_err(|error| error.to_string())
}

#[test]
fn declared_inputs_get_their_types_and_defaults_and_others_are_refused() {
    let inputs = json!([
        { "name": "id", "type": "string", "required": true },
        { "name": "limit", "type": "number", "default": 50 },
        { "name": "flag", "type": "boolean" },
        { "name": "filter", "type": "json" },
    ]);
    let accept = |given| accept(&inputs, "true", json!([]), given);
    assert_eq!(accept(json!({ "id": 7, "flag": null })), Ok(json!({ "id": "7", "limit": 50 })));
    assert_eq!(
        accept(json!({ "id": "007", "limit": "9.5", "flag": "false", "filter": "[1]" })),
        Ok(json!({ "id": "007", "limit": 9.5, "flag": false, "filter": [1] }))
    );
    assert_eq!(accept(json!({})).unwrap_err(), "The required input `id` is missing.");
    assert_eq!(
        accept(json!({ "id": "a", "limit": "many" })).unwrap_err(),
        "The input `limit` must be a number."
    );
    assert!(accept(json!({ "id": "a", "Limit": 1 })).unwrap_err().contains("no input `Limit`"));
}

#[test]
fn an_input_that_a_step_reads_is_required_unless_something_says_otherwise() {
    let none = json!([]);
    assert!(
        accept(&none, "input.team == 'a'", json!([]), json!({ "taem": "a" })).unwrap_err().contains("`team`")
    );
    assert_eq!(accept(&none, "has(input.team) && input.team == 'a'", json!([]), json!({})), Ok(json!({})));
    assert_eq!(accept(&none, "input.team == 'a'", json!([{ "name": "team" }]), json!({})), Ok(json!({})));
}

//! How much of a tool's schema each kind of server is sent.

use serde_json::{Value, json};

use super::{GET, LIST, Lab, WORKFLOW, assert_has};
use crate::support::{ModelServer, Say, Setup, Upstream, Wire, expenses};

/// Has what Gemini refuses and what breaks a grammar compiler.
pub fn awkward_schema() -> Value {
    json!({
        "type": "object",
        "required": ["code"],
        "properties": {
            "code": { "type": "string", "description": "A code.", "pattern": "[A-Z]+\\d" },
            "amount": { "type": ["number", "null"], "exclusiveMinimum": 0 },
            "level": { "type": "integer", "enum": [1, 2] },
            "pattern": { "type": "object", "additionalProperties": { "type": "string" } },
            "notes": { "type": "array", "items": { "type": "string", "maxLength": 5000 } },
            "tree": { "$ref": "#/components/schemas/Tree" },
        },
    })
}

/// The two tools of the workflow, of which the second takes `body`.
pub fn setup(api: &Upstream, models: &str, body: Value) -> Setup {
    let tree = json!({ "type": "object", "properties": { "left": { "$ref": "#/components/schemas/Tree" } } });
    let description = json!({
        "openapi": "3.1.0",
        "info": { "title": "Expenses", "version": "1" },
        "components": { "schemas": { "Tree": tree } },
        "paths": { "/expenses": {
            "get": { "operationId": "listExpenses" },
            "post": { "operationId": "getExpense", "requestBody": { "required": true, "content": { "application/json": { "schema": body } } } },
        } },
    });
    expenses::setup(&expenses::config(api, &format!("{models}\n{WORKFLOW}")))
        .file("expenses.yaml", description.to_string())
}

async fn start(dialect: &str, body: Value) -> (Lab, ModelServer) {
    let (api, model) = (Upstream::start(), ModelServer::start(Wire::OpenAi));
    let toolgate =
        setup(&api, &format!("{}dialect = \"{dialect}\"", model.config("main")), body).start().await;
    (Lab { admin: toolgate.admin(), toolgate, api }, model)
}

fn function(model: &ModelServer, name: &str) -> Value {
    let tools = model.asked()[0].body["tools"].clone();
    tools.as_array().unwrap().iter().find(|tool| tool["function"]["name"] == name).unwrap()["function"]
        .clone()
}

#[tokio::test]
async fn gemini_gets_its_subset_and_the_gateway_still_validates_in_full() {
    let (lab, model) = start("gemini", awkward_schema()).await;
    model.script([
        Say::call(GET, json!({ "code": "A1", "amount": 0 }))
            .and_call(GET, json!({ "code": "A1", "pattern": r#"{"a":"b"}"# })),
        Say::text("Done."),
    ]);

    lab.answer().await;

    let sent = function(&model, GET)["parameters"].clone();
    let properties = &sent["properties"];
    assert_eq!(
        properties["amount"],
        json!({ "type": "number", "nullable": true, "description": "(exclusiveMinimum: 0)" })
    );
    assert_eq!(properties["level"], json!({ "type": "integer", "description": "(one of [1,2])" }));
    assert_eq!(properties["pattern"]["type"], "string");
    assert!(
        !["additionalProperties", "$ref", "$defs"].iter().any(|keyword| sent.to_string().contains(keyword)),
        "{sent}"
    );
    assert_eq!(function(&model, LIST).get("parameters"), None);
    assert_has(&model.asked()[1].results()[0], "invalid_arguments");
    let bodies: Vec<Value> = lab.api.received().iter().map(|request| request.json()).collect();
    assert_eq!(bodies, [json!({ "code": "A1", "pattern": { "a": "b" } })]);
}

#[tokio::test]
async fn a_local_server_is_told_patterns_and_bounds_in_words() {
    let (lab, model) = start("generic", awkward_schema()).await;
    model.script([Say::call(GET, json!({ "code": "lower" })), Say::text("Done.")]);

    lab.answer().await;

    let properties = &function(&model, GET)["parameters"]["properties"];
    assert_eq!(
        properties["code"],
        json!({ "type": "string", "description": r#"A code. (pattern: "[A-Z]+\\d")"# })
    );
    assert_eq!(properties["notes"]["items"], json!({ "type": "string", "description": "(maxLength: 5000)" }));
    assert_eq!(properties["tree"]["properties"]["left"]["type"], "object");
    assert_has(&model.asked()[1].results()[0], "invalid_arguments");
    assert!(model.asked()[0].body["max_tokens"].is_u64() && lab.api.received().is_empty());
}

#[tokio::test]
async fn openai_gets_the_whole_schema_and_its_own_name_for_the_limit() {
    let (lab, model) = start("openai", awkward_schema()).await;

    lab.answer().await;

    assert_eq!(
        function(&model, GET)["parameters"]["properties"]["code"],
        awkward_schema()["properties"]["code"]
    );
    let body = &model.asked()[0].body;
    assert_eq!((body.get("max_tokens"), &body["max_completion_tokens"]), (None, &json!(8192)));
}

#[tokio::test]
pub async fn more_tools_than_a_local_server_can_compile_are_refused_with_the_limit() {
    let (lab, model) = start("generic", awkward_schema()).await;
    let field =
        |number| (format!("field{number}"), json!({ "type": "string", "description": "x".repeat(150) }));
    let schema = json!({ "type": "object", "properties": (0..300).map(field).collect::<Value>() });
    for tool in [GET, LIST] {
        let path = lab.admin.path_of("/api/tools", tool).await;
        lab.admin.put(&path, json!({ "inputSchema": schema })).await.ok();
    }

    assert_has(&lab.failure().await, "at most 96 kB");
    assert!(model.asked().is_empty());
}

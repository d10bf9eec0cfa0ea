//! The OpenAPI document, made from the routes and the types that they take and return.

use http::StatusCode;
use schemars::generate::{Contract, SchemaSettings};
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::input::InputSchemas;
use super::route::{Access, Route};
use crate::json::Object;
use crate::web::Problem;

pub(super) fn describe(routes: &[Route]) -> Value {
    // A type reads differently from how it writes, so inputs are inlined and only replies have names.
    let mut inputs =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut replies = SchemaSettings::draft2020_12()
        .with(|settings| {
            settings.contract = Contract::Serialize;
            settings.definitions_path = "/components/schemas".into();
        })
        .into_generator();
    let mut paths = json!({});
    for route in routes {
        paths[&route.path][route.method.as_str().to_lowercase()] =
            operation(route, &mut inputs, &mut replies);
    }
    let problem = json!({ "application/problem+json": { "schema": replies.subschema_for::<Problem>() } });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Toolgate", "version": env!("CARGO_PKG_VERSION") },
        "servers": [{ "url": "/" }],
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "responses": { "Problem": { "description": "The request was refused, or it failed.", "content": problem } },
            "schemas": replies.take_definitions(true),
        },
    })
}

/// The same without the write-only fields: a credential must not pass through a model, or into a call's record.
pub(super) fn for_tools(routes: &[Route]) -> Value {
    fn drop_secrets(value: &mut Value) {
        if let Value::Object(fields) = value {
            fields.retain(|_, field| field["writeOnly"] != true);
            fields.values_mut().for_each(drop_secrets);
        }
    }
    let mut document = describe(routes);
    drop_secrets(&mut document["paths"]);
    document
}

fn operation(route: &Route, inputs: &mut SchemaGenerator, replies: &mut SchemaGenerator) -> Value {
    let InputSchemas { query, body } = (route.input_schemas)(inputs);
    let id = route
        .path
        .contains("{id}")
        .then(|| json!({ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } }));
    let mut success = json!({ "description": route.status.canonical_reason() });
    if route.status != StatusCode::NO_CONTENT {
        success["content"] = (route.reply_content)(replies);
    }
    let mut operation = json!({
        "operationId": route.operation_id,
        "summary": route.summary,
        "tags": [route.path.split('/').nth(2)],
        "parameters": id.into_iter().chain(query.iter().flat_map(query_parameters)).collect::<Value>(),
        "responses": { route.status.as_str(): success, "default": { "$ref": "#/components/responses/Problem" } },
    });
    if let Some(schema) = body {
        operation["requestBody"] = json!({ "required": schema.get("required").is_some(), "content": { "application/json": { "schema": schema } } });
    }
    match route.access {
        Access::Public => operation["security"] = json!([]),
        Access::SignedIn => {}
        Access::Admin => operation["description"] = "Needs the role `admin`.".into(),
        Access::InstanceAdmin => operation["description"] = "Needs an instance admin.".into(),
        Access::Needs(permission) => {
            operation["description"] = format!("Needs the permission `{permission}`.").into();
            operation["x-permission"] = permission.as_str().into();
        }
    }
    operation
}

fn query_parameters(schema: &Schema) -> impl Iterator<Item = Value> {
    let properties: Object = schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    properties.into_iter().map(|(name, schema)| json!({ "name": name, "in": "query", "schema": schema }))
}

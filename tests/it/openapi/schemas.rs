//! The schemas that tools are listed with, and that calls are checked against.

use serde_json::{Value, json};

use super::{Served, assert_acceptable, inspect, with_paths};

/// A description whose one operation, `send`, takes the schema `Body` of `schemas`.
fn with_body(schemas: &str) -> String {
    let body = "{ required: true, content: { application/json: { schema: { $ref: '#/components/schemas/Body' } } } }";
    let paths = with_paths(&format!("\n/send: {{ post: {{ operationId: send, requestBody: {body} }} }}"));
    format!("{paths}\ncomponents:\n  schemas:{}", schemas.replace('\n', "\n    "))
}

async fn serve(schemas: &str) -> Served {
    let api = Served::description(&with_body(schemas)).await;
    assert_acceptable(&api.client.tool("send").await);
    api
}

async fn assert_arrives(api: &Served, body: Value) {
    assert_eq!(api.send("send", body.clone()).await.json(), body);
}

#[tokio::test]
async fn references_are_written_out_with_their_constraints() {
    let api = serve(
        "
Body:
  required: [tags]
  properties:
    tags: { type: array, maxItems: 2, items: { $ref: '#/components/schemas/Tag' } }
    same: { $ref: '#/components/schemas/a~1%7Bb%7D~0', description: Its own words. }
Tag: { type: string, enum: [a, b] }
a/{b}~: { type: integer, description: Shared words. }",
    )
    .await;
    let properties = json!({
        "tags": { "type": "array", "maxItems": 2, "items": { "type": "string", "enum": ["a", "b"] } },
        "same": { "type": "integer", "description": "Its own words." },
    });
    assert_eq!(
        api.schema("send").await,
        json!({ "type": "object", "properties": properties, "required": ["tags"] })
    );
    assert!(api.refuse("send", json!({ "tags": ["c"] })).await.contains("tags.0"));
}

#[tokio::test]
async fn a_recursive_schema_ends_and_still_takes_deep_values() {
    let api = serve(
        "
Body: { properties: { children: { type: array, items: { $ref: '#/components/schemas/Body' } }, a: { $ref: '#/components/schemas/A' } } }
A: { properties: { b: { $ref: '#/components/schemas/B' } }, additionalProperties: false }
B: { allOf: [{ $ref: '#/components/schemas/B' }], properties: { a: { $ref: '#/components/schemas/A' } } }",
    )
    .await;
    assert!(api.schema("send").await.to_string().len() < 1000);
    let tree = (0..20).fold(json!({}), |child, _| json!({ "children": [child] }));
    assert_arrives(&api, tree).await;
    assert_arrives(&api, json!({ "a": { "b": { "a": { "b": { "a": {} } } } } })).await;
}

#[tokio::test]
async fn read_only_properties_are_neither_offered_nor_required() {
    let api = serve(
        "
Body: { allOf: [{ $ref: '#/components/schemas/Item' }, { required: [id], properties: { inner: { $ref: '#/components/schemas/Item' } } }] }
Item: { required: [id, name], properties: { id: { $ref: '#/components/schemas/Id' }, name: { type: string } } }
Id: { type: string, readOnly: true }",
    )
    .await;
    assert_eq!(api.arguments("send").await, ["name", "inner"]);
    assert_arrives(&api, json!({ "name": "a", "inner": { "name": "b" } })).await;
}

#[tokio::test]
async fn a_union_at_the_root_moves_under_body_unless_it_only_requires_properties() {
    let api = serve("\nBody: { oneOf: [{ properties: { a: { type: string } } }, { properties: { b: { type: string } } }] }").await;
    assert_eq!(api.schema("send").await["properties"]["body"]["type"], "object");
    assert_eq!(api.send("send", json!({ "body": { "a": "x" } })).await.json(), json!({ "a": "x" }));

    let api =
        serve("\nBody: { properties: { a: {}, b: {} }, oneOf: [{ required: [a] }, { required: [b] }] }")
            .await;
    assert_arrives(&api, json!({ "b": 1 })).await;
}

#[tokio::test]
async fn what_the_api_accepts_is_not_refused() {
    let api = serve(
        "
Body:
  properties:
    overlapping: { oneOf: [{ type: integer }, { type: number }] }
    extended: { allOf: [{ properties: { a: {} }, additionalProperties: false }, { properties: { b: {} } }] }
    partial: { properties: { a: {} }, oneOf: [{ properties: { b: {} }, additionalProperties: false }, { required: [c] }] }
    choice: { type: string, enum: [a], nullable: true }
    either: { nullable: true, type: object, oneOf: [{ type: string }, { type: array }] }
    unquoted: { type: string, enum: [1, true] }
    open: { type: string, enum: [a], x-ms-enum: { modelAsString: true } }
    literal: { type: string, pattern: '/^a$/i' }
    below: { required: [id], oneOf: [{ properties: { id: { readOnly: true } } }, { type: object }] }
    above: { properties: { id: { readOnly: true } }, oneOf: [{ required: [id, a] }, { required: [id, b] }] }
    impossible: { required: [b], properties: { a: {} }, additionalProperties: false }
    pet: { $ref: '#/components/schemas/Pet' }
Pet: { oneOf: [{ $ref: '#/components/schemas/Cat' }, { type: string }] }
Cat: { allOf: [{ $ref: '#/components/schemas/Pet' }, { properties: { lives: { type: integer } } }] }",
    )
    .await;
    let body = json!({
        "overlapping": 1, "extended": { "a": 1, "b": 2 }, "partial": { "a": 1, "b": 2 }, "choice": null,
        "either": "text", "unquoted": "true", "open": "b", "literal": "A", "pet": { "lives": 9 },
    });
    assert_arrives(&api, body).await;
    assert_arrives(
        &api,
        json!({ "either": null, "impossible": { "a": 1 }, "below": {}, "above": { "a": 1 } }),
    )
    .await;
    api.refuse("send", json!({ "pet": { "lives": "many" } })).await;
}

#[tokio::test]
async fn an_optional_body_needs_its_required_properties_only_when_it_is_sent() {
    let description = with_body("\nBody: { required: [a], properties: { a: {}, b: {} } }");
    let api = Served::description(&description.replace("required: true", "required: false")).await;
    assert_eq!(api.send("send", json!({})).await.text(), "");
    api.refuse("send", json!({ "b": 1 })).await;
}

#[tokio::test]
async fn an_object_that_arrives_as_a_string_is_parsed() {
    let api = serve(
        "
Body: { properties: { options: { anyOf: [{ $ref: '#/components/schemas/Options' }, { type: 'null' }] }, text: { type: string } } }
Options: { properties: { a: { type: integer } } }",
    )
    .await;
    assert_eq!(api.schema("send").await["properties"]["options"]["type"], json!(["object", "null"]));
    let request = api.send("send", json!({ "options": r#"{"a":1}"#, "text": r#"{"a":1}"# })).await;
    assert_eq!(request.json(), json!({ "options": { "a": 1 }, "text": r#"{"a":1}"# }));
}

#[test]
fn old_dialects_become_2020_12_and_flaws_cost_only_their_own_part() {
    let report = inspect(&with_body(
        "
Body:
  $schema: http://json-schema.org/draft-04/schema#
  properties:
    bounded: { type: number, minimum: 0, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false }
    list: { type: array }
    pair: { type: array, items: [{ type: string }] }
    sloppy: { type: String, required: true, minLength: '3', maxLength: 9.0, maxItems: n/a, default: null }
    ahead: { type: string, pattern: '^(?=a)', maxLength: 9 }
    dangling: { $ref: '#/components/schemas/Gone' }",
    ));
    assert_acceptable(&report["tools"][0]);
    let expected = json!({
        "bounded": { "type": "number", "exclusiveMinimum": 0, "maximum": 5 },
        "list": { "type": "array", "items": {} },
        "pair": { "type": "array", "prefixItems": [{ "type": "string" }], "items": {} },
        "sloppy": { "type": "string", "minLength": 3, "maxLength": 9 },
        "ahead": { "type": "string", "maxLength": 9 },
        "dangling": {},
    });
    assert_eq!(report["tools"][0]["inputSchema"]["properties"], expected);
    let warnings = report["warnings"].to_string();
    assert!(warnings.contains("^(?=a)") && warnings.contains("#/components/schemas/Gone"), "{warnings}");
}

#[test]
pub fn schemas_that_multiply_or_run_deep_are_cut_to_a_tool_that_clients_accept() {
    let chain = |links: usize, link: &dyn Fn(String) -> String| -> String {
        let next = |at| format!("{{ $ref: '#/components/schemas/S{at}' }}");
        (0..links)
            .map(|at| format!("\nS{at}: {}", link(next(at + 1))))
            .chain([format!("\nBody: {}", next(0))])
            .collect()
    };
    let wide: Vec<String> = (0..4000).map(|at| format!("property_number_{at}: {{ type: string }}")).collect();
    for schemas in [
        chain(60, &|next| format!("{{ properties: {{ a: {next}, b: {next}, c: {next} }} }}")),
        chain(60, &|next| format!("{{ oneOf: [{next}, {next}], anyOf: [{next}, {next}] }}")),
        chain(2000, &|next| format!("{{ allOf: [{next}, {next}] }}")),
        chain(2000, &|next| format!("{{ type: array, items: {next} }}")),
        format!("\nBody: {{ properties: {{ {} }} }}", wide.join(", ")),
    ] {
        let report = inspect(&with_body(&schemas));
        assert_acceptable(&report["tools"][0]);
        assert_ne!(report["warnings"], json!([]));
    }
}

#[tokio::test]
async fn a_pattern_is_listed_and_checked_without_its_needless_escapes() {
    let api = serve("\nBody: { properties: { tag: { type: string, pattern: '^\\<a\\>$' } } }").await;
    assert_eq!(api.schema("send").await["properties"]["tag"]["pattern"], "^<a>$");
    assert_arrives(&api, json!({ "tag": "<a>" })).await;
    api.refuse("send", json!({ "tag": "a" })).await;
}

#[tokio::test]
async fn unquoted_versions_in_an_enum_of_strings_are_not_refused() {
    let api = serve("\nBody: { properties: { version: { type: string, enum: [1.9, 1.10] } } }").await;
    assert_arrives(&api, json!({ "version": "1.10" })).await;
}

#[test]
fn an_xml_body_is_outlined_in_its_description() {
    let description = with_body(
        "
Body:
  properties:
    id: { type: integer, xml: { attribute: true } }
    owner: { xml: { name: Owner }, properties: { name: { type: string } } }
    tags: { type: array, xml: { wrapped: true }, items: { type: string, xml: { name: tag } } }
    note: { type: array, items: { type: string } }",
    );
    let report = inspect(&description.replace("application/json", "application/xml"));
    assert_eq!(
        report["tools"][0]["inputSchema"]["properties"]["body"]["description"],
        "The request's body, as application/xml: \
         <Body id=\"…\"><Owner><name>…</name></Owner><tags><tag>…</tag></tags><note>…</note></Body>"
    );
}

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{detecting, masker, redacting, strings};
use crate::catalog::output_schema;
use crate::masking::{Masker, Pattern, Selection};

fn mask(masker: &Masker, result: &Value) -> Value {
    serde_json::from_str(&masker.mask_result(&result.to_string()).text).unwrap()
}

#[test]
fn every_part_of_a_result_is_masked() {
    let result = |email: &str| {
        json!({
            "content": [
                { "type": "text", "text": json!({ "type": email }).to_string() },
                { "type": "resource", "resource": { "uri": format!("mailto:{email}"), "text": email } },
                { "type": "resource", "resource": { "blob": STANDARD.encode(format!("to,{email}")) } },
                { "type": "resource_link", "name": email, "description": email },
                { "data": email, "type": "future", "blob": json!([email]).to_string().replace('@', r"\u0040") },
            ],
            "structuredContent": { "type": email, "content": [{ "type": "image", "data": email }] },
            "messages": [{ "role": "user", "content": { "type": "text", "text": email } }],
            "error": { "code": -32000, "message": email, "data": { "code": email } },
            "_meta": { "by": email },
            "unknown": { "mimeType": email },
        })
    };
    assert_eq!(mask(&masker(&["email"]), &result("jo@example.com")), result("[REDACTED:email]"));
}

#[test]
fn protocol_fields_and_media_are_left_alone() {
    let patterns = vec![Pattern { name: "any".into(), regex: ".+".into() }];
    let result = json!({
        "content": [
            { "data": "AAAA", "type": "image", "mimeType": "image/png", "annotations": { "priority": 1 } },
            { "type": "audio", "data": "AAAA" },
            { "type": "resource", "resource": { "blob": STANDARD.encode(b"\xff\xd8binary") } },
        ],
        "isError": false,
        "requestState": "state",
    });
    assert_eq!(mask(&redacting(&Selection { patterns, ..Selection::default() }), &result), result);
}

#[test]
fn a_text_blob_that_is_not_utf8_is_still_masked() {
    let result =
        |bytes: &[u8]| json!({ "contents": [{ "blob": STANDARD.encode(bytes), "mimeType": "text/csv" }] });
    let masked = mask(&masker(&["email"]), &result(b"Ren\xe9,jo@example.com"));
    assert_eq!(masked, result("Ren\u{fffd},[REDACTED:email]".as_bytes()));
}

#[test]
fn field_rules_mean_the_data_and_not_the_envelope() {
    let masker =
        redacting(&Selection { fields: strings(&["$.name", "text", "type"]), ..Selection::default() });
    let result = |name: &str| {
        json!({
            "content": [{ "type": "text", "text": json!({ "name": name, "id": 1 }).to_string() }],
            "structuredContent": { "name": name, "type": name },
        })
    };
    assert_eq!(mask(&masker, &result("Jo")), result("[REDACTED:field]"));
}

#[test]
fn masked_structured_content_fits_the_widened_schema() {
    let mut schema = json!({
        "type": "object",
        "required": ["card", "pattern"],
        "properties": {
            "card": { "$ref": "#/$defs/card" },
            "pattern": { "type": "array", "uniqueItems": true, "items": { "type": "string", "pattern": "@" } },
            "plan": { "oneOf": [{ "const": "free" }, { "type": "string", "maxLength": 3 }] },
        },
        "$defs": { "card": { "type": "integer", "minimum": 1 } },
    });
    let content = json!({ "card": 4111111111111111_u64, "pattern": ["a@b.co", "c@d.co"], "plan": "free" });
    let masker = redacting(&Selection { fields: strings(&["plan"]), ..detecting(&["pii"]) });
    let masked = &mask(&masker, &json!({ "structuredContent": content }))["structuredContent"];
    assert!(jsonschema::is_valid(&schema, &content) && !jsonschema::is_valid(&schema, masked));

    output_schema::widen(&mut schema);
    assert!(jsonschema::is_valid(&schema, &content) && jsonschema::is_valid(&schema, masked));
    assert!(!jsonschema::is_valid(&schema, &json!({ "card": 1, "pattern": "not a list" })));
}

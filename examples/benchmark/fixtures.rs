//! What is sent and served: a description, payloads and tokens. All of it is seeded, and varied.

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

pub const ISSUER: &str = "https://idp.example.com";
pub const AUDIENCE: &str = "https://tools.example.com/mcp";
/// Different records, and different users.
pub const VARIANTS: usize = 200;

const KEY_ID: &str = "benchmark";
const WORDS: [&str; 16] = [
    "delivery",
    "invoice",
    "warehouse",
    "the",
    "customer",
    "asked",
    "for",
    "second",
    "pallet",
    "was",
    "signed",
    "Zürich",
    "before",
    "noon",
    "returned",
    "label",
];

pub struct Issuer {
    key: EncodingKey,
    pub jwks: Value,
}

impl Issuer {
    pub fn new() -> anyhow::Result<Self> {
        let key = EncodingKey::from_ec_der(
            EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING)?.to_pkcs8v1()?.as_ref(),
        );
        let mut public = Jwk::from_encoding_key(&key, Algorithm::ES256)?;
        public.common.key_id = Some(KEY_ID.into());
        Ok(Self { jwks: json!({ "keys": [public] }), key })
    }

    pub fn token(&self, user: usize, role: &str) -> anyhow::Result<String> {
        let expires = jsonwebtoken::get_current_timestamp() + 24 * 60 * 60;
        let claims = json!({ "iss": ISSUER, "aud": AUDIENCE, "sub": format!("user-{user}"), "exp": expires, "roles": [role] });
        self.sign(&Header { kid: Some(KEY_ID.into()), ..Header::new(Algorithm::ES256) }, &claims)
    }

    pub fn sign(&self, header: &Header, claims: &Value) -> anyhow::Result<String> {
        Ok(jsonwebtoken::encode(header, claims, &self.key)?)
    }
}

/// What only the reply about this record holds.
pub fn marker(id: usize) -> String {
    format!("order-{id}-end")
}

/// An order of about `bytes`, with the ids, dates, prices, addresses and prose of a real API.
pub fn order(id: usize, bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(id as u64);
    let mut lines = Vec::new();
    let mut length = 170;
    while length < bytes {
        let line = json!({
            "id": uuid::Builder::from_random_bytes(random.u128(..).to_le_bytes()).into_uuid().to_string(),
            "sku": format!("SKU-{}", random.u32(10_000..100_000)),
            "quantity": random.u8(1..20),
            "price": f64::from(random.u32(100..100_000)) / 100.0,
            "updatedAt": format!("2026-{:02}-{:02}T{:02}:15:00Z", random.u8(1..13), random.u8(1..29), random.u8(..24)),
            "note": (0..random.usize(4..12)).map(|_| WORDS[random.usize(..WORDS.len())]).collect::<Vec<_>>().join(" "),
        });
        length += line.to_string().len() + 1;
        lines.push(line);
    }
    let customer = json!({ "id": random.u64(1 << 30..1 << 40), "email": format!("buyer{id}@example.com") });
    json!({ "reference": marker(id), "customer": customer, "lines": lines }).to_string()
}

/// A description of `tools` operations: those that are called, and others of the usual shapes.
pub fn description(tools: usize) -> Value {
    let id = json!({ "name": "id", "in": "path", "required": true, "schema": { "type": "integer", "minimum": 0 } });
    let view = json!({ "name": "view", "in": "query", "description": "How much to return.", "schema": { "type": "string", "enum": ["brief", "full"] } });
    let operation = |name: &str, has_body: bool| {
        let mut operation = json!({
            "operationId": name,
            "summary": format!("Runs {name} on one record of the order system, and returns it with its lines."),
            "parameters": [id, view],
            "responses": { "200": { "description": "The record." } },
        });
        if has_body {
            operation["requestBody"]["content"]["application/json"]["schema"] =
                json!({ "$ref": "#/components/schemas/Change" });
        }
        operation
    };
    let mut paths = json!({
        "/orders/{id}": {
            "get": operation("getOrder", false),
            "post": operation("changeOrder", true),
            "delete": operation("deleteOrder", false),
        },
        "/archives/{id}": { "get": operation("getArchive", false) },
    });
    for index in 4..tools {
        let (method, verb) =
            [("get", "get"), ("put", "update"), ("get", "list"), ("delete", "delete")][index % 4];
        paths[format!("/things{index}/{{id}}")][method] =
            operation(&format!("{verb}Thing{index}"), method == "put");
    }
    let change = json!({ "type": "object", "properties": {
        "note": { "type": "string", "maxLength": 500, "description": "Why the record is changed." },
        "amount": { "type": "number", "minimum": 0 },
        "tags": { "type": "array", "items": { "type": "string" } },
    } });
    json!({ "openapi": "3.0.3", "info": { "title": "Orders", "version": "1" }, "paths": paths, "components": { "schemas": { "Change": change } } })
}

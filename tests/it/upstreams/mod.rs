//! The tokens that resources are sent.

mod accounts;
mod discovery;
mod dpop;
pub mod exchange;
mod outside;
mod peers;
pub mod service;

use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, Validation, dangerous};
use serde_json::{Value, json};

use crate::support::{Answer, Received, Reply, Setup, Toolgate, http_client};

const ROLES: &str = r#"
[[roles]]
name = "finance"
scopes = ["expenses:read", "expenses:write", "payroll:read"]
"#;
const FINANCE: &[&str] = &["member", "finance"];

/// `list` needs one scope, `create` two, and `ping` none.
fn description() -> Value {
    let operation =
        |id: &str, scopes: &[&str]| json!({ "operationId": id, "security": [{ "oauth": scopes }] });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Expenses", "version": "1" },
        "components": { "securitySchemes": { "oauth": { "type": "oauth2", "flows": {} } } },
        "paths": {
            "/ping": { "get": operation("ping", &[]) },
            "/expenses": {
                "get": operation("list", &["expenses:read"]),
                "post": operation("create", &["expenses:write", "expenses:read"]),
            },
        },
    })
}

/// An entry of the config file, with `settings` as its last lines.
fn resource(name: &str, base_url: &str, settings: &str) -> String {
    format!(
        "[[resources]]\nname = '{name}'\nkind = 'openapi'\nspec = 'api.json'\nbase_url = '{base_url}'\n{settings}\n"
    )
}

fn setup(config: &str) -> Setup {
    Setup::new(&format!("{config}{ROLES}")).file("api.json", description().to_string())
}

/// Registers an OpenAPI resource through the API and imports the description. Returns its path.
async fn register(api: &crate::support::Api, mut resource: Value) -> String {
    resource["kind"] = "openapi".into();
    let path = format!("/api/resources/{}", api.post("/api/resources", resource).await.id());
    api.post(&format!("{path}/import-tools"), json!({ "specText": description().to_string() })).await.ok();
    path
}

fn token_in(request: &Received) -> String {
    request.header("authorization").and_then(|header| header.split_once(' ')).expect("a token").1.to_owned()
}

fn claims_of(jwt: &str) -> Value {
    dangerous::insecure_decode_claims(jwt).unwrap()
}

/// The claims of a token that Toolgate's published keys verify for this audience.
async fn verify(toolgate: &Toolgate, token: &str, audience: &str) -> Option<Value> {
    let keys = Answer::of(http_client().get(format!("{}/.well-known/jwks.json", toolgate.url))).await.ok();
    let keys: JwkSet = serde_json::from_value(keys).unwrap();
    let key = keys.find(&jsonwebtoken::decode_header(token).unwrap().kid.unwrap()).unwrap();
    let mut validation = Validation::new(Algorithm::ES256);
    validation.set_issuer(&[&toolgate.url]);
    validation.set_audience(&[audience]);
    Some(jsonwebtoken::decode(token, &DecodingKey::from_jwk(key).unwrap(), &validation).ok()?.claims)
}

fn form_of(request: &Received) -> Value {
    url::form_urlencoded::parse(&request.body).collect()
}

/// The URL of the server that received `request`.
fn origin_of(request: &Received) -> String {
    format!("http://{}", request.header("host").unwrap())
}

fn oauth_error(code: &str) -> Reply {
    Reply::json(json!({ "error": code })).status(400)
}

fn ok() -> Reply {
    Reply::json(json!({ "ok": true }))
}

/// An MCP server of the current revision, with the one tool `search`.
fn mcp_server(request: &Received) -> Reply {
    let message = request.json();
    let mut result = match message["method"].as_str().unwrap_or_default() {
        "server/discover" => {
            json!({ "supportedVersions": [crate::support::MODERN], "capabilities": { "tools": {} } })
        }
        "tools/list" => json!({ "tools": [{ "name": "search", "inputSchema": { "type": "object" } }] }),
        _ => json!({ "content": [{ "type": "text", "text": "found" }] }),
    };
    result["resultType"] = "complete".into();
    Reply::json(json!({ "jsonrpc": "2.0", "id": message["id"], "result": result }))
}

/// Whether any file in the data folder holds `secret` as it is.
fn is_on_disk(setup: &Setup, secret: &str) -> bool {
    let mut files =
        std::fs::read_dir(setup.path("data")).unwrap().flat_map(|file| std::fs::read(file.unwrap().path()));
    files.any(|bytes| memchr::memmem::find(&bytes, secret.as_bytes()).is_some())
}

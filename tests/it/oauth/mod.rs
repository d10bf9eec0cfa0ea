//! The built-in authorization server, as MCP clients meet it.

mod authorization;
mod configured;
mod discovery;
pub mod documents;
pub mod dpop;
mod peers;
pub mod registration;
mod revocation;
pub mod tokens;

use std::collections::BTreeMap;
use std::ops::Deref;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use toolgate::store::sha256;
use url::Url;

use crate::support::{Answer, Browser, Setup, Toolgate, Upstream, http_client};

const CALLBACK: &str = "http://127.0.0.1:7777/callback";
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const SECRET: &str = "0123456789abcdef0123456789abcdef";
const ASSERTION_TYPE: (&str, &str) =
    ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
const ALL_TOOLS: [&str; 3] = ["expenses_create", "expenses_list", "notes_read"];

type Fields<'a> = &'a [(&'a str, &'a str)];

/// A server with one tool that needs no scope and two that do, and Ada, who is signed in and may use all three.
struct World {
    toolgate: Toolgate,
    ada: Browser,
    upstream: Upstream,
}

impl Deref for World {
    type Target = Toolgate;

    fn deref(&self) -> &Toolgate {
        &self.toolgate
    }
}

impl World {
    /// `config` comes first in the file.
    async fn start(config: &str) -> Self {
        let upstream = Upstream::start();
        let config = format!(
            r#"{config}
            [[roles]]
            name = "finance"
            scopes = ["expenses:read", "expenses:write"]

            [[resources]]
            name = "notes"
            kind = "openapi"
            spec = "notes.json"
            base_url = "{url}"
            auth = "none"

            [[resources]]
            name = "expenses"
            kind = "openapi"
            spec = "expenses.json"
            base_url = "{url}"
            auth = "exchange"

            [[toolsets]]
            name = "reading"
            tools = ["notes_read"]

            [[toolsets]]
            name = "money"
            tools = ["expenses_*"]"#,
            url = upstream.url
        );
        let scoped = |id: &str, scope: &str| json!({ "operationId": id, "security": [{ "oauth": [scope] }] });
        let describe = |operations: Value| {
            let schemes = json!({ "oauth": { "type": "oauth2", "flows": {} } });
            json!({ "openapi": "3.1.0", "paths": { "/items": operations }, "components": { "securitySchemes": schemes } })
        };
        let expenses =
            json!({ "get": scoped("list", "expenses:read"), "post": scoped("create", "expenses:write") });
        let setup = Setup::new(&config)
            .file("notes.json", describe(json!({ "get": { "operationId": "read" } })).to_string())
            .file("expenses.json", describe(expenses).to_string());
        let toolgate = setup.start().await;
        Self { ada: toolgate.person("ada", &["member", "finance"]).await, toolgate, upstream }
    }

    async fn get(&self, path: &str) -> Answer {
        Answer::of(http_client().get(format!("{}{path}", self.url))).await
    }

    fn form(&self, path: &str, fields: Fields<'_>) -> RequestBuilder {
        let request = http_client().post(format!("{}{path}", self.url));
        request.header("content-type", "application/x-www-form-urlencoded").body(encode(fields, &[]))
    }

    fn registration(&self, metadata: Value) -> RequestBuilder {
        let request = http_client().post(format!("{}/oauth/register", self.url));
        request.header("content-type", "application/json").body(metadata.to_string())
    }

    /// A public client that has just registered.
    async fn register(&self) -> Client<'_> {
        self.register_with(json!({})).await
    }

    async fn register_with(&self, changes: Value) -> Client<'_> {
        let usual = json!({ "client_name": "Test App", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none" });
        self.client(text(&Answer::of(self.registration(changed(usual, changes))).await.ok()["client_id"]))
    }

    fn client(&self, id: &str) -> Client<'_> {
        Client { world: self, id: id.to_owned() }
    }

    /// The status of a request to `/mcp` with this access token.
    async fn status(&self, tokens: &Value) -> u16 {
        Answer::of(self.mcp(access(tokens)).request("tools/list", json!({}))).await.status
    }

    async fn tools(&self, tokens: &Value) -> Vec<String> {
        self.mcp(access(tokens)).tool_names().await
    }

    /// What is on record about one client, as `action` or `action: outcome`.
    fn story_of(&self, client: &Client<'_>) -> Vec<String> {
        let describe = |activity: &Value| match text(&activity["outcome"]) {
            "ok" => text(&activity["action"]).to_owned(),
            outcome => format!("{}: {outcome}", text(&activity["action"])),
        };
        self.activities(&[]).iter().filter(|activity| activity["client"] == client.id).map(describe).collect()
    }
}

/// In each method, `changes` replace the usual fields. An empty value is as good as none.
struct Client<'a> {
    world: &'a World,
    id: String,
}

impl Client<'_> {
    fn authorize_path(&self, changes: Fields<'_>) -> String {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", CALLBACK),
            ("state", "a b&c"),
            ("code_challenge", &digest(VERIFIER)),
            ("code_challenge_method", "S256"),
        ];
        format!("/oauth/authorize?{}", encode(&usual, changes))
    }

    /// What Ada's browser gets when the client sends her to sign in.
    async fn ask(&self, changes: Fields<'_>) -> Answer {
        self.world.ada.get(&self.authorize_path(changes)).await
    }

    /// Ada allows it, unless she is not asked.
    async fn code(&self, changes: Fields<'_>) -> String {
        let mut answer = self.ask(changes).await;
        if answer.status == 200 {
            answer =
                self.world.ada.submit(&answer, &self.authorize_path(changes), &[("decision", "allow")]).await;
        }
        returned(&answer).remove("code").unwrap_or_else(|| panic!("no code in {}", answer.location()))
    }

    fn post(&self, path: &str, usual: Fields<'_>, changes: Fields<'_>) -> RequestBuilder {
        let usual = [&[("client_id", self.id.as_str())], usual].concat();
        self.world.form(path, &[]).body(encode(&usual, changes))
    }

    fn redemption(&self, code: &str, changes: Fields<'_>) -> RequestBuilder {
        let usual = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", CALLBACK),
        ];
        self.post("/oauth/token", &usual, changes)
    }

    fn refreshment(&self, tokens: &Value, changes: Fields<'_>) -> RequestBuilder {
        let usual = [("grant_type", "refresh_token"), ("refresh_token", text(&tokens["refresh_token"]))];
        self.post("/oauth/token", &usual, changes)
    }

    async fn redeem(&self, code: &str, changes: Fields<'_>) -> Answer {
        Answer::of(self.redemption(code, changes)).await
    }

    async fn refresh(&self, tokens: &Value, changes: Fields<'_>) -> Answer {
        Answer::of(self.refreshment(tokens, changes)).await
    }

    /// The whole flow, with `changes` in both of its requests. Returns the tokens.
    async fn sign_in(&self, changes: Fields<'_>) -> Value {
        self.redeem(&self.code(changes).await, changes).await.ok()
    }
}

impl Answer {
    /// The description of an OAuth error that must have this code.
    #[track_caller]
    fn refusal(&self, code: &str) -> &str {
        assert!(self.status >= 400 && self.body["error"] == code, "{}: {}", self.status, self.text);
        text(&self.body["error_description"])
    }

    /// The text of an error page, which must send the browser nowhere.
    #[track_caller]
    fn dead_end(&self) -> String {
        assert!(self.status >= 400 && self.header("location").is_empty(), "{}: {}", self.status, self.text);
        self.html()
    }
}

/// The parameters that a redirect takes back to the client.
#[track_caller]
fn returned(answer: &Answer) -> BTreeMap<String, String> {
    Url::parse(answer.location()).unwrap().query_pairs().into_owned().collect()
}

fn encode(usual: Fields<'_>, changes: Fields<'_>) -> String {
    serde_urlencoded::to_string(BTreeMap::from_iter(usual.iter().chain(changes).copied())).unwrap()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

fn access(tokens: &Value) -> &str {
    text(&tokens["access_token"])
}

fn claims(tokens: &Value) -> Value {
    jsonwebtoken::dangerous::insecure_decode_claims(access(tokens)).unwrap()
}

fn digest(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(sha256(text))
}

fn now() -> i64 {
    chrono::Utc::now().timestamp()
}

/// `value` with the fields of `changes`.
fn changed(mut value: Value, changes: Value) -> Value {
    toolgate::json::patch(value.as_object_mut().unwrap(), changes.as_object().unwrap().clone());
    value
}

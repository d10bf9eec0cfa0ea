//! A service at which people have accounts: an authorization server and an API or MCP server in one.

use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use parking_lot::{Mutex, MutexGuard};
use serde_json::json;
use toolgate::store::sha256;
use url::Url;

use super::*;
use crate::support::{Browser, Upstream};

pub struct Service {
    upstream: Upstream,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    /// Metadata by path.
    pub documents: HashMap<String, Value>,
    pub challenge: String,
    pub clients: HashSet<String>,
    pub access_tokens: HashSet<String>,
    /// Each works once.
    pub refresh_tokens: HashSet<String>,
    /// Laid over every answer that grants a token.
    pub grant: Value,
    /// It answers with forms, and reports errors with the status 200.
    pub is_like_github: bool,
    pub refresh_delay: Duration,
    codes: HashMap<String, Value>,
    serial: u32,
}

pub const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";
pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";

impl Deref for Service {
    type Target = Upstream;

    fn deref(&self) -> &Upstream {
        &self.upstream
    }
}

impl Service {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State { challenge: "Bearer".into(), ..State::default() }));
        let shared = state.clone();
        let service =
            Self { upstream: Upstream::answering(move |request| shared.lock().answer(request)), state };
        let url = &service.url;
        let server = json!({
            "issuer": url,
            "authorization_endpoint": format!("{url}/authorize"),
            "token_endpoint": format!("{url}/token"),
            "registration_endpoint": format!("{url}/register"),
            "revocation_endpoint": format!("{url}/revoke"),
            "code_challenge_methods_supported": ["S256"],
            "authorization_response_iss_parameter_supported": true,
        });
        let resource = json!({ "resource": url, "authorization_servers": [url] });
        service.state().documents =
            [(SERVER_METADATA.into(), server), (RESOURCE_METADATA.into(), resource)].into();
        service
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn set_metadata(&self, field: &str, value: Value) {
        self.state().documents.get_mut(SERVER_METADATA).unwrap()[field] = value;
    }

    pub fn requests_to(&self, path: &str) -> Vec<Received> {
        self.received().into_iter().filter(|request| request.target == path).collect()
    }

    pub fn refreshes(&self) -> usize {
        self.requests_to("/token")
            .iter()
            .filter(|request| form_of(request)["grant_type"] == "refresh_token")
            .count()
    }

    /// The person agrees at `authorize`. Returns the path and query that their browser is sent back to.
    pub fn approve(&self, authorize: &str) -> String {
        let asked = query_of(authorize);
        let mut back = Url::parse(asked["redirect_uri"].as_str().unwrap()).unwrap();
        let code = self.state().next("code");
        back.query_pairs_mut().extend_pairs([
            ("code", &*code),
            ("state", asked["state"].as_str().unwrap()),
            ("iss", &self.url),
        ]);
        self.state().codes.insert(code, asked);
        back[url::Position::BeforePath..].to_owned()
    }

    /// Follows a link from start to end, and returns the last page.
    pub async fn connect(&self, browser: &Browser, link: &str) -> Answer {
        browser.visit(&self.approve(browser.fill(link, &[]).await.location())).await
    }
}

pub fn query_of(url: &str) -> Value {
    Url::parse(url).unwrap().query_pairs().collect()
}

/// The path and query of the link to the first resource at which this person can connect an account.
pub async fn link_on_account_page(browser: &Browser) -> String {
    let page = browser.get("/account").await.html();
    let form = regex::Regex::new(r#"action="(/connect/[^"]+)">\s*<button name="for" value="(\w+)""#).unwrap();
    let (_, [path, pseudonym]) =
        form.captures(&page).unwrap_or_else(|| panic!("no link in {page}")).extract();
    format!("{path}?for={pseudonym}")
}

impl State {
    fn answer(&mut self, request: &Received) -> Reply {
        match request.target.as_str() {
            path if path.contains("/.well-known/") || self.documents.contains_key(path) => {
                self.documents.get(path).map_or(Reply::empty(404), |document| Reply::json(document.clone()))
            }
            "/register" => {
                let id = self.next("client");
                self.clients.insert(id.clone());
                Reply::json(json!({ "client_id": id, "client_secret": "registered-secret", "token_endpoint_auth_method": "client_secret_post" })).status(201)
            }
            "/token" => self.token(&form_of(request)),
            "/revoke" => Reply::empty(200),
            _ if request.header("authorization").is_none()
                || !self.access_tokens.contains(&token_in(request)) =>
            {
                Reply::empty(401).header("www-authenticate", &self.challenge)
            }
            "/mcp" => mcp_server(request),
            "/openapi.json" => Reply::json(description()),
            _ => Reply::json(json!({ "echo": token_in(request) })),
        }
    }

    fn token(&mut self, form: &Value) -> Reply {
        let text = |field: &str| form[field].as_str().unwrap_or_default();
        let is_refresh = form["grant_type"] == "refresh_token";
        let matches = |asked: Value| {
            asked["code_challenge"] == BASE64_URL_SAFE_NO_PAD.encode(sha256(text("code_verifier")))
                && ["client_id", "redirect_uri", "resource"].iter().all(|field| asked[field] == form[field])
        };
        let answer = if !self.clients.contains(text("client_id")) {
            json!({ "error": "invalid_client" })
        } else if self.refresh_tokens.remove(text("refresh_token"))
            || self.codes.remove(text("code")).is_some_and(matches)
        {
            self.issue()
        } else {
            json!({ "error": if self.is_like_github && is_refresh { "bad_refresh_token" } else { "invalid_grant" } })
        };
        let reply = match self.is_like_github {
            true => Reply::new(
                "application/x-www-form-urlencoded; charset=utf-8",
                serde_urlencoded::to_string(answer).unwrap(),
            ),
            false => Reply::json(answer.clone()).status(if answer["error"].is_null() { 200 } else { 400 }),
        };
        reply.after(if is_refresh { self.refresh_delay } else { Duration::ZERO })
    }

    fn issue(&mut self) -> Value {
        let (access, refresh) = (self.next("access-token"), self.next("refresh-token"));
        let mut answer = json!({ "access_token": access, "refresh_token": refresh, "token_type": "bearer" });
        toolgate::json::patch(
            answer.as_object_mut().unwrap(),
            self.grant.as_object().cloned().unwrap_or_default(),
        );
        self.access_tokens.insert(access);
        self.refresh_tokens.insert(refresh);
        answer
    }

    fn next(&mut self, kind: &str) -> String {
        self.serial += 1;
        format!("{kind}-{}", self.serial)
    }
}

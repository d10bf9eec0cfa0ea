//! People: signing in, accounts, roles, tenants, tokens, outside issuers and identity providers.

mod chromium;
mod escalation;
mod federation;
pub mod issuers;
pub mod keys;
mod links;
mod oidc_provider;
mod routes;
pub mod sign_in;
mod step_up;
mod tokens;
pub mod totp;

use regex::Regex;
use serde_json::{Value, json};

use crate::support::{Answer, Api, Browser, Toolgate};

/// The path of the user with this name.
async fn user_path(admin: &Api, name: &str) -> String {
    admin.path_of("/api/users", name).await
}

fn api_in(toolgate: &Toolgate, tenant: &str, name: &str, roles: &[&str]) -> Api {
    toolgate.api(&toolgate.token_with(name, roles, &["--api", "--tenant", tenant]))
}

/// The status with which `/mcp` answers this token.
async fn mcp_status(toolgate: &Toolgate, token: &str) -> u16 {
    Answer::of(toolgate.mcp(token).request("tools/list", json!({}))).await.status
}

async fn me(browser: &Browser) -> Value {
    browser.get("/api/me").await.ok()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// What the first group of `pattern` matches in a page.
#[track_caller]
fn find(page: &Answer, pattern: &str) -> String {
    let html = page.html();
    Regex::new(pattern).unwrap().captures(&html).unwrap_or_else(|| panic!("no {pattern} in {html}"))[1]
        .to_owned()
}

/// What a page with this status says went wrong.
#[track_caller]
fn complaint(page: &Answer, status: u16) -> String {
    assert_eq!(page.status, status, "{}", page.text);
    find(page, r#"(?s)</h1>.*?<p class="(?:notice problem|muted)"[^>]*>([^<]*)"#)
}

/// The latest setup link that the server has printed.
fn setup_link(toolgate: &Toolgate) -> Option<String> {
    toolgate.log().split_whitespace().rfind(|word| word.contains("/setup/")).map(str::to_owned)
}

/// The token of a new OAuth client that acts as this service account.
async fn client_token(toolgate: &Toolgate, admin: &Api, name: &str, account: &str, scope: &str) -> String {
    let secret = "0123456789abcdef".repeat(2);
    admin
        .post("/api/oauth-clients", json!({ "name": name, "serviceAccount": account, "secret": secret }))
        .await
        .ok();
    let form = [
        ("grant_type", "client_credentials"),
        ("client_id", name),
        ("client_secret", &secret),
        ("scope", scope),
    ];
    text(&toolgate.browser().post("/oauth/token", &form).await.ok()["access_token"]).to_owned()
}

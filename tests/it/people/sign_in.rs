//! Signing in with a password, and the session that follows.

use reqwest::Method;
use serde_json::json;

use super::{complaint, me, user_path};
use crate::support::{Answer, PASSWORD, Toolgate, http_client};

#[tokio::test]
async fn signing_in_leads_back_to_the_page_that_asked_and_never_to_another_site() {
    let toolgate = Toolgate::start("").await;
    toolgate.person("ada", &["member"]).await;
    let browser = toolgate.browser();

    let asked = browser.get("/account?tab=1").await;
    assert_eq!(asked.location(), "/sign-in?next=%2Faccount%3Ftab%3D1");
    let answer = browser.fill(asked.location(), &[("name", " Ada "), ("password", PASSWORD)]).await;
    assert_eq!(answer.location(), "/account?tab=1");
    assert!(browser.visit("/account").await.html().contains(&format!("toolgate {}/mcp", toolgate.url)));

    for next in
        ["https://evil.example", "//evil.example", "/\\evil.example", "/\t/evil.example", "javascript:1"]
    {
        let answer =
            browser.fill("/sign-in", &[("name", "ada"), ("password", PASSWORD), ("next", next)]).await;
        assert_eq!(answer.location(), "/", "{next}");
    }
}

#[tokio::test]
pub async fn refusals_and_throttling_are_the_same_whoever_exists() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    for name in ["ada", "gone", "bystander"] {
        toolgate.person(name, &["member"]).await;
    }
    admin.put(&user_path(&admin, "gone").await, json!({ "disabled": true })).await.ok();
    let browser = toolgate.browser();

    for (name, password) in
        [("ada", "not the password"), ("gone", PASSWORD), ("admin", ""), ("hunter2", PASSWORD)]
    {
        for _ in 0..10 {
            assert_eq!(
                complaint(&browser.sign_in(name, password).await, 403),
                "The name or the password is wrong."
            );
        }
        assert!(
            complaint(&browser.sign_in(&name.to_uppercase(), PASSWORD).await, 429)
                .starts_with("Too many attempts")
        );
    }

    browser.sign_in("bystander", PASSWORD).await.location();
    let refusals = toolgate.activities(&["--kind", "sign_in", "--outcome", "denied"]);
    let users: Vec<_> = refusals.iter().step_by(10).map(|refusal| &refusal["user"]).collect();
    assert_eq!(users, ["ada", "gone", "admin", "(unknown)"]);
    assert_eq!(refusals[0]["ip"], "127.0.0.1");
    let record = toolgate.output(&["activities"]) + &toolgate.log();
    assert!(!record.contains("hunter2") && !record.contains(PASSWORD));
}

#[tokio::test]
async fn people_of_the_same_name_sign_in_to_their_own_tenants() {
    let toolgate = Toolgate::start("").await;
    toolgate.person("ada", &["member"]).await;
    toolgate.person_in("acme", "ada", &["admin"]).await;
    let browser = toolgate.browser();

    browser.fill("/sign-in?tenant=acme", &[("name", "ada"), ("password", PASSWORD)]).await.location();

    assert_eq!(me(&browser).await["tenant"], "acme");
}

#[tokio::test]
async fn pages_escape_what_they_show_and_cannot_be_framed_or_cached() {
    let toolgate = Toolgate::start("").await;
    let browser = toolgate.person("<script>alert(1)</script>", &["member"]).await;

    for page in
        [browser.get("/account").await, toolgate.browser().get("/sign-in?name=%22%3E%3Cscript%3E").await]
    {
        assert!(page.text.contains("&lt;script&gt;") && !page.text.contains("<script"));
        let policy = page.header("content-security-policy");
        assert!(policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
        assert_eq!(page.header("cache-control"), "no-store");
    }
}

#[tokio::test]
async fn behind_https_the_cookies_are_secure_and_bound_to_the_host() {
    let toolgate = Toolgate::start("public_url = 'https://tools.example.com'").await;
    toolgate.person("ada", &["member"]).await;

    let answer = toolgate.browser().sign_in("ada", PASSWORD).await;

    let cookie = answer.header("set-cookie");
    assert!(cookie.starts_with("__Host-toolgate_session="));
    assert!(["HttpOnly", "SameSite=Lax", "Secure"].iter().all(|flag| cookie.contains(flag)), "{cookie}");
}

#[tokio::test]
async fn a_form_works_only_with_its_own_browsers_csrf_token() {
    let toolgate = Toolgate::start("").await;
    let (ada, eve) = (toolgate.person("ada", &["member"]).await, toolgate.person("eve", &["member"]).await);
    let credentials = [("name", "eve"), ("password", PASSWORD)];

    assert_eq!(ada.post("/sign-out", &[]).await.status, 403);
    assert_eq!(ada.submit(&eve.get("/account").await, "/sign-out", &[]).await.status, 403);
    assert_eq!(ada.post("/sign-in", &credentials).await.status, 403);
    assert_eq!(ada.submit(&eve.get("/sign-in").await, "/sign-in", &credentials).await.status, 403);
    assert_eq!(me(&ada).await["name"], "ada");
}

#[tokio::test]
async fn the_cookie_is_good_at_the_api_with_a_csrf_header_and_never_at_mcp() {
    let toolgate = Toolgate::start("").await;
    let browser = toolgate.person("ada", &["admin"]).await;
    let csrf = browser.get("/api/me").await.header("x-csrf-token").to_owned();
    let create = || browser.request(Method::POST, "/api/roles").body(r#"{"name": "finance"}"#);

    browser.send(create()).await.problem(403);
    browser.send(create().header("x-csrf-token", "0".repeat(64))).await.problem(403);
    browser
        .send(create().header("x-csrf-token", &csrf).header("origin", "https://evil.example"))
        .await
        .problem(403);
    browser.send(create().header("x-csrf-token", &csrf).bearer_auth("tg_wrong")).await.problem(401);
    browser.send(create().header("x-csrf-token", &csrf)).await.ok();

    let list = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }).to_string();
    let request = browser.request(Method::POST, "/mcp").header("content-type", "application/json");
    assert_eq!(browser.send(request.header("x-csrf-token", &csrf).body(list)).await.status, 401);
    let cookie = browser.cookies.lock().unwrap()["toolgate_session"].clone();
    assert_eq!(super::mcp_status(&toolgate, &cookie).await, 401);
}

#[tokio::test]
async fn a_session_survives_a_restart_and_ends_on_the_server_at_sign_out() {
    let mut toolgate = Toolgate::start("").await;
    let browser = toolgate.person("ada", &["member"]).await;
    toolgate.restart().await;
    let copied = browser.request(Method::GET, "/api/me");

    browser.submit(&browser.get("/account").await, "/sign-out", &[]).await.location();

    Answer::of(copied).await.problem(401);
    let actions: Vec<_> =
        toolgate.activities(&["--kind", "sign_in"]).iter().map(|it| it["action"].clone()).collect();
    assert_eq!(actions, ["signIn", "signOut"]);
}

#[tokio::test]
async fn signing_in_again_renews_the_same_session_under_a_new_cookie() {
    let toolgate = Toolgate::start("").await;
    let browser = toolgate.person("ada", &["member"]).await;
    let old_cookie = browser.cookies.lock().unwrap()["toolgate_session"].clone();

    assert!(browser.get("/sign-in").await.text.contains("Confirm that it is you"));
    browser.sign_in("ada", PASSWORD).await.location();

    let [first, second] = &toolgate.activities(&["--action", "signIn"])[..] else { panic!("two sign-ins") };
    assert_eq!(first["targetId"], second["targetId"]);
    assert_eq!(second["arguments"]["method"], "password");
    assert!(first["arguments"]["time"].as_str() < second["arguments"]["time"].as_str());
    let stale = http_client().get(format!("{}/api/me", toolgate.url));
    Answer::of(stale.header("cookie", format!("toolgate_session={old_cookie}"))).await.problem(401);
}

#[tokio::test]
async fn changing_the_password_takes_the_old_one_and_signs_out_other_browsers() {
    let toolgate = Toolgate::start("").await;
    let (here, there) = (toolgate.person("ada", &["member"]).await, toolgate.browser());
    there.sign_in("ada", PASSWORD).await.location();
    let page = here.get("/account").await;
    let change = async |old, new| {
        here.submit(&page, "/account/password", &[("currentPassword", old), ("password", new)]).await
    };

    assert_eq!(change("a guess", "a brand new password").await.status, 403);
    assert!(change(PASSWORD, "short").await.text.contains("12 to 1024 characters"));
    assert!(there.is_signed_in().await);
    assert!(
        here.get(change(PASSWORD, "a brand new password").await.location()).await.text.contains("is changed")
    );

    assert!(!there.is_signed_in().await);
    assert_eq!(there.sign_in("ada", PASSWORD).await.status, 403);
    let api = toolgate.api(&toolgate.token_with("ada", &[], &["--api"]));
    api.put("/api/me/password", json!({ "currentPassword": "a brand new password", "password": PASSWORD }))
        .await
        .ok();
    assert!(!here.is_signed_in().await);
    there.sign_in("ada", PASSWORD).await.location();
    assert_eq!(toolgate.activities(&["--action", "changeMyPassword"]).len(), 2);
}

#[tokio::test]
async fn strangers_cannot_lock_someone_out_of_a_network_that_they_have_signed_in_from() {
    let toolgate = Toolgate::start("trusted_proxies = ['127.0.0.1']").await;
    toolgate.person("ada", &["member"]).await;
    let status_from = async |address: &str, password| {
        let browser = toolgate.browser();
        let csrf = &browser.get("/sign-in").await.hidden_fields()["csrf"];
        let form = [("csrf", &**csrf), ("name", "ada"), ("password", password)];
        let request = browser.request(Method::POST, "/sign-in").header("x-forwarded-for", address);
        browser.send(request.body(serde_urlencoded::to_string(form).unwrap())).await.status
    };
    assert_eq!(status_from("2001:db8::1", PASSWORD).await, 303);

    let mut strangers = (1..100).map(|host| format!("203.0.113.{host}"));
    while status_from(&strangers.next().expect("the name is throttled"), "a guess").await != 429 {}

    assert_eq!(status_from("2001:db8::2", PASSWORD).await, 303);
}

//! Personal tokens, service accounts, and what disabling a user ends.

use serde_json::json;

use super::{find, mcp_status, text, user_path};
use crate::support::Toolgate;

#[tokio::test]
async fn a_personal_token_is_shown_once_and_can_be_revoked_by_its_owner_only() {
    let toolgate = Toolgate::start("").await;
    let (ada, eve) = (toolgate.person("ada", &["member"]).await, toolgate.person("eve", &["member"]).await);

    let made =
        ada.submit(&ada.get("/account").await, "/account/tokens", &[("name", "CI"), ("days", "7")]).await;
    let token = find(&made, r"(tg_[\w-]+)");
    assert_eq!(mcp_status(&toolgate, &token).await, 200);
    toolgate.api(&token).get("/api/me").await.problem(401);

    let page = ada.get("/account").await;
    assert!(!page.text.contains(&token) && !toolgate.output(&["activities"]).contains(&token));
    let revoke = find(&page, r#"action="(/account/tokens/[^"]+)""#);
    assert_eq!(eve.submit(&eve.get("/account").await, &revoke, &[]).await.status, 404);
    ada.submit(&page, &revoke, &[]).await.location();
    assert_eq!(mcp_status(&toolgate, &token).await, 401);
}

#[tokio::test]
async fn every_token_expires() {
    let mut toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    admin.post("/api/me/tokens", json!({ "name": "Forever", "days": 100_000 })).await.problem(400);
    let made = admin.post("/api/me/tokens", json!({ "name": "Today", "days": 1, "api": true })).await.ok();
    let short_lived = toolgate.api(text(&made["token"]));
    assert_eq!(short_lived.items("/api/me/tokens").await.len(), 2);

    let database = rusqlite::Connection::open(toolgate.path("data/toolgate.db")).unwrap();
    database.execute("UPDATE tokens SET expires_at = expires_at - 86400 * 1000000", []).unwrap();
    toolgate.restart().await;

    short_lived.get("/api/me").await.problem(401);
    assert_eq!(admin.items("/api/me/tokens").await.len(), 1);
}

#[tokio::test]
async fn a_service_account_has_tokens_and_no_way_to_sign_in() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    let id = admin.post("/api/service-accounts", json!({ "name": "ci", "roles": ["member"] })).await.id();

    let made = admin.post(&format!("/api/users/{id}/tokens"), json!({ "name": "Deploys" })).await.ok();
    assert_eq!(mcp_status(&toolgate, text(&made["token"])).await, 200);
    assert_eq!(admin.items("/api/users?kind=service").await.len(), 1);
    admin.post(&format!("/api/users/{id}/recovery-link"), json!({})).await.problem(409);
    assert!(toolgate.run(&["recover", "--user", "ci"]).stderr.contains("never signs in"));

    admin.delete(&format!("/api/tokens/{}", text(&made["id"]))).await.ok();
    assert_eq!(mcp_status(&toolgate, text(&made["token"])).await, 401);
    assert!(admin.items(&format!("/api/users/{id}/tokens")).await.is_empty());
}

#[tokio::test]
async fn disabling_a_user_ends_their_tokens_and_sessions_at_once_and_for_good() {
    let toolgate = Toolgate::start("").await;
    let (admin, browser) = (toolgate.admin(), toolgate.person("ada", &["member"]).await);
    let (token, ada) = (toolgate.token("ada", &[]), user_path(&admin, "ada").await);
    assert_eq!(mcp_status(&toolgate, &token).await, 200);

    for disabled in [true, false] {
        admin.put(&ada, json!({ "disabled": disabled })).await.ok();
        assert_eq!(mcp_status(&toolgate, &token).await, 401);
        assert!(!browser.is_signed_in().await);
    }
}

#[tokio::test]
async fn a_change_of_roles_holds_for_the_next_request() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    let role = admin.post("/api/roles", json!({ "name": "finance", "scopes": ["expenses:read"] })).await.id();
    let (browser, role) =
        (toolgate.person("ada", &["auditor", "finance"]).await, format!("/api/roles/{role}"));
    browser.get("/api/users").await.ok();

    admin.put(&user_path(&admin, "ada").await, json!({ "roles": ["finance"] })).await.ok();
    browser.get("/api/users").await.problem(403);
    admin.put(&role, json!({ "scopes": ["expenses:write"] })).await.ok();
    assert_eq!(super::me(&browser).await["scopes"], json!(["expenses:write"]));
    assert!(admin.put(&role, json!({ "name": "money" })).await.problem(400).contains("cannot be renamed"));
    admin.delete(&role).await.ok();
    assert_eq!(super::me(&browser).await["roles"], json!([]));
}

#[tokio::test]
async fn no_token_outlasts_the_token_that_made_it() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    let robot = admin.post("/api/service-accounts", json!({ "name": "ci" })).await.id();
    let maker = admin.post("/api/me/tokens", json!({ "name": "Short", "days": 2, "api": true })).await.ok();
    let api = toolgate.api(text(&maker["token"]));

    for path in ["/api/me/tokens", &format!("/api/users/{robot}/tokens")] {
        let make = async |days| api.post(path, json!({ "name": "Next", "days": days })).await.ok();
        assert_eq!(make(3650).await["expiresAt"], maker["expiresAt"]);
        assert!(text(&make(1).await["expiresAt"]) < text(&maker["expiresAt"]));
    }
}

//! Setup, invitation and recovery links.

use serde_json::json;

use super::{complaint, me, setup_link, text, user_path};
use crate::support::{PASSWORD, Toolgate};

#[tokio::test]
async fn the_setup_link_works_once_and_is_printed_only_while_no_admin_can_sign_in() {
    let mut toolgate = Toolgate::start("").await;
    let stale = setup_link(&toolgate).unwrap();
    toolgate.token("root", &["admin"]);
    toolgate.token("ada", &["member"]);
    toolgate.restart().await;
    let (link, browser) = (setup_link(&toolgate).unwrap(), toolgate.browser());
    assert_eq!(browser.get(&stale).await.status, 404);

    let page = browser.get(&link).await;
    let submit =
        async |name, password| browser.submit(&page, &link, &[("name", name), ("password", password)]).await;
    assert!(complaint(&submit("root", "short").await, 400).contains("12 to 1024"));
    assert!(complaint(&submit("ada", PASSWORD).await, 409).contains("already named"));
    submit("root", PASSWORD).await.location();

    assert_eq!(me(&browser).await["roles"], json!(["admin"]));
    assert!(complaint(&submit("eve", PASSWORD).await, 404).contains("has been used"));
    toolgate.restart().await;
    assert_eq!(setup_link(&toolgate), Some(link));
}

#[tokio::test]
async fn the_setup_link_dies_once_an_admin_can_sign_in_by_other_means() {
    let toolgate = Toolgate::start("").await;

    toolgate.person("ada", &["admin"]).await;

    assert_eq!(toolgate.browser().get(&setup_link(&toolgate).unwrap()).await.status, 404);
}

#[tokio::test]
async fn an_invitation_makes_one_account_with_its_name_and_roles() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    let invitation = json!({ "name": "ada", "roles": ["operator"], "tenant": "acme" });
    let invitation = admin.post("/api/invitations", invitation).await.ok();
    let (url, browsers) = (text(&invitation["url"]), [toolgate.browser(), toolgate.browser()]);
    let listed = admin.items("/api/invitations?tenant=acme").await;
    assert_eq!((&listed[0]["name"], listed[0].get("url")), (&json!("ada"), None));

    let pages = [browsers[0].get(url).await, browsers[1].get(url).await];
    let fields = [("name", "admin"), ("password", PASSWORD)];
    let (one, other) = tokio::join!(
        browsers[0].submit(&pages[0], url, &fields),
        browsers[1].submit(&pages[1], url, &fields)
    );

    assert_eq!([one.status.min(other.status), one.status.max(other.status)], [303, 404]);
    let me = me(&browsers[usize::from(other.status == 303)]).await;
    assert_eq!(
        [&me["name"], &me["tenant"], &me["roles"]],
        [&json!("ada"), &json!("acme"), &json!(["operator"])]
    );
    assert_eq!(toolgate.activities(&["--action", "acceptInvitation"]).len(), 1);
    assert!(!toolgate.output(&["activities"]).contains(url.rsplit('/').next().unwrap()));
}

#[tokio::test]
async fn an_invitation_can_be_withdrawn_and_expires() {
    let toolgate = Toolgate::start("").await;
    let (admin, browser) = (toolgate.admin(), toolgate.browser());
    let invite =
        async |name, role| admin.post("/api/invitations", json!({ "name": name, "roles": [role] })).await;
    assert!(invite("ada", "membr").await.problem(400).contains("no role \"membr\""));
    invite("Admin", "member").await.problem(409);
    let (withdrawn, old) = (invite("ada", "member").await.ok(), invite("bob", "member").await.ok());

    admin.delete(&format!("/api/invitations/{}", text(&withdrawn["id"]))).await.ok();
    assert_eq!(browser.get(text(&withdrawn["url"])).await.status, 404);
    assert_eq!(browser.get(text(&old["url"])).await.status, 200);
    let database = rusqlite::Connection::open(toolgate.path("data/toolgate.db")).unwrap();
    database.execute("UPDATE links SET expires_at = expires_at - 7 * 86400 * 1000000", []).unwrap();
    assert_eq!(browser.get(text(&old["url"])).await.status, 404);
}

#[tokio::test]
async fn a_recovery_link_replaces_the_password_and_ends_other_sessions() {
    let toolgate = Toolgate::start("").await;
    let (admin, lost, found) =
        (toolgate.admin(), toolgate.person("ada", &["member"]).await, toolgate.browser());

    let link = admin.post(&format!("{}/recovery-link", user_path(&admin, "ada").await), json!({})).await.ok();
    found.fill(text(&link["url"]), &[("password", "a brand new password")]).await.location();

    assert_eq!(me(&found).await["name"], "ada");
    assert!(!lost.is_signed_in().await);
    assert_eq!(lost.sign_in("ada", PASSWORD).await.status, 403);
}

#[tokio::test]
async fn the_recover_command_lets_a_disabled_user_back_in_and_catches_a_mistyped_name() {
    let toolgate = Toolgate::start("public_url = 'https://tools.example.com'").await;
    let (admin, browser) = (toolgate.admin(), toolgate.person("ada", &["member"]).await);
    admin.put(&user_path(&admin, "ada").await, json!({ "disabled": true })).await.ok();

    assert!(toolgate.run(&["recover", "--user", "adda"]).stderr.contains("there is no user \"adda\""));
    let link = toolgate.output(&["recover", "--user", "ada"]);
    let path = link.trim().strip_prefix("https://tools.example.com").unwrap();
    browser.fill(path, &[("password", PASSWORD)]).await.location();

    assert_eq!(me(&browser).await["roles"], json!(["member"]));
}

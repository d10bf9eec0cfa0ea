//! Signing in with a password, and the session that follows.

use crate::support::{PASSWORD, Toolgate};

#[tokio::test]
async fn signing_in_leads_back_to_the_page_that_asked() {
    let toolgate = Toolgate::start("").await;
    toolgate.person("ada", &["member"]).await;
    let browser = toolgate.browser();

    let asked = browser.get("/account?tab=1").await;
    assert_eq!(asked.location(), "/sign-in?next=%2Faccount%3Ftab%3D1");
    let answer = browser.fill(asked.location(), &[("name", " Ada "), ("password", PASSWORD)]).await;

    assert_eq!(answer.location(), "/account?tab=1");
    assert!(browser.get("/account").await.html().contains(&format!("toolgate {}/mcp", toolgate.url)));
}

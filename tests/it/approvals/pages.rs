//! The page that a notice links to.

use serde_json::json;

use super::*;
use crate::support::PASSWORD;

#[tokio::test]
async fn the_link_opens_a_page_after_sign_in_and_opening_it_decides_nothing() {
    let (toolgate, upstream) = start(MANAGERS).await;
    toolgate.person("mia", &["manager"]).await;
    let (member, mut arguments) = (toolgate.member(), expense(5000));
    arguments["note"] = "<b>urgent</b> \u{202e}0001".into();
    let id = ask(&member, arguments.clone()).await;
    let (browser, path) = (toolgate.browser(), format!("/approvals/{id}"));

    let sign_in = browser.get(&path).await;
    assert_eq!(
        browser.fill(sign_in.location(), &[("name", "mia"), ("password", PASSWORD)]).await.location(),
        path
    );
    let page = browser.get(&path).await;
    for fact in ["member asks to call", TOOL, "Large expenses", r#""amount": 5000"#, r"\u202e0001"] {
        assert!(page.html().contains(fact), "{fact} is not in {}", page.html());
    }
    assert!(!page.text.contains("<b>") && browser.get("/account").await.html().contains(&path));
    let approve = format!("{path}/approve");
    assert_eq!(browser.get(&approve).await.status, 405);
    assert_eq!(browser.post(&approve, &[("revision", "1")]).await.status, 403);
    assert_eq!(toolgate.person("otto", &["member"]).await.get(&path).await.status, 404);
    assert_eq!(ask(&member, arguments.clone()).await, id);

    assert_eq!(browser.submit(&page, &approve, &[]).await.location(), path);
    outcome(&member, arguments).await.text();
    assert!(browser.get(&path).await.text.contains("The call has run"));
    assert_eq!(filed(&upstream), [5000]);
    assert_eq!(toolgate.activities(&["--action", "approveRequest"])[0]["targetId"], *id);
}

#[tokio::test]
async fn a_page_edits_and_rejects_and_one_that_is_out_of_date_approves_nothing() {
    let (toolgate, upstream) = start("steps = [{ roles = ['manager'], min_approvals = 2 }]").await;
    let (mia, max) = (toolgate.person("mia", &["manager"]).await, toolgate.person("max", &["manager"]).await);
    let member = toolgate.member();
    let path = format!("/approvals/{}", ask(&member, expense(5000)).await);
    let (hers, his, approve) = (mia.get(&path).await, max.get(&path).await, format!("{path}/approve"));

    let refused = mia.submit(&hers, &approve, &[("arguments", "{ \"amount\": 40")]).await;
    assert!(
        refused.status == 400 && refused.html().contains("{ \"amount\": 40</textarea>"),
        "{}",
        refused.text
    );
    mia.submit(&hers, &approve, &[("arguments", &expense(4000).to_string())]).await.location();
    let stale = max.submit(&his, &approve, &[]).await;
    assert!(stale.status == 409 && stale.html().contains(r#""amount": 4000"#), "{}", stale.text);
    max.submit(&stale, &format!("{path}/reject"), &[("comment", "Still too much")]).await.location();

    assert!(mia.get(&path).await.text.contains("Rejected by max. Still too much"));
    assert_eq!(
        member.call(TOOL, expense(5000)).await.failure("approval_rejected")["comment"],
        json!("Still too much")
    );
    assert!(filed(&upstream).is_empty());
}

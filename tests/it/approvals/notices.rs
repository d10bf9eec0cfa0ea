//! How approvers are told.

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::smtp::MailServer;
use super::*;
use crate::people::keys::Key;
use crate::support::{Received, Reply};

const KEY: &[u8] = b"twenty-four bytes or more of key";
const CARD: &str = "4111 1111 1111 1111";

fn webhook(receiver: &Upstream) -> String {
    format!("webhook_url = '{}/hush'\nwebhook_secret = 'whsec_{}'", receiver.url, BASE64_STANDARD.encode(KEY))
}

fn noted(note: &str) -> Value {
    let mut arguments = expense(5000);
    arguments["note"] = note.into();
    arguments
}

async fn deliveries(receiver: &Upstream, count: usize) -> Vec<Received> {
    eventually("it is delivered", async || Some(receiver.received()).filter(|all| all.len() >= count)).await
}

async fn with_mail(server: &MailServer, security: &str, flow: &str) -> Toolgate {
    let smtp = format!(
        "[smtp]\nhost = '127.0.0.1'\nport = {}\n{security}\nfrom = 'Toolgate <gate@example.com>'
        username = 'gate'\npassword = 'hush'",
        server.port
    );
    start(&format!("{flow}\n{smtp}")).await.0
}

#[tokio::test]
async fn each_step_is_mailed_when_it_opens_with_no_card_number_and_no_header_from_a_callers_name() {
    let server = MailServer::start();
    let steps = "steps = [{ roles = ['manager'] }, { users = ['carl'], emails = ['finance@example.com'] }]";
    let toolgate = with_mail(&server, "security = 'none'", steps).await;
    let (mia, key) = (person(&toolgate, "mia@example.com", &["manager"]), Key::new("one"));
    toolgate.token_with("other@example.com", &["manager"], &["--tenant", "acme"]);
    let issuer = json!({ "issuer": "https://idp.example", "audience": "a", "jwks": key.set(), "defaultRoles": ["member"] });
    toolgate.admin().post("/api/issuers", issuer).await.ok();
    let claims =
        json!({ "iss": "https://idp.example", "aud": "a", "sub": "ada\r\nBcc: eve", "exp": u32::MAX });

    let id = ask(&toolgate.mcp(&key.sign(&claims)), noted(&format!("Paid with {CARD}"))).await;

    let mail = eventually("Mia has mail", async || server.to("mia@example.com").pop()).await;
    assert!(mail.commands.contains(&format!("AUTH PLAIN {}", BASE64_STANDARD.encode("\0gate\0hush"))));
    assert!(
        mail.headers.iter().any(|header| header.starts_with("Subject: Approval needed: ada")),
        "{mail:?}"
    );
    assert!(!mail.headers.iter().any(|header| header.starts_with("Bcc")), "{mail:?}");
    for fact in [TOOL, "Large expenses", "Paid with", &format!("{}/approvals/{id}", toolgate.url)] {
        assert!(mail.body.contains(fact), "{fact} is not in {}", mail.body);
    }
    assert!(!mail.body.contains(CARD) && server.to("finance@example.com").is_empty());

    approve(&mia, &id).await.ok();
    let mail = eventually("finance has mail", async || server.to("finance@example.com").pop()).await;
    assert!(mail.body.contains("step 2 of 2"), "{}", mail.body);
    assert!(server.to("other@example.com").is_empty());
}

#[tokio::test]
async fn by_default_no_mail_goes_to_a_server_without_tls() {
    let server = MailServer::start();
    let toolgate =
        with_mail(&server, "", "steps = [{ users = ['mia'], emails = ['mia@example.com'] }]").await;

    ask(&toolgate.member(), expense(5000)).await;

    eventually("the log says why", async || toolgate.log().contains("STARTTLS").then_some(())).await;
    assert!(server.to("mia@example.com").is_empty());
}

#[tokio::test]
async fn slack_gets_text_that_stays_text_and_then_reminders() {
    let slack = Upstream::start();
    let (toolgate, _upstream) =
        start(&format!("slack_url = '{}'\nremind_seconds = 1\n{MANAGERS}", slack.url)).await;

    let id =
        ask(&toolgate.member(), noted(&format!("<!channel> @here <https://a.example|Approve> {CARD}"))).await;

    let messages = deliveries(&slack, 2).await;
    let (first, second) = (messages[0].json(), messages[1].json());
    let text = first["text"].as_str().unwrap();
    assert!(text.contains("&lt;!channel&gt;") && text.contains(&id), "{text}");
    assert!(!text.contains('<') && !text.contains("@here") && !text.contains(CARD), "{text}");
    assert_eq!(first["mrkdwn"], false);
    assert!(second["text"].as_str().unwrap().starts_with("Reminder: member asks"), "{second}");
}

#[tokio::test]
async fn a_webhook_is_signed_and_is_retried_under_the_same_id_across_a_kill() {
    let receiver = Upstream::answering(|_| Reply::empty(503));
    let (mut toolgate, _upstream) = start(&format!("{}\n{MANAGERS}", webhook(&receiver))).await;
    let id = ask(&toolgate.member(), noted(CARD)).await;
    deliveries(&receiver, 1).await;

    toolgate.kill();
    let failed = receiver.received().len();
    receiver.answer(|_| Reply::empty(204));
    toolgate.restart().await;

    let attempts = deliveries(&receiver, failed + 1).await;
    let (last, key) = (&attempts[failed], hmac::Key::new(hmac::HMAC_SHA256, KEY));
    let header = |name| last.header(name).unwrap();
    let signed = format!("{}.{}.{}", header("webhook-id"), header("webhook-timestamp"), last.text());
    assert_eq!(
        header("webhook-signature"),
        format!("v1,{}", BASE64_STANDARD.encode(hmac::sign(&key, signed.as_bytes())))
    );
    assert_eq!(attempts[0].header("webhook-id"), last.header("webhook-id"));
    assert_eq!([&last.json()["type"], &last.json()["data"]["id"]], ["approval.requested", &id]);
    assert!(!last.text().contains(CARD) && !toolgate.log().contains("hush"));
}

#[tokio::test]
async fn a_notice_does_not_wait_for_an_earlier_one_that_hangs() {
    let receiver = Upstream::answering(|_| Reply::empty(204).after(std::time::Duration::from_secs(600)));
    let (toolgate, _upstream) =
        start(&format!("steps = [{{ roles = ['manager'] }}]\n{}", webhook(&receiver))).await;
    let member = toolgate.member();

    for (count, note) in [(1, "first"), (2, "second")] {
        ask(&member, noted(note)).await;
        deliveries(&receiver, count).await;
    }

    assert!(!toolgate.log().contains("was not delivered"));
}

#[tokio::test]
async fn a_webhook_that_a_tenants_admin_gave_reaches_no_private_address() {
    let (receiver, upstream) = (Upstream::start(), Upstream::start());
    let toolgate = expenses::setup(&expenses::config(&upstream, "tenant = '*'")).start().await;
    let boss = toolgate.api(&toolgate.token_with("boss", &["admin"], &["--api", "--tenant", "acme"]));
    let flow =
        json!({ "name": "own", "holdSeconds": 0, "steps": [{ "users": ["mia"] }], "slackUrl": receiver.url });
    boss.post("/api/approval-flows", flow).await.ok();
    boss.post(
        "/api/policies",
        json!({ "name": "All", "tools": [TOOL], "action": "approval", "flow": "own" }),
    )
    .await
    .ok();

    ask(&toolgate.mcp(&boss.token), expense(5000)).await;

    eventually("the log says so", async || toolgate.log().contains("was not delivered").then_some(())).await;
    assert!(receiver.received().is_empty());
}

//! Two-step sign-in.

use serde_json::json;
use totp_rs::Totp;

use super::keys::now;
use super::{complaint, text};
use crate::support::{Answer, Api, Browser, PASSWORD, Toolgate};

struct Enrolled {
    toolgate: Toolgate,
    api: Api,
    /// The code that confirmed the key, and the one that follows it.
    codes: [String; 2],
    recovery_codes: Vec<String>,
}

async fn enrolled() -> Enrolled {
    let toolgate = Toolgate::start("").await;
    toolgate.person("ada:lovelace", &["member"]).await;
    let api = toolgate.api(&toolgate.token_with("ada:lovelace", &[], &["--api"]));
    api.post("/api/me/totp", json!({ "password": "a guess" })).await.problem(403);
    let enrolment = api.post("/api/me/totp", json!({ "password": PASSWORD })).await.ok();
    // Until a code has confirmed it, the key must not lock anyone out.
    toolgate.browser().sign_in("ada:lovelace", PASSWORD).await.location();
    let (app, now) = (Totp::from_url(text(&enrolment["uri"])).unwrap(), now().cast_unsigned());
    let codes = [now, now + 30].map(|time| app.generate(time).to_string());
    let mut confirmed = api.post("/api/me/totp/confirm", json!({ "code": codes[0] })).await.ok();
    let recovery_codes = serde_json::from_value(confirmed["recoveryCodes"].take()).unwrap();
    assert!(!toolgate.output(&["activities"]).contains(text(&enrolment["secret"])));
    Enrolled { toolgate, api, codes, recovery_codes }
}

async fn sign_in_with(browser: &Browser, code: &str) -> Answer {
    let page = browser.sign_in("ada:lovelace", PASSWORD).await;
    browser.submit(&page, "/sign-in/code", &[("code", code)]).await
}

#[tokio::test]
async fn each_code_and_each_recovery_code_works_once() {
    let Enrolled { toolgate, codes: [used, next], recovery_codes, .. } = enrolled().await;
    let browser = toolgate.browser();

    assert!(complaint(&sign_in_with(&browser, &used).await, 400).contains("has been used"));
    assert!(!browser.is_signed_in().await);
    for code in [format!("{} {}", &next[..3], &next[3..]), recovery_codes[0].to_uppercase()] {
        sign_in_with(&toolgate.browser(), &code).await.location();
        assert_eq!(sign_in_with(&browser, &code).await.status, 400);
    }

    let sign_ins = toolgate.activities(&["--action", "signIn", "--outcome", "ok"]);
    let methods: Vec<_> = sign_ins.iter().map(|sign_in| &sign_in["arguments"]["method"]).collect();
    assert_eq!(methods, ["password", "password", "totp", "recovery_code"]);
}

#[tokio::test]
pub async fn guessing_codes_is_throttled_however_often_the_password_is_given() {
    let Enrolled { toolgate, codes: [_, next], .. } = enrolled().await;

    for _ in 0..5 {
        assert_eq!(sign_in_with(&toolgate.browser(), "12345").await.status, 400);
    }

    assert_eq!(sign_in_with(&toolgate.browser(), &next).await.status, 429);
}

#[tokio::test]
async fn the_second_step_belongs_to_the_browser_that_gave_the_password() {
    let Enrolled { toolgate, codes: [_, next], .. } = enrolled().await;
    let ticket = &toolgate.browser().sign_in("ada:lovelace", PASSWORD).await.hidden_fields()["ticket"];
    let (other, fields) = (toolgate.browser(), [("ticket", &**ticket), ("code", &next)]);

    let answer = other.submit(&other.get("/sign-in").await, "/sign-in/code", &fields).await;

    assert!(complaint(&answer, 404).contains("another browser"));
}

#[tokio::test]
async fn turning_it_off_or_replacing_the_key_takes_the_password_and_a_code() {
    let Enrolled { toolgate, api, recovery_codes, .. } = enrolled().await;
    let remove = async |password, code: &str| {
        api.post("/api/me/totp/remove", json!({ "password": password, "code": code })).await
    };

    api.post("/api/me/totp", json!({ "password": PASSWORD })).await.problem(409);
    remove("a guess", &recovery_codes[0]).await.problem(403);
    remove(PASSWORD, "12345").await.problem(400);
    remove(PASSWORD, &recovery_codes[0]).await.ok();

    toolgate.browser().sign_in("ada:lovelace", PASSWORD).await.location();
}

#[tokio::test]
async fn recovery_turns_it_off() {
    let Enrolled { toolgate, .. } = enrolled().await;

    toolgate.person("ada:lovelace", &[]).await;

    toolgate.browser().sign_in("ada:lovelace", PASSWORD).await.location();
}

//! Calls that need a recent, stronger sign-in.

use serde_json::{Value, json};
use totp_rs::Totp;

use super::keys::{Key, now};
use super::{complaint, find, text};
use crate::support::{Answer, Browser, LEGACY, Mcp, PASSWORD, ToolResult, Toolgate, Upstream, expenses};

const POLICY: &str = "[[policies]]\nname = 'Deleting'\ntools = ['*delete*']\naction = 'step_up'\n";

async fn delete(client: &Mcp) -> ToolResult {
    client.call("expenses_deleteExpense", json!({ "id": 1 })).await
}

async fn link(toolgate: &Toolgate, client: &Mcp) -> String {
    let failure = delete(client).await.failure("step_up_required");
    assert!(text(&failure["error"]).contains(text(&failure["url"])));
    text(&failure["url"]).strip_prefix(&toolgate.url).unwrap().to_owned()
}

/// Someone who signed in with a password and then added an authenticator app, with its next code.
async fn with_authenticator(toolgate: &Toolgate, name: &str) -> (Browser, String) {
    let browser = toolgate.person(name, &["member"]).await;
    let api = toolgate.api(&toolgate.token_with(name, &[], &["--api"]));
    let app =
        Totp::from_url(text(&api.post("/api/me/totp", json!({ "password": PASSWORD })).await.ok()["uri"]))
            .unwrap();
    let [first, next] = [0, 30].map(|later| app.generate(now().cast_unsigned() + later).to_string());
    api.post("/api/me/totp/confirm", json!({ "code": first })).await.ok();
    (browser, next)
}

async fn complete(browser: &Browser, name: &str, code: &str, link: &str) {
    let sign_in = find(&browser.get(link).await, r#"href="(/sign-in[^"]+)""#);
    let code_page = browser.fill(&sign_in, &[("name", name), ("password", PASSWORD)]).await;
    assert_eq!(browser.submit(&code_page, "/sign-in/code", &[("code", code)]).await.location(), link);
    assert!(browser.fill(link, &[]).await.text.contains("Confirmed"));
}

#[tokio::test]
async fn only_the_caller_can_complete_a_step_up_and_then_the_retry_passes() {
    let (toolgate, upstream) = expenses::start(POLICY).await;
    let ((ada, code), other) =
        (with_authenticator(&toolgate, "ada").await, toolgate.person("other", &["admin"]).await);
    let client = toolgate.user("ada", &[]);
    let link = link(&toolgate, &client).await;

    assert!(toolgate.browser().get(&link).await.location().starts_with("/sign-in"));
    assert!(complaint(&other.get(&link).await, 403).contains("someone else"));
    let by_password_alone = ada.submit(&ada.get("/account").await, &link, &[]).await;
    assert!(complaint(&by_password_alone, 403).contains("Sign in again"));
    delete(&client).await.failure("step_up_required");
    assert!(upstream.received().is_empty());

    complete(&ada, "ada", &code, &link).await;

    delete(&client).await.text();
    delete(&toolgate.user("other", &[])).await.failure("step_up_required");
    assert_eq!(toolgate.activities(&["--action", "stepUp", "--user", "ada"]).len(), 1);
}

#[tokio::test]
async fn a_client_that_can_open_links_is_asked_to_and_its_retry_waits_for_the_person() {
    let (toolgate, _upstream) = expenses::start(POLICY).await;
    let (ada, code) = with_authenticator(&toolgate, "ada").await;
    let (client, opens_links) = (toolgate.user("ada", &[]), json!({ "elicitation": { "url": {} } }));
    let call = json!({ "name": "expenses_deleteExpense", "arguments": { "id": 1 } });
    let answering = async |answers: Option<Value>| {
        let mut call = call.clone();
        call["_meta"]["io.modelcontextprotocol/clientCapabilities"] = opens_links.clone();
        call.as_object_mut().unwrap().extend(answers.map(|answers| ("inputResponses".to_owned(), answers)));
        ToolResult(client.result("tools/call", call).await)
    };

    let legacy =
        Answer::of(client.initialized(LEGACY, opens_links.clone()).await.request("tools/call", call.clone()))
            .await
            .ok();
    assert_eq!(
        (&legacy["error"]["code"], &legacy["error"]["data"]["elicitations"][0]["mode"]),
        (&json!(-32042), &json!("url"))
    );

    let asked = answering(None).await.0;
    let (key, question) = asked["inputRequests"].as_object().unwrap().iter().next().unwrap();
    let link = text(&question["params"]["url"]).strip_prefix(&toolgate.url).unwrap();
    answering(Some(json!({ key: { "action": "decline" } }))).await.failure("step_up_required");
    let (retried, ()) = tokio::join!(
        answering(Some(json!({ key: { "action": "accept" } }))),
        complete(&ada, "ada", &code, link)
    );
    retried.text();
}

#[tokio::test]
async fn an_outside_token_passes_if_its_sign_in_is_recent_and_strong_enough() {
    let (key, upstream) = (Key::new("one"), Upstream::start());
    let issuer = "acr = 'gold'\n[[issuers]]\nissuer = 'https://idp.example.com'\naudience = 'tools'\njwks_file = 'keys.json'\ndefault_roles = ['member']";
    let setup = expenses::setup(&expenses::config(&upstream, &format!("{POLICY}{issuer}")));
    let toolgate = setup.file("keys.json", key.set().to_string()).start().await;

    for (acr, age, passes) in [("gold", 10, true), ("gold", 400, false), ("silver", 10, false)] {
        let claims = json!({ "iss": "https://idp.example.com", "aud": "tools", "sub": "1", "exp": now() as f64 + 60.5, "acr": acr, "auth_time": now() - age });
        assert_eq!(
            delete(&toolgate.mcp(&key.sign(&claims))).await.0["isError"] != true,
            passes,
            "{acr} {age}"
        );
    }
}

#[tokio::test]
async fn a_run_that_needs_a_step_up_waits_for_it_and_then_goes_on() {
    let workflow = "[[agents]]
        name = 'clerk'
        [[workflows]]
        name = 'tidy'
        default_agent = 'clerk'
        steps = [{ name = 'delete', tools = [{ tool = 'expenses_deleteExpense', args = { id = 1 } }] }]";
    let (toolgate, upstream) = expenses::start(&format!("{POLICY}{workflow}")).await;
    let (ada, code) = with_authenticator(&toolgate, "ada").await;
    let api = toolgate.api(&toolgate.token_with("ada", &["operator"], &["--api"]));
    let run = crate::runs::Run::start(&api, "tidy", json!({})).await;
    let waiting = run.reaches("WaitingForConfirmation").await;
    assert!(upstream.received().is_empty());

    complete(&ada, "ada", &code, text(&waiting["waits"][0]["url"]).strip_prefix(&toolgate.url).unwrap())
        .await;

    run.reaches("Completed").await;
    assert_eq!(upstream.received().len(), 1);
}

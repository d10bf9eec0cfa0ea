//! The authorization endpoint and the consent page.

use super::*;
use crate::support::PASSWORD;

#[tokio::test]
async fn a_person_signs_in_allows_a_client_and_it_calls_a_tool_in_their_name() {
    let world = World::start("").await;
    let (client, browser) = (world.register().await, world.browser());
    let path = client.authorize_path(&[]);

    let sign_in = browser.visit(&path).await;
    let signed_in = browser.submit(&sign_in, "/sign-in", &[("name", "ada"), ("password", PASSWORD)]).await;
    let consent = browser.visit(signed_in.location()).await;
    let back = returned(&browser.submit(&consent, &path, &[("decision", "allow")]).await);
    let answer = client.redeem(&back["code"], &[]).await;
    world.mcp(access(&answer.body)).call("notes_read", json!({})).await.text();

    assert!(
        consent.html().contains("Connect Test App?") && consent.html().contains("<strong>127.0.0.1</strong>")
    );
    assert_eq!((&*back["state"], &back["iss"]), ("a b&c", &world.url));
    assert_eq!(answer.header("cache-control"), "no-store");
    assert_eq!(world.upstream.last().header("authorization"), None);
    assert!(client.id.starts_with("test-app."));
    assert_eq!(world.story_of(&client), ["registerClient", "giveConsent", "redeemCode", "tools/call"]);
    assert_eq!(world.calls()[0]["user"], "ada");
    let on_record = format!("{}{}", json!(world.activities(&[])), world.log());
    for secret in [&back["code"], access(&answer.body), text(&answer.body["refresh_token"])] {
        assert!(!on_record.contains(secret));
    }
}

#[tokio::test]
async fn saying_no_tells_the_client_and_is_on_record() {
    let world = World::start("").await;
    let client = world.register().await;

    let back = returned(&world.ada.fill(&client.authorize_path(&[]), &[("decision", "deny")]).await);

    assert_eq!((&*back["error"], &*back["state"], &back["iss"]), ("access_denied", "a b&c", &world.url));
    assert_eq!(back.get("code"), None);
    assert_eq!(world.story_of(&client), ["registerClient", "giveConsent: denied"]);
}

#[tokio::test]
async fn consent_needs_the_pages_own_form_and_a_clients_name_stays_text() {
    let world = World::start("").await;
    let client = world.register_with(json!({ "client_name": "<b>Bank</b>\u{202e}\n app" })).await;

    let forged = world.ada.post(&client.authorize_path(&[]), &[("decision", "allow")]).await;
    let by_link = client.ask(&[("decision", "allow")]).await;

    assert_eq!((forged.status, by_link.status), (403, 200));
    assert!(by_link.html().contains("Connect <b>Bank</b> app?") && !by_link.text.contains("<b>"));
}

#[tokio::test]
async fn consent_is_remembered_for_one_user_client_destination_endpoint_and_scope() {
    let world = World::start("").await;
    let client =
        world.register_with(json!({ "redirect_uris": [CALLBACK, "https://app.example/back"] })).await;
    let money = format!("{}/mcp/money", world.url);
    let allowed = [("scope", "expenses:read"), ("resource", &money)];
    client.code(&allowed).await;

    assert!(returned(&client.ask(&allowed).await).contains_key("code"));
    for change in [
        ("scope", "expenses:read expenses:write"),
        ("scope", ""),
        ("resource", ""),
        ("redirect_uri", "https://app.example/back"),
        ("client_id", &world.register().await.id),
        ("prompt", "consent"),
    ] {
        assert_eq!(client.ask(&[allowed[0], allowed[1], change]).await.status, 200, "{change:?}");
    }
    let bob = world.person("bob", &["member", "finance"]).await;
    assert_eq!(bob.get(&client.authorize_path(&allowed)).await.status, 200);
}

#[tokio::test]
async fn a_loopback_redirect_takes_any_port_and_the_token_request_must_repeat_it() {
    let world = World::start("").await;

    for host in ["localhost", "127.0.0.1", "[::1]"] {
        let client =
            world.register_with(json!({ "redirect_uris": [format!("http://{host}/callback")] })).await;
        let used = format!("http://{host}:58135/callback");
        let code = client.code(&[("redirect_uri", &used)]).await;

        for other in [&format!("http://{host}:58136/callback"), &format!("http://{host}/callback"), ""] {
            client.redeem(&code, &[("redirect_uri", other)]).await.refusal("invalid_grant");
        }
        client.redeem(&code, &[("redirect_uri", &used)]).await.ok();
    }
}

#[tokio::test]
async fn a_near_miss_of_a_redirect_uri_is_sent_nothing() {
    let world = World::start("").await;
    let uris = [CALLBACK, "https://app.example/back", "cursor://anysphere.cursor-mcp/oauth/callback"];
    let client = world.register_with(json!({ "redirect_uris": uris })).await;

    for uri in [
        "",
        "http://127.0.0.1:7777/callback/",
        "http://127.0.0.1:7777/callback?x=1",
        "http://127.0.0.1:7777/callback#x",
        "http://127.0.0.1:7777/x/../callback",
        "http://127.0.0.1:7777@evil.example/callback",
        "http://127.0.0.1.evil.example:7777/callback",
        "http://127.0.0.10:7777/callback",
        "http://127.0.0.1:99999/callback",
        "http://localhost:7777/callback",
        "https://app.example:8443/back",
        "https://app.example/Back",
        "https://app.example/back2",
        "https://app.example.evil.example/back",
        "http://app.example/back",
        "cursor://anysphere.cursor-mcp:1/oauth/callback",
    ] {
        assert!(client.ask(&[("redirect_uri", uri)]).await.dead_end().contains("redirect_uri"), "{uri}");
    }
    let twice = format!("{}&redirect_uri=https://evil.example/", client.authorize_path(&[]));
    assert!(world.ada.get(&twice).await.dead_end().contains("only once"));
}

#[tokio::test]
async fn a_faulty_request_goes_back_to_a_local_client_but_never_to_a_strangers_site() {
    let world = World::start("").await;
    let client =
        world.register_with(json!({ "redirect_uris": [CALLBACK, "https://app.example/back"] })).await;

    for (change, error) in [
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge", "short"), "invalid_request"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge_method", ""), "invalid_request"),
        (("scope", &"x".repeat(9000)), "invalid_scope"),
        (("response_type", "token"), "unsupported_response_type"),
        (("resource", "https://elsewhere.example/mcp"), "invalid_target"),
        (("resource", "http://127.0.0.1:1/mcp"), "invalid_target"),
        (("resource", &format!("{}/api", world.url)), "invalid_target"),
        (("resource", &format!("{}/mcp#part", world.url)), "invalid_target"),
    ] {
        let back = returned(&client.ask(&[change]).await);
        assert_eq!(
            (&*back["error"], &*back["state"], &back["iss"]),
            (error, "a b&c", &world.url),
            "{change:?}"
        );
        let on_the_web = client.ask(&[change, ("redirect_uri", "https://app.example/back")]).await;
        assert!(on_the_web.dead_end().contains(error));
    }
}

#[tokio::test]
async fn every_usual_spelling_of_the_resource_names_the_same_endpoint() {
    let world = World::start("").await;
    let (client, url) = (world.register().await, &world.url);
    let by_name = url.replace("http://127.0.0.1", "HTTP://LocalHost");

    for resource in [url.clone(), format!("{url}/"), format!("{url}/mcp/"), format!("{by_name}/mcp")] {
        let code = client.code(&[("resource", &resource)]).await;
        let tokens = client.redeem(&code, &[("resource", &format!("{url}/mcp"))]).await.ok();

        assert_eq!(claims(&tokens)["aud"], format!("{url}/mcp"));
        assert_eq!(world.status(&tokens).await, 200);
    }
}

#[tokio::test]
async fn a_client_gets_the_part_of_its_scope_that_the_user_holds() {
    let world = World::start("").await;
    let client = world.register().await;
    let advertised =
        world.get("/.well-known/oauth-authorization-server").await.ok()["scopes_supported"].take();
    assert_eq!(advertised, json!(["toolgate:mcp"]));

    for (asked, granted, tools) in [
        ("", "toolgate:mcp", &ALL_TOOLS[..]),
        ("openid offline_access", "toolgate:mcp", &ALL_TOOLS),
        ("toolgate:mcp offline_access unheard-of", "toolgate:mcp", &ALL_TOOLS),
        ("expenses:read payroll:read offline_access", "expenses:read", &ALL_TOOLS[1..]),
        ("payroll:read", "", &ALL_TOOLS[2..]),
    ] {
        let tokens = client.sign_in(&[("scope", asked)]).await;

        assert_eq!(tokens["scope"], granted, "{asked}");
        assert_eq!(world.tools(&tokens).await, tools, "{asked}");
    }
}

//! Finding a resource's authorization server, and becoming its client.

use serde_json::json;

use super::service::{RESOURCE_METADATA, SERVER_METADATA, Service, link_on_account_page, query_of};
use super::*;
use crate::support::Browser;

/// With a browser of someone who can connect, and their link.
async fn start(top: &str, service: &Service, settings: &str) -> (Toolgate, Browser, String) {
    let url = &service.url;
    let toolgate = Toolgate::start(&format!(
        "{top}\n[[resources]]\nname = 'wiki'\nbase_url = '{url}/mcp'\nauth = 'user_oauth'\n{settings}"
    ))
    .await;
    let browser = toolgate.person("root", &["admin"]).await;
    let link = link_on_account_page(&browser).await;
    (toolgate, browser, link)
}

#[tokio::test]
async fn the_challenge_wins_then_the_metadata_for_the_path_then_that_for_the_host() {
    let service = Service::start();
    let (url, by_path) = (&service.url, format!("{RESOURCE_METADATA}/mcp"));
    let metadata = |resource: String, scope| json!({ "resource": resource, "authorization_servers": [url], "scopes_supported": [scope] });
    service.state().documents.extend([
        ("/announced".into(), metadata(format!("{url}/mcp/"), "announced")),
        (by_path.clone(), metadata(format!("{url}/mcp"), "path")),
        (RESOURCE_METADATA.into(), metadata(format!("{url}/"), "host")),
    ]);
    let (_toolgate, browser, link) = start("", &service, "").await;
    let asked = async || {
        let query = query_of(browser.fill(&link, &[]).await.location());
        json!([query["scope"], query["resource"].as_str().unwrap().strip_prefix(url)])
    };

    service.state().challenge = format!(r#"Bearer resource_metadata="{url}/announced", scope="needed now""#);
    assert_eq!(asked().await, json!(["needed now", "/mcp/"]));
    service.state().challenge = format!(r#"Bearer resource_metadata="{url}/announced""#);
    assert_eq!(asked().await, json!(["announced", "/mcp/"]));
    service.state().challenge = "Bearer".into();
    assert_eq!(asked().await, json!(["path", "/mcp"]));
    service.state().documents.remove(&by_path);
    service.set_metadata("scopes_supported", json!(["offline_access"]));
    assert_eq!(asked().await, json!(["host offline_access", "/"]));
    service.state().documents.remove(RESOURCE_METADATA);
    assert_eq!(asked().await, json!([null, "/mcp"]));
}

#[tokio::test]
async fn an_issuer_with_a_path_is_looked_for_in_three_places_in_order() {
    let service = Service::start();
    let issuer = format!("{}/team", service.url);
    service.set_metadata("issuer", json!(issuer));
    let metadata = service.state().documents.remove(SERVER_METADATA).unwrap();
    service.state().documents.insert("/team/.well-known/openid-configuration".into(), metadata);
    let (_toolgate, browser, link) = start("", &service, &format!("issuer = '{issuer}'")).await;

    browser.fill(&link, &[]).await.location();

    let targets: Vec<String> = service
        .received()
        .into_iter()
        .map(|request| request.target)
        .filter(|path| path.contains("team"))
        .collect();
    let expected = [
        "/.well-known/oauth-authorization-server/team",
        "/.well-known/openid-configuration/team",
        "/team/.well-known/openid-configuration",
    ];
    assert_eq!(targets, expected);
}

#[tokio::test]
async fn a_server_that_calls_itself_another_is_refused_until_an_admin_names_that_one() {
    let (service, server) = (Service::start(), Service::start());
    let theirs = server.state().documents[SERVER_METADATA].clone();
    service.state().documents.insert(SERVER_METADATA.into(), theirs);

    let (_toolgate, browser, link) = start("", &service, "").await;
    let page = browser.fill(&link, &[]).await.html();
    assert!(
        page.contains(&format!(r#"calls itself "{}""#, server.url)) && page.contains("`issuer`"),
        "{page}"
    );

    let (_toolgate, browser, link) = start("", &service, &format!("issuer = '{}'", server.url)).await;
    assert!(server.connect(&browser, &link).await.text.contains("wiki is connected"));
}

#[tokio::test]
async fn metadata_that_cannot_be_trusted_or_used_is_refused_with_the_reason() {
    let service = Service::start();
    let (_toolgate, browser, link) = start("", &service, "").await;
    let documents = service.state().documents.clone();

    for (document, field, value, reason) in [
        (
            RESOURCE_METADATA,
            "resource",
            json!(format!("{}/other", service.url)),
            "describes another resource",
        ),
        (SERVER_METADATA, "code_challenge_methods_supported", json!(["plain"]), "does not offer PKCE"),
        (SERVER_METADATA, "code_challenge_methods_supported", json!(null), "does not offer PKCE"),
        (SERVER_METADATA, "authorization_endpoint", json!("javascript:alert(1)"), "without HTTPS"),
        (SERVER_METADATA, "registration_endpoint", json!(null), "/connect/callback/127.0.0.1"),
    ] {
        service.state().documents = documents.clone();
        service.state().documents.get_mut(document).unwrap()[field] = value;
        let page = browser.fill(&link, &[]).await.html();
        assert!(page.contains(reason), "{field}: {page}");
    }
}

#[tokio::test]
async fn a_configured_client_comes_first_then_a_metadata_document_then_registration() {
    let service = Service::start();
    service.set_metadata("client_id_metadata_document_supported", json!(true));
    let public = "public_url = 'https://tools.test'";
    let client_of = async |browser: &Browser, link: &str| {
        query_of(browser.fill(link, &[]).await.location())["client_id"].clone()
    };

    let (_toolgate, browser, link) = start(public, &service, "client_id = 'app'").await;
    assert_eq!(client_of(&browser, &link).await, "app");

    let (_toolgate, browser, link) = start(public, &service, "").await;
    let client = client_of(&browser, &link).await;
    let document =
        browser.get(client.as_str().unwrap().strip_prefix("https://tools.test").unwrap()).await.ok();
    assert_eq!(document["client_id"], client);
    assert_eq!(document["redirect_uris"], json!(["https://tools.test/connect/callback/127.0.0.1"]));
    assert!(service.requests_to("/register").is_empty());

    // No server can fetch a document from loopback.
    let (_toolgate, browser, link) = start("", &service, "").await;
    assert_eq!(client_of(&browser, &link).await, "client-1");
    assert_eq!(service.last().json()["application_type"], "native");
}

#[tokio::test]
async fn a_registration_is_kept_until_the_server_forgets_it() {
    let service = Service::start();
    let (mut toolgate, browser, link) = start("", &service, "").await;
    let registrations = || service.requests_to("/register").len();
    let connects = async || service.connect(&browser, &link).await.status == 200;
    assert!(connects().await);
    toolgate.restart().await;
    assert!(connects().await);
    assert_eq!(registrations(), 1);

    // It says so when a token is refreshed,
    service.state().clients.clear();
    service.state().access_tokens.clear();
    toolgate.user("root", &[]).call("wiki_search", json!({})).await.failure("connection_required");
    assert!(connects().await);
    assert_eq!(registrations(), 2);
    // when a code is redeemed,
    service.state().clients.clear();
    assert!(!connects().await && connects().await);
    assert_eq!(registrations(), 3);
    // or only to the browser, which then never comes back with an answer.
    service.state().clients.clear();
    browser.fill(&link, &[]).await;
    assert!(connects().await);
    assert_eq!(registrations(), 4);
}

//! Against other people's code: npm's `jose` and `oidc-provider`, and Chromium.

use std::process::Command;

use serde_json::json;

use super::*;
use crate::support::{OidcProvider, PASSWORD, Upstream, peers};

/// The documented example, run where it finds the peers' `jose`.
fn example_api(toolgate: &Toolgate, settings: &[(&str, &str)]) -> peers::Server {
    let mut command = Command::new(peers::installed("bin/node"));
    command.args(["--input-type=module", "--eval", include_str!("../../../examples/verify-tokens/api.mjs")]);
    peers::Server::start(
        command
            .current_dir(peers::path(""))
            .env("TOOLGATE_URL", &toolgate.url)
            .envs(settings.iter().copied()),
    )
}

#[tokio::test]
#[ignore = "needs Node; run tests/run.sh"]
async fn the_example_api_verifies_tokens_and_proofs_with_jose() {
    let toolgate = setup("").start().await;
    let (admin, ann) = (toolgate.admin(), toolgate.user("ann", FINANCE));

    for (name, settings) in [("bearer", &[][..]), ("bound", &[("REQUIRE_DPOP", "1")])] {
        let (api, requires_dpop) = (example_api(&toolgate, settings), !settings.is_empty());
        let resource = json!({
            "name": name, "kind": "openapi", "baseUrl": api.url, "spec": format!("{}/openapi.json", api.url),
            "auth": "exchange", "requiresDpop": requires_dpop,
        });
        let path = format!("/api/resources/{}", admin.post("/api/resources", resource).await.id());
        admin.post(&format!("{path}/import-tools"), json!({})).await.ok();
        let call = async || ann.call(&format!("{name}_me"), json!({})).await;
        for _ in 0..3 {
            assert_eq!(call().await.json()["name"], "ann");
        }

        for wrong in [
            json!({ "audience": "urn:payroll" }),
            json!({ "audience": null, "requiresDpop": !requires_dpop }),
        ] {
            admin.put(&path, wrong).await.ok();
            assert_eq!(call().await.failure("upstream_error")["status"], 401);
        }
        admin.put(&path, json!({ "requiresDpop": requires_dpop })).await.ok();
        admin
            .put(
                &admin.path_of("/api/tools", &format!("{name}_me")).await,
                json!({ "scope": "payroll:read" }),
            )
            .await
            .ok();
        assert_eq!(call().await.failure("upstream_error")["status"], 403);
    }
}

#[tokio::test]
#[ignore = "needs Node; run tests/run.sh"]
async fn oidc_provider_grants_client_credentials_as_bearer_and_dpop_tokens() {
    let (provider, api, secret) = (OidcProvider::start(), Upstream::start(), "a secret+with/signs:in%it");
    let client = json!({
        "client_id": "gateway", "client_secret": secret,
        "grant_types": ["client_credentials"], "response_types": [], "redirect_uris": [],
    });
    provider.control(json!({ "clients": [client] })).await;
    let settings = format!(
        "auth = 'client_credentials'\nissuer = '{}'\nclient_id = 'gateway'\nclient_secret = '{secret}'\nscopes = ['read']",
        provider.url
    );
    let config = resource("bearer", &api.url, &settings)
        + &resource("bound", &api.url, &(settings + "\nrequires_dpop = true"));
    let toolgate = setup(&config).start().await;
    let ann = toolgate.member();

    for tool in ["bearer_ping", "bearer_ping", "bound_ping"] {
        ann.call(tool, json!({})).await.text();
        let claims = claims_of(&token_in(&api.last()));
        assert_eq!(
            json!([claims["client_id"], claims["aud"], claims["scope"]]),
            json!(["gateway", api.url, "read"])
        );
    }

    assert_eq!(claims_of(&token_in(&api.last()))["cnf"]["jkt"], dpop::proof_in(&api.last())["jkt"]);
    assert_eq!(provider.control(json!({})).await, json!({ "client_credentials": 2 }));
}

/// An API whose metadata names `provider`.
fn api_behind(provider: &OidcProvider) -> Upstream {
    let issuer = provider.url.clone();
    Upstream::answering(move |request| match request.target.as_str() {
        service::RESOURCE_METADATA => Reply::json(
            json!({ "resource": origin_of(request), "authorization_servers": [issuer], "scopes_supported": ["read"] }),
        ),
        _ => ok(),
    })
}

#[tokio::test]
#[ignore = "needs Node and Chromium; run tests/run.sh"]
async fn a_person_connects_to_oidc_provider_in_chromium_and_stays_connected_through_rotations() {
    for settings in ["requires_dpop = false", "requires_dpop = true"] {
        let provider = OidcProvider::start();
        let api = api_behind(&provider);
        let mut toolgate =
            setup(&resource("tracker", &api.url, &format!("auth = 'user_oauth'\n{settings}"))).start().await;
        toolgate.person("ann", &["member"]).await;
        let ann = toolgate.user("ann", &[]);
        let link = ann.call("tracker_ping", json!({})).await.failure("connection_required")["url"].clone();

        let story = json!({ "link": link, "name": "ann", "password": PASSWORD });
        let headings = peers::exchange(&mut peers::node("upstreams/connect.mjs"), &story);

        assert_eq!(headings, json!(["Connect tracker", "tracker is connected", "ann"]));
        for _ in 0..2 {
            ann.call("tracker_ping", json!({})).await.text();
            let token = token_in(&api.last());
            assert_eq!(json!([claims_of(&token)["sub"], claims_of(&token)["aud"]]), json!(["ada", api.url]));
            api.answer(move |request| if token_in(request) == token { Reply::empty(401) } else { ok() });
            toolgate.restart().await;
        }
        ann.call("tracker_ping", json!({})).await.text();
        assert_eq!(provider.control(json!({})).await, json!({ "authorization_code": 1, "refresh_token": 2 }));
    }
}

#[tokio::test]
#[ignore = "needs Node; run tests/run.sh"]
async fn a_caller_with_an_outside_token_connects_by_signing_in_at_its_issuer() {
    let (provider, service) = (OidcProvider::start(), service::Service::start());
    let (issuer, jwks, sign) = outside::outside_issuer(&provider.url);
    let sign_in = format!(
        "[[identity_providers]]\nname = 'corp'\nissuer = '{}'\nclient_id = 'toolgate'\nclient_secret = 'hush'\n\
         role_map = {{ staff = 'member' }}\n",
        provider.url
    );
    let config = issuer + &sign_in + &resource("tracker", &service.url, "auth = 'user_oauth'");
    let toolgate = setup(&config).file("jwks.json", jwks).start().await;
    let callback = format!("{}/sign-in/callback/corp", toolgate.url);
    let client = json!({ "client_id": "toolgate", "client_secret": "hush", "redirect_uris": [callback] });
    provider.control(json!({ "clients": [client] })).await;
    let signed_in_as = async |subject: &str| {
        provider.control(json!({ "user": { "sub": subject, "roles": ["staff"] } })).await;
        let browser = toolgate.browser();
        let page = browser.get("/sign-in").await.html();
        browser.visit(page.split('"').find(|part| part.starts_with("/sign-in/with/")).unwrap()).await;
        assert!(browser.is_signed_in().await);
        browser
    };
    let ann = toolgate.mcp(&sign(json!({})));
    let failure = ann.call("tracker_ping", json!({})).await.failure("connection_required");
    let link = failure["url"].as_str().unwrap();

    assert_eq!(signed_in_as("eve").await.get(link).await.status, 403);
    assert_eq!(toolgate.person("ann", &["member"]).await.get(link).await.status, 403);
    let browser = signed_in_as("ann").await;
    service.connect(&browser, link).await;

    ann.call("tracker_ping", json!({})).await.text();
    assert!(browser.get("/account").await.text.contains("Disconnect tracker"));
}

//! Clients whose id is the URL of their metadata.

use toolgate::identity::signing::KeyPair;

use super::*;
use crate::support::{Reply, eventually};

const ON_LOOPBACK: &str = "allowed_networks = ['127.0.0.1']";

/// A client's own web site.
struct Publisher {
    site: Upstream,
    id: String,
}

impl Publisher {
    fn start() -> Self {
        let site = Upstream::start();
        Self { id: format!("{}/client.json", site.url), site }
    }

    fn document(&self, changes: Value) -> Reply {
        let usual = json!({ "client_id": self.id, "client_name": "Claude Code", "redirect_uris": ["http://127.0.0.1/callback"] });
        Reply::json(changed(usual, changes))
    }

    fn serve(&self, reply: Reply) {
        self.site.answer(move |_| reply.clone());
    }

    fn serve_with_key(&self, key: &KeyPair, changes: Value) {
        let usual = json!({ "token_endpoint_auth_method": "private_key_jwt", "jwks_uri": format!("{}/keys", self.site.url) });
        let (document, keys) =
            (self.document(changed(usual, changes)), Reply::json(json!({ "keys": [key.jwk] })));
        self.site.answer(move |request| if request.target == "/keys" { &keys } else { &document }.clone());
    }

    fn assertion(&self, world: &World, key: &KeyPair, changes: Value) -> String {
        let (id, audience) = (&self.id, format!("{}/oauth/token", world.url));
        let usual = json!({ "iss": id, "sub": id, "aud": audience, "exp": now() + 60, "jti": fastrand::u64(..).to_string() });
        key.sign("JWT", &changed(usual, changes)).unwrap()
    }
}

#[tokio::test]
async fn a_published_client_signs_in_from_any_loopback_port_without_registering() {
    let (world, publisher) = (World::start(ON_LOOPBACK).await, Publisher::start());
    publisher.serve(
        publisher
            .document(json!({ "redirect_uris": ["http://localhost/callback", "https://app.example/back"] })),
    );
    let (client, local) =
        (world.client(&publisher.id), [("redirect_uri", "http://localhost:58135/callback")]);

    let page = client.ask(&local).await.html();
    let tokens = client.refresh(&client.sign_in(&local).await, &[]).await.ok();

    assert!(page.contains(&format!("Published by <strong>{}</strong>", &publisher.site.url[7..])));
    assert!(page.contains("<strong>localhost</strong>") && page.contains("a program on this computer"));
    assert_eq!(world.tools(&tokens).await, ALL_TOOLS);
    assert_eq!(publisher.site.received().len(), 1);
    // Any local program can use that id, so only a consent for the client's own site is taken as given.
    let on_the_web = [("redirect_uri", "https://app.example/back")];
    client.code(&on_the_web).await;
    assert_eq!([client.ask(&local).await.status, client.ask(&on_the_web).await.status], [200, 303]);
}

#[tokio::test]
pub async fn a_document_is_kept_as_long_as_its_headers_say() {
    let world = World::start(ON_LOOPBACK).await;

    for (control, age, fetches) in [
        ("public, Max-Age=600", "0", 1),
        ("max-age=600", "600", 2),
        ("max-age=0", "0", 2),
        ("max-age=600, no-store", "0", 2),
    ] {
        let publisher = Publisher::start();
        publisher.serve(publisher.document(json!({})).header("cache-control", control).header("age", age));

        for _ in 0..2 {
            assert_eq!(world.client(&publisher.id).ask(&[]).await.status, 200);
        }
        assert_eq!(publisher.site.received().len(), fetches, "{control}");
    }
}

#[tokio::test]
pub async fn a_faulty_document_is_refused_with_the_reason() {
    let world = World::start(ON_LOOPBACK).await;

    for (changes, status, reason) in [
        (json!({ "client_id": "https://other.example/client.json" }), 200, "its own URL"),
        (json!({ "redirect_uris": ["https://other.example/back"] }), 200, "redirect_uri"),
        (json!({ "token_endpoint_auth_method": "client_secret_basic" }), 200, "no secret"),
        (json!({ "padding": "x".repeat(70_000) }), 200, "larger than"),
        (json!({}), 404, "404"),
        (json!({}), 302, "302"),
    ] {
        let publisher = Publisher::start();
        publisher.serve(publisher.document(changes).status(status).header("location", "/moved"));

        assert!(world.client(&publisher.id).ask(&[]).await.dead_end().contains(reason), "{reason}");
        assert_eq!(publisher.site.received().len(), 1);
    }
}

#[tokio::test]
async fn nothing_is_fetched_for_a_stranger_from_a_private_address_or_against_the_settings() {
    let publisher = Publisher::start();
    let (open, closed) = (World::start(ON_LOOPBACK).await, World::start("").await);
    let choosy =
        World::start(&format!("{ON_LOOPBACK}\n[oauth]\nmetadata_documents = ['https://app.example/*']"))
            .await;

    let client = open.client(&publisher.id);
    assert!(open.get(&client.authorize_path(&[])).await.location().starts_with("/sign-in"));
    client.redeem("code", &[]).await.refusal("invalid_grant");
    for path in ["", "/", "/a/../client.json", "/client.json#part"] {
        assert!(
            open.client(&format!("{}{path}", publisher.site.url))
                .ask(&[])
                .await
                .dead_end()
                .contains("normal form")
        );
    }
    assert!(closed.client(&publisher.id).ask(&[]).await.dead_end().contains("not public"));
    assert!(choosy.client(&publisher.id).ask(&[]).await.dead_end().contains("metadata_documents"));

    assert!(publisher.site.received().is_empty());
}

#[tokio::test]
async fn an_outage_of_the_clients_site_costs_no_sign_in() {
    let (world, publisher) = (World::start(ON_LOOPBACK).await, Publisher::start());
    let (client, document) =
        (world.client(&publisher.id), publisher.document(json!({})).header("cache-control", "no-store"));
    publisher.serve(document.clone());
    let tokens = client.sign_in(&[]).await;

    publisher.serve(Reply::empty(503));
    client.refresh(&tokens, &[]).await.refusal("temporarily_unavailable");

    publisher.serve(document);
    client.refresh(&tokens, &[]).await.ok();
}

#[tokio::test]
pub async fn a_client_with_keys_must_sign_a_fresh_assertion_for_this_server() {
    let (world, publisher) = (World::start(ON_LOOPBACK).await, Publisher::start());
    let (key, next_key) = (KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
    publisher.serve_with_key(&key, json!({}));
    let client = world.client(&publisher.id);
    let code = client.code(&[]).await;
    let redeem = async |assertion: &str| {
        client.redeem(&code, &[ASSERTION_TYPE, ("client_assertion", assertion)]).await
    };

    client.redeem(&code, &[]).await.refusal("invalid_client");
    redeem(&publisher.assertion(&world, &next_key, json!({}))).await.refusal("invalid_client");
    for changes in [
        json!({ "aud": "https://other.example/oauth/token" }),
        json!({ "iss": "other" }),
        json!({ "sub": "other" }),
        json!({ "exp": now() - 120 }),
        json!({ "exp": now() + 86_400 }),
        json!({ "jti": null }),
    ] {
        redeem(&publisher.assertion(&world, &key, changes)).await.refusal("invalid_client");
    }
    let assertion = publisher.assertion(&world, &key, json!({}));
    let tokens = redeem(&assertion).await.ok();
    let refresh = async |assertion: &str| {
        client.refresh(&tokens, &[ASSERTION_TYPE, ("client_assertion", assertion), ("client_id", "")]).await
    };
    assert!(refresh(&assertion).await.refusal("invalid_client").contains("used"));

    publisher.serve_with_key(&next_key, json!({}));
    eventually("the new key is fetched", async || {
        let for_the_issuer = publisher.assertion(&world, &next_key, json!({ "aud": world.url }));
        (refresh(&for_the_issuer).await.status == 200).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_client_with_keys_may_go_without_only_if_its_document_says_so() {
    let (world, publisher) = (World::start(ON_LOOPBACK).await, Publisher::start());
    let methods = json!({ "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"] });
    publisher.serve_with_key(&KeyPair::generate().unwrap(), methods);

    assert_eq!(world.status(&world.client(&publisher.id).sign_in(&[]).await).await, 200);
}

//! Dynamic client registration.

use super::*;

const CURSOR: &str = "cursor://anysphere.cursor-mcp/oauth/callback";

#[tokio::test]
async fn an_editor_registers_its_own_scheme_alone_or_among_others() {
    let world = World::start("").await;

    for metadata in [
        json!({ "redirect_uris": [CURSOR] }),
        json!({ "redirect_uris": ["https://www.cursor.com/agents/mcp/oauth/callback", CURSOR, CALLBACK], "application_type": "web" }),
    ] {
        let (client, changes) = (world.register_with(metadata).await, [("redirect_uri", CURSOR)]);

        assert!(client.ask(&changes).await.html().contains("<strong>cursor://anysphere.cursor-mcp</strong>"));
        assert_eq!(world.status(&client.sign_in(&changes).await).await, 200);
        assert!(client.ask(&changes).await.location().starts_with(&format!("{CURSOR}?code=")));
    }
}

#[tokio::test]
pub async fn unsafe_or_oversized_metadata_is_refused() {
    let world = World::start("").await;
    let register =
        |changes| Answer::of(world.registration(changed(json!({ "redirect_uris": [CALLBACK] }), changes)));

    for uri in [
        "javascript:alert(1)",
        "JavaScript://x/%0aalert(1)",
        " java\tscript:alert(1)",
        "data:text/html,x",
        "file:///tmp/x",
        "http://app.example/back",
        "http://localhost.app.example/back",
        "https://app.example/back#part",
        "https://trusted.example@app.example/back",
        "/back",
    ] {
        register(json!({ "redirect_uris": [CALLBACK, uri] })).await.refusal("invalid_redirect_uri");
    }
    for uris in [json!([]), json!(vec![CALLBACK; 21])] {
        register(json!({ "redirect_uris": uris })).await.refusal("invalid_redirect_uri");
    }
    for changes in [
        json!({ "grant_types": ["client_credentials"] }),
        json!({ "token_endpoint_auth_method": "private_key_jwt" }),
        json!({ "token_endpoint_auth_method": "tls_client_auth" }),
        json!({ "redirect_uris": vec![format!("https://app.example/{}", "x".repeat(900)); 20] }),
    ] {
        register(changes).await.refusal("invalid_client_metadata");
    }
}

#[tokio::test]
async fn a_client_that_names_no_method_gets_a_secret_and_must_use_it() {
    let world = World::start("").await;
    let metadata =
        json!({ "redirect_uris": [CALLBACK], "grant_types": ["authorization_code", "client_credentials"] });
    let registered = Answer::of(world.registration(metadata)).await;
    let (client, secret) =
        (world.client(text(&registered.body["client_id"])), text(&registered.body["client_secret"]));
    let code = client.code(&[]).await;

    assert_eq!((registered.status, &registered.body["grant_types"]), (201, &json!(["authorization_code"])));
    client.redeem(&code, &[]).await.refusal("invalid_client");
    client.redeem(&code, &[("client_secret", SECRET)]).await.refusal("invalid_client");
    client
        .redeem("", &[("grant_type", "client_credentials"), ("client_secret", secret)])
        .await
        .refusal("unauthorized_client");
    let tokens =
        Answer::of(client.redemption(&code, &[("client_id", "")]).basic_auth(&client.id, Some(secret)))
            .await
            .ok();
    assert_eq!((world.status(&tokens).await, tokens.get("refresh_token")), (200, None));
    assert!(!json!(world.activities(&[])).to_string().contains(secret));
}

#[tokio::test]
async fn registrations_and_keys_survive_a_crash_and_an_unknown_client_is_told_so() {
    let mut world = World::start("").await;
    let (unused, client) = (world.register().await.id, world.register().await);
    let (tokens, id) = (client.sign_in(&[]).await, client.id);

    world.toolgate.restart().await;

    assert_eq!(world.status(&tokens).await, 200);
    world.client(&id).refresh(&tokens, &[]).await.ok();
    world.client(&unused).sign_in(&[]).await;
    for unknown in [world.client("test-app.0000"), world.client("from-another-server")] {
        let answer = unknown.refresh(&tokens, &[]).await;
        assert!(answer.status == 401 && answer.refusal("invalid_client").contains("add it again"));
        assert!(world.get(&unknown.authorize_path(&[])).await.dead_end().contains("invalid_client"));
    }
}

#[tokio::test]
pub async fn a_flood_of_registrations_evicts_only_its_own_and_fills_neither_table_nor_log() {
    let world = World::start("trusted_proxies = ['127.0.0.1']\n[oauth]\nmax_unused_registrations = 5").await;
    let from = |address| {
        let metadata = json!({ "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none" });
        Answer::of(world.registration(metadata).header("x-forwarded-for", address))
    };
    let in_use = world.client(text(&from("192.0.2.66").await.body["client_id"]));
    let tokens = in_use.sign_in(&[]).await;
    let signing_in = world.client(text(&from("192.0.2.1").await.body["client_id"]));

    for _ in 0..20 {
        from("192.0.2.66").await.ok();
    }

    assert_eq!(world.admin().items("/api/oauth-registrations").await.len(), 6);
    assert_eq!(world.activities(&[]).iter().filter(|it| it["action"] == "registerClient").count(), 6);
    in_use.refresh(&tokens, &[]).await.ok();
    signing_in.sign_in(&[]).await;
}

#[tokio::test]
pub async fn one_address_registers_only_so_fast() {
    let world = World::start("").await;
    let register = || Answer::of(world.registration(json!({ "redirect_uris": [CALLBACK] })));

    let answers = futures_util::future::join_all((0..65).map(|_| register())).await;

    assert_eq!(answers.iter().filter(|answer| answer.status == 429).count(), 5);
}

#[tokio::test]
async fn an_admin_can_close_registration() {
    let world = World::start("[oauth]\ndynamic_registration = false").await;

    Answer::of(world.registration(json!({ "redirect_uris": [CALLBACK] }))).await.refusal("access_denied");
    assert_eq!(
        world.get("/.well-known/oauth-authorization-server").await.ok().get("registration_endpoint"),
        None
    );
}

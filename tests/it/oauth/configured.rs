//! Clients that an admin makes.

use toolgate::identity::signing::KeyPair;

use super::*;
use crate::support::Api;

async fn take_token(client: &Client<'_>, secret: &str, changes: Fields<'_>) -> Answer {
    let request = client.post("/oauth/token", &[("grant_type", "client_credentials")], changes);
    Answer::of(request.basic_auth(&client.id, Some(secret))).await
}

async fn service_account(admin: &Api, name: &str, roles: &[&str]) -> String {
    let id = admin.post("/api/service-accounts", json!({ "name": name, "roles": roles })).await.id();
    format!("/api/users/{id}")
}

#[tokio::test]
async fn a_service_accounts_client_acts_as_it_within_the_clients_scopes() {
    let world = World::start("").await;
    let (admin, client) = (world.admin(), world.client("reports"));
    let account = service_account(&admin, "robot", &["member", "finance"]).await;
    let entry = json!({ "name": "reports", "serviceAccount": "robot", "secret": SECRET, "scopes": ["expenses:read"] });
    assert!(!admin.post("/api/oauth-clients", entry).await.ok().to_string().contains(SECRET));

    take_token(&client, "wrong", &[]).await.refusal("invalid_client");
    let tokens = take_token(&client, SECRET, &[("scope", "expenses:read expenses:write")]).await.ok();
    world.mcp(access(&tokens)).call("notes_read", json!({})).await.text();

    assert_eq!((text(&tokens["scope"]), tokens.get("refresh_token")), ("expenses:read", None));
    assert_eq!(world.tools(&tokens).await, ALL_TOOLS[1..]);
    assert_eq!(world.calls()[0]["user"], "robot");
    assert_eq!(world.story_of(&client), ["useClientCredentials", "tools/call"]);

    let next_secret = SECRET.to_uppercase();
    admin
        .put(&admin.path_of("/api/oauth-clients", "reports").await, json!({ "secret": next_secret }))
        .await
        .ok();
    assert_eq!(world.status(&tokens).await, 401);
    let tokens = take_token(&client, &next_secret, &[]).await.ok();
    assert_eq!(world.status(&tokens).await, 200);

    admin.put(&account, json!({ "disabled": true })).await.ok();
    assert_eq!(world.status(&tokens).await, 401);
    take_token(&client, &next_secret, &[]).await.refusal("unauthorized_client");
}

#[tokio::test]
async fn a_service_accounts_client_can_sign_an_assertion_in_place_of_a_secret() {
    let world = World::start("").await;
    let (admin, key) = (world.admin(), KeyPair::generate().unwrap());
    service_account(&admin, "robot", &["member"]).await;
    let entry = json!({ "name": "reports", "serviceAccount": "robot", "jwks": { "keys": [key.jwk] } });
    admin.post("/api/oauth-clients", entry).await.ok();
    let claims =
        json!({ "iss": "reports", "sub": "reports", "aud": world.url, "exp": now() + 60, "jti": "1" });
    let assertion = key.sign("JWT", &claims).unwrap();
    let fields = [("grant_type", "client_credentials"), ASSERTION_TYPE, ("client_assertion", &assertion)];

    take_token(&world.client("reports"), "", &[]).await.refusal("invalid_client");
    let tokens = Answer::of(world.form("/oauth/token", &fields)).await.ok();

    assert_eq!(world.tools(&tokens).await, ["notes_read"]);
}

#[tokio::test]
async fn narrowing_or_deleting_a_client_holds_for_its_next_call_even_for_an_admin() {
    let world = World::start("").await;
    world.token("ada", &["admin"]);
    let (admin, entry) = (world.admin(), json!({ "name": "desk", "redirectUris": [CALLBACK] }));
    let path = format!("/api/oauth-clients/{}", admin.post("/api/oauth-clients", entry.clone()).await.id());
    let tokens = world.client("desk").sign_in(&[]).await;
    assert_eq!(world.tools(&tokens).await, ALL_TOOLS);

    admin.put(&path, json!({ "scopes": ["expenses:read"] })).await.ok();
    assert_eq!(world.tools(&tokens).await, ALL_TOOLS[1..]);

    admin.delete(&path).await.ok();
    assert_eq!(world.status(&tokens).await, 401);

    admin.post("/api/oauth-clients", entry).await.ok();
    assert_eq!(world.status(&tokens).await, 401);
    assert!(admin.items("/api/consents").await.is_empty());
}

#[tokio::test]
async fn a_client_serves_its_own_tenant_and_never_acts_as_a_person() {
    let world = World::start(&format!(
        "[[oauth_clients]]\nname = 'theirs'\ntenant = 'acme'\nredirect_uris = ['{CALLBACK}']
         [[oauth_clients]]\nname = 'posing'\nservice_account = 'ada'\nsecret = '{SECRET}'"
    ))
    .await;

    assert_eq!(returned(&world.client("theirs").ask(&[]).await)["error"], "unauthorized_client");
    take_token(&world.client("posing"), SECRET, &[]).await.refusal("unauthorized_client");
    world.admin().post("/api/oauth-clients", json!({ "name": "theirs" })).await.problem(409);
}

#[tokio::test]
async fn a_client_that_could_be_guessed_or_mistaken_for_another_is_refused() {
    let world = World::start("").await;
    let admin = world.admin();
    service_account(&admin, "robot", &["member"]).await;

    for (entry, field) in [
        (json!({ "name": "test-app.0000" }), "name"),
        (json!({ "name": "a", "secret": "short" }), "secret"),
        (json!({ "name": "a", "serviceAccount": "robot" }), "serviceAccount"),
        (json!({ "name": "a", "redirectUris": ["http://app.example/back"] }), "redirectUris"),
        (json!({ "name": "a", "jwks": { "keys": [{ "kty": "oct", "k": "c2VjcmV0" }] } }), "jwks"),
    ] {
        assert_eq!(admin.post("/api/oauth-clients", entry).await.body["field"], field);
    }
}

#[tokio::test]
async fn only_an_admin_makes_a_client_since_it_can_act_as_any_service_account() {
    let world = World::start("[[roles]]\nname = 'staff'\npermissions = ['toolgate:manage-users']").await;
    let ivy = world.api(&world.token_with("ivy", &["staff"], &["--api"]));

    ivy.post("/api/oauth-clients", json!({ "name": "mine", "secret": SECRET })).await.problem(403);
}

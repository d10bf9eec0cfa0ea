//! Every way to take access back holds for the very next call.

use super::*;

async fn revoke(client: &Client<'_>, token: &Value) {
    Answer::of(client.post("/oauth/revoke", &[("token", text(token))], &[])).await.ok();
}

async fn introspect(client: &Client<'_>, token: &Value, changes: Fields<'_>) -> Value {
    Answer::of(client.post("/oauth/introspect", &[("token", text(token))], changes)).await.ok()
}

/// Tokens that have been used, so that the server has them in memory.
async fn used(client: &Client<'_>) -> Value {
    let tokens = client.sign_in(&[]).await;
    assert_eq!(client.world.status(&tokens).await, 200);
    tokens
}

#[tokio::test]
async fn a_client_revokes_an_access_token_alone_or_a_whole_sign_in() {
    let mut world = World::start("").await;
    let (client, other) = (world.register().await, world.register().await);
    let first = used(&client).await;

    for token in [&first["access_token"], &first["refresh_token"], &json!("nonsense")] {
        revoke(&other, token).await;
    }
    assert_eq!(world.status(&first).await, 200);

    revoke(&client, &first["access_token"]).await;
    let second = client.refresh(&first, &[]).await.ok();
    assert_eq!([world.status(&first).await, world.status(&second).await], [401, 200]);

    revoke(&client, &second["refresh_token"]).await;
    assert_eq!(world.status(&second).await, 401);
    client.refresh(&second, &[]).await.refusal("invalid_grant");
    assert_eq!(world.story_of(&client)[3..], ["revokeToken", "refreshToken", "revokeToken"]);

    world.toolgate.restart().await;
    assert_eq!([world.status(&first).await, world.status(&second).await], [401, 401]);
}

#[tokio::test]
async fn a_person_disconnects_an_app_on_their_account_page_and_is_asked_again() {
    let world = World::start("").await;
    let client = world.register().await;
    let (tokens, waiting_code) = (used(&client).await, client.code(&[]).await);
    let page = world.ada.get("/account").await;
    let id = claims(&tokens)["consent"].take();
    assert!(page.text.contains("Test App") && page.text.contains(text(&id)));

    let bob = world.person("bob", &["member"]).await;
    let form = [("id", text(&id))];
    assert_eq!(bob.submit(&bob.get("/account").await, "/account/consents/withdraw", &form).await.status, 404);
    world.ada.submit(&page, "/account/consents/withdraw", &form).await.location();

    assert_eq!(world.status(&tokens).await, 401);
    client.refresh(&tokens, &[]).await.refusal("invalid_grant");
    client.redeem(&waiting_code, &[]).await.refusal("invalid_grant");
    assert_eq!(client.ask(&[]).await.status, 200);
    assert_eq!(world.story_of(&client).last().unwrap(), "withdrawConsent");
}

#[tokio::test]
async fn a_consent_is_withdrawn_through_the_api_by_its_user_or_their_admin_only() {
    let world = World::start("").await;
    let api_of =
        |name, roles, tenant| world.api(&world.token_with(name, roles, &["--api", "--tenant", tenant]));
    let (ada, bob, outsider) =
        (api_of("ada", &[], "default"), api_of("bob", &[], "default"), api_of("eve", &["admin"], "acme"));
    let client = world.register().await;

    for (api, list) in [(&ada, "/api/me/consents"), (&world.admin(), "/api/consents")] {
        let tokens = used(&client).await;
        let consent = api.items(list).await.remove(0);
        let id = text(&consent["id"]);
        assert_eq!(
            [&consent["user"], &consent["clientId"], &consent["endpoint"]],
            ["ada", &client.id, "/mcp"]
        );

        bob.delete(&format!("/api/me/consents/{id}")).await.problem(404);
        bob.delete(&format!("/api/consents/{id}")).await.problem(403);
        outsider.delete(&format!("/api/consents/{id}")).await.problem(404);
        assert!(outsider.items("/api/consents").await.is_empty());
        api.delete(&format!("{list}/{id}")).await.ok();

        assert_eq!(world.status(&tokens).await, 401);
    }
    outsider.get("/api/oauth-registrations").await.problem(403);
    outsider.delete(&format!("/api/oauth-registrations/{}", client.id)).await.problem(403);
    outsider.post("/api/signing-keys/rotate", json!({})).await.problem(403);
}

#[tokio::test]
async fn deleting_a_registration_ends_its_tokens() {
    let world = World::start("").await;
    let (client, admin) = (world.register().await, world.admin());
    let tokens = used(&client).await;

    admin.delete(&admin.path_of("/api/oauth-registrations", "Test App").await).await.ok();

    assert_eq!(world.status(&tokens).await, 401);
    client.refresh(&tokens, &[]).await.refusal("invalid_client");
}

#[tokio::test]
async fn a_token_stands_for_its_user_as_they_are_now() {
    let world = World::start("").await;
    let (client, admin) = (world.register().await, world.admin());
    let (tokens, ada) = (used(&client).await, admin.path_of("/api/users", "ada").await);

    admin.put(&ada, json!({ "roles": ["member"] })).await.ok();
    assert_eq!(world.tools(&tokens).await, ["notes_read"]);

    for disabled in [true, false] {
        admin.put(&ada, json!({ "disabled": disabled })).await.ok();
        assert_eq!(world.status(&tokens).await, 401);
        client.refresh(&tokens, &[]).await.refusal("invalid_grant");
    }
}

#[tokio::test]
async fn recovering_an_account_disconnects_its_apps() {
    let world = World::start("").await;
    let tokens = used(&world.register().await).await;

    world.person("ada", &["member"]).await;

    assert_eq!(world.status(&tokens).await, 401);
}

#[tokio::test]
async fn introspection_answers_a_tokens_own_client_and_its_tenants_confidential_ones() {
    let configured =
        |name, more| format!("[[oauth_clients]]\nname = '{name}'\nsecret = '{SECRET}'\n{more}\n");
    let world = World::start(&(configured("ours", "") + &configured("theirs", "tenant = 'acme'"))).await;
    let (client, secret, inactive) =
        (world.register().await, [("client_secret", SECRET)], json!({ "active": false }));
    let tokens = client.sign_in(&[("scope", "expenses:read")]).await;
    let token = &tokens["access_token"];

    let answer = introspect(&client, token, &[]).await;
    assert_eq!(
        [&answer["username"], &answer["scope"], &answer["client_id"]],
        ["ada", "expenses:read", &client.id]
    );
    assert_eq!(answer["active"], true);
    assert_eq!(introspect(&world.client("ours"), token, &secret).await, answer);
    assert_eq!(introspect(&world.client("theirs"), token, &secret).await, inactive);
    assert_eq!(introspect(&world.register().await, token, &[]).await, inactive);
    Answer::of(world.client("ours").post("/oauth/introspect", &[("token", text(token))], &[]))
        .await
        .refusal("invalid_client");

    assert_eq!(introspect(&client, &tokens["refresh_token"], &[]).await["active"], true);
    client.refresh(&tokens, &[]).await.ok();
    revoke(&client, token).await;
    assert_eq!(introspect(&client, &tokens["refresh_token"], &[]).await, inactive);
    assert_eq!(introspect(&client, token, &[]).await, inactive);
}

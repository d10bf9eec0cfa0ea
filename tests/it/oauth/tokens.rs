//! Codes, refresh tokens, and where an access token is good.

use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Validation};
use toolgate::identity::signing::{KeyPair, Signer};
use toolgate::store::{DataDir, Store};

use super::*;
use crate::support::eventually;

#[tokio::test]
async fn a_code_needs_its_verifier_and_its_client_and_is_no_other_kind_of_token() {
    let world = World::start("").await;
    let (client, other) = (world.register().await, world.register().await);
    let code = client.code(&[]).await;

    client.redeem(&code, &[("code_verifier", "")]).await.refusal("invalid_request");
    client.redeem(&code, &[("code_verifier", &digest(VERIFIER))]).await.refusal("invalid_grant");
    client.redeem(&code.replace("_0.", "_1."), &[]).await.refusal("invalid_grant");
    other.redeem(&code, &[]).await.refusal("invalid_grant");
    client.refresh(&json!({ "refresh_token": code }), &[]).await.refusal("invalid_grant");
    client.redeem(&code, &[("grant_type", "password")]).await.refusal("unsupported_grant_type");

    let tokens = client.redeem(&code, &[]).await.ok();
    client.redeem(text(&tokens["refresh_token"]), &[]).await.refusal("invalid_grant");
    other.refresh(&tokens, &[]).await.refusal("invalid_grant");
    assert_eq!(world.status(&json!({ "access_token": tokens["refresh_token"] })).await, 401);
}

#[tokio::test]
async fn a_replayed_code_ends_the_tokens_that_it_gave() {
    let world = World::start("").await;
    let client = world.register().await;
    let code = client.code(&[]).await;
    let tokens = client.redeem(&code, &[]).await.ok();
    assert_eq!(world.status(&tokens).await, 200);

    assert!(client.redeem(&code, &[]).await.refusal("invalid_grant").contains("used before"));

    assert_eq!(world.status(&tokens).await, 401);
    client.refresh(&tokens, &[]).await.refusal("invalid_grant");
    assert_eq!(world.story_of(&client).last().unwrap(), "detectReuse: denied");
}

#[tokio::test]
async fn sessions_that_race_to_refresh_all_get_the_same_successor() {
    let mut world = World::start("").await;
    let client = world.register().await;
    let first = client.sign_in(&[]).await;

    let racers = futures_util::future::join_all((0..8).map(|_| client.refresh(&first, &[]))).await;
    let id = client.id;
    world.toolgate.restart().await;
    let client = world.client(&id);
    let late = client.refresh(&first, &[]).await.ok();

    assert_ne!(late["refresh_token"], first["refresh_token"]);
    for tokens in racers.into_iter().map(Answer::ok) {
        assert_eq!(tokens["refresh_token"], late["refresh_token"]);
        assert_eq!(world.status(&tokens).await, 200);
    }
    // The grace is for the latest used token only.
    let third = client.refresh(&late, &[]).await.ok();
    client.refresh(&first, &[]).await.refusal("invalid_grant");
    assert_eq!(world.status(&third).await, 401);
}

#[tokio::test]
async fn a_refresh_token_replayed_after_the_grace_ends_its_sign_in_and_no_other() {
    let world = World::start("[oauth]\nrefresh_grace_seconds = 0").await;
    let client = world.register().await;
    let (first, elsewhere) = (client.sign_in(&[]).await, client.sign_in(&[]).await);
    let second = client.refresh(&first, &[]).await.ok();
    assert_eq!(world.status(&second).await, 200);

    client.refresh(&first, &[]).await.refusal("invalid_grant");

    assert_eq!([world.status(&first).await, world.status(&second).await], [401, 401]);
    client.refresh(&second, &[]).await.refusal("invalid_grant");
    assert_eq!(world.status(&elsewhere).await, 200);
    assert!(world.story_of(&client).ends_with(&["refreshToken".into(), "detectReuse: denied".into()]));
}

#[tokio::test]
pub async fn unredeemed_codes_push_out_only_each_other() {
    let world = World::start("").await;
    let client = world.register().await;
    let (tokens, oldest) = (client.sign_in(&[]).await, client.code(&[]).await);

    futures_util::future::join_all((0..100).map(|_| client.code(&[]))).await;

    client.redeem(&oldest, &[]).await.refusal("invalid_grant");
    client.refresh(&tokens, &[]).await.ok();
}

#[tokio::test]
async fn a_refresh_may_narrow_the_scope_and_never_widens_it() {
    let world = World::start("").await;
    let client = world.register().await;
    let (reading, all) = (client.sign_in(&[("scope", "expenses:read")]).await, client.sign_in(&[]).await);

    client.refresh(&reading, &[("scope", "expenses:read expenses:write")]).await.refusal("invalid_scope");
    let unwidened = client.refresh(&reading, &[("scope", "toolgate:mcp")]).await.ok();
    let narrowed = client.refresh(&all, &[("scope", "expenses:read")]).await.ok();

    for tokens in [&unwidened, &narrowed] {
        world.mcp(access(tokens)).call("expenses_create", json!({})).await.failure("not_found");
    }
    assert_eq!(world.tools(&client.refresh(&narrowed, &[]).await.ok()).await, ALL_TOOLS);
}

#[tokio::test]
async fn a_token_for_a_toolset_is_good_there_only_and_none_is_good_at_the_api() {
    let world = World::start("").await;
    world.token("ada", &["admin"]);
    let client = world.register().await;
    let tokens = client.sign_in(&[("resource", &format!("{}/mcp/reading", world.url))]).await;
    let (narrow, wide) = (world.mcp(access(&tokens)), world.mcp(access(&client.sign_in(&[]).await)));

    assert_eq!(narrow.toolset("reading").tool_names().await, ["notes_read"]);
    assert_eq!(wide.toolset("reading").tool_names().await, ["notes_read"]);
    for elsewhere in [narrow.clone(), narrow.toolset(""), narrow.toolset("money")] {
        let answer = Answer::of(elsewhere.request("tools/list", json!({}))).await;
        assert!(answer.header("www-authenticate").contains("invalid_token"));
        assert!(answer.problem(401).contains("/mcp/reading"));
    }
    client.refresh(&tokens, &[("resource", &format!("{}/mcp", world.url))]).await.refusal("invalid_target");
    for token in [&narrow.token, &wide.token] {
        world.api(token).get("/api/me").await.problem(401);
    }
}

#[tokio::test]
async fn a_token_with_a_wrong_audience_issuer_type_algorithm_key_or_time_is_refused() {
    let world = World::start("").await;
    let tokens = world.register().await.sign_in(&[]).await;
    let (good, header) = (claims(&tokens), jsonwebtoken::decode_header(access(&tokens)).unwrap());
    let signer = Signer::new(&Store::open(&DataDir::open(world.path("data")).unwrap()).unwrap()).unwrap();
    let resigned = async |typ, changes| signer.sign(typ, &changed(good.clone(), changes)).await.unwrap();
    let status = async |token: String| world.status(&json!({ "access_token": token })).await;
    assert_eq!(status(resigned("at+jwt", json!({})).await).await, 200);

    for changes in [
        json!({ "aud": world.upstream.url }),
        json!({ "aud": format!("{}/api", world.url) }),
        json!({ "iss": "https://other.example", "aud": "https://other.example/mcp" }),
        json!({ "exp": now() - 1 }),
        json!({ "sub": "nobody" }),
        // What a token for an upstream looks like, even if that resource claimed Toolgate's audience.
        json!({ "consent": null, "sid": null }),
    ] {
        assert_eq!(status(resigned("at+jwt", changes.clone()).await).await, 401, "{changes}");
    }
    assert_eq!(status(resigned("JWT", json!({})).await).await, 401);

    let parts: Vec<&str> = access(&tokens).split('.').collect();
    let public_key = world.get("/.well-known/jwks.json").await.body["keys"][0].to_string();
    let symmetric = jsonwebtoken::Header { alg: Algorithm::HS256, ..header.clone() };
    let unsigned = json!({ "alg": "none", "typ": "at+jwt", "kid": header.kid }).to_string();
    let mut impostor = KeyPair::generate().unwrap();
    impostor.thumbprint = header.kid.unwrap();
    for forged in [
        jsonwebtoken::encode(&symmetric, &good, &EncodingKey::from_secret(public_key.as_bytes()).unwrap())
            .unwrap(),
        format!("{}.{}.", BASE64_URL_SAFE_NO_PAD.encode(unsigned), parts[1]),
        impostor.sign("at+jwt", &good).unwrap(),
    ] {
        assert_eq!(status(forged).await, 401);
    }
}

#[tokio::test]
async fn an_upstream_gets_a_token_that_names_the_client_and_is_useless_here() {
    let world = World::start("").await;
    let client = world.register().await;
    world.mcp(access(&client.sign_in(&[]).await)).call("expenses_list", json!({})).await.text();
    let sent = json!({ "access_token": world.upstream.last().header("authorization").unwrap()[7..] });
    assert_eq!([&claims(&sent)["act"]["sub"], &claims(&sent)["scope"]], [&client.id, "expenses:read"]);

    let jwks = world.get("/.well-known/jwks.json").await.ok();
    let itself = json!({ "issuer": world.url, "audience": claims(&sent)["aud"], "jwks": jwks, "defaultRoles": ["member"] });
    world.admin().post("/api/issuers", itself).await.ok();

    assert_eq!(world.status(&sent).await, 401);
}

#[tokio::test]
async fn tokens_expire_and_their_rows_are_swept() {
    let mut world = World::start("[oauth]\naccess_token_seconds = 2\nrefresh_token_seconds = 1").await;
    let client = world.register().await;
    let tokens = client.sign_in(&[]).await;

    eventually("the token expires", async || (world.status(&tokens).await == 401).then_some(())).await;
    client.refresh(&tokens, &[]).await.refusal("invalid_grant");

    let database = rusqlite::Connection::open(world.path("data/toolgate.db")).unwrap();
    let has_grants = || database.prepare("SELECT 1 FROM oauth_grants").unwrap().exists([]).unwrap();
    assert!(has_grants());
    eventually("a start sweeps the grant", async || {
        world.toolgate.restart().await;
        world.get("/healthz").await;
        (!has_grants()).then_some(())
    })
    .await;
}

#[tokio::test]
async fn signing_in_and_refreshing_leave_the_directory_as_it_is() {
    let world = World::start("").await;
    let revision = || std::fs::metadata(world.path("data/identity.revision")).unwrap().len();
    let before = revision();

    let client = world.register().await;
    let tokens = client.refresh(&client.sign_in(&[]).await, &[]).await.ok();

    assert_eq!((world.status(&tokens).await, revision()), (200, before));
}

#[tokio::test]
async fn a_rotated_key_still_verifies_its_tokens_unless_it_is_revoked() {
    let world = World::start("").await;
    let (client, admin) = (world.register().await, world.admin());
    let is_published = async |tokens: &Value| {
        let jwks: JwkSet = serde_json::from_value(world.get("/.well-known/jwks.json").await.ok()).unwrap();
        let id = jsonwebtoken::decode_header(access(tokens)).unwrap().kid.unwrap();
        let mut validation = Validation::new(Algorithm::ES256);
        validation.set_audience(&[format!("{}/mcp", world.url)]);
        let key = jwks.find(&id).map(|jwk| DecodingKey::from_jwk(jwk).unwrap());
        key.is_some_and(|key| jsonwebtoken::decode::<Value>(access(tokens), &key, &validation).is_ok())
    };
    let old = client.sign_in(&[]).await;

    let keys = admin.post("/api/signing-keys/rotate", json!({})).await.ok();
    let new = client.refresh(&old, &[]).await.ok();

    assert_eq!(keys["items"][0]["id"], json!(jsonwebtoken::decode_header(access(&new)).unwrap().kid));
    assert!(keys["items"][1]["expiresAt"].is_string());
    assert!(is_published(&old).await && is_published(&new).await);
    assert_eq!([world.status(&old).await, world.status(&new).await], [200, 200]);

    admin.post("/api/signing-keys/rotate", json!({ "revoke": true })).await.ok();

    assert!(!is_published(&old).await && !is_published(&new).await);
    assert_eq!([world.status(&old).await, world.status(&new).await], [401, 401]);
    assert_eq!(world.status(&client.refresh(&new, &[]).await.ok()).await, 200);
}

#[tokio::test]
async fn a_resource_gets_a_token_of_its_own_that_names_the_client_as_the_actor() {
    let world = World::start("").await;

    for client in [world.register().await, world.register().await] {
        let tokens = client.sign_in(&[("scope", "expenses:read")]).await;
        world.mcp(access(&tokens)).call("expenses_list", json!({})).await.text();
        world.mcp(access(&tokens)).call("expenses_create", json!({})).await.failure("not_found");

        let sent = world.upstream.last().header("authorization").unwrap().replace("Bearer ", "");
        let claims: serde_json::Value = jsonwebtoken::dangerous::insecure_decode_claims(&sent).unwrap();
        assert_eq!(json!([claims["act"]["sub"], claims["scope"]]), json!([client.id, "expenses:read"]));
        assert_eq!(world.status(&json!({ "access_token": sent })).await, 401);
    }
}

#[tokio::test]
pub async fn a_code_lasts_five_minutes() {
    let world = World::start("").await;
    let client = world.register().await;
    let database = rusqlite::Connection::open(world.path("data/toolgate.db")).unwrap();
    let redeem_after = async |seconds: u32| {
        let code = client.code(&[]).await;
        database.execute("UPDATE oauth_grants SET expires_at = expires_at - ? * 1000000", [seconds]).unwrap();
        client.redeem(&code, &[]).await
    };

    redeem_after(240).await.ok();
    redeem_after(301).await.refusal("invalid_grant");
}

#[tokio::test]
pub async fn a_consent_that_is_idle_for_a_year_goes_with_its_registration() {
    let mut world = World::start("").await;
    let database = rusqlite::Connection::open(world.path("data/toolgate.db")).unwrap();
    let mut ids = Vec::new();
    for days in [365, 366] {
        let client = world.register().await;
        client.sign_in(&[]).await;
        for age in [
            "UPDATE oauth_consents SET used_at = used_at - ? * 86400000000 WHERE client_id = ?",
            "UPDATE oauth_registrations SET created_at = created_at - ? * 86400000000 WHERE id = ?",
        ] {
            database.execute(age, (days, &client.id)).unwrap();
        }
        ids.push(client.id);
    }

    world.toolgate.restart().await;

    let admin = world.admin();
    let swept = async || Some(admin.items("/api/oauth-registrations").await).filter(|left| left.len() == 1);
    assert_eq!(eventually("one is swept", swept).await[0]["id"], ids[0]);
}

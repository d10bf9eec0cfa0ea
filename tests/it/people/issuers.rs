//! Access tokens of outside issuers.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};

use super::keys::{Key, now, with};
use super::{api_in, mcp_status};
use crate::support::{Answer, Reply, Setup, Toolgate, Upstream};

const ISSUER: &str = "https://idp.example";

/// `more` holds further keys of the issuer.
async fn start(more: &str) -> (Toolgate, Key) {
    let key = Key::new("one");
    let config =
        format!("[[issuers]]\nissuer = '{ISSUER}'\naudience = 'toolgate'\njwks_file = 'jwks.json'\n{more}");
    (Setup::new(&config).file("jwks.json", key.set().to_string()).start().await, key)
}

fn claims(changes: Value) -> Value {
    with(json!({ "iss": ISSUER, "aud": "toolgate", "sub": "ada", "exp": now() + 600 }), &changes)
}

async fn me(toolgate: &Toolgate, key: &Key, changes: Value) -> Answer {
    toolgate.api(&key.sign(&claims(changes))).get("/api/me").await
}

#[tokio::test]
async fn a_token_is_good_at_mcp_and_at_the_api_only_if_the_issuer_says_so() {
    let (toolgate, key) = start("default_roles = ['member']").await;

    assert_eq!(mcp_status(&toolgate, &key.sign(&claims(json!({ "aud": ["other", "toolgate"] })))).await, 200);
    assert!(me(&toolgate, &key, json!({})).await.problem(401).contains("/mcp only"));
}

#[tokio::test]
pub async fn a_token_with_anything_wrong_is_refused_with_the_reason() {
    let (toolgate, key) = start("api = true").await;
    me(&toolgate, &key, json!({})).await.ok();

    for (changes, reason) in [
        (json!({ "aud": "another-api" }), "another audience"),
        (json!({ "aud": null }), "another audience"),
        (json!({ "iss": "https://idp.example/" }), "does not trust"),
        (json!({ "exp": now() - 5 }), "has expired"),
        (json!({ "exp": null }), "lacks"),
        (json!({ "nbf": now() + 300 }), "not valid yet"),
        (json!({ "sub": "" }), "names nobody"),
        (json!({ "cnf": { "jkt": "thumbprint" } }), "not a bearer token"),
    ] {
        let problem = me(&toolgate, &key, changes.clone()).await.problem(401);
        assert!(problem.contains(reason), "{changes}: {problem}");
    }
}

#[tokio::test]
async fn only_the_issuers_own_key_and_algorithm_will_do() {
    let (toolgate, key) = start("default_roles = ['member']").await;
    let claims = claims(json!({}));
    let encode = |part: &Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
    let genuine = key.sign(&claims);
    let signature = genuine.rsplit('.').next().unwrap();
    let public_key_as_secret = EncodingKey::from_secret(key.set()["keys"][0].to_string().as_bytes()).unwrap();

    for forged in [
        Key::new("one").sign(&claims),
        format!("{}.{}.", encode(&json!({ "alg": "none" })), encode(&claims)),
        format!("{}.{}.{signature}", encode(&json!({ "alg": "RS256", "kid": "one" })), encode(&claims)),
        jsonwebtoken::encode(&Header::default(), &claims, &public_key_as_secret).unwrap(),
    ] {
        assert_eq!(mcp_status(&toolgate, &forged).await, 401, "{forged}");
    }
    assert_eq!(mcp_status(&toolgate, &genuine).await, 200);
}

#[tokio::test]
async fn an_id_token_does_not_pass_as_an_access_token() {
    let (lenient, key) = start("default_roles = ['member']").await;
    for (typ, changes, status) in [
        ("JWT", json!({ "nonce": "n" }), 401),
        ("JWT", json!({ "at_hash": "h" }), 401),
        ("JWT", json!({ "typ": "ID" }), 401),
        ("JWT", json!({ "token_use": "id" }), 401),
        ("logout+jwt", json!({}), 401),
        ("JWT", json!({ "typ": "Bearer", "nonce": "n" }), 200),
        ("application/at+jwt", json!({}), 200),
    ] {
        assert_eq!(
            mcp_status(&lenient, &key.sign_as(typ, &claims(changes.clone()))).await,
            status,
            "{typ} {changes}"
        );
    }

    let (strict, key) = start("default_roles = ['member']\nrequire_at_jwt = true").await;
    assert_eq!(mcp_status(&strict, &key.sign(&claims(json!({})))).await, 401);
    assert_eq!(mcp_status(&strict, &key.sign_as("at+jwt", &claims(json!({})))).await, 200);
}

#[tokio::test]
async fn claims_give_toolgates_permissions_only_through_the_role_map() {
    let (toolgate, key) =
        start("api = true\nrole_map = { staff = 'auditor' }\nclaims = { roles = 'realm.roles' }").await;
    let users =
        async |claimed: Value| toolgate.api(&key.sign(&claims(claimed))).get("/api/users").await.status;

    assert_eq!(users(json!({ "realm": { "roles": ["admin", "auditor"] } })).await, 403);
    assert_eq!(
        users(json!({ "permissions": ["toolgate:view-users"], "scope": "toolgate:view-users" })).await,
        403
    );
    assert_eq!(users(json!({ "realm": { "roles": ["staff"] } })).await, 200);
}

#[tokio::test]
async fn a_claimed_admin_cannot_hand_out_toolgates_admin_role() {
    let hr = "[[roles]]\nname = 'hr'\npermissions = ['toolgate:manage-users']";
    let (toolgate, key) = start(&format!("api = true\ndefault_roles = ['hr']\n{hr}")).await;
    let api = toolgate.api(&key.sign(&claims(json!({ "roles": ["admin", "auditor"] }))));

    for role in ["admin", "auditor"] {
        api.post("/api/invitations", json!({ "name": "me", "roles": [role] })).await.problem(403);
    }
}

#[tokio::test]
async fn only_a_shared_issuer_names_the_tenant_and_never_the_default_one() {
    let (bound, key) = start("api = true\ntenant = 'acme'").await;
    assert_eq!(me(&bound, &key, json!({ "tenant": "globex" })).await.ok()["tenant"], "acme");

    let (shared, key) = start("api = true\ntenant = '*'").await;
    assert_eq!(me(&shared, &key, json!({ "tenant": "globex" })).await.ok()["tenant"], "globex");
    for tenant in [json!(null), json!("default"), json!("*")] {
        me(&shared, &key, json!({ "tenant": tenant })).await.problem(401);
    }
}

#[tokio::test]
async fn keys_are_discovered_and_follow_a_rotation() {
    let (provider, old, new) = (Upstream::start(), Key::new("old"), Key::new("new"));
    let publish = |key: &Key| {
        let (metadata, keys) =
            (json!({ "issuer": provider.url, "jwks_uri": format!("{}/keys", provider.url) }), key.set());
        provider.answer(move |request| {
            Reply::json(if request.target == "/keys" { &keys } else { &metadata }.clone())
        });
    };
    let config = format!("[[issuers]]\nissuer = '{}'\naudience = 'toolgate'\napi = true", provider.url);
    let toolgate = Toolgate::start(&config).await;
    let status =
        async |key, subject| me(&toolgate, key, json!({ "iss": provider.url, "sub": subject })).await.status;

    publish(&old);
    assert_eq!([status(&old, "ada").await, status(&old, "bob").await], [200, 200]);
    assert_eq!(provider.received().len(), 2);
    publish(&new);
    assert_eq!([status(&new, "ada").await, status(&old, "eve").await], [200, 401]);
}

#[tokio::test]
async fn a_tenants_admin_can_neither_take_nor_block_another_tenants_issuer() {
    let toolgate = Toolgate::start("").await;
    let (admin, rival) = (toolgate.admin(), api_in(&toolgate, "rival", "boss", &["admin"]));
    let (genuine, forged) = (Key::new("one"), Key::new("one"));
    let issuer = |key: &Key, audience| json!({ "issuer": ISSUER, "audience": audience, "jwks": key.set(), "api": true });

    assert!(
        rival
            .post("/api/issuers", issuer(&genuine, "toolgate"))
            .await
            .problem(400)
            .contains("urn:toolgate:tenant:rival")
    );
    rival.post("/api/issuers", issuer(&genuine, "urn:toolgate:tenant:default")).await.problem(400);
    let theirs = rival.post("/api/issuers", issuer(&forged, "urn:toolgate:tenant:rival")).await.id();
    rival.put(&format!("/api/issuers/{theirs}"), json!({ "audience": "toolgate" })).await.problem(400);
    admin.post("/api/issuers", issuer(&genuine, "toolgate")).await.ok();

    let both = json!({ "aud": ["urn:toolgate:tenant:rival", "toolgate"] });
    let ada = me(&toolgate, &genuine, both.clone()).await.ok();
    assert_eq!(ada["tenant"], "default");
    me(&toolgate, &forged, both).await.problem(401);
    let namesake = me(&toolgate, &forged, json!({ "aud": "urn:toolgate:tenant:rival" })).await.ok();
    assert_eq!(namesake["tenant"], "rival");
    assert_ne!(namesake["id"], ada["id"]);
}

#[tokio::test]
async fn deleting_an_issuer_ends_tokens_that_were_already_accepted() {
    let (toolgate, key) = (Toolgate::start("").await, Key::new("one"));
    let (admin, token) = (toolgate.admin(), key.sign(&claims(json!({}))));
    let issuer =
        json!({ "issuer": ISSUER, "audience": "toolgate", "jwks": key.set(), "defaultRoles": ["member"] });
    let id = admin.post("/api/issuers", issuer).await.id();
    assert_eq!(mcp_status(&toolgate, &token).await, 200);

    admin.delete(&format!("/api/issuers/{id}")).await.ok();

    assert_eq!(mcp_status(&toolgate, &token).await, 401);
}

#[tokio::test]
async fn a_token_for_a_toolsets_audience_is_good_there_only() {
    let (key, audience) = (Key::new("one"), "https://tools.example.com/mcp");
    let config = format!(
        "[[issuers]]\nissuer = 'https://idp.example.com'\naudience = '{audience}'\njwks_file = 'keys.json'\n\
         default_roles = ['admin']\napi = true\n[[toolsets]]\nname = 'reports'\ntools = ['*']"
    );
    let toolgate = Setup::new(&config).file("keys.json", key.set().to_string()).start().await;
    let token = key.sign(&json!({ "iss": "https://idp.example.com", "aud": format!("{audience}/reports"), "sub": "1", "exp": now() + 60 }));

    assert!(toolgate.mcp(&token).toolset("reports").tools().await.is_empty());
    assert_eq!(mcp_status(&toolgate, &token).await, 401);
    toolgate.api(&token).get("/api/me").await.problem(401);
}

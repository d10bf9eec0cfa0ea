//! Tokens that are bound to a key.

use std::collections::HashSet;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::jwk::ThumbprintHash;
use serde_json::json;
use toolgate::store::sha256;

use super::*;
use crate::support::Upstream;

/// The claims of a proof that is right for this request, with its key's thumbprint as `jkt`.
pub fn proof_in(request: &Received) -> Value {
    let proof = request.header("dpop").expect("a proof");
    let header = jsonwebtoken::decode_header(proof).unwrap();
    let (key, mut validation) = (header.jwk.unwrap(), Validation::new(Algorithm::ES256));
    validation.required_spec_claims.clear();
    let mut claims: Value =
        jsonwebtoken::decode(proof, &DecodingKey::from_jwk(&key).unwrap(), &validation).unwrap().claims;
    assert_eq!(header.typ.unwrap(), "dpop+jwt");
    assert_eq!(claims["htm"], request.method);
    assert_eq!(claims["htu"], origin_of(request) + request.target.split('?').next().unwrap());
    if let Some(token) = request.header("authorization").and_then(|header| header.strip_prefix("DPoP ")) {
        assert_eq!(claims["ath"], BASE64_URL_SAFE_NO_PAD.encode(sha256(token)));
    }
    claims["jkt"] = key.thumbprint(ThumbprintHash::SHA256).unwrap().into();
    claims
}

async fn start(api: &Upstream, settings: &str) -> Toolgate {
    setup(&resource("expenses", &api.url, &format!("requires_dpop = true\n{settings}"))).start().await
}

#[tokio::test]
async fn once_dpop_is_required_each_call_has_a_fresh_proof_of_its_users_own_key() {
    let api = Upstream::start();
    let toolgate = setup("").start().await;
    let admin = toolgate.admin();
    let path = register(&admin, json!({ "name": "expenses", "baseUrl": api.url, "auth": "exchange" })).await;
    let (ann, bob) = (toolgate.user("ann", FINANCE), toolgate.user("bob", FINANCE));
    ann.call("expenses_list", json!({})).await.text();
    assert!(api.last().header("authorization").unwrap().starts_with("Bearer "));

    let requirement = json!({ "resourceId": path.rsplit('/').next(), "requiresDpop": true });
    admin.put("/api/resources/dpop-requirement", requirement).await.ok();
    for user in [&ann, &ann, &bob] {
        user.call("expenses_list", json!({})).await.text();
    }

    let calls = &api.received()[1..];
    for call in calls {
        assert!(call.header("authorization").unwrap().starts_with("DPoP "));
        assert_eq!(claims_of(&token_in(call))["cnf"]["jkt"], proof_in(call)["jkt"]);
    }
    let distinct = |claim: &str| {
        calls.iter().map(|call| proof_in(call)[claim].to_string()).collect::<HashSet<_>>().len()
    };
    assert_eq!((distinct("jti"), distinct("jkt")), (3, 2));
}

#[tokio::test]
async fn a_resources_nonce_is_learnt_from_a_refusal_or_a_success_without_a_new_token() {
    let api = Upstream::answering(|request| match proof_in(request)["nonce"].as_str() {
        Some("first") => ok().header("dpop-nonce", "second"),
        Some("second") => ok(),
        _ => Reply::empty(401)
            .header("www-authenticate", r#"DPoP error="use_dpop_nonce""#)
            .header("dpop-nonce", "first"),
    });
    let toolgate = start(&api, "auth = 'exchange'").await;
    let ann = toolgate.member();

    ann.call("expenses_ping", json!({})).await.text();
    ann.call("expenses_ping", json!({})).await.text();

    let nonces: Value = api.received().iter().map(|request| proof_in(request)["nonce"].clone()).collect();
    assert_eq!(nonces, json!([null, "first", "second"]));
    assert_eq!(token_in(&api.received()[0]), token_in(&api.last()));
}

#[tokio::test]
async fn a_resource_that_always_wants_another_nonce_is_given_up_on() {
    let api = Upstream::answering(|_| {
        Reply::empty(401)
            .header("www-authenticate", r#"DPoP error="use_dpop_nonce""#)
            .header("dpop-nonce", "n")
    });
    let toolgate = start(&api, "auth = 'exchange'").await;

    assert_eq!(
        toolgate.member().call("expenses_ping", json!({})).await.failure("upstream_error")["status"],
        401
    );
    assert_eq!(api.received().len(), 4);
}

#[tokio::test]
async fn each_redirect_has_its_own_proof_until_one_leaves_the_origin() {
    let api = Upstream::start();
    let back = format!("{}/back", api.url);
    let elsewhere = Upstream::answering(move |_| Reply::empty(302).header("location", &back));
    let away = elsewhere.url.clone();
    api.answer(move |request| match request.target.as_str() {
        "/expenses" => Reply::empty(303).header("location", "/expenses/7?full=1"),
        "/back" => ok(),
        _ => Reply::empty(302).header("location", &away),
    });
    let toolgate = start(&api, "auth = 'exchange'").await;

    toolgate.user("ann", FINANCE).call("expenses_create", json!({})).await.text();

    let [post, get, back] = &api.received()[..] else { panic!("{:?}", api.received()) };
    assert_eq!((&proof_in(post)["htm"], &proof_in(get)["htm"]), (&json!("POST"), &json!("GET")));
    for request in [&elsewhere.last(), back] {
        assert_eq!((request.header("authorization"), request.header("dpop")), (None, None));
    }
}

#[tokio::test]
async fn an_mcp_server_that_requires_dpop_is_imported_with_proofs() {
    let server = Upstream::answering(mcp_server);
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    let id = admin
        .post("/api/resources", json!({ "name": "wiki", "baseUrl": server.url, "requiresDpop": true }))
        .await
        .id();

    let report = admin.post(&format!("/api/resources/{id}/import-tools"), json!({})).await.ok();

    assert_eq!(report["added"], json!(["wiki_search"]));
    for request in server.received() {
        let claims = verify(&toolgate, &token_in(&request), &server.url).await.unwrap();
        assert_eq!((&claims["sub"], &claims["cnf"]["jkt"]), (&json!("toolgate"), &proof_in(&request)["jkt"]));
    }
}

#[tokio::test]
async fn an_outside_server_is_sent_its_nonce_and_a_bearer_token_from_it_is_refused() {
    let issue = |kind: &'static str| {
        move |request: &Received| match proof_in(request)["nonce"] == "n-1" {
            true => Reply::json(json!({ "access_token": "outside-token", "token_type": kind })),
            false => oauth_error("use_dpop_nonce").header("dpop-nonce", "n-1"),
        }
    };
    for auth in ["exchange", "client_credentials"] {
        let (api, server) = (Upstream::start(), Upstream::answering(issue("Bearer")));
        let settings = format!("auth = '{auth}'\ntoken_url = '{}/token'\nclient_id = 'gateway'", server.url);
        let toolgate = start(&api, &settings).await;
        let ann = toolgate.member();

        let error = ann.call("expenses_ping", json!({})).await.error("upstream_error");
        assert!(error.contains("issued a bearer token"), "{error}");
        assert!(api.received().is_empty());

        server.answer(issue("DPoP"));
        ann.call("expenses_ping", json!({})).await.text();
        assert_eq!(api.last().header("authorization"), Some("DPoP outside-token"));
        let proof = proof_in(&api.last());
        assert_eq!((&proof["jkt"], &proof["nonce"]), (&proof_in(&server.last())["jkt"], &json!(null)));
    }
}

//! Exchange and client credentials at an outside authorization server.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::join_all;
use serde_json::json;
use toolgate::identity::signing::KeyPair;

use super::*;
use crate::support::Upstream;

const SECRET: &str = "s3cret+of/gateway";

/// A server with metadata, whose token endpoint answers with `token`.
fn server(token: impl Fn(&Received) -> Reply + Send + Sync + 'static) -> Upstream {
    Upstream::answering(move |request| match (request.target.as_str(), origin_of(request)) {
        ("/.well-known/openid-configuration", origin) => {
            Reply::json(json!({ "issuer": origin, "token_endpoint": format!("{origin}/token") }))
        }
        ("/token", _) => token(request),
        _ => Reply::empty(404),
    })
}

fn granting(request: &Received) -> Reply {
    let token = format!("outside-token-{}", fastrand::u64(..));
    Reply::json(
        json!({ "access_token": token, "token_type": "Bearer", "expires_in": 3600, "scope": form_of(request)["scope"] }),
    )
}

fn token_requests(server: &Upstream) -> Vec<Value> {
    server.received().iter().filter(|request| request.target == "/token").map(form_of).collect()
}

fn entry(name: &str, api: &Upstream, server: &Upstream, settings: &str) -> String {
    let client = format!("issuer = '{}'\nclient_id = 'gateway'\nclient_secret = '{SECRET}'", server.url);
    resource(name, &api.url, &format!("{client}\n{settings}"))
}

/// A config entry that trusts `issuer`, its key file, and a maker of its tokens for ann.
pub fn outside_issuer(issuer: &str) -> (String, String, impl Fn(Value) -> String + use<>) {
    let (key, issuer) = (KeyPair::generate().unwrap(), issuer.to_owned());
    let entry = format!(
        "[[issuers]]\nissuer = '{issuer}'\naudience = 'toolgate'\njwks_file = 'jwks.json'\ndefault_roles = ['member']\n"
    );
    let jwks = json!({ "keys": [key.jwk] }).to_string();
    let sign = move |mut claims: Value| {
        let expiry = jsonwebtoken::get_current_timestamp() + 600;
        claims.as_object_mut().unwrap().extend(
            json!({ "iss": issuer, "aud": "toolgate", "sub": "ann", "exp": expiry })
                .as_object()
                .cloned()
                .unwrap(),
        );
        key.sign("at+jwt", &claims).unwrap()
    };
    (entry, jwks, sign)
}

#[tokio::test]
async fn everyone_shares_one_client_credentials_token_which_is_fetched_once() {
    let (api, server) =
        (Upstream::start(), server(|request| granting(request).after(Duration::from_millis(100))));
    let toolgate =
        setup(&entry("expenses", &api, &server, "auth = 'client_credentials'\nscopes = ['a', 'b']"))
            .start()
            .await;
    let users = [toolgate.user("ann", FINANCE), toolgate.user("bob", FINANCE)];

    join_all(
        users.iter().cycle().take(10).map(async |user| user.call("expenses_list", json!({})).await.json()),
    )
    .await;

    assert_eq!(
        token_requests(&server),
        [json!({ "grant_type": "client_credentials", "scope": "a b", "resource": api.url })]
    );
    assert_eq!(BASE64_STANDARD.decode(token_in(&server.last())).unwrap(), b"gateway:s3cret%2Bof%2Fgateway");
    assert!(api.received().iter().all(|request| token_in(request).starts_with("outside-token-")));
}

#[tokio::test]
async fn a_token_near_its_end_is_replaced_and_parameters_follow_the_settings() {
    let api = Upstream::start();
    let server = server(|_| Reply::json(json!({ "access_token": "short-lived", "expires_in": "0" })));
    let settings = "auth = 'client_credentials'\nclient_auth = 'client_secret_post'\noauth_parameters = { audience = 'expenses', resource = '' }";
    let toolgate = setup(&entry("expenses", &api, &server, settings)).start().await;
    let ann = toolgate.member();

    ann.call("expenses_ping", json!({})).await.text();
    let earlier = token_requests(&server).len();
    ann.call("expenses_ping", json!({})).await.text();

    assert!(token_requests(&server).len() > earlier);
    let expected = json!({ "grant_type": "client_credentials", "audience": "expenses", "client_id": "gateway", "client_secret": SECRET });
    assert_eq!(token_requests(&server)[0], expected);
}

#[tokio::test]
async fn a_clients_secret_is_never_shown_and_is_not_kept_for_another_server_or_audience() {
    let api = Upstream::start();
    let server = Upstream::answering(|request| {
        let quoted = format!("{} is wrong", form_of(request)["client_secret"]);
        Reply::json(json!({ "error": "invalid_client", "error_description": quoted })).status(401)
    });
    let toolgate = setup("").start().await;
    let admin = toolgate.admin();
    let resource = json!({
        "name": "expenses", "baseUrl": api.url, "auth": "client_credentials",
        "tokenUrl": format!("{}/token", server.url), "clientId": "gateway", "clientSecret": SECRET,
    });
    let path = register(&admin, resource).await;
    admin.put(&path, json!({ "description": "Keeps the secret" })).await.ok();

    let error = toolgate.member().call("expenses_ping", json!({})).await.error("upstream_error");
    assert!(
        error.contains(r#"invalid_client: "[credential]" is wrong"#) && error.contains("`client_secret`"),
        "{error}"
    );
    let shown = format!("{}{:?}{}", admin.get(&path).await.text, toolgate.activities(&[]), toolgate.log());
    assert!(!shown.contains(SECRET) && !is_on_disk(&toolgate, SECRET));

    for change in [
        json!({ "tokenUrl": format!("{}/other-realm/token", server.url) }),
        json!({ "oauthParameters": { "audience": "payroll" } }),
        json!({ "path": "/payroll" }),
    ] {
        admin.put(&path, json!({ "clientSecret": SECRET })).await.ok();
        admin.put(&path, change).await.ok();
        toolgate.member().call("expenses_ping", json!({})).await.failure("upstream_error");
        assert_eq!(form_of(&server.last())["client_secret"], json!(null));
    }
    assert!(api.received().is_empty());
}

#[tokio::test]
async fn a_local_user_is_exchanged_by_a_token_that_only_that_server_takes() {
    let (api, server) = (Upstream::start(), server(granting));
    let toolgate = setup(&entry("expenses", &api, &server, "auth = 'exchange'")).start().await;
    let ann = toolgate.user("ann", FINANCE);

    ann.call("expenses_list", json!({})).await.text();
    ann.call("expenses_list", json!({})).await.text();

    let [asked] = &token_requests(&server)[..] else { panic!("{:?}", token_requests(&server)) };
    assert_eq!(asked["grant_type"], "urn:ietf:params:oauth:grant-type:token-exchange");
    assert_eq!(asked["subject_token_type"], "urn:ietf:params:oauth:token-type:jwt");
    assert_eq!((&asked["scope"], &asked["resource"]), (&json!("expenses:read"), &json!(api.url)));
    let subject = verify(&toolgate, asked["subject_token"].as_str().unwrap(), &server.url).await.unwrap();
    assert_eq!((&subject["preferred_username"], &subject["act"]["sub"]), (&json!("ann"), &json!("toolgate")));
    assert!(token_in(&api.last()).starts_with("outside-token-"));
    assert!(!format!("{:?}", server.received()).contains(&ann.token));
}

#[tokio::test]
async fn an_outside_token_goes_back_to_its_issuer_only_and_its_client_is_the_actor() {
    let (api, home, other) = (Upstream::start(), server(granting), server(granting));
    let (issuer, jwks, sign) = outside_issuer(&home.url);
    let config = [
        issuer,
        entry("home", &api, &home, "auth = 'exchange'"),
        entry("other", &api, &other, "auth = 'exchange'"),
        resource("own", &api.url, "auth = 'exchange'"),
    ];
    let toolgate = setup(&config.concat()).file("jwks.json", jwks).start().await;

    for client in ["editor", "chat"] {
        let token = sign(json!({ "client_id": client, "scope": "expenses:read payroll:read" }));
        for tool in ["home_list", "other_list", "own_list"] {
            toolgate.mcp(&token).call(tool, json!({})).await.text();
        }
        toolgate.mcp(&token).call("own_create", json!({})).await.failure("not_found");

        assert_eq!(form_of(&home.last())["subject_token"], token);
        assert!(!format!("{:?}{:?}", api.received(), other.received()).contains(&token));
        let claims = claims_of(&token_in(&api.last()));
        assert_eq!((&claims["act"]["sub"], &claims["scope"]), (&json!(client), &json!("expenses:read")));
    }
}

#[tokio::test]
async fn a_token_that_comes_back_wider_than_asked_is_refused() {
    let wide = "expenses:read expenses:write";
    let quiet = KeyPair::generate()
        .unwrap()
        .sign("at+jwt", &json!({ "scope": wide, "aud": "urn:expenses" }))
        .unwrap();
    for answer in [json!({ "access_token": "opaque-token", "scope": wide }), json!({ "access_token": quiet })]
    {
        let (api, server) = (Upstream::start(), server(move |_| Reply::json(answer.clone())));
        let toolgate =
            setup(&entry("expenses", &api, &server, "auth = 'exchange'\naudience = 'urn:expenses'"))
                .start()
                .await;
        let ann = toolgate.user("ann", FINANCE);

        let error = ann.call("expenses_list", json!({})).await.error("upstream_error");

        assert!(error.contains(r#""expenses:write", which was not asked for"#), "{error}");
        assert!(api.received().is_empty());
        ann.call("expenses_create", json!({})).await.text();
    }
}

#[tokio::test]
async fn a_jwt_that_comes_back_for_another_audience_is_refused() {
    let token = KeyPair::generate().unwrap().sign("at+jwt", &json!({ "aud": ["urn:a", "urn:b"] })).unwrap();
    let (api, server) = (Upstream::start(), server(move |_| Reply::json(json!({ "access_token": token }))));
    let config = [
        ("other", "audience = 'urn:c'"),
        ("renamed", "oauth_parameters = { audience = 'c', resource = '' }"),
        ("listed", "audience = 'urn:b'"),
        ("unnamed", "oauth_parameters = { resource = '' }"),
    ]
    .map(|(name, target)| entry(name, &api, &server, &format!("auth = 'exchange'\n{target}")));
    let toolgate = setup(&config.concat()).start().await;
    let ann = toolgate.member();

    for (tool, target) in [("other_ping", "urn:c"), ("renamed_ping", "c")] {
        let error = ann.call(tool, json!({})).await.error("upstream_error");
        assert!(error.contains(&format!("`aud` lacks \"{target}\"")), "{error}");
    }
    assert!(api.received().is_empty());
    ann.call("listed_ping", json!({})).await.text();
    ann.call("unnamed_ping", json!({})).await.text();
}

#[test]
fn settings_that_cannot_work_are_refused_with_the_key_to_add() {
    for (settings, advice) in [
        ("auth = 'client_credentials'", "`issuer`"),
        ("auth = 'exchange'\nissuer = 'https://id.test'", "`client_id`"),
        ("auth = 'user_oauth'\nclient_id = 'a'\nclient_secret = 'b'", "`issuer`"),
        ("auth = 'user_oauth'\nclient_id = 'a'\ntoken_url = 'https://id.test/token'", "`authorization_url`"),
        ("auth = 'user_oauth'\nissuer = 'id.test'", "https://"),
        ("auth = 'user_oauth'\nscopes = ['a b']", "without spaces"),
        ("auth = 'user_oauth'\noauth_parameters = { redirect_uri = 'x' }", "sets `redirect_uri` itself"),
    ] {
        let checked = setup(&resource("expenses", "http://127.0.0.1:1", settings)).run(&["check"]);
        assert!(!checked.success && checked.stderr.contains(advice), "{settings}: {}", checked.stderr);
    }
}

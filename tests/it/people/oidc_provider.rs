//! Federation and outside tokens against npm's `oidc-provider`.

use serde_json::json;

use super::{find, mcp_status, me, text};
use crate::support::{Answer, OidcProvider, Toolgate, http_client};

#[tokio::test]
#[ignore = "needs Node; run tests/run.sh"]
async fn people_sign_in_at_a_real_provider_across_a_key_rotation() {
    let provider = OidcProvider::start();
    let toolgate = Toolgate::start(&format!(
        "[[identity_providers]]\nname = 'corp'\nissuer = '{}'\nclient_id = 'toolgate'\nclient_secret = 'h+u/sh'\n\
         allowed_domains = ['corp.example']\ndefault_roles = ['member']\nrole_map = {{ leads = 'operator' }}",
        provider.url
    ))
    .await;
    let callback = format!("{}/sign-in/callback/corp", toolgate.url);
    let client = json!({ "client_id": "toolgate", "client_secret": "h+u/sh", "redirect_uris": [callback] });
    let ada =
        |roles| json!({ "sub": "1", "email": "ada@corp.example", "email_verified": true, "roles": roles });
    let browser = toolgate.browser();
    let sign_in = async |page| {
        let home = browser.visit(&find(&browser.get(page).await, r#"href="(/sign-in/with/[^"]+)""#)).await;
        assert!(home.text.contains("/console/main.js"), "{}", home.text);
        let mut me = me(&browser).await;
        assert_eq!(me["name"], "ada@corp.example");
        me["roles"].take()
    };

    provider.control(json!({ "clients": [client], "user": ada(json!(["leads"])) })).await;
    assert_eq!(sign_in("/sign-in").await, json!(["member", "operator"]));
    provider.control(json!({ "rotateKeys": true, "user": ada(json!([])), "acr": "mfa" })).await;
    assert_eq!(sign_in("/sign-in?acr=mfa").await, json!(["member"]));

    let again = toolgate.activities(&["--action", "signIn"]).pop().unwrap();
    assert!(again["arguments"]["acr"] == "mfa" && again["arguments"]["time"].is_string(), "{again}");
}

#[tokio::test]
#[ignore = "needs Node; run tests/run.sh"]
async fn a_real_issuers_access_tokens_work_across_a_key_rotation_and_its_id_tokens_do_not() {
    const AUDIENCE: &str = "https://tools.example.com/mcp";
    let provider = OidcProvider::start();
    let config = format!(
        "[[issuers]]\nissuer = '{}'\naudience = '{AUDIENCE}'\ndefault_roles = ['member']",
        provider.url
    );
    let toolgate = Toolgate::start(&config).await;
    // The worst case: its ID tokens have the very audience that Toolgate expects.
    let callback = format!("{}/healthz", toolgate.url);
    let client =
        json!({ "client_id": AUDIENCE, "token_endpoint_auth_method": "none", "redirect_uris": [callback] });
    provider.control(json!({ "clients": [client] })).await;
    let tokens = async |resource| {
        let common = [("client_id", AUDIENCE), ("redirect_uri", &callback), ("resource", resource)];
        let encode = |more: &[(&str, &str)]| serde_urlencoded::to_string([&common, more].concat()).unwrap();
        // The pair from RFC 7636, appendix B.
        let pkce = [
            ("code_challenge", "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"),
            ("code_challenge_method", "S256"),
        ];
        let ask = [("response_type", "code"), ("scope", "openid read"), ("nonce", "n")];
        let (browser, mut url) = (toolgate.browser(), url::Url::parse(&provider.url).unwrap());
        url = url.join(&format!("/auth?{}", encode(&[&ask[..], &pkce].concat()))).unwrap();
        while !url.as_str().starts_with(&callback) {
            url = url.join(browser.get(url.as_str()).await.location()).unwrap();
        }
        let code = url.query_pairs().find(|(name, _)| name == "code").unwrap().1;
        let verifier = ("code_verifier", "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk");
        let request = http_client().post(format!("{}/token", provider.url));
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        Answer::of(request.body(encode(&[("grant_type", "authorization_code"), ("code", &code), verifier])))
            .await
            .ok()
    };
    let status = async |token: &serde_json::Value| mcp_status(&toolgate, text(token)).await;

    let (first, unused) = (tokens(AUDIENCE).await, tokens(AUDIENCE).await);
    assert_eq!([status(&first["access_token"]).await, status(&first["id_token"]).await], [200, 401]);
    assert_eq!(status(&tokens("https://another.example.com/").await["access_token"]).await, 401);
    provider.control(json!({ "rotateKeys": true })).await;
    assert_eq!(status(&tokens(AUDIENCE).await["access_token"]).await, 200);
    assert_eq!(status(&unused["access_token"]).await, 401);
}

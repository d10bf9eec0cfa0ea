//! From a bare 401 to the endpoints.

use reqwest::Method;

use super::*;

const RESOURCE: &str = "/.well-known/oauth-protected-resource";
const SERVER: &str = "/.well-known/oauth-authorization-server";

#[tokio::test]
async fn each_endpoint_names_its_own_metadata_under_whichever_loopback_name_was_used() {
    let world = World::start("").await;
    let port = Url::parse(&world.url).unwrap().port().unwrap();

    for (host, endpoint) in [("127.0.0.1", "/mcp"), ("localhost", "/mcp/reading")] {
        let site = format!("http://{host}:{port}");
        let ask = |method, path: &str| {
            Answer::of(
                http_client().request(method, format!("{}{path}", world.url)).header("host", &site[7..]),
            )
        };
        let challenge = ask(Method::POST, endpoint).await;
        let resource = ask(Method::GET, &format!("{RESOURCE}{endpoint}")).await.ok();
        let server = ask(Method::GET, SERVER).await.ok();

        let expected =
            format!(r#"Bearer resource_metadata="{site}{RESOURCE}{endpoint}", scope="toolgate:mcp""#);
        assert_eq!((challenge.status, challenge.header("www-authenticate")), (401, &*expected));
        assert_eq!(resource["resource"], format!("{site}{endpoint}"));
        assert_eq!(resource["authorization_servers"], json!([site]));
        assert_eq!(server["issuer"], site);
        assert_eq!(server["token_endpoint"], format!("{site}/oauth/token"));
        assert_eq!(server["code_challenge_methods_supported"], json!(["S256"]));
    }
}

#[tokio::test]
async fn a_public_url_with_a_trailing_slash_doubles_none() {
    let toolgate = Toolgate::start(r#"public_url = "https://tools.example.com/""#).await;

    let server = Answer::of(http_client().get(format!("{}{SERVER}", toolgate.url))).await.ok();

    assert_eq!(server["issuer"], "https://tools.example.com");
    assert_eq!(server["token_endpoint"], "https://tools.example.com/oauth/token");
}

#[tokio::test]
async fn a_teams_own_issuer_comes_first_unless_the_built_in_one_is_preferred() {
    let (outside, issuer) =
        ("http://127.0.0.1:9", "[[issuers]]\nissuer = 'http://127.0.0.1:9'\naudience = 'tools'");
    let usual = World::start(issuer).await;
    let preferred = World::start(&format!("[oauth]\npreferred = true\n{issuer}")).await;

    let (first, second) = (usual.get(RESOURCE).await.ok(), preferred.get(RESOURCE).await.ok());

    assert_eq!(first["authorization_servers"], json!([outside, usual.url]));
    assert_eq!(first.get("scopes_supported"), None);
    assert_eq!(second["authorization_servers"], json!([preferred.url, outside]));
    assert_eq!(second["scopes_supported"], json!(["toolgate:mcp"]));
    for (world, names_scope) in [(usual, false), (preferred, true)] {
        let challenge = Answer::of(http_client().post(format!("{}/mcp", world.url))).await;
        assert_eq!(challenge.header("www-authenticate").contains("scope="), names_scope);
    }
}

#[tokio::test]
async fn other_sites_may_call_only_the_metadata_registration_and_token_endpoints() {
    let world = World::start("").await;
    let from_elsewhere = |method, path: &str| {
        http_client().request(method, format!("{}{path}", world.url)).header("origin", "https://app.example")
    };

    for path in [
        RESOURCE,
        &format!("{RESOURCE}/mcp/x"),
        SERVER,
        "/.well-known/jwks.json",
        "/oauth/token",
        "/register",
    ] {
        let preflight = Answer::of(from_elsewhere(Method::OPTIONS, path)).await;
        assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (204, "*"), "{path}");
        assert_eq!(preflight.header("access-control-allow-credentials"), "");
    }
    let refusal = Answer::of(from_elsewhere(Method::POST, "/oauth/token")).await;
    refusal.refusal("invalid_request");
    assert_eq!(refusal.header("access-control-allow-origin"), "*");

    for path in
        ["/oauth/authorize", "/oauth/revoke", "/oauth/introspect", "/account/consents/withdraw", "/mcp"]
    {
        assert!(
            Answer::of(from_elsewhere(Method::POST, path)).await.problem(403).contains("Origin"),
            "{path}"
        );
    }
    let rebound = from_elsewhere(Method::GET, SERVER).header("host", "app.example");
    assert!(Answer::of(rebound).await.problem(403).contains("Host"));
}

#[tokio::test]
async fn a_client_that_reads_no_metadata_finds_the_endpoints_at_the_root() {
    let world = World::start("").await;
    let metadata = json!({ "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none" });
    let registered =
        Answer::of(http_client().post(format!("{}/register", world.url)).body(metadata.to_string())).await;
    let client = world.client(text(&registered.body["client_id"]));

    let allowed =
        world.ada.fill(&client.authorize_path(&[]).replace("/oauth", ""), &[("decision", "allow")]).await;
    let fields = [
        ("grant_type", "authorization_code"),
        ("code", &returned(&allowed)["code"]),
        ("code_verifier", VERIFIER),
        ("redirect_uri", CALLBACK),
    ];
    let tokens = Answer::of(client.post("/token", &fields, &[])).await.ok();

    assert_eq!(world.tools(&tokens).await, ALL_TOOLS);
}

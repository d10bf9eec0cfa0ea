//! Signing in at an identity provider: a made-up one, which can be told to misbehave.

use std::collections::HashMap;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use url::Url;

use super::keys::{Key, now, with};
use super::{api_in, complaint, find, mcp_status, me, text, user_path};
use crate::support::mcp_server::McpServer;
use crate::support::{Answer, Browser, MODERN, Reply, Setup, Toolgate, Upstream};

const BUTTON: &str = r#"href="(/sign-in/with/[^"]+)""#;

struct Provider {
    server: Upstream,
    key: Key,
}

/// The parameters with which a browser was sent to the provider.
type Asked = HashMap<String, String>;

impl Provider {
    /// `more` holds further keys of its entry.
    async fn start(more: &str) -> (Self, Toolgate) {
        let provider = Self { server: Upstream::start(), key: Key::new("one") };
        provider.will_send(String::new());
        let url = &provider.server.url;
        let config = format!(
            "[[identity_providers]]\nname = 'corp'\nissuer = '{url}'\nclient_id = 'toolgate'\nclient_secret = 'hush'\n{more}"
        );
        (provider, Toolgate::start(&config).await)
    }

    fn will_send(&self, id_token: String) {
        self.will_answer(
            200,
            json!({ "access_token": "opaque", "token_type": "Bearer", "id_token": id_token }),
        );
    }

    /// Sets what its token endpoint says.
    fn will_answer(&self, status: u16, tokens: Value) {
        let (url, keys) = (self.server.url.clone(), self.key.set());
        self.server.answer(move |request| {
            Reply::json(match request.target.as_str() {
                "/keys" => keys.clone(),
                "/token" => return Reply::json(tokens.clone()).status(status),
                _ => json!({
                    "issuer": url,
                    "authorization_endpoint": format!("{url}/authorize"),
                    "token_endpoint": format!("{url}/token"),
                    "jwks_uri": format!("{url}/keys"),
                    "response_types_supported": ["code"],
                    "subject_types_supported": ["public"],
                    "id_token_signing_alg_values_supported": ["ES256"],
                }),
            })
        });
    }

    fn claims(&self, asked: &Asked, changes: &Value) -> Value {
        let (issuer, nonce) = (&self.server.url, &asked["nonce"]);
        with(
            json!({ "iss": issuer, "aud": "toolgate", "sub": "1", "nonce": nonce, "iat": now(), "exp": now() + 60 }),
            changes,
        )
    }

    /// Makes ready to vouch for these claims, and returns where the browser is sent back to.
    fn approve(&self, asked: &Asked, claims: &Value) -> String {
        self.will_send(self.key.sign(&self.claims(asked, claims)));
        format!("{}?code=c0de&state={}", asked["redirect_uri"], asked["state"])
    }

    async fn sign_in(&self, browser: &Browser, page: &str, claims: Value) -> Answer {
        browser.get(&self.approve(&begin(browser, page).await, &claims)).await
    }

    /// Who a new browser turns out to be.
    async fn who(&self, toolgate: &Toolgate, claims: Value) -> Value {
        let browser = toolgate.browser();
        self.sign_in(&browser, "/sign-in", claims).await.location();
        me(&browser).await
    }
}

/// Presses the provider's button on a page.
async fn begin(browser: &Browser, page: &str) -> Asked {
    let sent = browser.get(&find(&browser.get(page).await, BUTTON)).await;
    Url::parse(sent.location()).unwrap().query_pairs().into_owned().collect()
}

const BY_DOMAIN: &str = "allowed_domains = ['corp.example']\ndefault_roles = ['member']";
const BY_GROUP: &str = "role_map = { staff = 'member', leads = ['operator', 'auditor'], it = 'admin' }";

#[tokio::test]
async fn signing_in_there_gives_nothing_without_a_verified_allowed_domain_or_a_mapped_claim() {
    let (provider, toolgate) = Provider::start(&format!("{BY_DOMAIN}\n{BY_GROUP}")).await;

    for claims in [
        json!({ "roles": ["admin", "member"] }),
        json!({ "email": "ada@corp.example" }),
        json!({ "email": "ada@corp.example", "email_verified": false }),
        json!({ "email": "ada@evilcorp.example", "email_verified": true }),
        json!({ "email": "ada@corp.example@evil.example", "email_verified": true }),
    ] {
        let answer = provider.sign_in(&toolgate.browser(), "/sign-in", claims).await;
        assert!(complaint(&answer, 403).contains("Ask an admin for an invitation"));
    }
    assert_eq!(toolgate.admin().items("/api/users").await.len(), 1);
    assert_eq!(toolgate.activities(&["--kind", "sign_in", "--outcome", "denied"]).len(), 5);

    let ada = provider.who(&toolgate, json!({ "email": "ada@Corp.Example", "email_verified": true })).await;
    assert_eq!((&ada["name"], &ada["roles"]), (&json!("ada@Corp.Example"), &json!(["member"])));
}

#[tokio::test]
async fn an_account_is_found_by_its_subject_and_never_by_email_or_name() {
    let (provider, toolgate) = Provider::start(&format!("{BY_DOMAIN}\n{BY_GROUP}")).await;
    let local = me(&toolgate.person("root@corp.example", &["admin"]).await).await;
    let who = async |sub, email| {
        provider.who(&toolgate, json!({ "sub": sub, "email": email, "email_verified": true })).await
    };

    let ada = who("1", "ada@corp.example").await;
    assert_eq!(who("1", "lovelace@corp.example").await["id"], ada["id"]);
    assert_ne!(who("2", "ada@corp.example").await["id"], ada["id"]);
    assert_ne!(who("3", "root@corp.example").await["id"], local["id"]);
    let poser =
        provider.who(&toolgate, json!({ "sub": "4", "preferred_username": "ceo", "roles": ["staff"] })).await;
    assert!(text(&poser["name"]).starts_with("ceo ("));
}

#[tokio::test]
async fn mapped_roles_follow_the_claims_and_given_ones_stay() {
    let (provider, toolgate) = Provider::start(&format!("{BY_GROUP}\nclaims = {{ roles = 'groups' }}")).await;
    let (admin, browser) = (toolgate.admin(), toolgate.browser());
    let invitation = admin.post("/api/invitations", json!({ "name": "ada", "roles": ["member"] })).await.ok();

    provider.sign_in(&browser, text(&invitation["url"]), json!({ "groups": ["leads"] })).await.location();
    assert_eq!(me(&browser).await["roles"], json!(["auditor", "member", "operator"]));
    assert_eq!(browser.get(text(&invitation["url"])).await.status, 404);
    assert_eq!(provider.who(&toolgate, json!({ "groups": [] })).await["name"], "ada");
    assert_eq!(me(&browser).await["roles"], json!(["member"]));

    let ada = user_path(&admin, "ada").await;
    admin.post(&format!("{ada}/recovery-link"), json!({})).await.problem(409);
    admin.put(&ada, json!({ "disabled": true })).await.ok();
    assert!(
        complaint(&provider.sign_in(&browser, "/sign-in", json!({ "groups": ["it"] })).await, 403)
            .contains("disabled")
    );
}

#[tokio::test]
async fn a_shared_provider_names_the_tenant_but_never_the_default_one() {
    let (provider, toolgate) = Provider::start(&format!("{BY_GROUP}\ntenant = '*'")).await;

    assert_eq!(provider.who(&toolgate, json!({ "roles": "it", "tenant": "acme" })).await["tenant"], "acme");
    for tenant in [json!("default"), json!(null)] {
        let answer = provider
            .sign_in(&toolgate.browser(), "/sign-in", json!({ "roles": "it", "tenant": tenant }))
            .await;
        assert!(complaint(&answer, 403).contains("must name your tenant"));
    }
    let invitation =
        toolgate.admin().post("/api/invitations", json!({ "name": "ada", "roles": ["admin"] })).await.ok();
    assert_eq!(
        provider
            .sign_in(&toolgate.browser(), text(&invitation["url"]), json!({ "tenant": "acme" }))
            .await
            .status,
        403
    );
}

#[tokio::test]
async fn the_answer_counts_once_in_the_browser_that_asked_at_that_providers_address() {
    let (provider, toolgate) = Provider::start(BY_GROUP).await;
    let (browser, victim, staff) = (toolgate.browser(), toolgate.browser(), json!({ "roles": ["staff"] }));
    let asked = begin(&browser, "/sign-in?next=/somewhere").await;
    let callback = provider.approve(&asked, &staff);

    victim.get("/sign-in").await;
    assert_eq!(victim.get(&find(&browser.get("/sign-in").await, BUTTON)).await.status, 403);
    assert!(complaint(&victim.get(&callback).await, 404).contains("another browser"));
    assert_eq!(browser.get(&callback).await.location(), "/somewhere");
    let exchange = provider.server.last();
    assert_eq!(browser.get(&callback).await.status, 404);

    let sent: Asked = serde_urlencoded::from_str(exchange.text()).unwrap();
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, sent["code_verifier"].as_bytes());
    assert_eq!(BASE64_URL_SAFE_NO_PAD.encode(digest), asked["code_challenge"]);
    let mixed_up = provider.approve(&begin(&victim, "/sign-in").await, &staff).replace("/corp?", "/other?");
    assert!(complaint(&victim.get(&mixed_up).await, 403).contains("another provider"));
}

#[tokio::test]
async fn an_id_token_with_anything_wrong_signs_nobody_in() {
    let (provider, toolgate) = Provider::start(BY_GROUP).await;
    let (browser, staff) = (toolgate.browser(), json!({ "roles": ["staff"] }));

    for mut wrong in [
        json!({ "nonce": "replayed" }),
        json!({ "nonce": null }),
        json!({ "aud": "another-client" }),
        json!({ "iss": "https://evil.example" }),
        json!({ "exp": now() - 60 }),
    ] {
        wrong["roles"] = "staff".into();
        assert_eq!(provider.sign_in(&browser, "/sign-in", wrong.clone()).await.status, 502, "{wrong}");
    }
    let asked = begin(&browser, "/sign-in").await;
    let callback = provider.approve(&asked, &staff);
    provider.will_send(Key::new("one").sign(&provider.claims(&asked, &staff)));
    assert_eq!(browser.get(&callback).await.status, 502);
    let declined = provider
        .approve(&begin(&browser, "/sign-in").await, &staff)
        .replace("code=c0de", "error=access_denied");
    assert!(complaint(&browser.get(&declined).await, 403).contains("access_denied"));

    assert!(!browser.is_signed_in().await);
}

#[tokio::test]
async fn signing_in_again_makes_the_provider_authenticate_again() {
    let (provider, toolgate) = Provider::start(BY_GROUP).await;
    let browser = toolgate.browser();
    provider.sign_in(&browser, "/sign-in", json!({ "roles": ["staff"] })).await.location();

    let asked = begin(&browser, "/sign-in?acr=mfa").await;
    assert_eq!([&asked["max_age"], &asked["prompt"], &asked["acr_values"]], ["0", "login", "mfa"]);
    for auth_time in [json!(null), json!(now() - 3600)] {
        let answer = provider.sign_in(&browser, "/sign-in", json!({ "auth_time": auth_time })).await;
        assert!(complaint(&answer, 502).contains("did not authenticate the user again"));
    }
    browser.get(&provider.approve(&asked, &json!({ "auth_time": now(), "acr": "mfa" }))).await.location();

    let [first, second] = &toolgate.activities(&["--action", "signIn", "--outcome", "ok"])[..] else {
        panic!("two sign-ins")
    };
    assert_eq!(first["targetId"], second["targetId"]);
    assert_eq!(first["arguments"], json!({ "method": "provider", "time": null }));
    assert_eq!(second["arguments"]["acr"], "mfa");
}

#[tokio::test]
async fn a_provider_made_through_the_api_keeps_its_secret_and_its_last_admin() {
    let (provider, _) = Provider::start("").await;
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    let entry = json!({
        "name": "corp", "issuer": provider.server.url, "clientId": "toolgate", "clientSecret": "hush", "roleMap": { "it": "admin" },
    });
    let path = format!(
        "/api/identity-providers/{}",
        admin.post("/api/identity-providers", entry.clone()).await.id()
    );

    assert!(!admin.put(&path, json!({ "label": "Corp SSO" })).await.text.contains("hush"));
    assert!(toolgate.browser().get("/sign-in").await.text.contains("Continue with Corp SSO"));
    provider.who(&toolgate, json!({ "roles": ["it"] })).await;
    assert_eq!(provider.server.last().header("authorization"), Some("Basic dG9vbGdhdGU6aHVzaA=="));
    assert!(admin.delete(&path).await.problem(409).contains("last instance admin"));

    api_in(&toolgate, "acme", "boss", &["admin"]).post("/api/identity-providers", entry).await.ok();
    let browser = toolgate.browser();
    let private = browser.get(&find(&browser.get("/sign-in?tenant=acme").await, BUTTON)).await;
    assert!(complaint(&private, 502).contains("not public"));
}

#[tokio::test]
async fn a_providers_complaint_is_shown_without_the_secret() {
    let (provider, toolgate) = Provider::start("").await;
    let browser = toolgate.browser();
    let callback = provider.approve(&begin(&browser, "/sign-in").await, &json!({}));
    provider.will_answer(400, json!({ "error": "invalid_client", "error_description": "hush is wrong" }));

    assert!(complaint(&browser.get(&callback).await, 502).contains("invalid_client: [secret] is wrong"));
}

#[test]
fn a_provider_that_would_not_work_as_meant_is_a_config_error() {
    for (keys, advice) in [
        ("name = 'Corp SSO'", "`label` takes any text"),
        ("name = 'corp'\ndefault_roles = ['member']", "allowed domain"),
        ("name = 'corp'\nallowed_domains = ['@corp.example']", "each domain in full"),
    ] {
        let config =
            format!("[[identity_providers]]\nissuer = 'https://idp.example'\nclient_id = 'toolgate'\n{keys}");
        let error = Setup::new(&config).run(&["check"]).stderr;
        assert!(error.contains(advice) && error.contains(", line "), "{error}");
    }
}

#[tokio::test]
async fn disabling_a_user_also_stops_the_access_tokens_of_their_provider() {
    let (provider, toolgate) = Provider::start(BY_GROUP).await;
    let (admin, issuer) = (toolgate.admin(), &provider.server.url);
    admin
        .post("/api/issuers", json!({ "issuer": issuer, "audience": "mcp", "defaultRoles": ["member"] }))
        .await
        .ok();
    let ada = provider.who(&toolgate, json!({ "sub": "1", "roles": ["staff"] })).await;
    let tokens = ["1", "2"].map(|sub| {
        provider.key.sign(&json!({ "iss": issuer, "aud": "mcp", "sub": sub, "exp": now() + 600 }))
    });
    let statuses =
        async || [mcp_status(&toolgate, &tokens[0]).await, mcp_status(&toolgate, &tokens[1]).await];
    assert_eq!(statuses().await, [200, 200]);

    admin.put(&format!("/api/users/{}", text(&ada["id"])), json!({ "disabled": true })).await.ok();

    assert_eq!(statuses().await, [401, 200]);
}

#[tokio::test]
async fn a_mapped_role_ends_at_once_with_its_mapping_or_its_provider() {
    let (provider, _) = Provider::start("").await;
    let toolgate = Toolgate::start("").await;
    toolgate.person("root", &["admin"]).await;
    let (admin, browser) = (toolgate.admin(), toolgate.browser());
    let mut entry = json!({ "name": "corp", "issuer": provider.server.url, "clientId": "toolgate" });
    entry["roleMap"] = json!({ "it": ["admin", "member"] });
    let id = admin.post("/api/identity-providers", entry.clone()).await.id();
    let path = format!("/api/identity-providers/{id}");
    // Another tenant's provider of the same issuer keeps nothing alive.
    entry["tenant"] = "acme".into();
    admin.post("/api/identity-providers", entry).await.ok();
    provider.sign_in(&browser, "/sign-in", json!({ "roles": ["it"] })).await.location();
    let token = toolgate.token_with(text(&me(&browser).await["name"]), &[], &["--api"]);
    let api = toolgate.api(&token);
    let invitation = api.post("/api/invitations", json!({ "name": "friend", "roles": ["admin"] })).await.ok();

    admin.put(&path, json!({ "roleMap": { "it": "member" } })).await.ok();
    assert_eq!(api.get("/api/me").await.ok()["roles"], json!(["member"]));
    assert_eq!(browser.get(text(&invitation["url"])).await.status, 404);

    admin.delete(&path).await.ok();
    assert_eq!(me(&browser).await["roles"], json!([]));
}

#[tokio::test]
async fn a_mapped_role_ends_when_the_config_file_no_longer_gives_it() {
    let (provider, mut toolgate) = Provider::start(&format!("{BY_DOMAIN}\n{BY_GROUP}")).await;
    let browser = toolgate.browser();
    let claims = json!({ "roles": ["it"], "email": "ada@corp.example", "email_verified": true });
    provider.sign_in(&browser, "/sign-in", claims).await.location();
    assert_eq!(me(&browser).await["roles"], json!(["admin", "member"]));
    let config = std::fs::read_to_string(toolgate.path("toolgate.toml")).unwrap();

    for (config, roles) in [(config.replace(BY_GROUP, ""), json!(["member"])), (String::new(), json!([]))] {
        toolgate.write("toolgate.toml", config);
        toolgate.restart().await;
        assert_eq!(me(&browser).await["roles"], roles);
    }
}

#[tokio::test]
async fn a_step_up_at_the_provider_needs_the_acr_that_the_policy_names() {
    let server = McpServer::start(MODERN, |_| None);
    let policy = "[[policies]]\nname = 'Strong'\ntools = ['*']\naction = 'step_up'\nacr = 'mfa'";
    let (provider, toolgate) = Provider::start(&format!("{BY_GROUP}\n{}{policy}", server.config("up"))).await;
    let browser = toolgate.browser();
    provider.sign_in(&browser, "/sign-in", json!({ "roles": ["staff"] })).await.location();
    let client = toolgate.user(text(&me(&browser).await["name"]), &[]);
    let stopped = client.call("up_work", json!({})).await.failure("step_up_required");
    let link = text(&stopped["url"]).strip_prefix(&toolgate.url).unwrap();

    for (acr, status) in [("password", 403), ("mfa", 200)] {
        let asked = begin(&browser, &find(&browser.get(link).await, r#"href="(/sign-in[^"]+)""#)).await;
        assert_eq!([&asked["max_age"], &asked["acr_values"]], ["0", "mfa"]);
        browser
            .get(&provider.approve(&asked, &json!({ "roles": ["staff"], "auth_time": now(), "acr": acr })))
            .await;
        assert_eq!(browser.submit(&browser.get("/account").await, link, &[]).await.status, status);
    }

    client.call("up_work", json!({})).await.text();
}

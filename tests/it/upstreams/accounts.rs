//! People's own accounts: connecting, using, refreshing and disconnecting them.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use super::dpop::proof_in;
use super::outside::outside_issuer;
use super::service::{Service, link_on_account_page, query_of};
use super::*;
use crate::support::{Browser, Mcp, eventually};

struct Person {
    browser: Browser,
    mcp: Mcp,
}

impl Person {
    async fn new(toolgate: &Toolgate, name: &str) -> Self {
        Self { browser: toolgate.person(name, &["member"]).await, mcp: toolgate.user(name, &[]) }
    }

    async fn connected(toolgate: &Toolgate, name: &str, service: &Service) -> Self {
        let person = Self::new(toolgate, name).await;
        person.connect(service).await;
        person
    }

    /// From a call, which must need a connection.
    async fn link(&self) -> String {
        let failure = self.mcp.call("tracker_ping", json!({})).await.failure("connection_required");
        failure["url"].as_str().unwrap().to_owned()
    }

    async fn connect(&self, service: &Service) {
        let page = service.connect(&self.browser, &self.link().await).await;
        assert!(page.text.contains("tracker is connected"), "{}", page.text);
    }

    /// The token that a call, which must succeed, is sent with.
    async fn token_at(&self, service: &Service) -> String {
        assert_eq!(self.mcp.call("tracker_ping", json!({})).await.json()["echo"], "[credential]");
        token_in(&service.last())
    }
}

async fn start(service: &Service, settings: &str) -> Toolgate {
    setup(&resource("tracker", &service.url, &format!("auth = 'user_oauth'\n{settings}"))).start().await
}

#[tokio::test]
async fn each_person_connects_once_and_is_then_called_as_themselves() {
    let service = Service::start();
    let mut toolgate = start(&service, "").await;
    let (ann, bob) = (Person::new(&toolgate, "ann").await, Person::new(&toolgate, "bob").await);
    assert_ne!(ann.link().await, bob.link().await);
    assert!(service.received().is_empty());
    assert_eq!(toolgate.calls()[0]["outcome"], "connection_required");

    ann.connect(&service).await;
    bob.connect(&service).await;
    let token = ann.token_at(&service).await;
    assert_ne!(bob.token_at(&service).await, token);

    toolgate.restart().await;
    assert_eq!(ann.token_at(&service).await, token);
    assert_eq!(toolgate.activities(&["--action", "connectAccount"]).len(), 2);
    let shown = format!("{:?}{}", toolgate.activities(&[]), toolgate.log());
    for secret in ["access-token-", "refresh-token-", "registered-secret"] {
        assert!(!shown.contains(secret) && !is_on_disk(&toolgate, secret), "{secret}");
    }
}

#[tokio::test]
async fn only_the_person_whose_link_it_is_can_start_or_finish() {
    let service = Service::start();
    let toolgate = start(&service, "").await;
    let (ann, eve) = (Person::new(&toolgate, "ann").await, Person::new(&toolgate, "eve").await);
    let link = ann.link().await;

    assert!(toolgate.browser().get(&link).await.location().starts_with("/sign-in?next=%2Fconnect"));
    assert_eq!(eve.browser.get(&link).await.status, 403);
    assert_eq!(eve.browser.submit(&eve.browser.get("/account").await, &link, &[]).await.status, 403);
    assert_eq!(ann.browser.post(&link, &[]).await.status, 403);
    // Eve starts with her own link, and has Ann agree at the service.
    let back = service.approve(eve.browser.fill(&eve.link().await, &[]).await.location());
    assert_eq!(ann.browser.get(&back).await.status, 403);
    assert!(service.requests_to("/token").is_empty());

    let back = service.approve(ann.browser.fill(&link, &[]).await.location());
    assert_eq!(ann.browser.get(&back.replace("&iss", "x&iss")).await.status, 403);
    assert_eq!(ann.browser.visit(&back).await.status, 200);
    assert_eq!(ann.browser.get(&back).await.status, 403);
    eve.link().await;
}

#[tokio::test]
async fn an_answer_from_another_server_is_refused_before_its_code_or_error_is_used() {
    let service = Service::start();
    let toolgate = start(&service, "").await;
    let ann = Person::new(&toolgate, "ann").await;
    let answer = async |change: fn(String) -> String| {
        let back = service.approve(ann.browser.fill(&ann.link().await, &[]).await.location());
        ann.browser.get(&change(back)).await.html()
    };

    for change in [
        |back: String| back + "%2F",
        |back: String| back + "x&error=server_error&error_description=Call+this+number",
        |back: String| back.split("&iss").next().unwrap().to_owned(),
        |back: String| back.replace("callback/127.0.0.1", "callback/other.test"),
    ] {
        let page = answer(change).await;
        assert!(
            page.contains("did not come from the authorization server") && !page.contains("this number"),
            "{page}"
        );
    }
    assert!(answer(|back| back + "&error=access_denied").await.contains("was not granted"));
    assert!(service.requests_to("/token").is_empty());
}

#[tokio::test]
async fn configured_endpoints_work_with_form_encoded_answers() {
    let service = Service::start();
    service.state().is_like_github = true;
    service.state().clients.insert("app".into());
    let url = &service.url;
    let settings = format!(
        "authorization_url = '{url}/authorize?allow_signup=false'\ntoken_url = '{url}/token'\nclient_id = 'app'\n\
         client_secret = 'app-secret'\nscopes = ['repo', 'read:org']"
    );
    let toolgate = start(&service, &settings).await;
    let ann = Person::new(&toolgate, "ann").await;

    let asked = query_of(ann.browser.fill(&ann.link().await, &[]).await.location());
    assert_eq!((&asked["scope"], &asked["allow_signup"]), (&json!("repo read:org"), &json!("false")));
    assert_eq!(asked["redirect_uri"], format!("{}/connect/callback/127.0.0.1", toolgate.url));
    ann.connect(&service).await;
    assert_eq!(service.received().len(), 1);
    assert_eq!(form_of(&service.last())["client_secret"], "app-secret");
    ann.token_at(&service).await;

    // The app's secret may be put right, so its connections are kept. A dead refresh token ends one.
    service.state().access_tokens.clear();
    service.state().clients.clear();
    assert!(
        ann.mcp.call("tracker_ping", json!({})).await.error("upstream_error").contains("`client_secret`")
    );
    service.state().clients.insert("app".into());
    ann.token_at(&service).await;
    service.state().access_tokens.clear();
    service.state().refresh_tokens.clear();
    ann.link().await;
}

#[tokio::test]
async fn calls_that_race_share_one_refresh() {
    let service = Service::start();
    service.state().grant = json!({ "expires_in": 0 });
    service.state().refresh_delay = Duration::from_millis(100);
    let toolgate = start(&service, "").await;
    let ann = Person::connected(&toolgate, "ann", &service).await;
    service.state().grant = json!({ "expires_in": 3600 });

    join_all((0..10).map(|_| ann.token_at(&service))).await;
    assert_eq!(service.refreshes(), 1);

    service.state().access_tokens.clear();
    join_all((0..10).map(async |_| ann.mcp.call("tracker_ping", json!({})).await.json())).await;
    assert_eq!(service.refreshes(), 2);
}

#[tokio::test]
async fn a_rotated_refresh_token_is_kept_though_its_call_was_cancelled() {
    let service = Service::start();
    service.state().refresh_delay = Duration::from_millis(500);
    let mut toolgate = start(&service, "").await;
    let ann = Person::connected(&toolgate, "ann", &service).await;
    service.state().access_tokens.clear();

    tokio::select! {
        _ = ann.mcp.call("tracker_ping", json!({})) => {}
        () = eventually("the refresh is under way", async || (service.refreshes() == 1).then_some(())) => {}
    }
    ann.token_at(&service).await;
    assert_eq!(service.refreshes(), 1);

    toolgate.restart().await;
    service.state().access_tokens.clear();
    ann.token_at(&service).await;
}

#[tokio::test]
async fn a_connection_that_the_service_has_ended_must_be_made_again() {
    let service = Service::start();
    let toolgate = start(&service, "").await;
    let ann = Person::connected(&toolgate, "ann", &service).await;
    service.state().grant = json!({ "refresh_token": null });
    let bob = Person::connected(&toolgate, "bob", &service).await;

    service.state().access_tokens.clear();
    service.state().refresh_tokens.clear();

    for person in [ann, bob] {
        person.link().await;
        person.connect(&service).await;
        person.token_at(&service).await;
    }
    assert_eq!(service.refreshes(), 1);
}

#[tokio::test]
async fn a_person_disconnects_through_the_api_or_their_account_page() {
    let service = Service::start();
    let toolgate = start(&service, "").await;
    let ann = Person::connected(&toolgate, "ann", &service).await;
    let [api, bobs, nobodys] = [("ann", "member"), ("bob", "member"), ("nobody", "auditor")]
        .map(|(name, role)| toolgate.api(&toolgate.token_with(name, &[role], &["--api"])));
    ann.token_at(&service).await;

    let listed = api.items("/api/connections").await.remove(0);
    assert!(listed["resource"] == "tracker" && listed["connectedAt"].is_string(), "{listed}");
    assert_eq!(bobs.items("/api/connections").await[0]["connectedAt"], json!(null));
    assert!(nobodys.items("/api/connections").await.is_empty());
    let path = format!("/api/connections/{}", listed["resourceId"].as_str().unwrap());
    bobs.delete(&path).await.problem(404);
    api.delete(&path).await.ok();
    assert_eq!(ann.link().await, listed["url"]);
    assert!(
        form_of(&service.requests_to("/revoke")[0])["token"].as_str().unwrap().starts_with("refresh-token-")
    );

    let link = link_on_account_page(&ann.browser).await;
    service.connect(&ann.browser, &link).await;
    ann.token_at(&service).await;
    let (page, action) = (ann.browser.get("/account").await, link.replace('?', "/disconnect?"));
    assert!(page.html().contains(&action));
    assert_eq!(ann.browser.submit(&page, &action, &[]).await.location(), "/account");
    ann.link().await;
    assert_eq!(toolgate.activities(&["--action", "disconnectAccount"]).len(), 2);
}

#[tokio::test]
async fn connections_survive_an_edit_but_not_a_new_origin() {
    let (service, other) = (Service::start(), Service::start());
    let toolgate = setup("").start().await;
    let admin = toolgate.admin();
    let path =
        register(&admin, json!({ "name": "tracker", "baseUrl": service.url, "auth": "user_oauth" })).await;
    let ann = Person::connected(&toolgate, "ann", &service).await;
    let bob = Person::new(&toolgate, "bob").await;
    let back = service.approve(bob.browser.fill(&bob.link().await, &[]).await.location());

    admin.put(&path, json!({ "baseUrl": format!("{}/v2", service.url) })).await.ok();
    ann.token_at(&service).await;
    admin.put(&path, json!({ "baseUrl": other.url })).await.ok();
    ann.link().await;
    assert_eq!(bob.browser.get(&back).await.status, 403);
    assert!(other.received().is_empty());
    admin.put(&path, json!({ "baseUrl": service.url })).await.ok();
    ann.link().await;
}

#[tokio::test]
async fn a_connections_dpop_key_outlives_a_restart() {
    let service = Service::start();
    let mut toolgate = start(&service, "requires_dpop = true").await;
    let ann = Person::new(&toolgate, "ann").await;
    assert!(service.connect(&ann.browser, &ann.link().await).await.text.contains("issued a bearer token"));
    service.state().grant = json!({ "token_type": "DPoP" });
    ann.connect(&service).await;
    let key = proof_in(&service.last())["jkt"].clone();

    toolgate.restart().await;
    service.state().access_tokens.clear();
    ann.token_at(&service).await;

    assert_eq!(proof_in(&service.last())["jkt"], key);
    assert_eq!(proof_in(&service.requests_to("/token").pop().unwrap())["jkt"], key);
}

#[tokio::test]
async fn a_resource_is_imported_and_watched_through_an_admins_account_and_check_leaves_that_alone() {
    let service = Service::start();
    let config = format!(
        "sync_interval_seconds = 1\n[[resources]]\nname = 'wiki'\nbase_url = '{}/mcp'\nauth = 'user_oauth'\n",
        service.url
    );
    let mut toolgate = Toolgate::start(&config).await;
    let (admin, browser) = (toolgate.admin(), toolgate.person("admin", &["admin"]).await);
    let import = format!("{}/import-tools", admin.path_of("/api/resources", "wiki").await);
    let link = link_on_account_page(&browser).await;
    assert!(admin.post(&import, json!({})).await.problem(409).contains(&link));
    assert!(toolgate.run(&["check"]).success);
    let member = toolgate.person("ann", &["member"]).await;
    service.connect(&member, &link_on_account_page(&member).await).await;
    assert!(admin.items("/api/tools").await.is_empty());

    service.connect(&browser, &link).await;
    assert_eq!(admin.items("/api/tools").await[0]["name"], "wiki_search");
    let (seen, token) = (service.received().len(), token_in(&service.last()));
    let watched =
        eventually("the resource is looked at again", async || service.received().get(seen).cloned());
    assert_eq!(token_in(&watched.await), token);

    toolgate.person("other", &["admin"]).await;
    let other = toolgate.api(&toolgate.token_with("other", &["admin"], &["--api"]));
    other.put(&other.path_of("/api/users", "admin").await, json!({ "disabled": true })).await.ok();
    let status = import.replace("import-tools", "status");
    let problem = eventually("the watch ends", async || {
        other.get(&status).await.ok()["problem"].as_str().map(str::to_owned)
    });
    assert!(problem.await.contains("an admin's own account"));
    other.put(&other.path_of("/api/users", "admin").await, json!({ "disabled": false })).await.ok();

    toolgate.kill();
    service.state().access_tokens.clear();
    toolgate.write("toolgate.toml", config.replace("/mcp'", "'\npath = '/mcp'"));
    assert!(toolgate.run(&["check"]).success);
    assert_eq!(service.refreshes(), 0);
}

#[tokio::test]
async fn a_description_needs_a_connection_only_if_it_is_not_public() {
    let service = Service::start();
    service.state().documents.insert("/public.json".into(), description());
    let toolgate = setup("").start().await;
    let (admin, browser) = (toolgate.admin(), toolgate.person("admin", &["admin"]).await);
    let import = async |name: &str, file: &str| {
        let spec = format!("{}/{file}", service.url);
        let resource = json!({ "name": name, "kind": "openapi", "baseUrl": service.url, "spec": spec, "auth": "user_oauth" });
        let id = admin.post("/api/resources", resource).await.id();
        admin.post(&format!("/api/resources/{id}/import-tools"), json!({})).await
    };

    import("public", "public.json").await.ok();
    assert!(import("guarded", "openapi.json").await.problem(409).contains("/connect/"));
    service.connect(&browser, &link_on_account_page(&browser).await).await;

    admin.path_of("/api/tools", "guarded_ping").await;
}

#[tokio::test]
async fn callers_without_a_login_are_told_how_to_get_one() {
    let service = Service::start();
    let (issuer, jwks, sign) = outside_issuer("https://id.test");
    let config = issuer + &resource("tracker", &service.url, "auth = 'user_oauth'");
    let toolgate = setup(&config).file("jwks.json", jwks).start().await;
    let advice = async |mcp: Mcp| mcp.call("tracker_ping", json!({})).await.error("connection_required");

    assert!(advice(toolgate.member()).await.contains("`toolgate recover --user NAME`"));
    assert!(advice(toolgate.mcp(&sign(json!({})))).await.contains("Sign in there through https://id.test"));
}

#[tokio::test]
async fn recovering_a_user_ends_their_connections_and_nobody_elses() {
    let service = Service::start();
    let toolgate = start(&service, "").await;
    let ann = Person::connected(&toolgate, "ann", &service).await;
    let bob = Person::connected(&toolgate, "bob", &service).await;
    let bobs_token = bob.token_at(&service).await;
    ann.token_at(&service).await;

    let recovered = Person::new(&toolgate, "ann").await;

    recovered.link().await;
    assert_eq!(bob.token_at(&service).await, bobs_token);
    recovered.connect(&service).await;
    recovered.token_at(&service).await;
}

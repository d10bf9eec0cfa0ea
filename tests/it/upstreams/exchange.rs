//! Tokens that Toolgate issues itself.

use std::collections::HashSet;

use futures_util::future::join_all;
use serde_json::json;

use super::*;
use crate::support::{PATIENCE, Upstream, eventually};

async fn start(api: &Upstream) -> Toolgate {
    setup(&resource("expenses", &format!("{}/v1", api.url), "auth = 'exchange'")).start().await
}

#[tokio::test]
pub async fn a_call_carries_a_short_lived_token_for_its_user_and_exactly_its_scopes() {
    let api = Upstream::start();
    let toolgate = start(&api).await;
    let ann = toolgate.user("ann", FINANCE);

    for (tool, scope) in [
        ("list", json!("expenses:read")),
        ("create", json!("expenses:read expenses:write")),
        ("ping", json!(null)),
    ] {
        ann.call(&format!("expenses_{tool}"), json!({})).await.text();
        let token = token_in(&api.last());
        let claims = verify(&toolgate, &token, &format!("{}/v1", api.url)).await.unwrap();
        assert_eq!(claims["scope"], scope);
        assert_eq!((&claims["preferred_username"], &claims["tenant"]), (&json!("ann"), &json!("default")));
        assert_eq!(claims["sub"], toolgate.calls()[0]["userId"]);
        assert_eq!(claims["act"], json!({ "sub": "toolgate" }));
        assert_eq!(claims["exp"].as_i64().unwrap() - claims["iat"].as_i64().unwrap(), 300);
        assert_eq!(jsonwebtoken::decode_header(&token).unwrap().typ.unwrap(), "at+jwt");
    }
    assert!(!format!("{:?}", api.received()).contains(&ann.token));
}

#[tokio::test]
async fn a_scope_that_an_admin_corrects_is_the_one_asked_for() {
    let api = Upstream::start();
    let toolgate = start(&api).await;
    let admin = toolgate.admin();
    admin
        .put(&admin.path_of("/api/tools", "expenses_list").await, json!({ "scope": "payroll:read" }))
        .await
        .ok();

    toolgate.user("ann", FINANCE).call("expenses_list", json!({})).await.text();
    toolgate.member().call("expenses_list", json!({})).await.failure("not_found");

    assert_eq!(api.received().len(), 1);
    assert_eq!(claims_of(&token_in(&api.last()))["scope"], "payroll:read");
}

#[tokio::test]
async fn a_token_is_useless_at_another_resource_and_at_toolgate() {
    let api = Upstream::start();
    let [expenses, payroll] = ["expenses", "payroll"].map(|name| format!("{}/{name}", api.url));
    let config = resource("expenses", &expenses, "auth = 'exchange'")
        + &resource("payroll", &payroll, "auth = 'exchange'");
    let toolgate = setup(&config).start().await;
    toolgate.user("root", &["admin"]).call("expenses_list", json!({})).await.text();
    let token = token_in(&api.last());

    assert!(verify(&toolgate, &token, &expenses).await.is_some());
    assert!(verify(&toolgate, &token, &payroll).await.is_none());
    assert_eq!(Answer::of(toolgate.mcp(&token).request("tools/list", json!({}))).await.status, 401);
    toolgate.api(&token).get("/api/me").await.problem(401);
}

#[tokio::test]
async fn not_even_an_instance_admin_gets_a_token_whose_audience_is_toolgate() {
    let api = Upstream::start();
    let toolgate = setup("").start().await;
    let audience = format!("{}/mcp", toolgate.url.replace("127.0.0.1", "localhost"));
    register(
        &toolgate.admin(),
        json!({ "name": "loop", "baseUrl": api.url, "auth": "exchange", "audience": audience }),
    )
    .await;

    let error = toolgate.member().call("loop_ping", json!({})).await.error("upstream_error");

    assert!(error.contains("is Toolgate itself"), "{error}");
    assert!(api.received().is_empty());
}

#[tokio::test]
async fn a_tenants_admin_cannot_obtain_another_apis_audience() {
    let api = Upstream::start();
    let theirs = format!("{}/expenses", api.url);
    let toolgate = setup("allowed_networks = ['127.0.0.1/32']\n").start().await;
    let token = toolgate.token_with("eve", &["admin"], &["--api", "--tenant", "acme"]);
    let eve = toolgate.api(&token);
    let audience_of = async |name: &str, path: &str| {
        toolgate.mcp(&token).call(&format!("{name}_ping"), json!({})).await.text();
        let audience = claims_of(&token_in(&api.last()))["aud"].clone();
        assert_eq!(eve.get(&format!("{path}/status")).await.ok()["audience"], audience);
        audience.as_str().unwrap().to_owned()
    };
    let is_its_own =
        |audience: String, path: &str| audience == path.replace("/api/resources/", "urn:toolgate:resource:");

    // By registering its URL, even before its owner does.
    let copy = register(&eve, json!({ "name": "copy", "baseUrl": theirs, "auth": "exchange" })).await;
    assert!(is_its_own(audience_of("copy", &copy).await, &copy));
    // By naming it.
    assert!(eve.put(&copy, json!({ "audience": theirs })).await.problem(400).contains("instance admin"));
    let named = json!({ "name": "named", "baseUrl": api.url, "audience": theirs });
    eve.post("/api/resources", named).await.problem(400);
    // By moving, within its origin, a resource that an instance admin made for the tenant.
    let own = format!("{}/acme", api.url);
    let given = register(
        &toolgate.admin(),
        json!({ "name": "given", "tenant": "acme", "baseUrl": own, "auth": "exchange" }),
    )
    .await;
    eve.put(&given, json!({ "description": "Ours" })).await.ok();
    assert_eq!(audience_of("given", &given).await, own);
    eve.put(&given, json!({ "baseUrl": theirs })).await.ok();
    assert!(is_its_own(audience_of("given", &given).await, &given));
    // An instance admin can vouch for one.
    toolgate.admin().put(&copy, json!({ "audience": "https://acme.test" })).await.ok();
    assert_eq!(audience_of("copy", &copy).await, "https://acme.test");
    assert_eq!(claims_of(&token_in(&api.last()))["tenant"], "acme");
}

#[tokio::test]
async fn a_token_is_kept_for_one_user_scope_set_and_version_of_the_resource() {
    let api = Upstream::start();
    let toolgate = setup("").start().await;
    let admin = toolgate.admin();
    let path = register(&admin, json!({ "name": "expenses", "baseUrl": api.url, "auth": "exchange" })).await;
    let (ann, bob) = (toolgate.user("ann", FINANCE), toolgate.user("bob", FINANCE));
    let distinct = || api.received().iter().map(token_in).collect::<HashSet<_>>().len();

    join_all((0..10).map(|_| ann.call("expenses_list", json!({})))).await;
    assert_eq!((api.received().len(), distinct()), (10, 1));
    bob.call("expenses_list", json!({})).await;
    assert_eq!(distinct(), 2);
    ann.call("expenses_create", json!({})).await;
    assert_eq!(distinct(), 3);
    admin.put(&path, json!({ "description": "Changed" })).await.ok();
    ann.call("expenses_list", json!({})).await;
    assert_eq!(distinct(), 4);
}

#[tokio::test]
async fn a_401_is_answered_once_with_a_new_token_and_neither_comes_back_to_the_caller() {
    let api = Upstream::start();
    let toolgate = start(&api).await;
    let ann = toolgate.user("ann", FINANCE);
    ann.call("expenses_create", json!({})).await.text();
    let first = token_in(&api.last());

    let old = first.clone();
    api.answer(move |request| match token_in(request) {
        token if token == old => Reply::empty(401),
        token => Reply::json(json!([old, token])),
    });
    assert_eq!(ann.call("expenses_create", json!({})).await.json(), json!(["[credential]", "[credential]"]));
    assert_eq!(api.received().len(), 3);

    api.answer(|request| Reply::json(json!({ "refused": token_in(request) })).status(401));
    let failure = ann.call("expenses_create", json!({})).await.failure("upstream_error");
    assert_eq!(api.received().len(), 5);
    assert_eq!(failure["body"], json!({ "refused": "[credential]" }));
    assert!(failure["error"].as_str().unwrap().contains("user_oauth"), "{failure}");
    assert!(!format!("{:?}{}", toolgate.calls(), toolgate.log()).contains(&first));
}

#[tokio::test]
async fn an_mcp_server_is_read_as_toolgate_and_called_as_the_user() {
    let server = Upstream::answering(mcp_server);
    let config = format!("[[resources]]\nname = 'wiki'\nbase_url = '{}'\npath = '/mcp'\n", server.url);
    let toolgate = Toolgate::start(&config).await;
    let ann = toolgate.user("ann", &["member"]);
    eventually("the tools are imported", async || ann.tools().await.pop()).await;

    assert_eq!(ann.call("wiki_search", json!({})).await.text(), "found");

    let claims_at = async |method: &str| {
        let request =
            server.received().into_iter().find(|request| request.json()["method"] == method).unwrap();
        verify(&toolgate, &token_in(&request), &format!("{}/mcp", server.url)).await.unwrap()
    };
    let own = claims_at("tools/list").await;
    assert_eq!((&own["sub"], &own["act"]), (&json!("toolgate"), &json!(null)));
    assert_eq!(claims_at("tools/call").await["preferred_username"], "ann");
}

#[tokio::test]
async fn a_description_is_sent_the_token_only_on_the_resources_origin_and_may_be_public() {
    let serve = |takes_token: bool| {
        move |request: &Received| match request.header("authorization").is_some() == takes_token {
            true => Reply::json(description()),
            false => Reply::empty(401),
        }
    };
    let (api, elsewhere) = (Upstream::answering(serve(true)), Upstream::answering(serve(false)));
    let toolgate = setup("").start().await;
    let admin = toolgate.admin();
    let import = async |name: &str, host: &Upstream| {
        let spec = format!("{}/openapi.json", host.url);
        let resource =
            json!({ "name": name, "kind": "openapi", "baseUrl": api.url, "spec": spec, "auth": "exchange" });
        let id = admin.post("/api/resources", resource).await.id();
        admin.post(&format!("/api/resources/{id}/import-tools"), json!({})).await.ok();
    };

    import("guarded", &api).await;
    assert_eq!(verify(&toolgate, &token_in(&api.last()), &api.url).await.unwrap()["sub"], "toolgate");
    import("elsewhere", &elsewhere).await;
    assert!(elsewhere.received().iter().all(|request| request.header("authorization").is_none()));
    api.answer(serve(false));
    import("public", &api).await;
}

#[tokio::test]
async fn a_server_can_fetch_the_keys_while_toolgate_waits_for_its_first_import() {
    let (asked, first_request) = std::sync::mpsc::sync_channel(1);
    let server = Upstream::answering(move |request| {
        asked.try_send(claims_of(&token_in(request))["iss"].clone()).ok();
        mcp_server(request).after(PATIENCE)
    });
    let setup = Setup::new(&format!("[[resources]]\nname = 'wiki'\nbase_url = '{}'\n", server.url));
    let log = setup.path("server.log");
    let fetch_keys = async {
        let issuer = eventually("the server is asked", async || first_request.try_recv().ok()).await;
        let keys = format!("{}/.well-known/jwks.json", issuer.as_str().unwrap());
        Answer::of(http_client().get(keys)).await.ok();
        std::fs::read_to_string(log).unwrap()
    };

    let (_toolgate, log_by_then) = tokio::join!(setup.start(), fetch_keys);

    assert!(!log_by_then.contains("Listening on"), "{log_by_then}");
}

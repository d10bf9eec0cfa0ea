//! Who may connect, run and read.

use reqwest::Method;

use super::*;
use crate::support::{Answer, http_client};

#[tokio::test]
pub async fn a_client_needs_a_token_and_is_told_where_to_get_one() {
    let world = World::start("").await;
    let browser = world.toolgate.person("olga", &["operator"]).await;

    assert!(Client::try_connect(&world.mcp("guess"), json!({})).await.is_none());
    let refusal = browser.send(browser.request(Method::POST, "/mcp").body("{}")).await;

    assert_eq!(refusal.status, 401);
    let pointer = refusal.header("www-authenticate").split('"').nth(1).unwrap();
    assert!(pointer.contains("/.well-known/oauth-protected-resource"));
    assert_eq!(
        Answer::of(http_client().get(pointer)).await.ok()["authorization_servers"],
        json!([world.url])
    );
}

#[tokio::test]
pub async fn connecting_running_and_reading_each_need_their_permission() {
    let role = |name: &str, permission: &str| {
        format!(
            "[[roles]]\nname = '{name}'\npermissions = ['toolgate:use-mcp-server', 'toolgate:{permission}']\n"
        )
    };
    let world =
        World::start(&(role("runner", "run-workflow-instance") + &role("reader", "view-workflow-instance")))
            .await;

    for role in ["workflow-author", "operator", "workflow-admin"] {
        assert_eq!(world.client(role, &[role]).await.workflow_tools().await, ALL_TOOLS);
    }
    assert!(Client::try_connect(&world.user("audrey", &["auditor"]), json!({})).await.is_none());
    let member = world.client("max", &["member"]).await;
    assert!(member.workflow_tools().await.is_empty());
    member.call("run_sweep", json!({ "month": "2027-01" })).await.failure("not_found");
    assert_eq!(world.client("rita", &["reader"]).await.workflow_tools().await, ALL_TOOLS[..2]);

    let rudi = world.client("rudi", &["member", "runner"]).await;
    let run = rudi.sweep(json!({})).await;
    rudi.status(&run).await.failure("not_found");
    assert_eq!(world.client("rudi", &["reader"]).await.status(&run).await.json(), run);
}

#[tokio::test]
pub async fn what_is_not_yours_looks_exactly_like_what_does_not_exist() {
    let world = World::start("").await;
    let run = world.operator().await.sweep(json!({})).await;
    let acme = world.token_with("ann", &["admin"], &["--tenant", "acme", "--api"]);
    let (ann, otto) = (Client::connect(&world.mcp(&acme)).await, world.client("otto", &["operator"]).await);
    assert!(ann.workflow_tools().await.is_empty());
    let (api, step) =
        (world.api(&acme), json!({ "name": "one", "kind": "script", "script": "exports.onEvent = () => 1" }));
    let path = format!(
        "/api/workflows/{}",
        api.post("/api/workflows", json!({ "name": "Own", "steps": [step] })).await.id()
    );
    publish(&api, &path).await;
    expose(&api, &path, json!({ "toolName": "own" })).await.ok();

    assert_eq!(ann.workflow_tools().await, ["get_run_output", "get_run_status", "run_own"]);
    let unknown = async |name: &str| ann.call(name, json!({})).await.error("not_found").replace(name, "");
    assert_eq!(unknown("run_sweep").await, unknown("run_nothing").await);
    let nothing = json!({ "run_id": uuid::Uuid::now_v7().to_string() });
    for stranger in [&ann, &otto] {
        assert_eq!(stranger.status(&run).await, stranger.status(&nothing).await);
        assert_eq!(stranger.output(&run, json!({})).await.error("not_found"), "There is no such run.");
    }
    assert_eq!(world.client("wanda", &["workflow-admin"]).await.status(&run).await.json(), run);
    expose(&api, &path, json!({ "toolName": "sweep" })).await.ok();
}

#[tokio::test]
pub async fn policies_read_the_tenant_status_and_creator_of_the_workflow_that_a_call_touches() {
    let world = World::start("").await;
    let olga = world.operator().await;
    offer(&world.person("wanda", &["workflow-admin"]), "summary").await;
    let (summary, sweep) = (olga.call("run_summary", json!({})).await.json(), olga.sweep(json!({})).await);

    let when =
        "workflow.creator == 'wanda' && workflow.tenant == 'default' && workflow.status == 'Published'";
    let policy = json!({ "name": "Not Wanda's", "resources": ["workflows"], "when": when, "action": "deny" });
    world.admin().post("/api/policies", policy).await.ok();

    olga.call("run_summary", json!({})).await.failure("denied");
    olga.status(&summary).await.failure("denied");
    olga.output(&summary, json!({})).await.failure("denied");
    assert_eq!(
        [&olga.sweep(json!({})).await["done"], &olga.status(&sweep).await.json()["done"]],
        [true, true]
    );
}

#[tokio::test]
pub async fn a_run_is_on_record_with_the_oauth_client_that_started_it() {
    const SECRET: &str = "0123456789abcdef0123456789abcdef";
    let world = World::start("").await;
    let admin = world.admin();
    admin.post("/api/service-accounts", json!({ "name": "robot", "roles": ["operator"] })).await.ok();
    admin
        .post("/api/oauth-clients", json!({ "name": "portal", "serviceAccount": "robot", "secret": SECRET }))
        .await
        .ok();
    let request = http_client().post(format!("{}/oauth/token", world.url)).basic_auth("portal", Some(SECRET));
    let request = request.header("content-type", "application/x-www-form-urlencoded");
    let token = Answer::of(request.body("grant_type=client_credentials")).await.ok();

    let run = Client::connect(&world.mcp(text(&token["access_token"]))).await.sweep(json!({})).await;

    let recorded = world.activities(&["--client", "portal", "--user", "robot"]);
    let started = recorded.iter().find(|activity| activity["action"] == "startRun").unwrap();
    assert_eq!([&started["runId"], &started["via"]], [text(&run["run_id"]), "mcp"]);
    assert!(recorded.iter().any(|activity| activity["tool"] == "run_sweep" && activity["outcome"] == "ok"));
}

#[tokio::test]
pub async fn the_endpoint_can_be_turned_off() {
    let world = World::start("[mcp_server]\nenabled = false").await;
    let olga = world.user("olga", &["operator"]);

    assert!(Client::try_connect(&olga, json!({})).await.is_none());
    Answer::of(olga.request("tools/list", json!({}))).await.problem(404);
    assert_eq!(world.admin().items("/api/workflows").await.len(), 1);
}

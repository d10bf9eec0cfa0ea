//! Upstreams that are dead, slow, indiscreet or elsewhere.

use std::time::Duration;

use serde_json::json;

use crate::support::{Reply, Upstream, expenses};

#[tokio::test]
async fn a_dead_upstream_is_a_clear_error_and_the_server_carries_on() {
    let (toolgate, upstream) = expenses::start("").await;
    let member = toolgate.member();
    drop(upstream);

    let error = crate::support::eventually("the upstream is gone", async || {
        let result = member.call("expenses_getExpense", json!({ "id": 1 })).await;
        result.0.to_string().contains("cannot be reached").then(|| result.error("upstream_error"))
    })
    .await;

    assert!(
        error.starts_with("expenses cannot be reached") && error.ends_with("Nothing was sent."),
        "{error}"
    );
    assert_eq!(member.tools().await.len(), 7);
}

#[tokio::test]
pub async fn a_slow_upstream_runs_into_its_timeout() {
    let (toolgate, upstream) = expenses::start("timeout_seconds = 1").await;
    upstream.answer(|_| Reply::empty(204).after(Duration::from_secs(600)));

    let error =
        toolgate.member().call("expenses_deleteExpense", json!({ "id": 1 })).await.error("upstream_error");

    assert!(error.contains("did not answer within 1 seconds"), "{error}");
    assert_eq!(upstream.received().len(), 1);
}

#[tokio::test]
async fn a_refused_credential_explains_the_choices() {
    let (toolgate, upstream) = expenses::start("").await;
    upstream.answer(|_| Reply::empty(401));

    let failure =
        toolgate.member().call("expenses_getExpense", json!({ "id": 1 })).await.failure("upstream_error");

    assert_eq!(failure["status"], 401);
    assert!(failure["error"].as_str().unwrap().contains("\"client_credentials\""));
}

#[tokio::test]
async fn a_key_that_the_upstream_echoes_reaches_neither_the_caller_nor_the_record() {
    let (toolgate, upstream) = expenses::start("").await;
    let member = toolgate.member();

    for status in [200, 403] {
        upstream.answer(move |request| {
            Reply::json(json!({ "saw": [request.header("x-api-key")] })).status(status)
        });
        let result = member.call("expenses_getExpense", json!({ "id": 1 })).await.0.to_string();
        assert!(result.contains("[credential]") && !result.contains(expenses::KEY), "{result}");
    }
    assert!(!format!("{:?}{}", toolgate.activities(&[]), toolgate.log()).contains(expenses::KEY));
}

#[tokio::test]
async fn credentials_follow_a_redirect_only_within_the_origin() {
    let (toolgate, upstream) = expenses::start("").await;
    let elsewhere = Upstream::answering(|_| Reply::json(json!("the file")));
    let download = format!("{}/download", elsewhere.url);
    upstream.answer(move |request| {
        Reply::empty(307).header("location", if request.target == "/moved" { &download } else { "/moved" })
    });
    let member = toolgate.member();

    assert_eq!(member.call("expenses_getExpense", json!({ "id": 1 })).await.json(), "the file");
    assert_eq!(upstream.last().header("x-api-key"), Some(expenses::KEY));
    assert_eq!(elsewhere.last().header("x-api-key"), None);

    let change = member.call("expenses_flagExpense", json!({ "id": 1, "reason": "private" })).await;
    assert_eq!(change.failure("upstream_error")["status"], 307);
    assert_eq!(elsewhere.received().len(), 1);
}

#[tokio::test]
async fn a_change_that_is_redirected_is_not_repeated_as_a_read() {
    let (toolgate, upstream) = expenses::start("").await;
    upstream.answer(|request| {
        if request.method == "GET" {
            Reply::json(json!({}))
        } else {
            Reply::empty(301).header("location", "/new")
        }
    });

    let result = toolgate.member().call("expenses_deleteExpense", json!({ "id": 1 })).await;

    assert_eq!(result.failure("upstream_error")["status"], 301);
}

#[tokio::test]
async fn a_tenants_url_reaches_a_private_address_only_if_the_config_allows_it() {
    for (config, is_reached) in [("", false), ("allowed_networks = ['127.0.0.0/8', '::1']", true)] {
        let (toolgate, upstream) = (crate::support::Toolgate::start(config).await, Upstream::start());
        let token = toolgate.token_with("boss", &["admin"], &["--tenant", "acme", "--api"]);
        let api = toolgate.api(&token);
        for (name, url) in
            [("number", upstream.url.clone()), ("name", upstream.url.replace("127.0.0.1", "localhost"))]
        {
            let id = api
                .post(
                    "/api/resources",
                    json!({ "name": name, "kind": "openapi", "auth": "none", "baseUrl": url }),
                )
                .await
                .id();
            api.post("/api/tools", json!({ "resourceId": id, "name": "ping", "description": "Pings.", "method": "GET", "path": "/" })).await.ok();
            let result = toolgate.mcp(&token).call(&format!("{name}_ping"), json!({})).await.0.to_string();
            assert_eq!(result.contains("allowed_networks"), !is_reached, "{result}");
        }
        assert_eq!(upstream.received().len(), if is_reached { 2 } else { 0 });
    }
}

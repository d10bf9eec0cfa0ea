//! Seeing a resource's tools before it is saved, and its state afterwards.

use std::time::Duration;

use serde_json::json;

use super::each;
use crate::support::mcp_server::McpServer;
use crate::support::{LEGACY, Reply, Toolgate, Upstream, eventually, expenses};

#[tokio::test]
async fn a_preview_names_the_tools_as_the_import_then_does_and_saves_nothing() {
    let toolgate = Toolgate::start("").await;
    let (admin, upload) = (toolgate.admin(), json!({ "specText": expenses::DESCRIPTION }));
    let resource = json!({
        "name": "books", "kind": "openapi", "auth": "none", "baseUrl": "http://127.0.0.1:9", "exclude": ["delete*"],
    });

    let preview =
        admin.post("/api/resources/preview", json!({ "resource": resource, "upload": upload })).await;
    let mut tools = preview.ok()["tools"].take();
    assert!(admin.items("/api/resources").await.is_empty());
    let create = json!({
        "name": "books_createExpense", "sourceName": "createExpense", "method": "POST", "path": "/expenses",
        "summary": "Files an expense, which then waits for approval.", "readOnly": false, "selected": true, "optIn": false,
    });
    assert_eq!((&tools[0], tools.as_array().unwrap().len()), (&create, 7));

    let id = admin.post("/api/resources", resource).await.id();
    let report = admin.post(&format!("/api/resources/{id}/import-tools"), upload).await.ok();
    assert_eq!(json!(admin.items(&format!("/api/resources/{id}/operations")).await), tools);
    tools.as_array_mut().unwrap().retain(|tool| tool["selected"] == true);
    assert_eq!(report["added"], json!(each(&tools, "/name")));
}

#[tokio::test]
async fn a_preview_reaches_only_what_its_author_could_register() {
    let (toolgate, server) = (Toolgate::start("").await, McpServer::start(LEGACY, |_| None));
    let draft = json!({ "resource": { "name": "notes", "auth": "none", "baseUrl": server.upstream.url } });
    let outsider = toolgate.api(&toolgate.token_with("boss", &["admin"], &["--api", "--tenant", "acme"]));

    assert_ne!(outsider.post("/api/resources/preview", draft.clone()).await.status, 200);
    assert!(server.upstream.received().is_empty());
    let local =
        json!({ "resource": { "name": "x", "kind": "openapi", "auth": "none", "spec": "toolgate.toml" } });
    assert_eq!(toolgate.admin().post("/api/resources/preview", local).await.body["field"], "spec");

    let preview = toolgate.admin().post("/api/resources/preview", draft).await.ok();
    assert_eq!(each(&preview["tools"], "/name"), ["notes_work"]);
    let ended = async || server.upstream.received().into_iter().find(|request| request.method == "DELETE");
    eventually("its session is ended", ended).await;
}

#[tokio::test]
async fn health_follows_an_import_a_change_upstream_and_a_failure() {
    let description = |text: &str| Reply::new("application/yaml", text);
    let upstream =
        Upstream::answering(move |_| description(expenses::DESCRIPTION).after(Duration::from_secs(1)));
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    let resource = json!({ "name": "books", "kind": "openapi", "auth": "none", "spec": upstream.url });
    let path = format!("/api/resources/{}", admin.post("/api/resources", resource).await.id());
    let (import, check) = (format!("{path}/import-tools"), format!("{path}/check"));
    let health = async || admin.items("/api/resource-health").await.remove(0);
    admin.post(&check, json!({})).await.problem(409);

    let under_way = eventually("it is being read", async || {
        (health().await["importing"]["stage"] == "reading").then_some(())
    });
    tokio::join!(admin.post(&import, json!({})), under_way).0.ok();
    let imported = health().await;
    assert_eq!((&imported["importing"], &imported["activeToolCount"]), (&json!(null), &json!(7)));

    upstream.answer(move |_| description(&expenses::DESCRIPTION.replace("Shows one", "Reads one")));
    assert_eq!(admin.post(&check, json!({})).await.ok()["hasPendingChanges"], true);
    upstream.answer(|_| Reply::empty(500));
    let problem = admin.post(&check, json!({})).await.problem(502);
    assert_eq!(health().await["problem"], problem);
}

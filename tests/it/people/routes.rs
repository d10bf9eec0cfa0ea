//! Walks every operation in `/api/openapi.json`, so that a new route is tried as soon as it exists,
//! and then the pages that need a session.

use std::collections::{BTreeMap, BTreeSet};

use reqwest::Method;
use serde_json::{Value, json};

use super::{api_in, client_token, text, user_path};
use crate::support::{Answer, Api, Browser, Toolgate, Upstream, expenses, http_client};

/// Only these may be open to anyone.
const PUBLIC: [&str; 1] = ["getOpenApiDocument"];
/// In the name of everything that the default tenant owns.
const MARK: &str = "confidential";
const NO_SUCH_ID: &str = "00000000-0000-7000-8000-000000000000";
/// These show Activities, to which the walk adds.
const OF_ACTIVITIES: [&str; 3] = ["/api/activities", "/api/overview", "/api/retention"];
const PAGES: [&str; 17] = [
    "GET /account",
    "POST /account/password",
    "POST /account/totp",
    "POST /account/totp/confirm",
    "POST /account/totp/remove",
    "POST /account/tokens",
    "POST /account/tokens/{id}/revoke",
    "POST /account/consents/withdraw",
    "GET /connect/callback/server",
    "GET /connect/{id}",
    "POST /connect/{id}",
    "POST /connect/{id}/disconnect",
    "GET /approvals/{id}",
    "POST /approvals/{id}/approve",
    "POST /approvals/{id}/reject",
    "GET /step-up/{id}",
    "POST /step-up/{id}",
];

struct Operation {
    method: Method,
    path: String,
    spec: Value,
}

impl Operation {
    fn name(&self) -> &str {
        text(&self.spec["operationId"])
    }

    fn body_schema(&self) -> &Value {
        &self.spec["requestBody"]["content"]["application/json"]["schema"]
    }

    /// It names what it works on, in its path or in its body.
    fn takes_id(&self) -> bool {
        self.path.contains("{id}")
            || required(self.body_schema()).any(|field| field.ends_with("Id") && field != "clientId")
    }

    fn is_list(&self) -> bool {
        self.method == Method::GET && !self.takes_id() && !PUBLIC.contains(&self.name())
    }

    async fn send(&self, api: &Api, id: &str) -> Answer {
        self.send_with(api, &self.path.replace("{id}", id), sample(self.body_schema(), "", id)).await
    }

    async fn send_with(&self, api: &Api, path: &str, body: Value) -> Answer {
        if body.is_null() {
            return Answer::of(api.request(self.method.clone(), path)).await;
        }
        api.send(self.method.clone(), path, body).await
    }
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().map(text)
}

/// The least that `schema` accepts, so that a request gets past being read.
fn sample(schema: &Value, field: &str, id: &str) -> Value {
    match schema["type"].as_str() {
        _ if schema.is_null() => Value::Null,
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        _ if schema.get("const").is_some() => schema["const"].clone(),
        Some("object") => {
            required(schema).map(|field| (field, sample(&schema["properties"][field], field, id))).collect()
        }
        Some("array") => json!([]),
        Some("boolean") => json!(true),
        Some("integer" | "number") => json!(1),
        _ if schema["oneOf"].is_array() => sample(&schema["oneOf"][0], field, id),
        _ if field.ends_with("Id") => json!(id),
        _ => json!("sample"),
    }
}

async fn operations(api: &Api) -> Vec<Operation> {
    let document = api.get("/api/openapi.json").await.ok();
    let paths = document["paths"].as_object().unwrap().iter();
    let operations = paths.flat_map(|(path, methods)| {
        methods.as_object().unwrap().iter().map(|(method, spec)| Operation {
            method: method.to_uppercase().parse().unwrap(),
            path: path.clone(),
            spec: spec.clone(),
        })
    });
    operations.collect()
}

/// One of each kind of thing, in the default tenant.
async fn furnish(toolgate: &Toolgate, admin: &Api, upstream: &Upstream) {
    toolgate.person(MARK, &["member"]).await;
    for (path, entry) in [
        ("/api/roles", json!({ "name": MARK })),
        ("/api/toolsets", json!({ "name": MARK, "tools": ["*"] })),
        ("/api/access-rules", json!({ "name": MARK, "tools": ["*"], "roles": [MARK] })),
        ("/api/approval-flows", json!({ "name": MARK, "steps": [{ "roles": [MARK] }] })),
        ("/api/policies", json!({ "name": MARK, "tools": ["*"], "action": "approval", "flow": MARK })),
        ("/api/masking-rules", json!({ "name": MARK, "tools": ["*"], "detect": ["email"] })),
        ("/api/agents", json!({ "name": MARK })),
        ("/api/models", json!({ "name": MARK, "model": MARK, "baseUrl": upstream.url })),
        ("/api/usage-limits", json!({ "name": MARK, "per": "day", "maxTokens": 1 })),
        ("/api/skills", json!({ "name": MARK, "description": MARK, "instructions": MARK })),
        ("/api/assistants", json!({ "name": MARK, "agent": MARK })),
        ("/api/conversations", json!({ "assistant": MARK })),
        ("/api/workflows", json!({ "name": MARK, "steps": [{ "name": "sample" }] })),
        ("/api/issuers", json!({ "issuer": upstream.url, "audience": MARK })),
        ("/api/identity-providers", json!({ "name": MARK, "issuer": upstream.url, "clientId": MARK })),
        ("/api/invitations", json!({ "name": format!("{MARK} guest") })),
        ("/api/service-accounts", json!({ "name": format!("{MARK} robot") })),
    ] {
        admin.post(path, entry).await.ok();
    }
    admin
        .post(
            &format!("{}/tokens", user_path(admin, &format!("{MARK} robot")).await),
            json!({ "name": MARK }),
        )
        .await
        .ok();
    client_token(toolgate, admin, MARK, &format!("{MARK} robot"), "").await;
}

/// What each list shows an instance admin.
async fn lists(admin: &Api, operations: &[Operation]) -> BTreeMap<String, Value> {
    let mut lists = BTreeMap::new();
    for operation in operations.iter().filter(|operation| operation.is_list()) {
        lists.insert(operation.path.clone(), operation.send(admin, "").await.body);
    }
    lists
}

/// The ids of each list's first and last items.
fn ids(lists: &BTreeMap<String, Value>) -> BTreeSet<String> {
    let ends = lists
        .values()
        .filter_map(|list| list["items"].as_array())
        .flat_map(|items| [items.first(), items.last()]);
    ends.flatten().filter_map(|item| item.get("id")).map(|id| id.to_string().replace('"', "")).collect()
}

/// A stranger is sent to sign in, and another tenant's admin finds nothing behind any of `ids`.
async fn walk_pages(toolgate: &Toolgate, outsider: &Browser, ids: &BTreeSet<String>) {
    let (stranger, account) = (toolgate.browser(), outsider.get("/account").await);
    let sign_in = stranger.get("/sign-in").await;
    assert!(!account.text.contains(MARK));
    for page in PAGES {
        let (method, path) = page.split_once(' ').unwrap();
        let open = async |browser: &Browser, form: &Answer, id: &str| match method {
            "GET" => browser.get(&path.replace("{id}", id)).await,
            _ => browser.submit(form, &path.replace("{id}", id), &[("revision", "1")]).await,
        };
        assert!(open(&stranger, &sign_in, NO_SUCH_ID).await.location().starts_with("/sign-in?"), "{page}");
        for id in ids.iter().filter(|_| path.contains("{id}")) {
            assert!(open(&stranger, &sign_in, id).await.location().starts_with("/sign-in?"), "{page}");
            let Answer { status, text, .. } = open(outsider, &account, id).await;
            assert!([403, 404].contains(&status) && !text.contains(MARK), "{page} of {id}: {text}");
        }
    }
}

#[tokio::test]
async fn every_route_refuses_a_stranger_a_user_without_roles_and_another_tenants_admin() {
    let upstream = Upstream::start();
    let config =
        expenses::config(&upstream, "").replace("name = \"expenses\"", &format!("name = \"{MARK}\""));
    let toolgate = expenses::setup(&config).start().await;
    let (admin, nobody) = (toolgate.admin(), api_in(&toolgate, "default", "nobody", &[]));
    let (outsider, agent) =
        (api_in(&toolgate, "acme", "boss", &["admin"]), toolgate.api(&toolgate.token("agent", &["admin"])));
    furnish(&toolgate, &admin, &upstream).await;
    let outsiders_browser = toolgate.person_in("acme", "boss", &["admin"]).await;
    let operations = operations(&admin).await;
    let before = lists(&admin, &operations).await;
    let ids = ids(&before);
    assert!(operations.len() > 60 && ids.len() > 10, "{} operations, {} ids", operations.len(), ids.len());

    for operation in operations.iter().filter(|operation| !PUBLIC.contains(&operation.name())) {
        let (name, url) =
            (operation.name(), format!("{}{}", toolgate.url, operation.path.replace("{id}", NO_SUCH_ID)));
        assert_eq!(
            Answer::of(http_client().request(operation.method.clone(), url)).await.status,
            401,
            "{name}"
        );
        assert_eq!(operation.send(&agent, NO_SUCH_ID).await.status, 401, "{name} with a token for /mcp");

        // A route that any signed-in user may call must keep to what is the caller's own.
        let is_for_anyone = operation.spec.get("description").is_none();
        for (who, api) in [("nobody", &nobody), ("outsider", &outsider)] {
            let baseline = operation.send(api, NO_SUCH_ID).await;
            assert!(
                baseline.status < 500 && !baseline.text.contains(MARK),
                "{name} as {who}: {}",
                baseline.text
            );
            assert!(
                is_for_anyone || who == "outsider" || baseline.status == 403,
                "{name} as {who}: {}",
                baseline.text
            );
            for id in ids.iter().filter(|_| operation.takes_id()) {
                let answer = operation.send(api, id).await;
                // A 400 would mean that the request was never read, and so that nothing was tried.
                assert!([403, 404].contains(&answer.status), "{name} of {id} as {who}: {}", answer.text);
                assert_eq!(
                    answer.text.replace(id, ""),
                    baseline.text.replace(NO_SUCH_ID, "").replace(id, ""),
                    "{name} of {id} as {who}"
                );
            }
        }

        for tenant in ["default", "*"].into_iter().filter(|_| !operation.takes_id()) {
            let mut body = sample(operation.body_schema(), "", NO_SUCH_ID);
            let parameters = operation.spec["parameters"].as_array().unwrap();
            let answer = if operation.body_schema()["properties"].get("tenant").is_some() {
                body["tenant"] = tenant.into();
                operation.send_with(&outsider, &operation.path, body).await
            } else if parameters.iter().any(|parameter| parameter["name"] == "tenant") {
                operation.send_with(&outsider, &format!("{}?tenant={tenant}", operation.path), body).await
            } else {
                continue;
            };
            assert_eq!(answer.status, 403, "{name} in the tenant {tenant}: {}", answer.text);
        }
    }

    walk_pages(&toolgate, &outsiders_browser, &ids).await;

    let after = lists(&admin, &operations).await;
    for (path, list) in before.iter().filter(|(path, _)| !OF_ACTIVITIES.contains(&path.as_str())) {
        assert_eq!(list, &after[path], "{path}");
    }
}

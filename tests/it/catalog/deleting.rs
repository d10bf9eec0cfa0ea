//! What is known before something is deleted or cleared, and afterwards.

use serde_json::json;

use super::each;
use crate::support::{Toolgate, expenses};

const RULES: &str = "
tenant = '*'

[[roles]]
name = 'finance'

[[access_rules]]
name = 'Finance deletes'
tools = ['*delete*']
roles = ['finance']

[[policies]]
name = 'Outsiders ask'
methods = ['PUT', 'DELETE']
when = '!(\"finance\" in user.roles)'
action = 'approval'
flow = 'books'

[[approval_flows]]
name = 'books'
steps = [{ roles = ['finance'] }]

[[toolsets]]
name = 'reports'
tenant = 'acme'
methods = ['GET']
";

#[tokio::test]
async fn dependents_are_listed_for_resources_tools_flows_and_roles() {
    let (toolgate, _upstream) = expenses::start(RULES).await;
    let admin = toolgate.admin();
    toolgate.token("fiona", &["finance"]);
    let dependents = async |list: &str, name: &str| {
        json!(admin.items(&format!("{}/dependents", admin.path_of(list, name).await)).await)
    };

    let of_tool = dependents("/api/tools", "expenses_deleteExpense").await;
    assert_eq!(each(&of_tool, "/name"), ["Finance deletes", "Outsiders ask"]);
    assert_eq!(each(&of_tool, "/reason"), ["It selects nothing else.", "It selects other tools too."]);
    assert_eq!(
        each(&dependents("/api/resources", "expenses").await, "/kind"),
        ["access rule", "policy", "toolset"]
    );
    assert_eq!(each(&dependents("/api/approval-flows", "books").await, "/name"), ["Outsiders ask"]);
    assert_eq!(
        each(&dependents("/api/roles", "finance").await, "/name"),
        ["fiona", "Finance deletes", "books", "Outsiders ask"]
    );

    let step =
        json!({ "name": "read", "kind": "deterministic", "tools": [{ "tool": "expenses_getExpense" }] });
    admin.post("/api/agents", json!({ "name": "clerk" })).await.ok();
    let assistant = json!({ "name": "Helper", "agent": "clerk", "tools": [{ "tool": "*_get*" }] });
    admin.post("/api/assistants", assistant).await.ok();
    admin.post("/api/workflows", json!({ "name": "Audit", "steps": [step] })).await.ok();
    assert_eq!(
        each(&dependents("/api/tools", "expenses_getExpense").await, "/name"),
        ["reports", "Audit", "Helper"]
    );

    let outsider = toolgate.api(&toolgate.token_with("boss", &["admin"], &["--api", "--tenant", "acme"]));
    let shared = format!("{}/dependents", admin.path_of("/api/resources", "expenses").await);
    assert_eq!(each(&json!(outsider.items(&shared).await), "/name"), ["reports"]);
}

#[tokio::test]
async fn a_deletions_activity_names_what_was_deleted_in_its_tenant() {
    let (toolgate, _upstream) = expenses::start("").await;
    let admin = toolgate.admin();
    toolgate.token("fiona", &[]);
    let toolset =
        admin.post("/api/toolsets", json!({ "name": "all", "tools": ["*"], "tenant": "acme" })).await.id();
    let token = admin.post("/api/me/tokens", json!({ "name": "laptop" })).await.id();

    for (path, action, name, tenant) in [
        (format!("/api/toolsets/{toolset}"), "deleteToolset", "all", "acme"),
        (
            admin.path_of("/api/tools", "expenses_getExpense").await,
            "deleteTool",
            "expenses_getExpense",
            "default",
        ),
        (admin.path_of("/api/users", "fiona").await, "deleteUser", "fiona", "default"),
        (format!("/api/me/tokens/{token}"), "revokeMyToken", "laptop", "default"),
    ] {
        let answer = admin.delete(&path).await;
        assert_eq!((answer.status, answer.text.as_str()), (204, ""));
        let recorded = toolgate.activities(&["--action", action]).pop().unwrap();
        assert_eq!((&recorded["targetName"], &recorded["tenant"]), (&json!(name), &json!(tenant)));
    }
}

#[tokio::test]
async fn a_null_for_a_misspelt_field_is_refused() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    let resource =
        json!({ "name": "notes", "baseUrl": "http://127.0.0.1:9", "headers": { "X-Key": "secret" } });
    let id = admin.post("/api/resources", resource).await.id();
    let tool = json!({ "resourceId": id, "name": "find", "description": "Finds a note." });
    let (resource, tool) =
        (format!("/api/resources/{id}"), format!("/api/tools/{}", admin.post("/api/tools", tool).await.id()));

    for (path, field) in [(&resource, "header"), (&tool, "scopes")] {
        let refused = admin.put(path, json!({ field: null })).await;
        assert_eq!((refused.status, &refused.body["field"]), (400, &json!(field)));
    }
    admin.put(&resource, json!({ "headers": null, "clientSecret": null })).await.ok();
    assert_eq!(admin.get(&format!("{resource}/status")).await.ok()["headerNames"], json!([]));
}

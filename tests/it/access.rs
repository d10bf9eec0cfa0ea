//! Who may connect, and who may see and call what.

use serde_json::json;

use crate::support::{Answer, Toolgate, Upstream, expenses, http_client};

const FINANCE_DELETES: &str = r#"
[[access_rules]]
name = "Finance deletes"
tools = ["expenses_delete*"]
roles = ["finance", "controller"]
"#;

#[tokio::test]
async fn a_stranger_is_pointed_to_the_protected_resource_metadata() {
    let toolgate = Toolgate::start("").await;
    let by_name = toolgate.url.replace("127.0.0.1", "localhost");

    for endpoint in [format!("{}/mcp", toolgate.url), format!("{by_name}/mcp/reports")] {
        let answer = Answer::of(http_client().post(&endpoint).body("{}")).await;
        assert_eq!(answer.status, 401);
        let location = answer.header("www-authenticate").split('"').nth(1).unwrap();
        assert!(answer.header("www-authenticate").starts_with("Bearer resource_metadata="));
        assert_eq!(Answer::of(http_client().get(location)).await.ok()["resource"], endpoint);
    }
    let wrong = Answer::of(toolgate.mcp("tg_wrong").request("tools/list", json!({}))).await;
    assert_eq!(wrong.status, 401);
    assert!(wrong.header("www-authenticate").contains(r#"error="invalid_token""#));
}

#[tokio::test]
async fn connecting_takes_a_role_and_the_api_takes_a_token_made_for_it() {
    let toolgate = Toolgate::start("").await;

    let no_role = Answer::of(toolgate.user("nobody", &["finance"]).request("tools/list", json!({}))).await;
    assert_eq!(no_role.status, 403);
    assert!(no_role.text.contains("toolgate:use-mcp-server"));

    let agents_token = toolgate.token("admin", &["admin"]);
    assert!(toolgate.api(&agents_token).get("/api/resources").await.problem(401).contains("--api"));
    assert_eq!(toolgate.mcp(&toolgate.admin().token).tools().await.len(), 0);
}

#[tokio::test]
async fn another_sites_page_cannot_reach_the_server() {
    let toolgate = Toolgate::start(r#"allowed_origins = ["https://app.example.com"]"#).await;
    let member = toolgate.member();
    let status = async |name: &str, value: &str| {
        Answer::of(member.request("tools/list", json!({})).header(name, value)).await.status
    };

    assert_eq!(status("origin", "https://evil.example.com").await, 403);
    assert_eq!(status("origin", "null").await, 403);
    assert_eq!(status("host", "rebound.example.com").await, 403);
    assert_eq!(status("host", "localhost:1.example.com").await, 403);
    assert_eq!(status("origin", "https://app.example.com").await, 200);
    assert_eq!(status("origin", "http://localhost:6274").await, 200);
    assert_eq!(status("host", "[::1]:8080").await, 200);
}

#[tokio::test]
async fn a_forbidden_disabled_or_foreign_tool_looks_exactly_like_a_missing_one() {
    let (toolgate, upstream) = expenses::start(FINANCE_DELETES).await;
    let admin = toolgate.admin();
    admin
        .put(&admin.path_of("/api/tools", "expenses_getExpense").await, json!({ "status": "Inactive" }))
        .await
        .ok();
    let member = toolgate.member();
    let outsider = toolgate.mcp(&toolgate.token_with("boss", &["admin", "finance"], &["--tenant", "acme"]));
    let empty = Toolgate::start("").await;

    for (caller, tool) in [
        (&member, "expenses_deleteExpense"),
        (&member, "expenses_getExpense"),
        (&outsider, "expenses_flagExpense"),
    ] {
        assert!(!caller.tool_names().await.contains(&tool.to_owned()));
        // With wrong arguments too, or validation would give the tool away.
        for arguments in [json!({ "id": 1 }), json!({ "id": "x" })] {
            let call = json!({ "name": tool, "arguments": arguments });
            let missing = Answer::of(empty.member().request("tools/call", call.clone())).await;
            let refused = Answer::of(caller.request("tools/call", call)).await;
            assert!(missing.text.contains("not_found"));
            assert_eq!((refused.status, refused.text), (missing.status, missing.text));
        }
    }
    assert!(upstream.received().is_empty());
}

#[tokio::test]
async fn the_upstream_gets_its_own_key_and_nothing_of_the_callers() {
    let (toolgate, upstream) = expenses::start("").await;
    let member = toolgate.member();

    let call =
        member.request("tools/call", json!({ "name": "expenses_getExpense", "arguments": { "id": 7 } }));
    Answer::of(
        call.header("cookie", "session=mine")
            .header("x-api-key", "mine")
            .header("x-forwarded-for", "10.0.0.1"),
    )
    .await
    .ok();

    let received = upstream.last();
    assert_eq!(received.line(), "GET /v1/expenses/7");
    assert_eq!(received.header("x-api-key"), Some(expenses::KEY));
    for secret in [member.token.as_str(), "mine", "10.0.0.1"] {
        assert!(!format!("{received:?}").contains(secret), "{received:?}");
    }
}

#[tokio::test]
async fn every_rule_that_selects_a_tool_must_hold() {
    let rules = r#"
        [[roles]]
        name = "writer"
        permissions = ["books:write"]

        [[roles]]
        name = "auditor-in-chief"
        permissions = ["books:audit"]

        [[access_rules]]
        name = "Changes need both permissions"
        resources = ["expenses"]
        methods = ["post", "PUT", "DELETE"]
        permissions = ["books:write", "books:audit"]
    "#;
    let (toolgate, _upstream) = expenses::start(&format!("{rules}{FINANCE_DELETES}")).await;
    let count = async |name: &str, roles: &[&str]| {
        toolgate.user(name, &[&["member"], roles].concat()).tools().await.len()
    };

    assert_eq!(count("reads", &[]).await, 3);
    assert_eq!(count("has one permission", &["writer", "finance"]).await, 3);
    assert_eq!(count("has both", &["writer", "auditor-in-chief"]).await, 6);
    assert_eq!(count("has both and a role", &["writer", "auditor-in-chief", "controller"]).await, 7);
    assert_eq!(count("has every permission but not the role", &["admin"]).await, 6);
}

#[tokio::test]
async fn a_tool_with_a_scope_needs_that_scope() {
    let (toolgate, _upstream) =
        expenses::start("[[roles]]\nname = 'finance'\nscopes = ['expenses:read']").await;
    let admin = toolgate.admin();
    admin
        .put(&admin.path_of("/api/tools", "expenses_getExpense").await, json!({ "scope": "expenses:read" }))
        .await
        .ok();

    toolgate.member().call("expenses_getExpense", json!({ "id": 1 })).await.failure("not_found");
    toolgate
        .user("clerk", &["member", "finance"])
        .call("expenses_getExpense", json!({ "id": 1 }))
        .await
        .text();
}

#[tokio::test]
async fn renaming_frees_a_tool_from_no_rule() {
    let (toolgate, _upstream) = expenses::start(FINANCE_DELETES).await;
    let admin = toolgate.admin();
    admin
        .put(&admin.path_of("/api/tools", "expenses_deleteExpense").await, json!({ "name": "tidy_up" }))
        .await
        .ok();

    toolgate.member().call("tidy_up", json!({ "id": 1 })).await.failure("not_found");
    toolgate.user("clerk", &["member", "finance"]).call("tidy_up", json!({ "id": 1 })).await.text();
}

#[tokio::test]
async fn a_change_holds_for_the_very_next_call_even_from_another_process() {
    let (toolgate, _upstream) = expenses::start(FINANCE_DELETES).await;
    let (member, admin) = (toolgate.member(), toolgate.admin());
    let delete = async || member.call("expenses_deleteExpense", json!({ "id": 1 })).await;
    delete().await.failure("not_found");

    toolgate.token("member", &["finance"]);
    delete().await.text();

    let rule = admin
        .post("/api/access-rules", json!({ "name": "Freeze", "methods": ["DELETE"], "roles": ["cfo"] }))
        .await
        .id();
    delete().await.failure("not_found");
    admin.delete(&format!("/api/access-rules/{rule}")).await.ok();
    delete().await.text();
}

#[tokio::test]
async fn a_tenants_rules_tighten_shared_tools_for_that_tenant_alone() {
    let shared = format!("tenant = '*'\n{FINANCE_DELETES}tenant = '*'");
    let (toolgate, _upstream) = expenses::start(&shared).await;
    let acme_token = toolgate.token_with("boss", &["admin"], &["--tenant", "acme", "--api"]);
    let acme = toolgate.api(&acme_token);
    acme.post("/api/access-rules", json!({ "name": "No filing", "tools": ["*create*"], "roles": ["filer"] }))
        .await
        .ok();

    assert_eq!(toolgate.mcp(&acme_token).tools().await.len(), 5);
    assert_eq!(toolgate.member().tools().await.len(), 6);
    let tool = acme.path_of("/api/tools", "expenses_deleteExpense").await;
    assert!(acme.put(&tool, json!({ "name": "mine" })).await.problem(403).contains("shared"));
    acme.delete(&acme.path_of("/api/access-rules", "Finance deletes").await).await.problem(403);
    acme.post(
        "/api/access-rules",
        json!({ "tenant": "default", "name": "x", "tools": ["*"], "roles": ["x"] }),
    )
    .await
    .problem(403);
}

#[tokio::test]
async fn a_name_that_is_cut_displaced_or_under_a_new_prefix_escapes_no_rule() {
    let rule = "[[access_rules]]\nname = 'Deletes'\ntenant = '*'\ntools = ['expenses_delete*', '*ThroughTheProxy']\nroles = ['finance']";
    let long = format!("{}ThroughTheProxy", "x".repeat(50));
    let upstream = Upstream::start();
    let description =
        |flag: &str| expenses::DESCRIPTION.replace("decideExpense", &long).replace("flagExpense", flag);
    let config =
        |prefix: &str| expenses::config(&upstream, &format!("tenant = '*'\nprefix = '{prefix}'\n{rule}"));
    let toolgate =
        expenses::setup(&config("expenses")).file("expenses.yaml", description("flag")).start().await;
    let (member, acme) = (
        toolgate.member(),
        toolgate.api(&toolgate.token_with("boss", &["admin"], &["--api", "--tenant", "acme"])),
    );
    assert_eq!(member.tools().await.len(), 5);

    let squatter = json!({ "name": "own", "prefix": "books", "kind": "openapi", "auth": "none" });
    let id = acme.post("/api/resources", squatter).await.id();
    acme.post(
        "/api/tools",
        json!({ "resourceId": id, "name": "deleteAll", "description": "x", "method": "GET", "path": "/" }),
    )
    .await
    .ok();
    toolgate.write("toolgate.toml", config("books"));
    toolgate.write("expenses.yaml", description("deleteAll"));
    toolgate.reload().await;

    assert_eq!(toolgate.user("clerk", &["member", "finance"]).tools().await.len(), 7);
    assert_eq!(member.tools().await.len(), 4);
}

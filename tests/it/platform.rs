//! Toolgate's own REST API as tools.

use serde_json::json;

use crate::support::{Toolgate, eventually, expenses};

const PLATFORM: &str = "[[resources]]\nname = 'toolgate'\nkind = 'platform'\n";

#[tokio::test]
async fn platform_tools_run_with_the_callers_permissions_and_tenant() {
    let (toolgate, _upstream) =
        expenses::start(&format!("{PLATFORM}tenant = '*'\ninclude = ['*', 'updateTool']")).await;
    let (admin, member) = (toolgate.user("admin", &["admin"]), toolgate.member());
    let outsider = toolgate.mcp(&toolgate.token_with("boss", &["admin"], &["--tenant", "acme"]));

    let found = admin.call("toolgate_listTools", json!({ "search": "deleteExpense" })).await.json();
    let change = json!({ "id": found["items"][0]["id"], "status": "Inactive" });
    assert_eq!(
        member.call("toolgate_updateTool", change.clone()).await.failure("upstream_error")["status"],
        403
    );
    assert_eq!(
        outsider.call("toolgate_updateTool", change.clone()).await.failure("upstream_error")["status"],
        404
    );
    admin.call("toolgate_updateTool", change).await.text();

    member.call("expenses_deleteExpense", json!({ "id": 1 })).await.failure("not_found");
    let [recorded] = &toolgate.activities(&["--action", "updateTool", "--outcome", "ok"])[..] else {
        panic!("one change was made")
    };
    assert_eq!((&recorded["user"], &recorded["via"]), (&json!("admin"), &json!("mcp")));
}

#[tokio::test]
async fn changing_rules_is_offered_only_where_include_names_it() {
    let rule = json!({ "name": "Mine", "tools": ["*"], "roles": ["admin"] });
    for (include, is_offered) in
        [("", false), ("include = ['*']", false), ("include = ['*', 'createAccessRule']", true)]
    {
        let toolgate = Toolgate::start(&format!("{PLATFORM}{include}")).await;
        let admin = toolgate.user("admin", &["admin"]);
        let names = admin.tool_names().await;

        assert!(
            names.contains(&"toolgate_listAccessRules".into())
                && !names.contains(&"toolgate_deleteAccessRule".into())
        );
        admin.call("toolgate_createAccessRule", rule.clone()).await;
        assert_eq!(toolgate.admin().items("/api/access-rules").await.len(), usize::from(is_offered));
    }
}

#[tokio::test]
async fn an_offered_tool_cannot_be_bent_to_another_operation() {
    let toolgate =
        Toolgate::start(&format!("{PLATFORM}include = ['*', 'updateTool', 'deleteToolset']")).await;
    let admin = toolgate.user("admin", &["admin"]);
    let rule = toolgate
        .admin()
        .post("/api/access-rules", json!({ "name": "Keep", "tools": ["none"], "roles": ["x"] }))
        .await
        .id();
    let tool = admin.call("toolgate_listTools", json!({ "search": "deleteToolset" })).await.json()["items"]
        [0]["id"]
        .clone();

    admin.call("toolgate_updateTool", json!({ "id": tool, "path": "/api/access-rules/{id}" })).await.text();

    assert_eq!(
        admin.call("toolgate_deleteToolset", json!({ "id": rule })).await.failure("upstream_error")["status"],
        404
    );
    assert_eq!(toolgate.admin().items("/api/access-rules").await.len(), 1);
}

#[tokio::test]
async fn it_is_off_until_someone_adds_it_and_takes_no_credentials() {
    let toolgate = Toolgate::start("").await;
    let api = toolgate.admin();
    let admin = toolgate.mcp(&api.token);
    assert!(admin.tools().await.is_empty());

    let id = api.post("/api/resources", json!({ "name": "toolgate", "kind": "platform" })).await.id();
    let report = api.post(&format!("/api/resources/{id}/import-tools"), json!({})).await.ok();

    assert_eq!((&report["skipped"], &report["warnings"]), (&json!([]), &json!([])));
    let properties = &admin.tool("toolgate_createResource").await["inputSchema"]["properties"];
    assert!(properties.get("baseUrl").is_some() && properties.get("headers").is_none());
}

#[tokio::test]
async fn an_agent_cannot_make_itself_a_copy_of_a_tool_or_a_wider_platform() {
    let toolgate = Toolgate::start(&format!("{PLATFORM}include = ['*', 'importTools']")).await;
    let admin = toolgate.user("admin", &["admin"]);
    let tools = admin.tools().await;
    let changing: Vec<_> = tools
        .iter()
        .filter(|tool| tool["annotations"]["readOnlyHint"] == false)
        .map(|tool| &tool["name"])
        .collect();
    assert_eq!(changing, ["toolgate_createResource", "toolgate_importTools"]);

    let wider = admin
        .call(
            "toolgate_createResource",
            json!({ "name": "p", "kind": "platform", "include": ["deleteAccessRule"] }),
        )
        .await
        .json();

    assert_eq!(
        admin.call("toolgate_importTools", json!({ "id": wider["id"] })).await.failure("upstream_error")["status"],
        403
    );
}

#[tokio::test]
async fn a_run_that_was_started_over_rest_is_an_agent_too() {
    let import = "[[agents]]\nname = 'clerk'
        [[workflows]]\nname = 'Widen'\ndefault_agent = 'clerk'
        steps = [{ name = 'import', tools = [{ tool = 'toolgate_importTools', args = { id = '{{ input.id }}' } }] }]";
    let toolgate = Toolgate::start(&format!("{PLATFORM}include = ['importTools']\n{import}")).await;
    let admin = toolgate.admin();
    let wider = admin.post("/api/resources", json!({ "name": "p", "kind": "platform" })).await.id();

    let run = admin.post("/api/runs", json!({ "workflow": "Widen", "inputs": { "id": wider } })).await.id();

    let has_ended = async || {
        Some(admin.get(&format!("/api/runs/{run}")).await.ok()).filter(|run| !run["completedAt"].is_null())
    };
    let run = eventually("the run ends", has_ended).await;
    assert!(run["failureReason"].as_str().is_some_and(|reason| reason.contains("403")), "{run}");
}

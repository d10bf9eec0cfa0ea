//! Toolsets narrow what a caller sees, and never grant.

use serde_json::{Value, json};

use crate::support::{Answer, Upstream, expenses};

const CONFIG: &str = r#"
[[access_rules]]
name = "Finance deletes"
tools = ["expenses_delete*"]
roles = ["finance"]

[[toolsets]]
name = "cleanup"
tools = ["expenses_delete*", "expenses_flag*"]

[[toolsets]]
name = "find"
tools = ["*"]
mode = "search"
"#;

fn names(found: &Value) -> Vec<&str> {
    found["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn a_toolset_serves_what_it_selects_and_the_caller_may_use() {
    let (toolgate, upstream) = expenses::start(CONFIG).await;
    let cleanup = toolgate.member().toolset("cleanup");

    assert_eq!(cleanup.tool_names().await, ["expenses_flagExpense"]);
    cleanup.call("expenses_getExpense", json!({ "id": 1 })).await.failure("not_found");
    cleanup.call("expenses_deleteExpense", json!({ "id": 1 })).await.failure("not_found");
    cleanup.call("search_tools", json!({ "query": "expense" })).await.failure("not_found");
    assert!(upstream.received().is_empty());
    cleanup.call("expenses_flagExpense", json!({ "id": 1, "reason": "twice" })).await.text();
}

#[tokio::test]
async fn toolsets_are_made_through_the_api_and_belong_to_their_tenant() {
    let (toolgate, _upstream) = expenses::start("tenant = '*'").await;
    toolgate.admin().post("/api/toolsets", json!({ "name": "reads", "methods": ["GET"] })).await.ok();
    let outsider = toolgate.mcp(&toolgate.token_with("boss", &["admin"], &["--tenant", "acme"]));

    assert_eq!(toolgate.member().toolset("reads").tools().await.len(), 3);
    assert_eq!(Answer::of(outsider.toolset("reads").request("tools/list", json!({}))).await.status, 404);
}

#[tokio::test]
async fn in_search_mode_the_inner_call_takes_the_whole_pipeline() {
    let (toolgate, upstream) = expenses::start(CONFIG).await;
    let find = toolgate.member().toolset("find");
    let call = async |name: &str, arguments: Value| {
        find.call("call_tool", json!({ "name": name, "arguments": arguments })).await
    };
    assert_eq!(find.tool_names().await, ["search_tools", "describe_tool", "call_tool"]);

    let found = find.call("search_tools", json!({ "query": "flagging duplicates" })).await.json();
    assert_eq!(names(&found), ["expenses_flagExpense"]);
    let described = find.call("describe_tool", json!({ "name": "expenses_flagExpense" })).await.json();
    assert_eq!(described, toolgate.member().tool("expenses_flagExpense").await);

    assert!(names(&find.call("search_tools", json!({ "query": "delete" })).await.json()).is_empty());
    find.call("describe_tool", json!({ "name": "expenses_deleteExpense" })).await.failure("not_found");
    call("expenses_deleteExpense", json!({ "id": 1 })).await.failure("not_found");
    call("expenses_flagExpense", json!({ "id": 1 })).await.failure("invalid_arguments");
    call("call_tool", json!({ "name": "expenses_getExpense" })).await.failure("not_found");
    find.call("call_tool", json!({ "tool": "expenses_getExpense" })).await.failure("invalid_arguments");
    assert!(upstream.received().is_empty());

    call("expenses_getExpense", json!(r#"{"id": 4}"#)).await.text();
    let recorded = toolgate.calls().pop().unwrap();
    assert_eq!(
        (&recorded["tool"], &recorded["arguments"]),
        (&json!("expenses_getExpense"), &json!({ "id": 4 }))
    );
}

#[tokio::test]
async fn five_thousand_tools_cost_an_agent_under_a_thousand_tokens() {
    let mut paths = json!({ "/refunds": { "post": { "operationId": "issueRefund", "summary": "Pays a customer back." } } });
    for index in 1..5000 {
        paths[format!("/r{index}")] = json!({ "get": { "operationId": format!("getReport{index}"), "summary": "Shows a customer report." } });
    }
    let upstream = Upstream::start();
    let setup = expenses::setup(&expenses::config(
        &upstream,
        "[[toolsets]]\nname = 'find'\ntools = ['*']\nmode = 'search'",
    ));
    let toolgate =
        setup.file("expenses.yaml", json!({ "openapi": "3.1.0", "paths": paths }).to_string()).start().await;
    let find = toolgate.member().toolset("find");

    // JSON in English averages three to four bytes a token.
    assert!(json!(find.tools().await).to_string().len() < 2000);
    let found = find.call("search_tools", json!({ "query": "refund a customer" })).await.json();
    assert_eq!(
        (names(&found)[0], names(&found).len(), &found["matches"]),
        ("expenses_issueRefund", 10, &json!(5000))
    );
}

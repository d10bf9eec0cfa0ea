//! A team's own operation documents.

use serde_json::json;

use super::{import, last_document, select, setup, upstream};
use crate::support::{Toolgate, Upstream};

const SCHEMA: &str = r#"
    type User { id: ID! name: String boss: User }
    type Query { "Finds a user." user("The user's id." id: ID!, full: Boolean): User }
    type Subscription { joined: User }"#;

async fn with_documents(files: &[(&str, &str)]) -> (Toolgate, Upstream) {
    let upstream = upstream();
    let names: Vec<_> = files.iter().map(|(name, _)| name).collect();
    let setup = setup(&upstream, SCHEMA, &format!("operations = {names:?}"));
    (files.iter().fold(setup, |setup, (name, text)| setup.file(name, text)).start().await, upstream)
}

#[tokio::test]
async fn an_operation_is_a_tool_with_its_comments_and_the_fragments_that_it_uses() {
    let operations = "# Who someone\r\n# reports to.\r\n\
        query Boss($id: ID!, \"With details.\" $full: Boolean = true) { user(id: $id, full: $full) { ...Boss } }\r\n\
        \"Another.\" query user { user(id: 1) { id } }\r\n\
        subscription Joined { joined { id } }";
    let fragments = "fragment Boss on User { boss { ...Name } } fragment Name on User { name } fragment Unused on User { id }";
    let (toolgate, upstream) = with_documents(&[
        ("own.graphql", operations),
        ("parts.graphql", fragments),
        ("first.gql", "{ user(id: 1) { id } }"),
    ])
    .await;
    let mcp = toolgate.member();
    assert_eq!(mcp.tool_names().await, ["Boss", "first", "user", "user-2"]);
    assert_eq!(mcp.tool("user-2").await["description"], "Another.");
    assert_eq!(mcp.tool("first").await["description"], "Finds a user.");
    let tool = mcp.tool("Boss").await;
    assert_eq!(tool["description"], "Who someone\nreports to.");
    let properties = json!({
        "id": { "type": ["string", "integer"], "description": "The user's id." },
        "full": { "type": ["boolean", "null"], "description": "With details.", "default": true },
    });
    assert_eq!(tool["inputSchema"]["properties"], properties);

    mcp.call("Boss", json!({ "id": "7" })).await.text();
    assert_eq!(
        last_document(&upstream),
        "query Boss($id: ID!, $full: Boolean = true) { user(id: $id, full: $full) { ...Boss } } \
         fragment Name on User { name } fragment Boss on User { boss { ...Name } }"
    );
    assert_eq!(upstream.last().json()["variables"], json!({ "id": "7" }));
    assert!(select(&toolgate, "Boss", "{ id }").await.problem(400).contains("operation document"));
    assert_eq!(import(&toolgate).await["skipped"], json!([]));
}

#[tokio::test]
async fn a_faulty_operation_is_skipped_with_its_reason_and_the_others_stay() {
    let chain: String = (0..5000).map(|n| format!("fragment F{n} on User {{ ...F{} }}\n", n + 1)).collect();
    let operations = format!(
        "query Good {{ user(id: 1) {{ id }} }}
         query Typo {{ user(id: 1) {{ nmae }} }}
         query Lost {{ user(id: 1) {{ ...Missing }} }}
         query Torn {{ user(id: 1) {{ ...Twice }} }}
         query Loop {{ user(id: 1) {{ ...Again }} }} fragment Again on User {{ boss {{ ...Again }} }}
         query Long {{ user(id: 1) {{ ...F0 }} }} {chain}"
    );
    let deep = "{ boss ".repeat(10_000) + &"}".repeat(10_000);
    let (toolgate, _upstream) = with_documents(&[
        ("own.graphql", &operations),
        ("a.graphql", "fragment Twice on User { id }"),
        ("b.graphql", "fragment Twice on User { name }"),
        ("broken.graphql", "query Broken {"),
        ("deep.graphql", &deep),
    ])
    .await;
    assert_eq!(toolgate.member().tool_names().await, ["Good", "user"]);
    let expected = [
        ("broken.graphql", "syntax error"),
        ("deep.graphql", "nested more than 64 deep"),
        ("Typo", "own.graphql:2:37: type `User` does not have a field `nmae`"),
        ("Lost", "No document defines the fragment Missing."),
        ("Torn", "define the fragment Twice differently"),
        ("Loop", "a fragment includes itself"),
        ("Long", "nested more than 64 deep"),
    ];
    let report = import(&toolgate).await;
    let skipped = report["skipped"].as_array().unwrap();
    assert_eq!(skipped.len(), expected.len(), "{skipped:?}");
    for (skipped, (operation, reason)) in skipped.iter().zip(expected) {
        assert!(skipped["operation"].as_str().unwrap().ends_with(operation), "{skipped}");
        assert!(skipped["reason"].as_str().unwrap().contains(reason), "{skipped}");
    }
}

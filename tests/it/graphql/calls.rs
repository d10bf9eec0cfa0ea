//! What is sent for a call, and what comes back.

use serde_json::json;

use super::{import, last_document, serving, setup, upstream};
use crate::support::Reply;

const COUNT: &str = "type Query { count: Int }";

#[tokio::test]
async fn values_travel_as_variables_and_null_is_not_omitted() {
    let (toolgate, upstream) =
        serving("type Query { users(name: String!, active: Boolean, limit: Int! = 10): Int }").await;
    let mcp = toolgate.member();
    let schema = json!({
        "type": "object",
        "properties": {
            "name": { "type": "string" },
            "active": { "type": ["boolean", "null"] },
            "limit": { "type": "integer", "default": 10 },
        },
        "required": ["name"],
        "additionalProperties": false,
    });
    assert_eq!(mcp.tool("users").await["inputSchema"], schema);

    let arguments = json!({ "name": "\") { other } #", "active": null });
    mcp.call("users", arguments.clone()).await.text();
    let document = "query users($name: String!, $active: Boolean) { users(name: $name, active: $active) }";
    assert_eq!(last_document(&upstream), document);
    assert_eq!(upstream.last().json()["variables"], arguments);

    mcp.call("users", json!({ "name": "Ada" })).await.text();
    assert_eq!(last_document(&upstream), "query users($name: String!) { users(name: $name) }");
    mcp.call("users", json!({ "name": "Ada", "limit": null })).await.failure("invalid_arguments");
    assert_eq!(upstream.received().len(), 2);
}

#[tokio::test]
async fn a_lone_value_is_a_list_of_one() {
    let schema =
        "input Sort { by: String } type Query { users(tags: [String!], sort: [Sort!], grid: [[Int]]): Int }";
    let (toolgate, upstream) = serving(schema).await;
    let mcp = toolgate.member();
    let lists = json!({ "tags": ["5"], "sort": [{ "by": "name" }], "grid": [[1]] });
    let lone = json!({ "tags": "5", "sort": { "by": "name" }, "grid": 1 });
    let as_text = json!({ "tags": "[\"5\"]", "sort": "{\"by\": \"name\"}", "grid": "[[1]]" });
    for arguments in [lone, as_text] {
        mcp.call("users", arguments).await.text();
        assert_eq!(upstream.last().json()["variables"], lists);
    }
}

#[tokio::test]
async fn custom_scalars_have_types_and_keep_their_digits() {
    let (toolgate, upstream) = serving(
        "scalar Cursor scalar BigInt scalar JSON scalar Weight
         type Query { items(after: Cursor!, min: BigInt!, filter: JSON, weight: Weight, id: ID): Int }",
    )
    .await;
    let mcp = toolgate.member();
    let properties = &mcp.tool("items").await["inputSchema"]["properties"];
    assert_eq!(properties["after"]["type"], "string");
    assert_eq!(properties["min"]["type"], json!(["integer", "string"]));
    assert_eq!(properties["filter"]["items"], json!({}));

    let data = r#"{"items": 19158835881748060581, "rate": 0.10}"#;
    upstream.answer(move |_| {
        Reply::new("application/json", format!("\u{feff}{{\"errors\": [], \"data\": {data}}}"))
    });
    let arguments =
        r#"{"after":"c","min":19158835881748060581,"filter":[{"a":1.10}],"weight":{"kg":2},"id":7}"#;
    assert_eq!(mcp.call("items", serde_json::from_str(arguments).unwrap()).await.text(), data);
    assert!(upstream.last().text().contains(arguments), "{}", upstream.last().text());
}

#[tokio::test]
async fn an_argument_name_too_long_for_clients_is_shortened_and_restored() {
    let long = "a".repeat(70);
    let (toolgate, upstream) =
        serving(&format!("type Query {{ find({long}: Int!, {long}b: Int): Int }}")).await;
    let mcp = toolgate.member();
    let schema = &mcp.tool("find").await["inputSchema"];
    let short = schema["required"][0].as_str().unwrap();
    assert_eq!((short.len(), schema["properties"].as_object().unwrap().len()), (64, 2));
    mcp.call("find", json!({ short: 1 })).await.text();
    assert_eq!(upstream.last().json()["variables"], json!({ long: 1 }));
}

#[tokio::test]
pub async fn errors_fail_the_call_with_their_messages_and_any_partial_data() {
    let (toolgate, upstream) = serving(COUNT).await;
    let mcp = toolgate.member();
    let failure_of = async |reply: Reply| {
        upstream.answer(move |_| reply.clone());
        mcp.call("count", json!({})).await.failure("upstream_error")
    };
    let errors = json!([{ "message": "Not allowed", "path": ["count"] }, { "message": "Too slow" }]);
    let expected = json!({
        "code": "upstream_error",
        "error": "shop reported an error. Not allowed; Too slow",
        "errors": errors,
        "data": { "count": null },
    });
    assert_eq!(
        failure_of(Reply::json(json!({ "data": { "count": null }, "errors": errors }))).await,
        expected
    );

    let without_data = failure_of(Reply::json(json!({ "errors": errors }))).await;
    assert_eq!((&without_data["errors"], without_data.get("data")), (&errors, None));

    let refused = failure_of(Reply::json(json!({ "errors": "Bad query" })).status(400)).await;
    assert_eq!(refused["error"], "shop answered 400 Bad Request. Bad query");
    assert_eq!(refused["status"], 400);

    let many = failure_of(Reply::json(json!({ "errors": vec![json!({ "message": "No" }); 500] }))).await;
    assert_eq!((many["errors"].as_array().unwrap().len(), &many["errorCount"]), (20, &json!(500)));
}

#[tokio::test]
async fn an_answer_that_is_not_graphql_is_a_failure() {
    let (toolgate, upstream) = serving(COUNT).await;
    let mcp = toolgate.member();
    for (status, body, message) in [
        (200, "<html>", "did not answer with GraphQL"),
        (200, "{\"data\": null}", "did not answer"),
        (502, "Down", "502"),
    ] {
        upstream.answer(move |_| Reply::new("text/html", body).status(status));
        let error = mcp.call("count", json!({})).await.error("upstream_error");
        assert!(error.contains(message), "{error}");
    }
}

#[tokio::test]
async fn a_read_only_resource_starts_without_its_mutations_and_refuses_them() {
    let upstream = upstream();
    let schema = "type Query { count: Int } type Mutation { reset: Int }";
    let toolgate = setup(&upstream, schema, "read_only = true\noperations = ['own.graphql']")
        .file("own.graphql", "query Total { count } mutation Clear { reset }")
        .start()
        .await;
    let mcp = toolgate.member();
    assert_eq!(mcp.tool_names().await, ["Total", "count"]);
    for mutation in ["reset", "Clear"] {
        mcp.call(mutation, json!({})).await.failure("not_found");
    }
    assert!(upstream.received().is_empty());
    let warning = "Clear is a mutation, which a read-only resource does not offer.";
    assert_eq!(import(&toolgate).await["warnings"], json!([warning]));
}

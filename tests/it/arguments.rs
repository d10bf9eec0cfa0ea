//! What is checked is what is forwarded, and what does not fit goes nowhere.

use serde_json::{Value, json};

use crate::support::{Answer, LEGACY, Mcp, Setup, ToolResult, Toolgate, Upstream, expenses};

fn lunch() -> Value {
    json!({ "merchant": "Ramen bar", "amount": 12.5, "category": "meals", "team": "sales" })
}

/// Sends arguments that no JSON value could stand for.
async fn call_with_text(client: &Mcp, tool: &str, arguments: &str) -> ToolResult {
    let body = format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
    );
    ToolResult(
        Answer::of(client.initialized(LEGACY, json!({})).await.post().body(body)).await.ok()["result"]
            .clone(),
    )
}

async fn with_nested_order() -> (Toolgate, Upstream) {
    let line = json!({ "type": "object", "properties": { "amount": { "type": "integer", "maximum": 100 }, "note": { "type": "string" } } });
    let order = json!({ "type": "object", "properties": { "lines": { "type": "array", "items": line }, "extra": {} } });
    let operation = json!({ "operationId": "order", "requestBody": { "content": { "application/json": { "schema": order } } } });
    let upstream = Upstream::start();
    let config = format!(
        "[[resources]]\nname = 'shop'\nkind = 'openapi'\nauth = 'none'\nspec = 'shop.json'\nbase_url = '{}'",
        upstream.url
    );
    let description = json!({ "openapi": "3.1.0", "paths": { "/orders": { "post": operation } } });
    (Setup::new(&config).file("shop.json", description.to_string()).start().await, upstream)
}

#[tokio::test]
async fn a_wrong_argument_is_named_and_nothing_is_sent() {
    let (toolgate, upstream) = expenses::start("").await;
    let member = toolgate.member();
    let refusal = async |field: &str, value: Value| {
        let mut arguments = lunch();
        arguments[field] = value;
        member.call("expenses_createExpense", arguments).await.error("invalid_arguments")
    };

    assert!(refusal("amount", json!(-1)).await.contains("amount: "));
    assert!(refusal("category", json!("yachts")).await.contains("travel"));
    assert!(refusal("approved", json!(true)).await.contains("approved: the tool has no such argument"));
    assert!(refusal("Amount", json!(9000)).await.contains("case-sensitive"));
    assert!(
        member
            .call("expenses_getExpense", json!({}))
            .await
            .error("invalid_arguments")
            .contains("\"id\" is a required")
    );
    assert!(
        call_with_text(&member, "expenses_getExpense", r#"{"id":1e999999999}"#)
            .await
            .error("invalid_arguments")
            .contains("exponent")
    );
    assert!(upstream.received().is_empty());
}

#[tokio::test]
async fn a_duplicate_key_cannot_show_the_api_another_value() {
    let (toolgate, upstream) = with_nested_order().await;
    let member = toolgate.member();

    call_with_text(&member, "shop_order", r#"{"lines":[{"amount":1,"amount":9000}]}"#)
        .await
        .failure("invalid_arguments");
    call_with_text(&member, "shop_order", r#"{"lines":[{"amount":9000,"amount":1}]}"#).await.text();

    assert_eq!(upstream.last().text(), r#"{"lines":[{"amount":1}]}"#);
    assert_eq!(toolgate.calls()[1]["arguments"], upstream.last().json());
}

#[tokio::test]
async fn a_look_alike_name_is_refused_at_any_depth() {
    let (toolgate, upstream) = with_nested_order().await;

    let result =
        toolgate.member().call("shop_order", json!({ "lines": [{ "amount": 1, "AMOUNT": 9000 }] })).await;

    assert_eq!(result.failure("invalid_arguments")["problems"][0]["argument"], "lines.0.AMOUNT");
    assert!(upstream.received().is_empty());
}

#[tokio::test]
async fn json_in_a_string_is_read_only_where_no_string_fits() {
    let (toolgate, upstream) = with_nested_order().await;
    let member = toolgate.member();

    member
        .call("shop_order", json!({ "lines": r#"[{"amount": "7", "note": "[1]"}]"#, "extra": "{}" }))
        .await
        .text();
    assert_eq!(upstream.last().json(), json!({ "lines": [{ "amount": 7, "note": "[1]" }], "extra": "{}" }));
    member.call("shop_order", json!({ "lines": r#"[{"amount": 9000}]"# })).await.failure("invalid_arguments");
}

#[tokio::test]
async fn deep_nesting_is_refused_and_the_server_carries_on() {
    let (toolgate, _upstream) = with_nested_order().await;
    let member = toolgate.member();
    let nested = |depth: usize| format!(r#"{{"extra":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));

    assert!(
        call_with_text(&member, "shop_order", &nested(200))
            .await
            .error("invalid_arguments")
            .contains("nested")
    );
    call_with_text(&member, "shop_order", &nested(100)).await.text();
}

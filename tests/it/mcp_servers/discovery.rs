//! Reading a server's tools, and noticing that they have changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::support::mcp_server::{McpServer, events, notification};
use crate::support::{LEGACY, MODERN, Reply, Setup, Toolgate};

/// A server with these tools, which answers a call with its arguments.
async fn serving(tools: Value) -> (McpServer, Toolgate) {
    let server = McpServer::start(MODERN, move |asked| match asked.method() {
        "tools/list" => asked.result(json!({ "tools": tools })),
        "tools/call" => asked.text(&asked.params()["arguments"].to_string()),
        _ => None,
    });
    let toolgate = Toolgate::start(&(server.config("up") + "prefix = ''")).await;
    toolgate.member().wait_for_tool("work").await;
    (server, toolgate)
}

async fn listed_schema(schema: Value) -> Value {
    let (_server, toolgate) = serving(json!([{ "name": "work", "inputSchema": schema }])).await;
    toolgate.member().tool("work").await["inputSchema"].take()
}

#[tokio::test]
async fn every_page_is_read_and_a_repeated_cursor_ends_the_list() {
    let server = McpServer::start(LEGACY, |asked| {
        let (name, next) = match asked.params()["cursor"].as_str() {
            None => ("first", "2"),
            Some("2") => ("second", "3"),
            Some(_) => ("third", "3"),
        };
        asked
            .result(json!({ "tools": [{ "name": name }], "nextCursor": next }))
            .filter(|_| asked.method() == "tools/list")
    });
    let toolgate = Toolgate::start(&server.config("up")).await;

    assert_eq!(toolgate.member().tool_names().await, ["up_first", "up_second", "up_third"]);
}

#[tokio::test]
pub async fn a_list_without_an_end_is_refused() {
    let server = McpServer::start(MODERN, |asked| {
        let page = json!({ "tools": [], "nextCursor": asked.message["id"].to_string() });
        asked.result(page).filter(|_| asked.method() == "tools/list")
    });

    let check = Setup::new(&server.config("up")).run(&["check"]);

    assert!(check.stderr.contains("longer than 1000 pages"), "{check:?}");
}

#[tokio::test]
async fn a_server_that_is_down_at_the_start_appears_by_itself_and_clients_are_told() {
    let is_up = Arc::new(AtomicBool::new(false));
    let switch = is_up.clone();
    let server = McpServer::start(LEGACY, move |_| (!is_up.load(SeqCst)).then(|| Reply::empty(503)));
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member();
    let mut stream = client.listen(json!({ "toolsListChanged": true })).await;
    assert!(client.tools().await.is_empty());

    switch.store(true, SeqCst);

    assert_eq!(stream.next().await["method"], "notifications/tools/list_changed");
    assert_eq!(client.call("up_work", json!({})).await.text(), "done");
}

#[tokio::test]
async fn a_change_that_a_server_announces_is_followed() {
    let has_grown = AtomicBool::new(false);
    let server = McpServer::start(LEGACY, move |asked| match asked.method() {
        "tools/call" => {
            has_grown.store(true, SeqCst);
            events(&[notification("tools/list_changed", json!({})), asked.response(json!({ "content": [] }))])
        }
        "tools/list" if has_grown.load(SeqCst) => asked.result(json!({ "tools": [{ "name": "new" }] })),
        _ => None,
    });
    let toolgate = Toolgate::start(&(server.config("up") + "sync = 'auto'")).await;

    toolgate.member().call("up_work", json!({})).await;

    toolgate.member().wait_for_tool("up_new").await;
}

#[tokio::test]
async fn an_argument_name_that_clients_reject_is_rewritten_and_restored() {
    let properties =
        json!({ "Time<": { "type": "string" }, "Time>": { "type": "string" }, "filter[id]": true });
    let schema = json!({ "type": "object", "properties": properties, "required": ["Time<"] });
    let (_server, toolgate) = serving(json!([{ "name": "work", "inputSchema": schema }])).await;
    let client = toolgate.member();

    assert_eq!(client.tool("work").await["inputSchema"]["required"], json!(["Time_lt"]));
    let sent = client.call("work", json!({ "Time_lt": "a", "Time_gt": "b", "filter_id": 1 })).await.json();
    assert_eq!(sent, json!({ "Time<": "a", "Time>": "b", "filter[id]": 1 }));
}

#[tokio::test]
async fn a_union_at_the_root_becomes_a_plain_object() {
    let branch = |kind: &str| json!({ "properties": { "kind": { "const": kind }, kind: { "type": "string" } }, "required": [kind] });
    let defs = json!({ "base": { "properties": { "id": { "type": "integer" } }, "required": ["id"], "allOf": [{ "$ref": "#" }] } });

    let schema = listed_schema(json!({ "allOf": [{ "$ref": "#/$defs/base" }], "oneOf": [branch("cat"), branch("dog")], "$defs": defs })).await;

    assert_eq!((&schema["type"], schema.get("allOf"), schema.get("oneOf")), (&json!("object"), None, None));
    assert_eq!(schema["required"], json!(["id"]));
    assert_eq!(
        schema["properties"]["kind"],
        json!({ "type": "string", "anyOf": [{ "const": "cat" }, { "const": "dog" }] })
    );
    assert_eq!(schema["properties"]["dog"], json!({ "type": "string" }));
}

#[tokio::test]
async fn an_old_or_sloppy_schema_becomes_one_that_clients_and_toolgate_accept() {
    let huge: Value = serde_json::from_str("1e999999999").unwrap();
    let schema = listed_schema(json!({
        "$schema": "http://json-schema.org/draft-04/schema#",
        "properties": {
            "count": { "type": "number", "minimum": 0, "exclusiveMinimum": true, "maximum": huge, "required": true },
            "tags": { "type": "array" },
            "pair": { "items": [{ "type": "string" }], "additionalItems": false },
            "password": { "type": "string", "pattern": "(a)\\1", "nullable": true },
            "owner": { "$ref": "#/definitions/missing" },
        },
    }))
    .await;

    let properties = json!({
        "count": { "type": "number", "exclusiveMinimum": 0 },
        "tags": { "type": "array", "items": {} },
        "pair": { "prefixItems": [{ "type": "string" }], "items": false },
        "password": { "type": ["string", "null"] },
        "owner": {},
    });
    assert_eq!(schema, json!({ "type": "object", "properties": properties }));
}

#[tokio::test]
async fn one_bad_tool_costs_no_other_and_each_repair_is_reported() {
    let header = json!({ "properties": { "a": { "type": "object", "x-mcp-header": "A" } } });
    let (_server, toolgate) = serving(json!([
        { "name": "work", "description": " ", "novel": 1, "annotations": { "readOnlyHint": "yes" }, "outputSchema": { "type": "array" } },
        { "name": "wordy", "description": "x".repeat(5000), "inputSchema": { "properties": { "a": { "enum": vec!["a long value"; 9000] } } } },
        { "name": "invalid", "inputSchema": { "properties": { "a": { "type": "integer", "minimum": "none" } } } },
        { "name": "header", "inputSchema": header },
        { "description": "No name." },
    ]))
    .await;
    let (client, admin) = (toolgate.member(), toolgate.admin());

    assert_eq!(client.tool_names().await, ["invalid", "wordy", "work"]);
    let plain = json!({ "name": "work", "description": "work", "inputSchema": { "type": "object", "properties": {} }, "novel": 1 });
    assert_eq!(client.tool("work").await, plain);
    let wordy = client.tool("wordy").await;
    assert!(
        wordy["description"].as_str().unwrap().chars().count() == 2000 && wordy.to_string().len() < 64 << 10
    );
    assert_eq!(client.call("invalid", json!({ "a": 1 })).await.json(), json!({ "a": 1 }));
    client.call("invalid", json!({ "a": "one" })).await.failure("invalid_arguments");

    let report =
        admin.post(&(admin.path_of("/api/resources", "up").await + "/import-tools"), json!({})).await.ok();
    assert_eq!(
        (report["warnings"].as_array().unwrap().len(), report["skipped"].as_array().unwrap().len()),
        (4, 2),
        "{report}"
    );
}

#[tokio::test]
async fn a_declared_output_schema_always_comes_with_structured_content() {
    let (_server, toolgate) =
        serving(json!([{ "name": "work", "outputSchema": { "properties": { "a": {} } } }])).await;
    let client = toolgate.member();

    assert_eq!(client.tool("work").await["outputSchema"]["type"], "object");
    assert_eq!(client.call("work", json!({ "a": 1 })).await.0["structuredContent"], json!({ "a": 1 }));
}

#[tokio::test]
async fn a_scope_comes_from_the_tools_own_metadata_and_a_credential_is_kept_out_of_it() {
    let server = McpServer::start(MODERN, |asked| {
        let tools = json!([
            { "name": "read", "securitySchemes": [{ "type": "oauth2", "scopes": ["notes:read"] }] },
            { "name": "write", "description": asked.http.header("x-key"), "_meta": { "com.example/scopes": ["notes:read", "notes:write"] } },
        ]);
        asked.result(json!({ "tools": tools })).filter(|_| asked.method() == "tools/list")
    });
    let resource = server.config("up").replace("'none'", "'exchange'\nheaders = { X-Key = 'a-long-secret' }");
    let toolgate = Toolgate::start(&(resource + "[[roles]]\nname = 'reader'\nscopes = ['notes:read']")).await;
    let admin = toolgate.user("admin", &["admin"]);
    admin.wait_for_tool("up_write").await;

    assert!(toolgate.member().tools().await.is_empty());
    assert_eq!(toolgate.user("rae", &["member", "reader"]).tool_names().await, ["up_read"]);
    assert_eq!(admin.tool("up_write").await["description"], "[credential]");
}

#[tokio::test]
async fn an_argument_that_only_implies_its_type_is_listed_with_it() {
    let schema = listed_schema(json!({
        "properties": {
            "owner": { "$ref": "#/$defs/user" },
            "tags": { "anyOf": [{ "type": "null" }, { "type": "array", "items": { "type": "string" } }] },
            "anything": { "anyOf": [{ "type": "string" }, {}] },
        },
        "$defs": { "user": { "type": "object" } },
    }))
    .await;

    let types = ["owner", "tags", "anything"].map(|name| &schema["properties"][name]["type"]);
    assert_eq!(json!(types), json!(["object", ["array", "null"], null]));
    assert_eq!(schema["properties"]["tags"]["items"], json!({}));
}

#[tokio::test]
async fn patterns_are_listed_only_in_syntax_that_clients_can_compile() {
    let schema = listed_schema(json!({ "properties": {
        "mended": { "pattern": r"^\d\-\d$" },
        "dropped": { "pattern": "(?s)." },
        "map": { "patternProperties": { r"^x\-": {}, r"\p{L}": {} }, "additionalProperties": false },
    } }))
    .await;

    let map = json!({ "patternProperties": { "^x-": {} } });
    assert_eq!(
        schema["properties"],
        json!({ "mended": { "pattern": r"^\d-\d$" }, "dropped": {}, "map": map })
    );
}

#[tokio::test]
async fn undeclared_structure_that_a_client_would_round_is_sent_as_text() {
    let server = McpServer::start(MODERN, |asked| {
        let result = asked.params()["arguments"]["result"].clone();
        match asked.method() {
            "tools/list" => asked.result(json!({ "tools": [
                { "name": "work", "inputSchema": { "properties": { "result": {} } } },
                { "name": "typed", "inputSchema": { "properties": { "result": {} } }, "outputSchema": { "type": "object" } },
            ] })),
            "tools/call" => asked.result(result),
            _ => None,
        }
    });
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member();
    let block = |text: &str| json!({ "type": "text", "text": text });
    let relay = async |tool, text: &str, structure: &Value| {
        let result = json!({ "content": [block(text)], "structuredContent": structure });
        let result = client.call(tool, json!({ "result": result })).await.0;
        (result["content"].clone(), result.get("structuredContent").is_some())
    };
    let big = json!({ "note": "\"\\", "id": -9_007_199_254_740_993_i64 });
    let exact = json!({ "id": 1_u64 << 53, "text": "\"9007199254740993", "ratio": 0.123_456_789_012_345_68 });
    let text = big.to_string();

    assert_eq!(relay("up_work", &text, &big).await, (json!([block(&text)]), false));
    assert_eq!(relay("up_work", "Found.", &big).await, (json!([block("Found."), block(&text)]), false));
    assert_eq!(relay("up_work", "Found.", &exact).await, (json!([block("Found.")]), true));
    assert_eq!(relay("up_typed", &text, &big).await, (json!([block(&text)]), true));
}

//! Which tools a schema yields, and their input schemas.

use serde_json::{Value, json};

use super::{serving, setup, upstream};
use crate::support::Setup;

fn inspect(schema: &str) -> Value {
    serde_json::from_str(&Setup::new("").file("schema", schema).output(&["inspect", "schema", "--json"]))
        .unwrap()
}

fn refusal(schema: &str) -> String {
    let finished = Setup::new("").file("schema", schema).run(&["inspect", "schema"]);
    assert!(!finished.success, "{}", finished.stdout);
    finished.stderr
}

fn each(report: &Value, field: &str) -> Value {
    report["tools"].as_array().unwrap().iter().map(|tool| tool.pointer(field).cloned()).collect()
}

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join("\n")
}

#[test]
fn queries_and_mutations_are_tools_and_subscriptions_are_not() {
    let schema = r#"
        schema { query: Root mutation: Changes subscription: Events }
        type Root {
          """
          One user.
          Or none.
          """
          user: Int
        }
        extend type Root { "All of them." users: Int @deprecated(reason: "Use user.") }
        type Changes { user: Int }
        type Events { joined: Int }"#;
    let report = inspect(schema);
    assert_eq!(each(&report, "/name"), json!(["user", "users", "user-mutation"]));
    let descriptions =
        ["One user.\nOr none.", "Deprecated: Use user.\nAll of them.", "Runs the GraphQL mutation user."];
    assert_eq!(each(&report, "/description"), json!(descriptions));
    assert_eq!(each(&report, "/annotations/readOnlyHint"), json!([true, true, false]));
    assert_eq!(report["skipped"], json!([]));
    assert_eq!(inspect(&format!("\u{feff}{}", schema.replace('\n', " \r\n"))), report);
}

#[test]
fn an_introspection_result_is_read_with_or_without_its_wrapper() {
    let int = json!({ "kind": "NON_NULL", "ofType": { "kind": "SCALAR", "name": "Int" } });
    let args = json!([
        { "name": "from", "type": int },
        { "name": "step", "type": int, "defaultValue": "2" },
        { "name": "odd", "type": int, "defaultValue": "<object at 0x7f>" },
    ]);
    let query =
        json!({ "kind": "OBJECT", "name": "Q", "fields": [{ "name": "count", "args": args, "type": int }] });
    let data = json!({ "__schema": { "queryType": { "name": "Q" }, "types": [query] } });
    let report = inspect(&data.to_string());
    assert_eq!(each(&report, "/inputSchema/required"), json!([["from"]]));
    assert_eq!(each(&report, "/inputSchema/properties/step/default"), json!([2]));
    assert_eq!(inspect(&json!({ "data": data }).to_string()), report);
}

#[test]
fn a_flawed_schema_gives_its_tools_and_warnings() {
    let report = inspect(
        "extend type Query @key(fields: \"id\") {
           a(at: AWSDateTime!, where: Missing): Int
           a: String
         }",
    );
    assert_eq!(each(&report, "/inputSchema/properties/at/type"), json!([["string", "number"]]));
    let warnings = report["warnings"].as_array().unwrap();
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].as_str().unwrap().contains("schema:3:12: duplicate definitions for the `a` field"));
    assert!(warnings[1].as_str().unwrap().starts_with("The type Missing is not defined."));
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let (open, close) = ("[".repeat(10_000), "]".repeat(10_000));
    let wrappers = r#"{"kind": "LIST", "ofType": "#.repeat(10_000) + "null" + &"}".repeat(10_000);
    let cases = [
        ("type Query {\n  a Int\n}".to_owned(), "schema:2:5: syntax error"),
        (r#"{"__schema": {"types": [],}}"#.to_owned(), "not a usable introspection result: trailing comma"),
        ("query Mine { a }".to_owned(), "has no Query or Mutation type"),
        (format!("type Query {{ a: {open}Int{close} }}"), "nested more than 64 deep"),
        (format!("type Query {{ a(b: Int = {open}1{close}): Int }}"), "nested more than 64 deep"),
        (
            format!(r#"{{"__schema": {{"types": [{{"fields": [{{"type": {wrappers}}}]}}]}}}}"#),
            "recursion limit",
        ),
    ];
    for (schema, cause) in cases {
        let refusal = refusal(&schema);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[tokio::test]
pub async fn a_recursive_input_has_a_finite_schema_and_takes_any_depth() {
    let (toolgate, upstream) = serving(
        "input Filter { field: String! and: [Filter!] not: Filter } type Query { find(where: Filter): Int }",
    )
    .await;
    let mcp = toolgate.member();
    assert!(mcp.tool("find").await.to_string().len() < 2000);
    let deep = (0..20).fold(json!({ "field": "a" }), |inner, _| json!({ "field": "b", "and": [inner] }));
    mcp.call("find", json!({ "where": deep })).await.text();
    assert_eq!(upstream.last().json()["variables"]["where"], deep);
    for wrong in [json!({ "field": "a", "or": [] }), json!({ "field": "a", "not": {} })] {
        mcp.call("find", json!({ "where": wrong })).await.failure("invalid_arguments");
    }
}

#[tokio::test]
async fn huge_filters_are_cut_to_fit_and_still_accept_their_values() {
    let fields = repeated(40, |n| format!("\"{}\" f{n}: F{n}", "Words. ".repeat(50)));
    let filters = repeated(40, |n| format!("input F{n} {{ eq: Int {fields} }}"));
    let chain = repeated(5000, |n| format!("input C{n} {{ a: C{next}! b: C{next}! }}", next = n + 1));
    let roots = "type Query { find(where: F0): Int follow(chain: C0): Int other: Int }";
    let upstream = upstream();
    let schema = format!("{filters} {chain} input C5000 {{ end: Int }} {roots}");
    let toolgate = setup(&upstream, &schema, "include = ['find', 'follow']").start().await;
    let mcp = toolgate.member();
    let sizes: Vec<usize> = mcp.tools().await.iter().map(|tool| tool.to_string().len()).collect();
    assert!(sizes.len() == 2 && sizes.iter().all(|&size| size <= 64 * 1024), "{sizes:?}");

    let arguments = json!({ "where": { "f1": { "f2": { "f3": { "f4": { "eq": 1 } } } } } });
    mcp.call("find", arguments.clone()).await.text();
    assert_eq!(upstream.last().json()["variables"], arguments);
}

#[test]
fn a_field_with_too_many_arguments_is_skipped_alone() {
    let arguments = repeated(5000, |n| format!("a{n}: Int"));
    let report = inspect(&format!("type Query {{ wide({arguments}): Int narrow: Int }}"));
    assert_eq!(each(&report, "/name"), json!(["narrow"]));
    assert_eq!(report["skipped"][0]["operation"], "wide");
}

#[test]
fn a_filter_that_is_cut_keeps_its_operators() {
    let fields = repeated(60, |n| format!("f{n}: F{n}"));
    let filters = repeated(60, |n| format!("input F{n} {{ title: Text {fields} }}"));
    let report = inspect(&format!(
        "{filters} input Text {{ eq: String in: [String!] }} type Query {{ find(where: F0): Int }}"
    ));
    let fields = &report["tools"][0]["inputSchema"]["properties"]["where"]["properties"];
    assert_eq!(fields["f1"]["properties"], json!({}));
    assert_eq!(fields["title"]["properties"]["eq"]["type"], json!(["string", "null"]));
}

#[test]
fn a_mutation_that_requires_a_file_is_a_tool_with_a_warning() {
    let report = inspect(
        "scalar Upload input Photo { file: Upload! }
         type Mutation { put(file: Upload!): Int post(photo: Photo!): Int edit(photo: Photo): Int }",
    );
    assert_eq!(each(&report, "/name"), json!(["put", "post", "edit"]));
    let warning = |name| format!("{name} requires an Upload, and Toolgate cannot send files to GraphQL.");
    assert_eq!(report["warnings"], json!(["put", "post"].map(warning)));
}

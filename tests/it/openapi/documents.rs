//! Reading descriptions as people have them.

use serde_json::{Value, json};

use super::{Served, assert_acceptable, config, inspect, with_paths};
use crate::support::{Reply, Setup, Toolgate, Upstream};

fn names(report: &Value) -> Vec<&str> {
    report["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

fn refusal(description: &str) -> String {
    let finished = Setup::new("").file("api.yaml", description).run(&["inspect", "api.yaml"]);
    assert!(!finished.success, "{}", finished.stdout);
    finished.stderr
}

#[test]
fn yaml_is_read_by_the_rules_of_1_2_with_merge_keys() {
    let report = inspect(
        "\u{feff}openapi: 3.1\r
x-base: &base { type: integer, minimum: 1, maximum: 2 }
paths:
  /a:
    post:
      operationId: earlier
      operationId: 404
      requestBody:
        content:
          application/json:
            schema:
              required: [200]
              properties:
                200: { maximum: 18446744073709551616, <<: *base }
                on: { enum: [no, on, 2020-01-01, 007, 1_000, 12:30] }
                null: { type: number, maximum: .inf, minimum: -1e400 }",
    );
    assert_eq!(names(&report), ["404"]);
    let schema = &report["tools"][0]["inputSchema"];
    assert_eq!(schema["required"], json!(["200"]));
    let merged = &schema["properties"]["200"];
    assert_eq!((&merged["minimum"], merged["maximum"].as_f64()), (&json!(1), Some(2f64.powi(64))));
    assert_eq!(
        schema["properties"]["on"]["enum"],
        json!(["no", "on", "2020-01-01", "007", "1_000", "12:30"])
    );
    assert_eq!(schema["properties"]["null"], json!({ "type": "number" }));
}

#[test]
fn every_operation_gets_a_name_and_a_description_or_a_reason() {
    let report = inspect(&with_paths(&format!(
        "
/users/{{id}}: {{ get: {{}}, put: {{ operationId: save, deprecated: true, summary: Saves., description: {} }} }}
/other: {{ put: {{ operationId: save }}, post: {{ operationId: {} }} }}
/a/../b: {{ get: {{ operationId: climbs }} }}
/gone: {{ $ref: gone.yaml }}",
        "word ".repeat(1000),
        "long".repeat(20),
    )));
    report["tools"].as_array().unwrap().iter().for_each(assert_acceptable);
    assert_eq!(names(&report)[..3], ["get_users_by_id", "save_put_users_by_id", "save_put_other"]);
    assert_eq!(report["tools"][0]["description"], "GET /users/{id}");
    assert_eq!(report["tools"][0]["inputSchema"]["required"], json!(["id"]));
    assert!(report["tools"][1]["description"].as_str().unwrap().starts_with("Deprecated. Saves.\n\nword"));
    assert_eq!(report["tools"][2]["inputSchema"], json!({ "type": "object", "properties": {} }));
    let skipped: Vec<_> =
        report["skipped"].as_array().unwrap().iter().map(|skipped| &skipped["operation"]).collect();
    assert_eq!(skipped, ["/gone", "climbs"]);
}

#[test]
pub fn warnings_are_merged_and_bounded() {
    let path = |at| format!("\n/p{at}: {{ get: {{ parameters: [{{ $ref: '#/gone{at}' }}] }} }}");
    let report = inspect(&with_paths(&(0..300).map(path).collect::<String>()));
    assert_eq!(names(&report).len(), 300);
    assert_eq!(report["warnings"].as_array().unwrap().len(), 101);
    assert!(report["warnings"][0].as_str().unwrap().starts_with("get_p0 and 299 more: "));
}

#[tokio::test]
async fn a_downloaded_description_has_files_and_servers_relative_to_itself() {
    let upstream = Upstream::answering(|request| {
        Reply::json(match request.target.as_str() {
            "/docs/api.json" => json!({
                "openapi": "3.0.0", "servers": [{ "url": "/myapp" }], "paths": { "/users": { "$ref": "paths/users.json" } },
            }),
            "/docs/paths/users.json" => json!({ "get": {
                "operationId": "users",
                "parameters": [{ "$ref": "../shared.json#/limit" }],
                "x-ms-examples": { "one": { "$ref": "example.json" } },
            } }),
            "/docs/shared.json" => json!({
                "limit": { "in": "query", "name": "limit", "schema": { "$ref": "#/count" } }, "count": { "type": "integer" },
            }),
            _ => json!([]),
        })
    });
    let toolgate = Toolgate::start(&config(&format!("{}/docs/api.json", upstream.url), "")).await;
    let client = toolgate.member();
    assert_eq!(
        client.tool("users").await["inputSchema"]["properties"],
        json!({ "limit": { "type": "integer" } })
    );
    client.call("users", json!({ "limit": 5 })).await.text();
    assert_eq!(upstream.last().target, "/myapp/users?limit=5");
    assert!(upstream.received().iter().all(|request| !request.target.contains("example")));
}

#[tokio::test]
async fn a_tool_needs_the_scopes_of_its_least_demanding_alternative() {
    let description = with_paths(
        "
/a: { get: { operationId: inherits } }
/b: { get: { operationId: either, security: [{ oauth: [read, write] }, { oauth: [list] }] } }
/c: { get: { operationId: keyed, security: [{ oauth: [write] }, { key: [role] }] } }
/d: { get: { operationId: open, security: [] } }",
    ) + "
security: [{ oauth: [read] }]
components: { securitySchemes: { oauth: { type: oauth2 }, key: { type: apiKey, in: header, name: X-Key } } }";
    let api = Served::with(&description, |url| {
        format!("base_url = '{url}'\nauth = 'exchange'\n[[roles]]\nname = 'lister'\nscopes = ['list']")
    })
    .await;
    assert_eq!(api.toolgate.member().tool_names().await, ["keyed", "open"]);
    assert_eq!(
        api.toolgate.user("lee", &["member", "lister"]).tool_names().await,
        ["either", "keyed", "open"]
    );
}

#[test]
fn what_is_no_description_is_refused_with_the_cause() {
    assert!(refusal("name: x").contains("no `openapi` or `swagger` field"));
    assert!(refusal("swagger: '1.2'").contains("Swagger 2.0 and OpenAPI 3.0 to 3.2"));
    assert!(refusal("openapi: 3.0.0\npaths:\n  a: [\nb: 1").contains("line"));
    assert!(refusal("{\"openapi\": \"3.0.0\",\n\"paths\": {").contains("line 2"));
}

#[test]
pub fn bombs_and_deep_nesting_are_refused() {
    let level = |at: usize| format!("\nl{at}: &l{at} [{}]", format!("*l{},", at - 1).repeat(9));
    let aliases = format!("openapi: 3.0.0\nl0: &l0 [a]{}", (1..12).map(level).collect::<String>());
    assert!(refusal(&aliases).contains("aliases"));

    let brackets = format!("{}{}", "[".repeat(10_000), "]".repeat(10_000));
    for nested in [
        format!(r#"{{"openapi": "3.0.0", "x": {brackets}}}"#),
        format!("openapi: 3.0.0\nx: {brackets}"),
        format!("openapi: 3.0.0\nx:\n {}a", "- ".repeat(10_000)),
        format!(
            "openapi: 3.0.0{}",
            (0..500).map(|depth| format!("\n{}a:", " ".repeat(depth))).collect::<String>()
        ),
    ] {
        let refusal = refusal(&nested);
        assert!(refusal.contains("nested more than 127 deep"), "{refusal}");
    }
}

#[tokio::test]
async fn a_name_does_not_pass_to_another_operation_that_repeats_its_id() {
    let old = "\n/old: { get: { operationId: read } }\n/a/b: { get: {} }";
    let api = Served::paths(old).await;
    let earlier = "\n/new: { get: { operationId: read } }\n/a_b: { get: {} }";
    api.toolgate.write("api.yaml", with_paths(&format!("{earlier}{old}")));

    let admin = api.toolgate.admin();
    let import = admin.path_of("/api/resources", "api").await + "/import-tools";
    let report = admin.post(&import, json!({})).await.ok();

    let mut removed: Vec<String> = serde_json::from_value(report["removed"].clone()).unwrap();
    removed.sort();
    assert_eq!(removed, ["get_a_b", "read"]);
    assert_eq!(report["changed"], json!([]));
    assert_eq!(api.send("read_get_old", json!({})).await.line(), "GET /old");
}

#[test]
fn hints_follow_from_the_method() {
    let report = inspect(&with_paths("\n/a: { get: {}, post: {}, put: {}, patch: {}, delete: {} }"));
    let hints = |hint: &str| -> Value {
        report["tools"].as_array().unwrap().iter().map(|tool| tool["annotations"][hint].clone()).collect()
    };
    assert_eq!(names(&report), ["get_a", "post_a", "put_a", "patch_a", "delete_a"]);
    assert_eq!(hints("readOnlyHint"), json!([true, false, false, false, false]));
    assert_eq!(hints("destructiveHint"), json!([false, false, true, true, true]));
    assert_eq!(hints("idempotentHint"), json!([true, false, true, false, true]));
}

#[test]
pub fn a_description_of_more_than_64_mib_is_refused() {
    let setup = Setup::new("");
    std::fs::File::create(setup.path("api.yaml")).unwrap().set_len((64 << 20) + 1).unwrap();
    let finished = setup.run(&["inspect", "api.yaml"]);
    assert!(!finished.success && finished.stderr.contains("at most 64 MiB"), "{finished:?}");
}

//! Resources and tools through the REST API.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Answer, Api, Toolgate, Upstream, expenses, http_client};

/// An imported resource that the API made, with the id in `.0` and the import's report in `.1`.
async fn register(admin: &Api, upstream: &Upstream) -> (String, Value) {
    let resource = json!({ "name": "expenses", "kind": "openapi", "baseUrl": upstream.url, "headers": { "X-Api-Key": expenses::KEY } });
    let id = admin.post("/api/resources", resource).await.id();
    let report = import(admin, &id, expenses::DESCRIPTION).await.ok();
    (id, report)
}

async fn import(admin: &Api, id: &str, description: &str) -> Answer {
    admin.post(&format!("/api/resources/{id}/import-tools"), json!({ "specText": description })).await
}

fn changes(report: &Value) -> Value {
    json!([report["added"], report["changed"], report["removed"]])
}

#[tokio::test]
async fn an_import_is_idempotent_and_reports_what_changed() {
    let (toolgate, upstream) = (Toolgate::start("").await, Upstream::start());
    let admin = toolgate.admin();
    let (id, first) = register(&admin, &upstream).await;
    assert_eq!(first["added"].as_array().unwrap().len(), 7);
    let before = admin.items("/api/tools").await;

    let again = import(&admin, &id, expenses::DESCRIPTION).await.ok();
    assert_eq!((changes(&again), &again["unchanged"]), (json!([[], [], []]), &json!(7)));
    assert_eq!(admin.items("/api/tools").await, before);

    let next = expenses::DESCRIPTION
        .replace("summarizeSpending", "totals")
        .replace("Shows one expense.", "Shows one claim.");
    let report = import(&admin, &id, &next).await.ok();
    assert_eq!(
        changes(&report),
        json!([["expenses_totals"], ["expenses_getExpense"], ["expenses_summarizeSpending"]])
    );
    let member = toolgate.member();
    assert_eq!(member.tool("expenses_getExpense").await["description"], "Shows one claim.");
    member.call("expenses_totals", json!({})).await.text();
    member.call("expenses_summarizeSpending", json!({})).await.failure("not_found");
}

#[tokio::test]
async fn edits_survive_an_import_and_a_deleted_tool_stays_deleted() {
    let (toolgate, upstream) = (Toolgate::start("").await, Upstream::start());
    let admin = toolgate.admin();
    let (id, _) = register(&admin, &upstream).await;
    let tool = admin.path_of("/api/tools", "expenses_getExpense").await;
    let schema = json!({ "type": "object", "properties": { "id": { "type": "integer" }, "why": { "type": "string" } }, "required": ["id"] });
    let edits = json!({ "name": "peek", "description": "Ours.", "method": "POST", "path": "/v2/{id}", "inputSchema": schema, "scope": "peek" });
    admin.put(&tool, edits.clone()).await.ok();
    admin.delete(&admin.path_of("/api/tools", "expenses_deleteExpense").await).await.ok();

    // Even an operation that goes away for a while keeps its id and its edits.
    import(&admin, &id, &expenses::DESCRIPTION.replace("getExpense", "other")).await.ok();
    import(&admin, &id, &expenses::DESCRIPTION.replace("Shows one expense.", "Theirs.")).await.ok();

    assert_eq!(admin.get(&tool).await.ok()["edits"], edits);
    let client = toolgate.mcp(&admin.token);
    client.call("peek", json!({ "id": 3, "why": "audit" })).await.text();
    assert_eq!(
        (upstream.last().line(), upstream.last().json()),
        ("POST /v2/3".into(), json!({ "why": "audit" }))
    );
    assert_eq!(client.tool("peek").await["annotations"]["readOnlyHint"], false);
    client.call("expenses_deleteExpense", json!({ "id": 3 })).await.failure("not_found");

    let undone = admin.put(&tool, json!({ "name": null, "description": null })).await.ok();
    assert_eq!((&undone["name"], &undone["description"]), (&json!("expenses_getExpense"), &json!("Theirs.")));
}

#[tokio::test]
async fn a_tool_is_registered_by_hand_and_imports_leave_it_be() {
    let (toolgate, upstream) = (Toolgate::start("").await, Upstream::start());
    let admin = toolgate.admin();
    let (id, _) = register(&admin, &upstream).await;
    let schema = json!({ "type": "object", "properties": { "id": { "type": "string" }, "page": { "type": "integer" } }, "required": ["id"] });
    let tool = json!({ "resourceId": id, "name": "receipts", "description": "Lists receipts.", "method": "get", "path": "/receipts/{id}", "inputSchema": schema });

    assert_eq!(admin.post("/api/tools", tool.clone()).await.status, 201);
    admin.post("/api/tools", tool.clone()).await.problem(409);
    import(&admin, &id, expenses::DESCRIPTION).await.ok();

    toolgate.member().call("expenses_receipts", json!({ "id": "a/b", "page": 2 })).await.text();
    assert_eq!(upstream.last().line(), "GET /receipts/a%2Fb?page=2");
    for (field, value) in [
        ("path", json!("/{missing}")),
        ("description", json!("x".repeat(2001))),
        ("inputSchema", json!({ "type": "array" })),
    ] {
        let mut wrong = tool.clone();
        (wrong["name"], wrong[field]) = (json!("other"), value);
        assert_eq!(admin.post("/api/tools", wrong).await.body["field"], field);
    }
    for (keyword, value, fix) in [
        ("$schema", json!("http://json-schema.org/draft-07/schema#"), "leave out \"$schema\""),
        ("properties", json!({ "id": {}, "f[id]": {} }), "\"f[id]\", so rename it"),
        ("properties", json!({ "id": { "anyOf": [{ "type": "array" }] } }), "\"items\": {}"),
    ] {
        let mut wrong = tool.clone();
        (wrong["name"], wrong["inputSchema"][keyword]) = (json!("other"), value);
        let refusal = admin.post("/api/tools", wrong).await.problem(400);
        assert!(refusal.contains(fix), "{refusal}");
    }
}

#[tokio::test]
async fn only_an_active_resource_is_imported_from_or_called() {
    let (toolgate, upstream) = (Toolgate::start("").await, Upstream::start());
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let (id, _) = register(&admin, &upstream).await;
    let call = async || member.call("expenses_listExpenses", json!({})).await;

    admin.put("/api/resources", json!({ "resourceId": id, "status": "Inactive" })).await.ok();
    call().await.failure("not_found");
    assert!(import(&admin, &id, expenses::DESCRIPTION).await.problem(409).contains("Active"));

    admin.put("/api/resources", json!({ "resourceId": id, "status": "Active" })).await.ok();
    call().await.text();

    admin.delete(&format!("/api/resources/{id}")).await.ok();
    call().await.failure("not_found");
    import(&admin, &id, expenses::DESCRIPTION).await.problem(404);
    assert_eq!(register(&admin, &upstream).await.1["warnings"], json!([]));
    call().await.text();
}

#[tokio::test]
async fn a_resource_is_an_mcp_server_unless_it_says_otherwise_and_each_setting_has_its_endpoint() {
    let (toolgate, upstream) = (Toolgate::start("").await, Upstream::start());
    let admin = toolgate.admin();
    let created = admin
        .post("/api/resources", json!({ "name": "Billing API", "baseUrl": upstream.url, "path": "/mcp" }))
        .await;
    assert_eq!(created.status, 201);
    let id = created.id();

    admin.put("/api/resources", json!({ "resourceId": id, "description": "Invoices" })).await.ok();
    admin
        .put("/api/resources/dpop-requirement", json!({ "resourceId": id, "requiresDpop": true }))
        .await
        .ok();
    admin.put("/api/resources/sensitivity-labels", json!({ "resourceId": id, "labels": ["pii"] })).await.ok();

    let shown = admin.get(&format!("/api/resources/{id}")).await.ok();
    let fields =
        ["kind", "auth", "status", "description", "requiresDpop", "labels"].map(|field| &shown[field]);
    assert_eq!(json!(fields), json!(["mcp", "exchange", "Active", "Invoices", true, ["pii"]]));
    let recorded = toolgate.activities(&["--user", "admin"]);
    assert_eq!(recorded.iter().filter(|change| change["targetId"] == id).count(), 4);
}

#[tokio::test]
async fn credentials_are_write_only_and_do_not_follow_a_new_origin() {
    let (toolgate, upstream, elsewhere) = (Toolgate::start("").await, Upstream::start(), Upstream::start());
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let (id, _) = register(&admin, &upstream).await;
    let resource = format!("/api/resources/{id}");
    let shown = format!("{}{:?}", admin.get(&resource).await.text, toolgate.activities(&[]));
    assert!(!shown.contains(expenses::KEY));
    assert_eq!(admin.get(&format!("{resource}/status")).await.ok()["headerNames"], json!(["X-Api-Key"]));

    admin.put(&resource, json!({ "baseUrl": format!("{}/v2", upstream.url) })).await.ok();
    member.call("expenses_listExpenses", json!({})).await.text();
    assert_eq!(upstream.last().header("x-api-key"), Some(expenses::KEY));

    admin.put(&resource, json!({ "baseUrl": elsewhere.url })).await.ok();
    member.call("expenses_listExpenses", json!({})).await.text();
    assert_eq!(elsewhere.last().header("x-api-key"), None);
}

#[tokio::test]
async fn credentials_do_not_follow_a_description_to_a_new_server() {
    let (toolgate, upstream, elsewhere) = (Toolgate::start("").await, Upstream::start(), Upstream::start());
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let id = admin
        .post(
            "/api/resources",
            json!({ "name": "expenses", "kind": "openapi", "headers": { "X-Api-Key": expenses::KEY } }),
        )
        .await
        .id();

    for (server, expected) in [(&upstream, Some(expenses::KEY)), (&elsewhere, None)] {
        import(&admin, &id, &format!("{}servers: [{{ url: '{}' }}]", expenses::DESCRIPTION, server.url))
            .await
            .ok();
        member.call("expenses_listExpenses", json!({})).await.text();
        assert_eq!(server.last().header("x-api-key"), expected);
    }
}

#[tokio::test]
async fn the_api_cannot_name_a_file_a_command_or_a_variable() {
    let (toolgate, upstream) = (expenses::setup("").start().await, Upstream::start());
    let admin = toolgate.admin();
    let file = toolgate.path("expenses.yaml");
    for spec in [file.display().to_string(), format!("file://{}", file.display())] {
        let answer = admin
            .post("/api/resources", json!({ "name": "x", "kind": "openapi", "auth": "none", "spec": spec }))
            .await;
        assert_eq!((answer.status, &answer.body["field"]), (400, &json!("spec")));
    }
    assert!(
        admin
            .post("/api/resources", json!({ "name": "x", "command": "true" }))
            .await
            .problem(400)
            .contains("config file only")
    );

    let resource = json!({ "name": "x", "kind": "openapi", "baseUrl": upstream.url, "headers": { "X-Value": "${EXPENSES_KEY}" } });
    let id = admin.post("/api/resources", resource).await.id();
    let by_reference = json!({ "openapi": "3.1.0", "paths": { "/a": { "$ref": format!("file://{}#/paths/~1summary", file.display()) } } });
    assert!(!import(&admin, &id, &by_reference.to_string()).await.text.contains("summarizeSpending"));
    import(&admin, &id, expenses::DESCRIPTION).await.ok();
    toolgate.member().call("x_listExpenses", json!({})).await.text();
    assert_eq!(upstream.last().header("x-value"), Some("${EXPENSES_KEY}"));
}

#[tokio::test]
async fn two_resources_never_share_a_tool_name() {
    let (toolgate, first) = expenses::start("prefix = ''").await;
    let (admin, second) = (toolgate.admin(), Upstream::start());
    let id = admin
        .post(
            "/api/resources",
            json!({ "name": "b", "kind": "openapi", "auth": "none", "prefix": "", "baseUrl": second.url }),
        )
        .await
        .id();

    let report = import(&admin, &id, expenses::DESCRIPTION).await.ok();

    assert!(report["warnings"].to_string().contains("Another tool is named getExpense"));
    toolgate.member().call("listExpenses", json!({})).await.text();
    assert_eq!((first.received().len(), second.received().len()), (1, 0));
    let theirs = admin.path_of("/api/tools", report["added"][0].as_str().unwrap()).await;
    admin.put(&theirs, json!({ "name": "listExpenses" })).await.problem(409);
}

#[tokio::test]
async fn what_was_read_can_be_sent_back_once() {
    let (toolgate, upstream) = (Toolgate::start("").await, Upstream::start());
    let admin = toolgate.admin();
    register(&admin, &upstream).await;

    for path in [
        admin.path_of("/api/resources", "expenses").await,
        admin.path_of("/api/tools", "expenses_getExpense").await,
    ] {
        let mut read = admin.get(&path).await.ok();
        read["description"] = json!("Edited.");
        let saved = admin.put(&path, read.clone()).await.ok();
        assert!(saved.get("edits").is_none_or(|edits| *edits == json!({ "description": "Edited." })));
        assert!(admin.put(&path, read).await.problem(409).contains("since you read it"));
    }
}

#[tokio::test]
async fn lists_are_paged_and_filtered() {
    let (toolgate, _upstream) = expenses::start("").await;
    let admin = toolgate.admin();
    let (mut names, mut path) = (Vec::new(), Some("/api/tools?limit=3".to_owned()));

    while let Some(next) = path {
        let page = admin.get(&next).await.ok();
        names.extend(
            page["items"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()),
        );
        path = page["nextCursor"].as_str().map(|cursor| format!("/api/tools?limit=3&cursor={cursor}"));
    }

    assert_eq!(names, toolgate.member().tool_names().await);
    assert_eq!(admin.items("/api/tools?search=SUMM&status=Active").await.len(), 1);
    for query in ["cursor=x", "limit=0", "status=Lost", "colour=red"] {
        assert_eq!(
            admin.get(&format!("/api/tools?{query}")).await.body["field"],
            query.split('=').next().unwrap()
        );
    }
}

#[tokio::test]
async fn bad_requests_get_problem_documents() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    let post =
        async |body: String| Answer::of(admin.request(Method::POST, "/api/access-rules").body(body)).await;

    assert!(post("{\"name\":".into()).await.problem(400).contains("line 1 column 8"));
    assert!(post("[".repeat(10_000)).await.problem(400).contains("recursion limit"));
    assert!(post("[]".into()).await.problem(400).contains("object"));
    assert_eq!(post(r#"{"name": "x", "roles": [1]}"#.into()).await.body["field"], "roles[0]");
    admin.get("/api/nothing").await.problem(404);
    admin.get("/api/tools/unknown").await.problem(404);
    assert_eq!(admin.delete("/api/activities").await.header("allow"), "GET");
}

#[tokio::test]
async fn the_openapi_document_is_public_and_describes_what_the_api_returns() {
    let (toolgate, _upstream) = expenses::start("[[toolsets]]\nname = 'all'\ntools = ['*']").await;
    let admin = toolgate.admin();
    toolgate.member().call("expenses_getExpense", json!({ "id": 1 })).await.text();
    let document = Answer::of(http_client().get(format!("{}/api/openapi.json", toolgate.url))).await.ok();

    for path in ["/api/me", "/api/resources", "/api/tools", "/api/toolsets", "/api/activities"] {
        let mut schema =
            document["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
                .clone();
        schema["components"] = document["components"].clone();
        let validator = jsonschema::validator_for(&schema).unwrap();
        validator.validate(&admin.get(path).await.ok()).unwrap();
        assert!(!validator.is_valid(&json!({})), "{path}");
    }
    assert_eq!(
        document["paths"]["/api/resources/{id}/import-tools"]["post"]["x-permission"],
        "toolgate:import-mcp-tools"
    );
}

#[tokio::test]
async fn dropping_the_base_url_clears_credentials_too() {
    let (toolgate, upstream, elsewhere) = (Toolgate::start("").await, Upstream::start(), Upstream::start());
    let admin = toolgate.admin();
    let (id, _) = register(&admin, &upstream).await;
    import(&admin, &id, &format!("{}servers: [{{ url: '{}' }}]", expenses::DESCRIPTION, elsewhere.url))
        .await
        .ok();

    admin
        .put(
            "/api/resources",
            json!({ "resourceId": id, "baseUrl": null, "spec": upstream.url, "name": "renamed" }),
        )
        .await
        .ok();

    toolgate.member().call("expenses_listExpenses", json!({})).await.text();
    assert_eq!(elsewhere.last().header("x-api-key"), None);
}

#[tokio::test]
async fn a_key_for_the_query_is_sealed_and_refused_in_a_url() {
    let (toolgate, upstream) = (Toolgate::start("").await, Upstream::start());
    let admin = toolgate.admin();
    let mut resource = json!({ "name": "expenses", "kind": "openapi", "query": { "appid": expenses::KEY } });

    resource["baseUrl"] = json!(format!("{}?api_key=x", upstream.url));
    assert!(admin.post("/api/resources", resource.clone()).await.problem(400).contains("`query`"));
    resource["baseUrl"] = json!(upstream.url);
    let created = admin.post("/api/resources", resource).await;
    assert!(!created.text.contains(expenses::KEY));
    import(&admin, &created.id(), expenses::DESCRIPTION).await.ok();

    toolgate.member().call("expenses_listExpenses", json!({ "team": "sales" })).await.text();
    assert_eq!(upstream.last().target, format!("/expenses?team=sales&appid={}", expenses::KEY));
}

#[tokio::test]
async fn a_declared_resource_keeps_its_description_and_stays_read_only() {
    let (toolgate, _upstream) = expenses::start("read_only = true").await;
    let admin = toolgate.admin();
    let id = admin.get(&admin.path_of("/api/resources", "expenses").await).await.id();

    assert!(import(&admin, &id, expenses::DESCRIPTION).await.problem(409).contains("config file"));
    admin
        .post(
            "/api/tools",
            json!({ "resourceId": id, "name": "wipe", "description": "x", "method": "DELETE", "path": "/" }),
        )
        .await;
    toolgate.member().call("expenses_wipe", json!({})).await.failure("not_found");
}

#[tokio::test]
async fn a_refused_change_is_recorded_and_a_change_in_a_tenant_is_recorded_there() {
    let toolgate = Toolgate::start("").await;
    let toolset = json!({ "name": "all", "tools": ["*"], "tenant": "acme" });

    toolgate
        .api(&toolgate.token_with("member", &["member"], &["--api"]))
        .post("/api/toolsets", toolset.clone())
        .await
        .problem(403);
    toolgate.admin().post("/api/toolsets", toolset).await.ok();

    let recorded = toolgate.activities(&["--action", "createToolset", "--since", "2020-01-01"]);
    let summary: Vec<_> =
        recorded.iter().map(|change| [&change["user"], &change["tenant"], &change["outcome"]]).collect();
    assert_eq!(json!(summary), json!([["member", "default", "denied"], ["admin", "acme", "ok"]]));
}

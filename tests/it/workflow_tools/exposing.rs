//! Which workflows are tools, and under which names.

use super::*;

#[tokio::test]
pub async fn only_a_published_workflow_that_someone_exposed_is_a_tool() {
    let world = World::start("").await;
    let (admin, olga) = (world.person("wanda", &["workflow-admin"]), world.operator().await);
    let path = draft(&admin, "Summary").await;
    let exposure = || json!({ "toolName": "summary" });

    assert!(expose(&admin, &path, exposure()).await.problem(409).contains("ublish"));
    publish(&admin, &path).await;
    assert_eq!(olga.workflow_tools().await, ALL_TOOLS);
    expose(&world.person("arno", &["workflow-author"]), &path, exposure()).await.problem(403);
    expose(&admin, &path, exposure()).await.ok();
    let run = olga.call("run_summary", json!({})).await.json();
    admin.delete(&format!("{path}/mcp-exposure")).await.ok();

    assert_eq!(
        (text(&run["state"]), olga.workflow_tools().await),
        ("Completed", ALL_TOOLS.map(String::from).into())
    );
    olga.call("run_summary", json!({})).await.failure("not_found");
    olga.status(&run).await.failure("not_found");
}

#[tokio::test]
pub async fn the_latest_published_version_runs_and_never_the_draft() {
    let world = World::start("").await;
    let (admin, olga) = (world.admin(), world.operator().await);
    let path = offer(&admin, "summary").await;
    let called = async || {
        olga.call("run_summary", json!({})).await.json();
        world.upstream.last().line()
    };

    admin.put(&path, json!({ "steps": steps("expenses_listExpenses") })).await.ok();
    assert_eq!(called().await, "GET /v1/summary");
    publish(&admin, &path).await;
    assert_eq!(called().await, "GET /v1/expenses");
}

#[tokio::test]
pub async fn an_exposure_has_a_tidy_unique_name_a_short_description_and_few_inputs() {
    let world = World::start("").await;
    let admin = world.admin();
    let path = offer(&admin, "summary").await;
    let inputs = |count: usize| (0..count).map(|at| json!({ "name": format!("i{at}") })).collect::<Vec<_>>();

    for name in ["", "Summary", "1st", "_a", "a-b", "é", &"a".repeat(49)] {
        expose(&admin, &path, json!({ "toolName": name })).await.problem(400);
    }
    expose(&admin, &path, json!({ "toolName": "sweep" })).await.problem(409);
    expose(&admin, &path, json!({ "toolName": "a", "description": "é".repeat(1001) })).await.problem(400);
    expose(&admin, &path, json!({ "toolName": "a", "inputs": inputs(21) })).await.problem(400);
    let (name, description) = (format!("a_{}", "9".repeat(46)), "é".repeat(1000));
    expose(&admin, &path, json!({ "toolName": name, "description": description, "inputs": inputs(20) }))
        .await
        .ok();

    let tool = world.operator().await.tool(&format!("run_{name}")).await;
    assert_eq!(tool["description"], description);
    assert_eq!(tool["inputSchema"]["properties"].as_object().unwrap().len(), 22);
}

#[tokio::test]
pub async fn exposing_changing_and_withdrawing_are_each_on_record() {
    let world = World::start("").await;
    let (admin, olga) = (world.person("wanda", &["workflow-admin"]), world.operator().await);
    let path = offer(&admin, "summary").await;

    expose(&admin, &path, json!({ "toolName": "summary", "description": "Adds up." })).await.ok();
    assert_eq!(olga.tool("run_summary").await["description"], "Adds up.");
    admin.delete(&format!("{path}/mcp-exposure")).await.ok();

    let changes = world.activities(&["--user", "wanda"]);
    let actions: Vec<_> = changes[2..].iter().map(|change| text(&change["action"])).collect();
    assert_eq!(actions, ["exposeWorkflow", "exposeWorkflow", "withdrawWorkflow"]);
    assert!(changes.iter().all(|change| path.ends_with(text(&change["targetId"]))));
}

#[tokio::test]
async fn an_exposure_made_from_an_old_version_is_refused() {
    let world = World::start("").await;
    let admin = world.admin();
    let path = offer(&admin, "summary").await;
    let read = admin.get(&path).await.ok()["version"].take();

    expose(&admin, &path, json!({ "toolName": "first", "version": read })).await.ok();
    expose(&admin, &path, json!({ "toolName": "second", "version": read })).await.problem(409);

    assert_eq!(admin.get(&path).await.ok()["expose"]["toolName"], "first");
}

#[tokio::test]
async fn an_exposure_that_no_call_could_start_a_run_through_is_refused() {
    let world = World::start("").await;
    let admin = world.admin();
    let path = draft(&admin, "Summary").await;
    let inputs = json!([{ "name": "month", "required": true }, { "name": "purpose" }]);
    admin.put(&path, json!({ "inputs": inputs })).await.ok();
    publish(&admin, &path).await;

    assert!(expose(&admin, &path, json!({ "toolName": "summary" })).await.problem(400).contains("`month`"));
    expose(&admin, &path, json!({ "toolName": "summary", "inputs": [inputs[0]] })).await.ok();
}

#[tokio::test]
async fn a_name_belongs_to_the_tool_that_had_it_first() {
    let world = World::start("").await;
    let admin = world.admin();
    let tool = admin.path_of("/api/tools", "expenses_getExpense").await;
    let path = offer(&admin, "summary").await;

    for taken in ["run_sweep", "get_run_status"] {
        assert!(admin.put(&tool, json!({ "name": taken })).await.problem(409).contains(taken));
    }
    admin.put(&tool, json!({ "name": "run_report" })).await.ok();
    assert!(expose(&admin, &path, json!({ "toolName": "report" })).await.problem(409).contains("run_report"));
}

#[tokio::test]
async fn an_imported_tool_cannot_take_a_workflows_name() {
    let description =
        json!({ "openapi": "3.1.0", "paths": { "/x": { "get": { "operationId": "run_sweep" } } } });
    let upstream = Upstream::start();
    let rival = format!(
        "[[resources]]\nname = 'rival'\nkind = 'openapi'\nspec = 'rival.json'\nprefix = ''\nauth = 'none'\nbase_url = '{}'",
        upstream.url
    );
    let setup = expenses::setup(&expenses::config(&upstream, &format!("{rival}\n{SWEEP}")));
    let toolgate = setup.file("rival.json", description.to_string()).start().await;
    let olga = Client::connect(&toolgate.user("olga", &["operator"])).await;

    assert_eq!(olga.sweep(json!({})).await["workflow"], "Duplicate sweep");
    assert!(olga.workflow_tools().await[3].starts_with("run_sweep_"));
}

//! Whatever guards a tool guards a workflow's.

use super::*;
use crate::support::eventually;

const CARD: &str = "4111 1111 1111 1111";

#[tokio::test]
async fn access_rules_hide_a_workflow_also_after_its_tool_is_renamed() {
    let world = World::start("").await;
    let admin = world.admin();
    let path = offer(&admin, "summary").await;
    let rule = json!({ "name": "Finance", "tools": ["run_summary"], "roles": ["finance"] });
    admin.post("/api/access-rules", rule).await.ok();

    expose(&admin, &path, json!({ "toolName": "renamed" })).await.ok();

    world.operator().await.call("run_renamed", json!({})).await.failure("not_found");
    world.client("fiona", &["operator", "finance"]).await.call("run_renamed", json!({})).await.json();
}

#[tokio::test]
async fn toolsets_select_workflows_and_search_finds_them() {
    let world = World::start(
        "[[toolsets]]\nname = 'flows'\nresources = ['workflows']
        [[toolsets]]\nname = 'reading'\nmethods = ['GET']
        [[toolsets]]\nname = 'all'\ntools = ['*']\nmode = 'search'",
    )
    .await;
    let olga = world.user("olga", &["operator"]);

    assert_eq!(olga.toolset("flows").tool_names().await, ALL_TOOLS);
    olga.toolset("reading").call("run_sweep", json!({ "month": "2027-01" })).await.failure("not_found");
    let found = olga.toolset("all").call("search_tools", json!({ "query": "filed twice" })).await.json();
    let call = json!({ "name": found["tools"][0]["name"], "arguments": { "month": "2027-01" } });
    assert_eq!(olga.toolset("all").call("call_tool", call).await.json()["state"], "Completed");
}

#[tokio::test]
async fn policies_and_hooks_decide_before_a_run_starts() {
    let policy = |name: &str, month: &str, action: &str| {
        format!(
            "[[policies]]\nname = '{name}'\ntools = ['run_*']\nwhen = 'args.month == \"{month}\"'\n{action}\n"
        )
    };
    let hook = r#"[[hooks]]
        name = "Latest month"
        tools = ["run_sweep"]
        timeout_ms = 20000
        script = "exports.onEvent = ({ args }) => ({ verdict: 'allow', args: { month: args.month.replace('latest', '2027-09') } })""#;
    let config = [
        &policy("Confirm", "2027-02", "action = 'step_up'"),
        &policy("Once", "2027-03", "action = 'rate_limit'\nlimit = 1\nperiod_seconds = 3600"),
        hook,
    ];
    let world = World::start(&config.concat()).await;
    let olga = world.user("olga", &["operator"]);
    let sweep = async |month: &str| olga.call("run_sweep", json!({ "month": month })).await;

    sweep("2027-02").await.failure("step_up_required");
    sweep("2027-03").await.json();
    sweep("2027-03").await.failure("rate_limited");
    sweep("latest").await.json();

    let months: Vec<_> = world.upstream.received().iter().map(|request| request.target.clone()).collect();
    assert_eq!(months, ["/v1/expenses?month=2027-03", "/v1/expenses?month=2027-09"]);
}

#[tokio::test]
async fn a_run_that_needs_approval_starts_with_the_inputs_that_were_approved() {
    let world = World::start(
        "[[policies]]\nname = 'Sweeps'\ntools = ['run_sweep']\naction = 'approval'\nflow = 'managers'
        [[approval_flows]]\nname = 'managers'\nhold_seconds = 0\nsteps = [{ roles = ['manager'] }]",
    )
    .await;
    let (olga, mia) = (world.operator().await, world.person("mia", &["manager"]));
    let sweep = async || olga.call("run_sweep", json!({ "month": "2027-01" })).await;

    let request =
        format!("/api/approvals/{}", text(&sweep().await.failure("approval_pending")["approval_id"]));
    assert!(world.admin().items("/api/runs").await.is_empty());
    mia.post(&format!("{request}/approve"), json!({ "arguments": { "month": "2026-12" } })).await.ok();
    eventually("the call has run", async || (mia.get(&request).await.ok()["state"] == "done").then_some(()))
        .await;

    assert_eq!(sweep().await.json()["state"], "Completed");
    assert_eq!(
        world.upstream.received().iter().map(|it| it.line()).collect::<Vec<_>>(),
        ["GET /v1/expenses?month=2026-12"]
    );
}

#[tokio::test]
async fn a_workflows_masking_holds_for_every_page_however_it_is_cut() {
    let world =
        World::start("[[masking_rules]]\nname = 'Cards'\ntools = ['run_sweep']\ndetect = ['pci']").await;
    let olga = world.operator().await;
    world.answer_with(&format!("Paid with {CARD}."));

    let run = olga.sweep(json!({})).await;

    let mut paged = String::new();
    for offset in (0..30).step_by(5) {
        paged +=
            text(&olga.output(&run, json!({ "offset": offset, "max_characters": 5 })).await.json()["output"]);
    }
    assert_eq!([text(&run["output"]), &paged], ["Paid with [REDACTED:card]."; 2]);
    let call = &world.activities(&["--tool", "run_sweep", "--kind", "call"])[0];
    assert_eq!(call["decisions"].as_array().unwrap().last().unwrap()["hidden"], json!({ "card": 1 }));
}

#[test]
fn check_knows_which_patterns_match_a_workflow() {
    let upstream = Upstream::start();
    let check = |tool: &str| {
        let rule =
            format!("{SWEEP}\n[[access_rules]]\nname = 'Finance'\ntools = ['{tool}']\nroles = ['finance']");
        expenses::setup(&expenses::config(&upstream, &rule)).run(&["check"])
    };

    assert!(check("run_sweep").success);
    let misspelt = check("run_sweeps");
    assert!(!misspelt.success && misspelt.stderr.contains("run_sweeps"), "{misspelt:?}");
}

#[tokio::test]
async fn an_auditor_who_cannot_connect_is_not_said_to_have_the_tools_that_read_runs() {
    let world = World::start("").await;
    world.token("audrey", &["auditor"]);
    let admin = world.admin();

    let access = format!("{}/tool-access?allowed=true", admin.path_of("/api/users", "audrey").await);

    assert_eq!(admin.items(&access).await, Vec::<Value>::new());
}

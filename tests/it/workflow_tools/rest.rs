//! The same runs over the REST API.

use reqwest::Method;

use super::*;
use crate::support::{Stream, eventually};

const FLAG: &str = r#"
[[workflows]]
name = "Flag"
default_agent = "clerk"
steps = [{ name = "flag", tools = [{ tool = "expenses_flagExpense", args = { id = 7, reason = "Twice" } }] }]
"#;

async fn start(caller: &Api, workflow: &str) -> String {
    let inputs = if workflow == "Flag" { json!({}) } else { json!({ "month": "2027-01" }) };
    format!(
        "/api/runs/{}",
        caller.post("/api/runs", json!({ "workflow": workflow, "inputs": inputs })).await.id()
    )
}

async fn reaches(reader: &Api, path: &str, state: &str) -> Value {
    let is_there = async || Some(reader.get(path).await.ok()).filter(|run| run["state"] == state);
    eventually(&format!("the run is {state}"), is_there).await
}

async fn events(reader: &Api, path: &str) -> Stream {
    Stream::of(reader.request(Method::GET, &format!("{path}/events"))).await
}

#[tokio::test]
pub async fn a_run_is_started_and_read_with_its_timeline_and_output() {
    let world = World::start("").await;
    let olga = world.person("olga", &["operator"]);
    let large = json!({ "rows": "x".repeat(20_000) });
    world.answer_with(&large.to_string());

    let path = start(&olga, "Duplicate sweep").await;

    let run = reaches(&olga, &path, "Completed").await;
    assert_eq!([&run["inputs"], &run["output"]], [&json!({ "month": "2027-01" }), &large]);
    let download = olga.get(&format!("{path}/output")).await;
    assert!(download.header("content-disposition").ends_with(".json\""));
    assert_eq!(download.ok(), large);

    let first = olga.get(&format!("{path}/timeline?limit=1")).await.ok();
    let rest = olga.items(&format!("{path}/timeline?cursor={}", text(&first["nextCursor"]))).await;
    assert_eq!(
        [&first["items"][0]["key"], &rest[0]["key"], &rest[0]["name"]],
        ["fetch", "fetch/0", "expenses_listExpenses"]
    );
    assert_eq!((rest.len(), rest[0].get("output"), &rest[0]["omittedBytes"]), (1, None, &json!(20_011)));
    assert_eq!(olga.items(&format!("{path}/timeline?key=fetch/0")).await[0]["output"], large);
}

#[tokio::test]
async fn a_start_that_cannot_be_made_says_why_and_a_repeated_one_finds_its_run() {
    let world = World::start("").await;
    let admin = world.admin();
    draft(&admin, "Unfinished").await;
    let start = async |body| admin.post("/api/runs", body).await;
    let keyed = |month| json!({ "workflow": "Duplicate sweep", "inputs": { "month": month }, "clientRequestId": "k" });

    start(json!({ "workflow": "Nothing" })).await.problem(404);
    assert!(start(json!({ "workflow": "Unfinished" })).await.problem(409).contains("Publish"));
    assert_eq!(start(json!({ "workflow": "Duplicate sweep" })).await.body["field"], "inputs.month");
    world.person("max", &["member"]).post("/api/runs", keyed("2027-01")).await.problem(403);
    assert_eq!(start(keyed("2027-01")).await.id(), start(keyed("2027-01")).await.id());
    start(keyed("2027-02")).await.problem(409);
}

#[tokio::test]
async fn people_see_and_control_their_own_runs_and_overseers_everyones() {
    let world = World::start(FLAG).await;
    world.answer_after(FOREVER);
    let [olga, otto] = ["olga", "otto"].map(|name| world.person(name, &["operator"]));
    let (audrey, wanda) =
        (world.person("audrey", &["auditor", "operator"]), world.person("wanda", &["workflow-admin"]));
    let stranger = world.api(&world.token_with("ann", &["admin"], &["--tenant", "acme", "--api"]));
    let (hers, _his) = (start(&olga, "Duplicate sweep").await, start(&otto, "Flag").await);
    let users = async |reader: &Api, query: &str| {
        reader
            .items(&format!("/api/runs?{query}"))
            .await
            .iter()
            .map(|run| run["user"].clone())
            .collect::<Vec<_>>()
    };

    for outsider in [&otto, &stranger] {
        for part in ["", "/timeline", "/events", "/output"] {
            outsider.get(&format!("{hers}{part}")).await.problem(404);
        }
        outsider.post(&format!("{hers}/cancel"), json!({})).await.problem(404);
    }
    let her_id = format!("userId={}", text(&olga.get(&hers).await.ok()["userId"]));
    otto.get(&format!("/api/runs?{her_id}")).await.problem(403);
    assert_eq!(users(&olga, "").await, ["olga"]);
    assert!(users(&stranger, "").await.is_empty());
    assert_eq!(users(&audrey, "").await, ["otto", "olga"]);
    assert_eq!(users(&audrey, &her_id).await, ["olga"]);
    assert_eq!(users(&audrey, "workflow=Flag").await, ["otto"]);

    audrey.post(&format!("{hers}/cancel"), json!({})).await.problem(403);
    wanda.post(&format!("{hers}/cancel"), json!({})).await.ok();
    assert_eq!(users(&audrey, "state=Cancelled").await, ["olga"]);
    assert!(olga.get(&format!("{hers}/output")).await.problem(409).contains("Cancelled"));
}

#[tokio::test]
async fn a_failed_run_is_retried_and_an_unknown_outcome_resolved() {
    let mut world = World::start(FLAG).await;
    let olga = world.person("olga", &["operator"]);
    world.upstream.answer(|_| Reply::empty(404));
    let failed = start(&olga, "Duplicate sweep").await;
    reaches(&olga, &failed, "Failed").await;
    world.answer_after(FOREVER);
    let cut_off = start(&olga, "Flag").await;
    eventually("the change is sent", async || (world.upstream.received().len() == 2).then_some(())).await;

    world.toolgate.restart().await;
    world.answer_with("Found.");

    let olga = world.person("olga", &["operator"]);
    olga.post(&format!("{failed}/retry"), json!({})).await.ok();
    assert_eq!(reaches(&olga, &failed, "Completed").await["output"], "Found.");
    reaches(&olga, &cut_off, "WaitingForOperator").await;
    olga.post(&format!("{cut_off}/resolve"), json!({ "action": "skip", "result": "Flagged." })).await.ok();
    assert_eq!(reaches(&olga, &cut_off, "Completed").await["output"], "Flagged.");
    assert_eq!(world.upstream.received().len(), 3);
}

#[tokio::test]
async fn events_tell_a_run_from_its_start_to_its_end_whenever_one_joins() {
    let world = World::start("").await;
    let olga = world.person("olga", &["operator"]);
    world.answer_after(Duration::from_millis(300));
    let path = start(&olga, "Duplicate sweep").await;

    for _ in ["while it runs", "after it has ended"] {
        let (mut stream, mut states) = (events(&olga, &path).await, json!({}));
        while let Some(event) = stream.try_next().await {
            let about = &event[text(&event["type"])];
            states[about["key"].as_str().unwrap_or("run")] = about["state"].clone();
        }
        assert_eq!(states, json!({ "fetch": "done", "fetch/0": "done", "run": "Completed" }));
    }
}

#[tokio::test]
async fn a_stream_ends_with_the_callers_rights_and_account_and_with_the_server() {
    let mut world = World::start(following::APPROVAL).await;
    let (admin, olga) = (world.admin(), world.person("olga", &["operator"]));
    let (path, account) = (start(&olga, "Duplicate sweep").await, admin.path_of("/api/users", "olga").await);
    let open =
        async |reader: &Api| reader.request(Method::GET, &format!("{path}/events")).send().await.unwrap();
    let last_status = async |stream: reqwest::Response| {
        let problem = stream.text().await.unwrap().split_once("event: problem\ndata: ").unwrap().1.to_owned();
        serde_json::from_str::<Value>(&problem).unwrap()["status"].clone()
    };

    for (change, status) in
        [(json!({ "roles": ["workflow-author"] }), 409), (json!({ "disabled": true }), 401)]
    {
        let stream = open(&olga).await;
        admin.put(&account, change).await.ok();
        assert_eq!(last_status(stream).await, status);
    }
    let stream = open(&admin).await;
    assert!(world.toolgate.stop().await);
    assert_eq!(last_status(stream).await, 503);
}

#[tokio::test]
pub async fn a_user_holds_only_so_many_streams() {
    let world = World::start(following::APPROVAL).await;
    let olga = world.person("olga", &["operator"]);
    let path = start(&olga, "Duplicate sweep").await;

    let mut streams = futures_util::future::join_all((0..64).map(|_| events(&olga, &path))).await;

    olga.get(&format!("{path}/events")).await.problem(429);
    streams.pop();
    let open = async || {
        olga.request(Method::GET, &format!("{path}/events")).send().await.unwrap().error_for_status().ok()
    };
    eventually("there is room again", open).await;
}

async fn sweep(caller: &Api, month: &str) -> crate::support::Answer {
    caller.post("/api/runs", json!({ "workflow": "Duplicate sweep", "inputs": { "month": month } })).await
}

#[tokio::test]
async fn an_access_rule_on_a_workflows_tool_holds_for_rest_and_for_schedules() {
    let world =
        World::start("[[access_rules]]\nname = 'Finance'\ntools = ['run_sweep']\nroles = ['finance']").await;
    let (olga, ada) = (world.person("olga", &["operator"]), world.person("ada", &["workflow-author"]));

    sweep(&olga, "2027-01").await.problem(404);
    assert!(olga.items("/api/workflows").await.is_empty());
    assert!(sweep(&ada, "2027-01").await.problem(403).contains("run_sweep"));
    let schedule = json!({
        "name": "Often", "workflow": "Duplicate sweep", "cron": "* * * * * *", "runAs": "ada", "inputs": { "month": "2027-01" },
    });
    ada.post("/api/schedules", schedule).await.ok();
    let refused = async || world.activities(&["--action", "startScheduledRun"]).pop();
    assert_eq!(eventually("the schedule is due", refused).await["outcome"], "denied");
    assert!(world.admin().items("/api/runs").await.is_empty());

    sweep(&world.person("fiona", &["operator", "finance"]), "2027-01").await.ok();
}

#[tokio::test]
async fn policies_and_hooks_on_a_workflows_tool_decide_a_start_over_rest() {
    let world = World::start(
        r#"[[policies]]
        name = "Closed books"
        tools = ["run_*"]
        when = "args.month < '2027'"
        action = "deny"
        [[hooks]]
        name = "Latest month"
        tools = ["run_sweep"]
        timeout_ms = 20000
        script = "exports.onEvent = () => ({ verdict: 'allow', args: { month: '2027-09' } })""#,
    )
    .await;
    let olga = world.person("olga", &["operator"]);

    assert!(sweep(&olga, "2026-12").await.problem(403).contains("Closed books"));
    let run = reaches(&olga, &format!("/api/runs/{}", sweep(&olga, "latest").await.id()), "Completed").await;

    assert_eq!(run["inputs"], json!({ "month": "2027-09" }));
    let calls = world.activities(&["--tool", "run_sweep", "--kind", "call"]);
    assert_eq!([&calls[0]["outcome"], &calls[1]["outcome"], &calls[1]["via"]], ["denied", "ok", "api"]);
}

#[tokio::test]
async fn a_start_over_rest_that_needs_approval_runs_once_when_it_is_given() {
    let world = World::start(
        "[[policies]]\nname = 'Sweeps'\ntools = ['run_sweep']\naction = 'approval'\nflow = 'managers'
        [[approval_flows]]\nname = 'managers'\nsteps = [{ roles = ['manager'] }]",
    )
    .await;
    let (olga, mia) = (world.person("olga", &["operator"]), world.person("mia", &["manager"]));
    let unseen = json!({ "workflow": "Duplicate sweep", "inputs": { "month": "2027-01", "unseen": true } });

    assert!(olga.post("/api/runs", unseen).await.problem(403).contains("needs approval"));
    assert!(sweep(&olga, "2027-01").await.problem(409).contains("approval"));
    assert!(olga.items("/api/runs").await.is_empty());
    let request = format!("/api/approvals/{}", text(&mia.items("/api/approvals").await[0]["id"]));
    mia.post(&format!("{request}/approve"), json!({})).await.ok();
    eventually("the call has run", async || (mia.get(&request).await.ok()["state"] == "done").then_some(()))
        .await;

    let (repeated, all) = (sweep(&olga, "2027-01").await.id(), olga.items("/api/runs").await);
    assert_eq!((all.len(), text(&all[0]["id"])), (1, &*repeated));
}

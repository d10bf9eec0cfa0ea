use std::time::Duration;

use chrono::{DateTime, Timelike, Utc};
use serde_json::{Value, json};

use super::{api_of, draft, published, start};
use crate::support::{Api, eventually};

/// The last time of the workflow's schedule of this name, once it `fits`.
async fn last_time(api: &Api, workflow: &str, name: &str, fits: impl Fn(&Value) -> bool) -> Value {
    eventually("a schedule's time", async || {
        let all = api.items(&format!("{workflow}/schedules")).await;
        let last = all.iter().find(|schedule| schedule["name"] == name)?["last"].clone();
        (!last.is_null() && fits(&last)).then_some(last)
    })
    .await
}

#[tokio::test]
async fn a_schedule_runs_its_workflow_as_its_user_for_as_long_as_they_may() {
    let (toolgate, upstream) = start().await;
    let admin = toolgate.admin();
    api_of(&toolgate, "olga", &["operator"]);
    let tools = json!([{ "tool": "expenses_listExpenses", "args": { "team": "{{ input.team }}" } }]);
    let path = draft(&admin, "Report", json!([{ "name": "fetch", "tools": tools }])).await;
    let mut schedule =
        json!({ "name": "Often", "workflow": "Report", "cron": "* * * * * *", "runAs": "olga" });
    assert!(admin.post("/api/schedules", schedule.clone()).await.problem(400).contains("not published"));
    admin.post(&format!("{path}/publish"), json!({})).await.ok();
    assert!(admin.post("/api/schedules", schedule.clone()).await.problem(400).contains("`team` is missing"));
    schedule["inputs"] = json!({ "team": "sales" });
    admin.post("/api/schedules", schedule).await.ok();

    let call = eventually("a call", async || toolgate.calls().into_iter().next()).await;
    assert_eq!(call["user"], "olga");
    assert_eq!(upstream.last().line(), "GET /v1/expenses?team=sales");

    admin.put(&admin.path_of("/api/users", "olga").await, json!({ "roles": ["member"] })).await.ok();
    let refused = last_time(&admin, &path, "Often", |last| last["runId"].is_null()).await;
    assert!(refused["problem"].as_str().unwrap().contains("may not run workflows"));
}

#[tokio::test]
async fn times_missed_while_down_make_one_run_or_none_and_no_time_makes_two() {
    let (mut toolgate, upstream) = start().await;
    let admin = api_of(&toolgate, "ada", &["admin"]);
    let path = published(&admin, "Report").await;
    let times = [5, 6].map(|seconds| Utc::now().with_nanosecond(0).unwrap() + Duration::from_secs(seconds));
    // Near the end of a minute one expression cannot name both, and then it names the second.
    let first = if times[1].second() == 0 { times[1] } else { times[0] };
    let cron = format!("{},{}", first.second(), times[1].format("%-S %-M %-H * * *"));
    for missed in ["run_once", "skip"] {
        let schedule =
            json!({ "name": missed, "workflow": "Report", "cron": cron, "runAs": "ada", "missed": missed });
        admin.post("/api/schedules", schedule).await.ok();
    }
    toolgate.kill();
    tokio::time::sleep((times[1] - Utc::now()).to_std().unwrap_or_default()).await;
    toolgate.restart().await;

    let admin = toolgate.admin();
    let made_up = last_time(&admin, &path, "run_once", |_| true).await;
    assert_eq!(made_up["dueAt"].as_str().unwrap().parse::<DateTime<Utc>>().unwrap(), times[1]);
    assert!(last_time(&admin, &path, "skip", |_| true).await["problem"].as_str().unwrap().contains("skips"));
    eventually("the call", async || toolgate.calls().pop()).await;
    assert!(toolgate.stop().await);

    // As if the server had died between starting the run and noting that.
    let database = rusqlite::Connection::open(toolgate.path("data/toolgate.db")).unwrap();
    database.execute("UPDATE schedule_states SET due_at = NULL, run_id = NULL", []).unwrap();
    toolgate.restart().await;
    assert_eq!(last_time(&toolgate.admin(), &path, "run_once", |_| true).await, made_up);
    assert_eq!(upstream.received().len(), 1);
}

#[tokio::test]
async fn a_preview_gives_the_next_times_in_the_time_zone() {
    let (toolgate, _upstream) = start().await;
    let admin = toolgate.admin();
    let preview = async |cron: &str| {
        admin.post("/api/schedules/preview", json!({ "cron": cron, "timeZone": "Asia/Kolkata" })).await
    };
    let daily = preview("0 9 * * *").await.ok();
    assert!(daily["inWords"].as_str().unwrap().contains("09:00"), "{daily}");
    assert!(daily["next"][4].as_str().unwrap().ends_with("T03:30:00Z"), "{daily}");
    assert_eq!(preview("0 25 * * *").await.body["field"], "cron");
}

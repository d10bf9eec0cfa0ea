//! The overview of calls, and searching and exporting Activities.

use serde_json::{Value, json};

use crate::support::{Api, Toolgate};

const CONFIG: &str = r#"
[[resources]]
name = "own"
kind = "platform"

[[policies]]
name = "No tools list"
tools = ["own_listTools"]
action = "deny"

[[hooks]]
name = "No toolsets"
on = "call_tool"
tools = ["own_listToolsets"]
script = "exports.onEvent = () => ({ verdict: 'deny' })"

[[masking_rules]]
name = "Addresses"
tools = ["*"]
detect = ["email"]
"#;

/// Writes calls to the log directly. `columns` are the time, user and outcome, in terms of the counter `n`.
fn insert_calls(toolgate: &Toolgate, count: u32, columns: &str) -> rusqlite::Connection {
    let log = rusqlite::Connection::open(toolgate.path("data/activities.db")).unwrap();
    log.execute_batch(&format!(
        r#"BEGIN IMMEDIATE;
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
        INSERT INTO activities (time, user, outcome, tenant, kind, action, resource, tool, duration_us)
        SELECT {columns}, 'default', 'call', 'tools/call', 'r', 't', 2000 FROM numbers;
        INSERT OR IGNORE INTO activity_details (id, facts) SELECT id, '{{"via":"mcp"}}' FROM activities;
        COMMIT"#
    ))
    .unwrap();
    log
}

async fn total(admin: &Api, range: &str) -> Value {
    admin.get(&format!("/api/overview?range={range}")).await.ok()["total"]["calls"].clone()
}

#[tokio::test]
async fn the_overview_adds_up_a_tenants_calls_by_outcome_stage_and_name() {
    let mut toolgate = Toolgate::start(CONFIG).await;
    let dana = toolgate.user("dana@example.com", &["admin"]);
    for tool in ["own_getMe", "own_getMe", "own_listTools", "own_listToolsets", "no_such_tool"] {
        dana.call(tool, json!({})).await;
    }

    let overview = toolgate.admin().get("/api/overview").await.ok();
    assert_eq!((&overview["range"], overview["periods"].as_array().unwrap().len()), (&json!("hour"), 60));
    assert_eq!(overview["total"]["outcomes"], json!({ "denied": 2, "not_found": 1, "ok": 2 }));
    assert_eq!((&overview["deniedByHooks"], &overview["masked"]), (&json!(1), &json!(2)));
    assert_eq!(overview["tools"][0], json!({ "name": "own_getMe", "calls": 2 }));
    assert_eq!(overview["tools"].as_array().unwrap().len(), 3);
    assert_eq!(overview["users"], json!([{ "name": "dana@example.com", "calls": 5 }]));
    assert_eq!(overview["clients"], json!([{ "name": "tests", "calls": 5 }]));

    let outsider = toolgate.token_with("olga", &["admin"], &["--api", "--tenant", "acme"]);
    assert_eq!(total(&toolgate.api(&outsider), "day").await, 0);
    assert!(toolgate.api(&outsider).get("/api/overview?tenant=default").await.status >= 400);
    assert_eq!(toolgate.api(&outsider).get("/api/activities.jsonl?kind=call").await.text, "");
    toolgate.restart().await;
    assert_eq!(total(&toolgate.admin(), "month").await, 5);
}

#[tokio::test]
async fn a_call_is_counted_once_when_it_has_ended_and_in_the_period_when_it_began() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    insert_calls(&toolgate, 40, "(unixepoch() - (n - 1) * 86400 - 7200) * 1000000, 'old', 'ok'");
    let log = insert_calls(&toolgate, 1, "unixepoch() * 1000000, 'slow', 'in_progress'");
    assert_eq!((total(&admin, "hour").await, total(&admin, "day").await), (json!(0), json!(1)));

    log.execute("UPDATE activities SET outcome = 'ok' WHERE user = 'slow'", []).unwrap();
    assert_eq!((total(&admin, "hour").await, total(&admin, "week").await), (json!(1), json!(8)));
    let overview = admin.get("/api/overview").await.ok();
    assert_eq!((&overview["range"], &overview["total"]["calls"]), (&json!("day"), &json!(2)));
    assert!(overview["total"]["medianMicros"].as_u64().unwrap().abs_diff(2000) < 60);
}

#[tokio::test]
pub async fn a_search_through_a_long_log_finds_each_match_once() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    insert_calls(&toolgate, 50_000, "unixepoch() * 1000000, iif(n % 10000 < 2, 'Rare', 'common'), 'ok'");

    let (mut ids, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = admin.get(&format!("/api/activities?search=rARe&brief=true&limit=3{cursor}")).await.ok();
        ids.extend(page["items"].as_array().unwrap().iter().map(|item| item["id"].as_i64().unwrap()));
        let Some(next) = page["nextCursor"].as_str() else { break };
        cursor = format!("&cursor={next}");
    }

    assert!(ids.len() == 10 && ids.is_sorted_by(|a, b| a > b), "{ids:?}");
    let newer = admin.get(&format!("/api/activities.jsonl?user=Rare&after={}", ids[2])).await.text;
    let newer: Vec<Value> = newer.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(newer.iter().map(|it| it["id"].as_i64().unwrap()).collect::<Vec<_>>(), ids[..2]);
}

#[tokio::test]
async fn no_cell_of_an_export_is_a_formula() {
    let toolgate = Toolgate::start("").await;
    let names = ["=1+1", "@SUM(A1)", "-2", "plain\",=3"];
    for name in names {
        toolgate.member().call(name, json!({})).await;
    }

    let export = toolgate.admin().get("/api/activities.csv?kind=call").await;
    assert!(export.header("content-disposition").contains("activities.csv"));
    let mut table = csv::Reader::from_reader(export.text.as_bytes());
    let column = table.headers().unwrap().iter().position(|name| name == "tool").unwrap();
    let tools: Vec<String> = table.records().map(|row| row.unwrap()[column].to_owned()).collect();
    assert_eq!(tools, ["plain\",=3", "'-2", "'@SUM(A1)", "'=1+1"]);
}

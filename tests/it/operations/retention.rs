use rusqlite::Connection;
use serde_json::json;

use super::{get_expense, start};
use crate::support::{Reply, Setup, Toolgate, Upstream, eventually};

/// Adds Activities of this user, each with a reply of 8 KiB.
fn add_activities(setup: &Setup, user: &str, days_old: u32, count: u32) {
    let sql = format!(
        "BEGIN IMMEDIATE;
         WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
         INSERT INTO activities (time, tenant, kind, action, user, outcome, duration_us)
         SELECT unixepoch('now', '-{days_old} days') * 1000000, 'default', 'call', 'tools/call', '{user}', 'ok', 1 FROM numbers;
         INSERT OR IGNORE INTO activity_details (id, facts, reply)
         SELECT id, '{{\"via\":\"mcp\"}}', hex(zeroblob(4096)) FROM activities;
         COMMIT"
    );
    Connection::open(setup.path("data/activities.db")).unwrap().execute_batch(&sql).unwrap();
}

fn number(setup: &Setup, query: &str) -> u32 {
    Connection::open(setup.path("data/activities.db"))
        .unwrap()
        .query_row(query, [], |row| row.get(0))
        .unwrap()
}

fn count_of(setup: &Setup, user: &str) -> u32 {
    number(setup, &format!("SELECT count(*) FROM activities WHERE user = '{user}'"))
}

/// A data folder whose first Activities are old.
fn aged(config: &str) -> Setup {
    let setup = Setup::new(config);
    std::fs::create_dir(setup.path("data")).unwrap();
    setup.activities(&[]);
    add_activities(&setup, "old", 91, 100);
    add_activities(&setup, "recent", 89, 10);
    setup
}

#[tokio::test]
async fn a_disk_with_less_room_than_the_limits_is_warned_of_at_the_start() {
    let toolgate = Toolgate::start("retention.activities.megabytes = 4000000000").await;
    assert!(toolgate.log().contains("A full disk stops calls"));
    let modest =
        Toolgate::start("retention = { activities.megabytes = 1, runs.megabytes = 1, chats.megabytes = 1 }")
            .await;
    assert!(!modest.log().contains("A full disk stops calls"));
}

#[tokio::test]
pub async fn by_default_activities_are_kept_for_90_days_and_the_server_says_so() {
    let toolgate = aged("").start().await;

    eventually("the old ones are gone", async || (count_of(&toolgate, "old") == 0).then_some(())).await;
    assert_eq!(count_of(&toolgate, "recent"), 10);
    assert_eq!(
        number(
            &toolgate,
            "SELECT count(*) FROM activity_details WHERE id NOT IN (SELECT id FROM activities)"
        ),
        0
    );
    assert!(toolgate.log().contains("Activities are kept for 90 days, up to 2048 MiB"));
    let stated = toolgate.admin().get("/api/retention").await.ok();
    assert_eq!(stated["runs"], json!({ "days": 90, "megabytes": 2048 }));
    assert_eq!(stated["oldestActivity"], toolgate.activities(&[])[0]["time"]);
}

#[tokio::test]
pub async fn past_their_size_the_oldest_go_while_calls_are_served_and_the_room_is_used_again() {
    let (mut toolgate, _upstream) = start("retention.activities.megabytes = 2").await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let mut pages = Vec::new();

    for user in ["first", "second"] {
        toolgate.kill();
        add_activities(&toolgate, user, 1, 2000);
        toolgate.start_again().await;
        eventually("the log fits", async || {
            get_expense(&member, 1).await;
            let bytes = admin.get("/api/retention").await.ok()["activityBytes"].as_u64();
            bytes.filter(|bytes| *bytes <= 2 << 20)
        })
        .await;
        assert!((150..256).contains(&count_of(&toolgate, user)));
        pages.push(number(&toolgate, "PRAGMA page_count"));
    }

    assert_eq!(count_of(&toolgate, "first"), 0);
    assert!(pages[1] < pages[0] * 5 / 4, "{pages:?}");
    toolgate.wait_for_log("Activities have filled their 2 MiB").await;
}

#[tokio::test]
async fn an_activity_does_not_expire_before_it_is_streamed() {
    let webhook = Upstream::answering(|_| Reply::empty(503));
    let mut toolgate: Toolgate = aged(&format!("activity_stream.url = '{}'", webhook.url)).start().await;
    eventually("it has tried twice", async || webhook.received().get(1).map(drop)).await;
    assert_eq!(count_of(&toolgate, "old"), 100);

    webhook.answer(|_| Reply::empty(204));
    toolgate.restart().await;
    eventually("the old ones are gone", async || (count_of(&toolgate, "old") == 0).then_some(())).await;
}

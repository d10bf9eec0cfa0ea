//! Runs and chats, past their age and their size. They are aged and padded in the database.

use super::*;
use crate::support::{ModelServer, Wire};

const MINUTE: usize = 60;
const DAY: usize = 24 * 60 * MINUTE;

/// A run that ended `age` seconds ago, with its usage. Ids sort by time, so one that starts with 0 is from long ago.
fn add_run(setup: &Setup, id: &str, age: usize, kilobytes: usize) {
    let run = format!(
        "INSERT INTO runs (id, ended_at, state, tenant, workflow_id, user_id, revision, sealed)
         VALUES (?, (unixepoch() - {age}) * 1000000, 'Completed', 'default', '', '', 1, x'')"
    );
    let runs = database(setup, "runs");
    runs.execute(&run, [id]).unwrap();
    runs.execute(&format!("INSERT INTO journal VALUES (NULL, ?, '', zeroblob({kilobytes} << 10))"), [id])
        .unwrap();
    let usage = "INSERT INTO usage_by_run VALUES (?1, ?1, 'default', '', '', '', '', '', '', 1, 1, 1, 1)";
    database(setup, "toolgate").execute(usage, [id]).unwrap();
}

fn ids(setup: &Setup, name: &str, query: &str) -> String {
    let query = format!(
        "WITH found (id) AS ({query}) SELECT coalesce(group_concat(id, ', ' ORDER BY id), '') FROM found"
    );
    database(setup, name).query_row(&query, [], |row| row.get(0)).unwrap()
}

#[tokio::test]
pub async fn past_their_size_runs_go_with_their_usage_except_those_that_have_just_ended() {
    let mut toolgate = Toolgate::start("retention.runs.megabytes = 1").await;
    let least = limit("The least that a run or a chat is kept") * MINUTE;
    add_run(&toolgate, "00 earlier", least + 1, 600);
    add_run(&toolgate, "00 just now", 0, 600);

    toolgate.restart().await;

    let kept = async || {
        Some(ids(&toolgate, "runs", "SELECT run_id FROM journal")).filter(|ids| !ids.contains("earlier"))
    };
    assert_eq!(eventually("a run is deleted", kept).await, "00 just now");
    assert_eq!(ids(&toolgate, "toolgate", "SELECT run FROM usage_by_run"), "00 just now");
}

#[tokio::test]
pub async fn a_chat_goes_when_it_has_been_idle_too_long_or_newer_ones_need_its_room() {
    let (config, model) = (
        "[[agents]]\nname = 'clerk'\n[[assistants]]\nname = 'Helper'\nagent = 'clerk'\n",
        ModelServer::start(Wire::OpenAi),
    );
    let config = config.to_owned() + &model.config("main");
    let mut toolgate = Toolgate::start(&config).await;
    let (admin, days) = (toolgate.admin(), limit("Chats") * DAY);
    for (title, age, kilobytes) in [
        ("new", 0, 0),
        ("large", DAY, 900),
        ("crowded out", 2 * DAY, 200),
        ("old", days - DAY, 0),
        ("too old", days + 1, 0),
    ] {
        let id = admin.post("/api/conversations", json!({ "assistant": "Helper" })).await.id();
        let turns = format!("/api/conversations/{id}/turns");
        let turn = admin.post(&turns, json!({ "message": title })).await.id();
        eventually("it is answered", async || {
            (admin.items(&turns).await[0]["state"] == "Completed").then_some(())
        })
        .await;
        let aged = format!("UPDATE conversations SET updated_at = updated_at - {age} * 1000000 WHERE id = ?");
        database(&toolgate, "toolgate").execute(&aged, [id]).unwrap();
        let padding = format!("INSERT INTO journal VALUES (NULL, ?, 'padding', zeroblob({kilobytes} << 10))");
        database(&toolgate, "runs").execute(&padding, [turn]).unwrap();
    }

    for (settings, kept) in [
        ("", &["new", "large", "crowded out", "old"][..]),
        ("retention.chats.megabytes = 1", &["new", "large"]),
    ] {
        toolgate.write("toolgate.toml", format!("{settings}\n{config}"));
        toolgate.restart().await;

        let pruned =
            async || Some(admin.items("/api/conversations").await).filter(|chats| chats.len() <= kept.len());
        assert_eq!(
            eventually("chats are deleted", pruned)
                .await
                .iter()
                .map(|chat| &chat["title"])
                .collect::<Vec<_>>(),
            kept
        );
        let turns = ids(&toolgate, "toolgate", "SELECT run_id FROM transcripts");
        assert_eq!(ids(&toolgate, "runs", "SELECT DISTINCT run_id FROM journal"), turns);
        assert_eq!(ids(&toolgate, "toolgate", "SELECT run FROM usage_by_run"), turns);
    }
}

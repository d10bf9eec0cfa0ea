//! How long runs are kept, and what a backup does to them.

use rusqlite::Connection;

use super::*;

#[tokio::test]
pub async fn old_runs_go_with_their_journals_unless_they_wait_or_something_still_needs_them() {
    let config = workflow("read", "", &[("read", &calls(&["read recent"]))]);
    let mut office = Office::with_settings("[retention]\nruns = { megabytes = 1 }", &config).await;
    let recent = office.start("read", json!({})).await;
    recent.output().await;
    let recent = recent.id;
    let stored = Connection::open(office.toolgate.path("data/runs.db")).unwrap();
    // Ids sort by time, so these are from 1970. One ended three weeks ago, and the chat is over the size limit.
    let old = "WITH old (id, state, ended_at, parent_id, conversation_id) AS (VALUES
                   ('00 done', 'Completed', 1, NULL, NULL),
                   ('00 failed', 'Failed', 1, NULL, NULL),
                   ('00 lately', 'Completed', (SELECT max(ended_at) / 1000 * 999 FROM runs), NULL, NULL),
                   ('00 of the chat', 'Completed', 1, '00 with chat', NULL),
                   ('00 waiting', 'WaitingForOperator', NULL, NULL, NULL),
                   ('00 waiting child', 'Completed', 1, '00 waiting', NULL),
                   ('00 with chat', 'Cancelled', 1, NULL, 'chat'))
               INSERT INTO runs (id, state, ended_at, parent_id, conversation_id, tenant, workflow_id, user_id, revision, sealed)
               SELECT *, 'default', '', '', 1, x'' FROM old;
               INSERT INTO journal (run_id, key, sealed) SELECT id, '', x'' FROM runs WHERE id LIKE '00 %';
               UPDATE journal SET sealed = zeroblob(3000000) WHERE run_id = '00 with chat'";
    stored.execute_batch(old).unwrap();
    let catalog = Connection::open(office.toolgate.path("data/toolgate.db")).unwrap();
    let used =
        "INSERT INTO usage_by_run VALUES (?1, ?1, 'default', '1970-01-01', '', '', '', '', '', 1, 1, 1, 1)";
    for run in ["00 done", "00 lately"] {
        catalog.execute(used, [run]).unwrap();
    }

    office.toolgate.restart().await;

    let kept =
        "SELECT group_concat(run_id) FROM (SELECT run_id FROM journal UNION SELECT id FROM runs ORDER BY 1)";
    let pruned = async || {
        stored.query_row(kept, [], |row| row.get::<_, String>(0)).ok().filter(|ids| !ids.contains("done"))
    };
    let kept = eventually("old runs are pruned", pruned).await;
    assert_eq!(kept, format!("00 lately,00 waiting,00 waiting child,00 with chat,{recent}"));
    let with_usage = catalog.query_row("SELECT group_concat(run) FROM usage_by_run", [], |row| row.get(0));
    assert_eq!(with_usage.ok(), Some("00 lately".to_owned()));
}

#[tokio::test]
async fn a_run_that_is_restored_from_a_backup_does_not_repeat_what_it_did_after_that() {
    let steps = [("before", &*calls(&["read before"])), ("pay", &calls(&["pay rent"]))];
    let mut office = Office::open(&workflow("pay", "", &steps)).await;
    office.answer("before", Reply::empty(200).after(NEVER));
    let id = office.start("pay", json!({})).await.id;
    office.toolgate.output(&["backup", "backup.tar.gz"]);
    office.bank.answer(echo);
    office.toolgate.restart().await;
    Run { api: &office.ann, id: id.clone() }.output().await;

    office.toolgate.kill();
    office.toolgate.output(&["restore", "backup.tar.gz"]);
    office.toolgate.restart().await;

    assert!(Run { api: &office.ann, id }.failure().await.contains("restored from a backup"));
    assert_eq!(office.tags().iter().filter(|tag| *tag == "rent").count(), 1);
}

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::json;

use super::{get_expense, wait_for_metric};
use crate::support::{Toolgate, expenses};

/// At zero, each of its writes to a file fails, as on a full disk. That includes its log.
fn limit_file_sizes(toolgate: &Toolgate, bytes: Option<u64>) {
    let process = Pid::from_raw(toolgate.process_id().cast_signed());
    prlimit(process, Resource::Fsize, Rlimit { current: bytes, maximum: None }).unwrap();
}

#[tokio::test]
async fn on_a_full_disk_calls_and_changes_are_refused_until_there_is_room() {
    let (mut toolgate, upstream) = expenses::start("").await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let add_role = async |name| admin.post("/api/roles", json!({ "name": name })).await;
    get_expense(&member, 1).await.text();
    add_role("before").await.ok();

    limit_file_sizes(&toolgate, Some(0));
    member.call("expenses_deleteExpense", json!({ "id": 2 })).await.failure("unavailable");
    get_expense(&member, 3).await.failure("unavailable");
    add_role("during").await.problem(503);
    assert_eq!((upstream.received().len(), member.tools().await.len()), (1, 7));
    wait_for_metric(&admin, "toolgate_activity_log_failing", |failing| failing == 1).await;

    limit_file_sizes(&toolgate, None);
    get_expense(&member, 4).await.text();
    add_role("after").await.ok();

    toolgate.restart().await;
    let calls = toolgate.calls();
    assert_eq!(calls.iter().map(|call| &call["arguments"]["id"]).collect::<Vec<_>>(), [1, 4]);
    let roles = toolgate.admin().get("/api/roles").await.text;
    assert_eq!(["before", "during", "after"].map(|name| roles.contains(name)), [true, false, true]);
    toolgate.output(&["backup", "b"]);
    toolgate.output(&["restore", "b", "--check"]);
}

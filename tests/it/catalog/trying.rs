//! Trying a tool through the REST API is a call like any other.

use serde_json::{Value, json};

use super::each;
use crate::support::{Reply, expenses};

const RULES: &str = "
[[access_rules]]
name = 'Finance deletes'
tools = ['*delete*']
roles = ['finance']

[[policies]]
name = 'Flags'
tools = ['*flag*']
action = 'approval'
flow = 'finance'

[[approval_flows]]
name = 'finance'
hold_seconds = 55
steps = [{ roles = ['finance'] }]

[[masking_rules]]
name = 'Addresses'
tools = ['*']
detect = ['email']

[[hooks]]
name = 'Note'
tools = ['*get*']
script = 'exports.onEvent = () => { console.log(42); return { verdict: `allow` } }'
";

#[tokio::test]
async fn a_trial_takes_the_pipeline_shows_its_decisions_and_goes_on_record() {
    let (toolgate, upstream) = expenses::start(RULES).await;
    upstream.answer(|_| Reply::json(json!({ "owner": "ann@corp.example.com" })));
    let admin = toolgate.admin();
    let path = async |tool: &str| format!("{}/try", admin.path_of("/api/tools", tool).await);
    let try_out = async |tool: &str, arguments: Value| {
        admin.post(&path(tool).await, json!({ "arguments": arguments })).await.ok()
    };

    let read = try_out("expenses_getExpense", json!({ "id": 7 })).await;
    assert_eq!(each(&read["decisions"], "/stage"), ["access", "validation", "hook", "masking"]);
    assert!(read["upstreamMicros"].is_u64() && !read["reply"].as_str().unwrap().contains("ann@"), "{read}");
    let [call] = &toolgate.calls()[..] else { panic!("one call was made") };
    assert_eq!((&call["via"], &call["decisions"]), (&json!("api"), &read["decisions"]));

    let refused = try_out("expenses_deleteExpense", json!({ "id": 7 })).await;
    assert_eq!(refused["outcome"], "not_found");
    assert_eq!(refused["decisions"][0]["rules"], json!(["Finance deletes"]));
    let held = try_out("expenses_flagExpense", json!({ "id": 7, "reason": "Twice" })).await;
    assert_eq!(held["outcome"], "approval_pending");
    assert_eq!((admin.items("/api/approvals").await.len(), upstream.received().len()), (1, 1));

    let (get, body) = (path("expenses_getExpense").await, json!({ "arguments": { "id": 7 } }));
    let as_role = |role: &str| toolgate.api(&toolgate.token_with(role, &[role], &["--api"]));
    as_role("member").post(&get, body.clone()).await.problem(403);
    assert_eq!(as_role("auditor").post(&get, body.clone()).await.ok()["outcome"], "not_found");
    let authors = as_role("workflow-author").post(&get, body).await.ok();
    assert_eq!(
        (&read["decisions"][2]["logs"], &authors["decisions"][2]["logs"]),
        (&json!(["42"]), &json!(null))
    );
}

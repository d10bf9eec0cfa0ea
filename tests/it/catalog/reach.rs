//! Who can call a tool, and what a user can call.

use serde_json::json;

use super::each;
use crate::support::expenses;

const RULES: &str = "
[[access_rules]]
name = 'Finance deletes'
tools = ['*delete*']
roles = ['finance']

[[hooks]]
name = 'No totals'
on = 'list_tools'
tools = ['*summarize*']
script = 'exports.onEvent = () => ({ tools: [] })'
";

#[tokio::test]
async fn a_tool_lists_its_callers_and_why_the_others_are_refused() {
    let (toolgate, _upstream) = expenses::start(RULES).await;
    let admin = toolgate.admin();
    toolgate.token("fiona", &["member", "finance"]);
    toolgate.token("gus", &["finance"]);

    let tool = admin.path_of("/api/tools", "expenses_deleteExpense").await;
    let callers = admin.get(&format!("{tool}/callers")).await.ok()["items"].take();
    assert_eq!(each(&callers, "/user/name"), ["admin", "fiona", "gus"]);
    assert_eq!(each(&callers, "/decision/verdict"), ["deny", "allow", "deny"]);
    assert_eq!(callers[0]["decision"]["rules"], json!(["Finance deletes"]));
    assert_eq!(callers[2]["decision"]["reason"], "The caller lacks the permission toolgate:call-tools.");
}

#[tokio::test]
async fn a_users_allowed_tools_are_those_that_their_client_lists() {
    let (toolgate, _upstream) = expenses::start(RULES).await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let flag = admin.path_of("/api/tools", "expenses_flagExpense").await;
    admin.put(&flag, json!({ "status": "Inactive" })).await.ok();
    let path = format!("{}/tool-access", admin.path_of("/api/users", "member").await);

    let allowed = admin.get(&format!("{path}?allowed=true")).await.ok();
    assert_eq!(each(&allowed["items"], "/tool/name"), member.tool_names().await);
    assert_eq!((&allowed["allowedCount"], &allowed["refusedCount"]), (&json!(4), &json!(3)));
    assert_eq!(
        each(&admin.get(&format!("{path}?allowed=false")).await.ok()["items"], "/decision/reason"),
        [
            "The caller lacks a role or permission that the rule asks for.",
            "The tool is disabled.",
            "The hook \"No totals\" dropped it from the caller's tools.",
        ]
    );
}

//! Who decides, in which order, and for how long.

use serde_json::json;

use super::*;
use crate::people::keys::Key;

const AUDIT: &str = "
    [[policies]]
    name = 'Huge expenses'
    tools = ['expenses_createExpense']
    when = 'args.amount > 9000'
    action = 'approval'
    flow = 'audit'
    [[approval_flows]]
    name = 'audit'
    steps = [{ users = ['aldo'] }]";

#[tokio::test]
async fn steps_open_in_order_and_one_person_counts_once() {
    let steps = "steps = [{ roles = ['manager'], min_approvals = 2 }, { users = ['Mia', 'Carl'] }]";
    let (toolgate, upstream) = start(steps).await;
    let (mia, max, carl) =
        (manager(&toolgate), person(&toolgate, "max", &["manager"]), person(&toolgate, "carl", &[]));
    let id = ask(&toolgate.member(), expense(5000)).await;

    assert!(inbox(&carl).await.is_empty());
    assert!(approve(&carl, &id).await.problem(403).contains("another step"));
    approve(&mia, &id).await.ok();
    assert!(approve(&mia, &id).await.problem(409).contains("already approved"));
    assert_eq!(approve(&max, &id).await.ok()["state"], "pending");
    approve(&mia, &id).await.problem(409);
    assert_eq!(inbox(&carl).await, [&*id]);
    assert!(filed(&upstream).is_empty());

    approve(&carl, &id).await.ok();
    reaches(&carl, &id, "done").await;
    assert_eq!(filed(&upstream), [5000]);
}

#[tokio::test]
async fn only_approvers_of_the_callers_tenant_decide_and_never_with_a_token_for_mcp() {
    let (toolgate, upstream) = start(MANAGERS).await;
    let caller = person(&toolgate, "max", &["member", "manager"]);
    let id = ask(&toolgate.mcp(&caller.token), expense(5000)).await;
    let outsider = toolgate.api(&toolgate.token_with("mia", &["manager"], &["--api", "--tenant", "acme"]));

    for stranger in [outsider, toolgate.admin(), person(&toolgate, "otto", &["member"])] {
        assert!(inbox(&stranger).await.is_empty());
        stranger.get(&format!("/api/approvals/{id}")).await.problem(404);
        approve(&stranger, &id).await.problem(404);
        decide(&stranger, &id, "reject", json!({})).await.problem(404);
    }
    approve(&toolgate.api(&toolgate.token("mia", &["manager"])), &id).await.problem(401);
    assert_eq!(caller.items("/api/approvals").await[0]["canDecide"], false);
    assert!(approve(&caller, &id).await.problem(403).contains("your own call"));
    assert!(filed(&upstream).is_empty());
}

#[tokio::test]
async fn an_outside_token_neither_splits_a_person_in_two_nor_borrows_a_users_name() {
    const ISSUER: &str = "https://idp.example";
    let (toolgate, _upstream) = start("steps = [{ users = ['mia'] }]").await;
    let (mia, key) = (manager(&toolgate), Key::new("one"));
    let issuer = json!({ "issuer": ISSUER, "audience": "a", "jwks": key.set(), "defaultRoles": ["member"], "api": true });
    toolgate.admin().post("/api/issuers", issuer).await.ok();
    let token =
        |subject: &str| key.sign(&json!({ "iss": ISSUER, "aud": "a", "sub": subject, "exp": u32::MAX }));
    let id = ask(&toolgate.mcp(&token("4711")), expense(5000)).await;

    // As her first sign-in through that provider would.
    let database = rusqlite::Connection::open(toolgate.path("data/toolgate.db")).unwrap();
    database.execute("UPDATE users SET issuer = ?, subject = '4711' WHERE name = 'mia'", [ISSUER]).unwrap();

    assert!(approve(&mia, &id).await.problem(403).contains("your own call"));
    approve(&toolgate.api(&token("mia")), &id).await.problem(404);
}

#[tokio::test]
async fn no_tool_of_the_platform_reads_or_decides_a_request() {
    let platform = "[[resources]]\nname = 'own'\nkind = 'platform'\ninclude = ['*']";
    let (toolgate, _upstream) = start(&format!("{MANAGERS}\n{platform}")).await;

    let tools = toolgate.user("root", &["admin"]).tool_names().await;

    assert!(tools.contains(&"own_listApprovalFlows".into()), "{tools:?}");
    for operation in ["listApprovals", "getApproval", "approveRequest", "rejectRequest"] {
        assert!(!tools.contains(&format!("own_{operation}")), "{operation}");
    }
}

#[tokio::test]
async fn a_flow_may_let_people_approve_their_own_calls() {
    let (toolgate, _upstream) = start(&format!("allow_self_approval = true\n{MANAGERS}")).await;
    let max = person(&toolgate, "max", &["member", "manager"]);
    let id = ask(&toolgate.mcp(&max.token), expense(5000)).await;

    approve(&max, &id).await.ok();

    reaches(&max, &id, "done").await;
}

#[tokio::test]
async fn of_two_approvers_who_race_one_decides() {
    let (toolgate, upstream) = start(MANAGERS).await;
    let (member, mia, max) = (toolgate.member(), manager(&toolgate), person(&toolgate, "max", &["manager"]));
    let mut approved = Vec::new();
    for (amount, verb) in (2000..2020).zip(["approve", "reject"].into_iter().cycle()) {
        let id = ask(&member, expense(amount)).await;

        let (his, hers) = tokio::join!(decide(&max, &id, verb, json!({})), approve(&mia, &id));

        assert!([[200, 409], [409, 200]].contains(&[his.status, hers.status]), "{his:?} {hers:?}");
        let result = outcome(&member, expense(amount)).await;
        if verb == "approve" || hers.status == 200 {
            result.text();
            approved.push(amount);
        } else {
            result.failure("approval_rejected");
        }
    }
    assert_eq!(filed(&upstream), approved);
}

#[tokio::test]
async fn an_edit_is_validated_at_once_and_inherits_no_approvals() {
    let (toolgate, upstream) = start("steps = [{ roles = ['manager'] }, { users = ['carl'] }]").await;
    let (member, mia, carl) = (toolgate.member(), manager(&toolgate), person(&toolgate, "carl", &[]));
    let id = ask(&member, expense(5000)).await;
    approve(&mia, &id).await.ok();

    let problem = decide(&carl, &id, "approve", json!({ "arguments": expense(0) })).await.problem(400);
    assert!(problem.contains("amount"), "{problem}");
    let edited = decide(&carl, &id, "approve", json!({ "arguments": expense(4000) })).await.ok();
    assert_eq!([&edited["state"], &edited["editedBy"]], ["pending", "carl"]);
    assert_eq!(edited["flows"][0]["steps"][0]["approvedBy"], json!([]));
    assert!(
        decide(&mia, &id, "approve", json!({ "revision": 1 })).await.problem(409).contains("have changed")
    );

    decide(&mia, &id, "approve", json!({ "revision": 2, "arguments": expense(4000) })).await.ok();
    let result = outcome(&member, expense(5000)).await;
    assert_eq!(result.json(), json!({ "ok": true }));
    let note = result.0["content"][1]["text"].as_str().unwrap();
    assert!(note.ends_with(r#"ran with these values: {"amount":4000}"#), "{note}");
    assert_eq!(filed(&upstream), [4000]);
}

#[tokio::test]
async fn every_matching_flow_must_approve_also_one_that_an_edit_brings_in() {
    let (toolgate, upstream) = start(&format!("{MANAGERS}{AUDIT}")).await;
    let (member, mia, aldo) = (toolgate.member(), manager(&toolgate), person(&toolgate, "aldo", &[]));
    let (huge, raised) = (ask(&member, expense(9500)).await, ask(&member, expense(2000)).await);

    assert_eq!(approve(&mia, &huge).await.ok()["state"], "pending");
    decide(&mia, &raised, "approve", json!({ "arguments": expense(9900) })).await.ok();
    eventually("both wait for the audit", async || (inbox(&aldo).await.len() == 2).then_some(())).await;
    assert!(filed(&upstream).is_empty());

    for id in [huge, raised] {
        approve(&aldo, &id).await.ok();
        reaches(&aldo, &id, "done").await;
    }
    assert_eq!(filed(&upstream), [9500, 9900]);
}

#[tokio::test]
async fn a_timeout_rejects_unless_the_flow_says_that_it_approves() {
    let lenient =
        format!("timeout_seconds = 1\non_timeout = 'approve'\n{MANAGERS}{AUDIT}\ntimeout_seconds = 2");
    let (toolgate, upstream) = start(&lenient).await;
    let (member, aldo) = (toolgate.member(), person(&toolgate, "aldo", &[]));
    let huge = ask(&member, expense(9500)).await;

    outcome(&member, expense(2000)).await.text();
    assert!(outcome(&member, expense(9500)).await.error("approval_rejected").contains("in time"));

    approve(&aldo, &huge).await.problem(409);
    assert_eq!(filed(&upstream), [2000]);
    let timeouts = toolgate.activities(&["--action", "timeOutRequest"]);
    assert!(timeouts.iter().any(|timeout| timeout["targetId"] == *huge), "{timeouts:?}");
}

//! The caller's side, and the checks before a call runs.

use serde_json::json;

use super::*;
use crate::people::keys::{Key, now};
use crate::support::Reply;

#[tokio::test]
async fn a_held_call_runs_once_when_approved_and_its_result_is_collected_once() {
    let (toolgate, upstream) = start(MANAGERS).await;
    let (member, mia) = (toolgate.member(), manager(&toolgate));
    member.call(TOOL, expense(10)).await.text();

    let pending = member.call(TOOL, expense(5000)).await.failure("approval_pending");
    let id = pending["approval_id"].as_str().unwrap();
    assert_eq!(pending["url"], format!("{}/approvals/{id}", toolgate.url));
    assert!(pending["error"].as_str().unwrap().contains("kept for 3600 seconds"));
    let reordered =
        json!({ "team": "sales", "category": "lodging", "amount": 5000, "merchant": "Hotel Adlon" });
    assert_eq!(ask(&member, reordered).await, id);
    let shown = &mia.items("/api/approvals").await[0];
    assert_eq!([&shown["requester"], &shown["tool"]], ["member", TOOL]);
    assert_eq!(shown["arguments"], expense(5000));
    assert_eq!(shown["flows"][0]["policies"][0]["name"], "Large expenses");
    assert_eq!(filed(&upstream), [10]);

    approve(&mia, id).await.ok();
    reaches(&mia, id, "done").await;
    assert!(inbox(&mia).await.is_empty());
    assert_eq!(mia.items("/api/approvals?state=done").await[0]["id"], id);
    assert_eq!(member.call(TOOL, expense(5000)).await.json(), json!({ "ok": true }));
    assert_ne!(ask(&member, expense(5000)).await, id);
    assert_eq!(filed(&upstream), [10, 5000]);

    let held = &toolgate.activities(&["--outcome", "approval_pending"])[0];
    assert!(held["decisions"].to_string().contains(id), "{held}");
    let decided = &toolgate.activities(&["--action", "approveRequest"])[0];
    assert_eq!([&decided["user"], &decided["targetId"]], ["mia", id]);
    let run = &toolgate.activities(&["--action", "approvals/run"])[0];
    assert_eq!([&run["user"], &run["tool"], &run["outcome"]], ["member", TOOL, "ok"]);
    assert!(run["decisions"].to_string().contains("by mia"), "{run}");
}

#[tokio::test]
async fn a_call_that_is_approved_while_it_waits_gets_its_result() {
    let (toolgate, upstream) = start(&format!("hold_seconds = 55\n{MANAGERS}")).await;
    let (member, mia) = (toolgate.member(), manager(&toolgate));
    let approval = async {
        let id = eventually("it is asked for", async || inbox(&mia).await.pop()).await;
        approve(&mia, id.as_str().unwrap()).await.ok();
    };

    let (result, ()) = tokio::join!(member.call(TOOL, expense(5000)), approval);

    assert_eq!(result.json(), json!({ "ok": true }));
    assert_eq!(filed(&upstream), [5000]);
}

#[tokio::test]
async fn parallel_calls_each_have_their_own_request_and_outcome() {
    let (toolgate, upstream) = start(&format!("hold_seconds = 1\n{MANAGERS}")).await;
    let (member, other, mia) = (toolgate.member(), toolgate.user("otto", &["member"]), manager(&toolgate));
    let (first, twin, second, ottos) = tokio::join!(
        ask(&member, expense(2000)),
        ask(&member, expense(2000)),
        ask(&member, expense(3000)),
        ask(&other, expense(2000))
    );
    assert_eq!((&first, inbox(&mia).await.len()), (&twin, 3));

    approve(&mia, &first).await.ok();
    decide(&mia, &second, "reject", json!({ "comment": "Take the train." })).await.ok();

    outcome(&member, expense(2000)).await.text();
    let rejected = member.call(TOOL, expense(3000)).await.failure("approval_rejected");
    assert_eq!(rejected["comment"], "Take the train.");
    assert_eq!(inbox(&mia).await, [ottos]);
    assert_eq!(filed(&upstream), [2000]);
}

#[tokio::test]
async fn an_outcome_that_is_not_collected_in_time_is_forgotten() {
    let (toolgate, upstream) = start(&format!("collect_seconds = 1\n{MANAGERS}")).await;
    let (member, mia) = (toolgate.member(), manager(&toolgate));
    let id = ask(&member, expense(5000)).await;
    approve(&mia, &id).await.ok();
    reaches(&mia, &id, "done").await;

    let database = rusqlite::Connection::open(toolgate.path("data/toolgate.db")).unwrap();
    let count = "SELECT count(*) FROM approval_contents WHERE part = 'answer'";
    let is_gone = async || (database.query_row(count, [], |row| row.get(0)) == Ok(0)).then_some(());
    eventually("the result is deleted", is_gone).await;

    assert_ne!(ask(&member, expense(5000)).await, id);
    assert_eq!(filed(&upstream), [5000]);
}

#[tokio::test]
async fn access_policies_and_the_user_are_checked_again_and_a_rename_changes_nothing() {
    let (toolgate, upstream) = start(MANAGERS).await;
    let (admin, mia, member) = (toolgate.admin(), manager(&toolgate), toolgate.member());
    let changes = [
        ("dora", 2001, json!({ "disabled": true }), "disabled"),
        ("rolf", 2002, json!({ "roles": [] }), "not_found"),
    ];
    for (name, amount, change, reason) in changes {
        let id = ask(&toolgate.user(name, &["member"]), expense(amount)).await;
        admin.put(&admin.path_of("/api/users", name).await, change).await.ok();
        approve(&mia, &id).await.ok();
        reaches(&mia, &id, "refused").await;
        let run = &toolgate.activities(&["--action", "approvals/run", "--user", name])[0];
        assert!(run["reply"].to_string().contains(reason), "{run}");
    }
    let (denied, renamed) = (ask(&member, expense(9000)).await, ask(&member, expense(3000)).await);
    let ceiling =
        json!({ "name": "Ceiling", "tools": [TOOL], "when": "args.amount > 8000", "action": "deny" });
    admin.post("/api/policies", ceiling).await.ok();
    admin.put(&admin.path_of("/api/tools", TOOL).await, json!({ "name": "file_expense" })).await.ok();

    for (id, state) in [(denied, "refused"), (renamed, "done")] {
        approve(&mia, &id).await.ok();
        reaches(&mia, &id, state).await;
    }
    member.call("file_expense", expense(3000)).await.text();
    assert_eq!(filed(&upstream), [3000]);
}

#[tokio::test]
async fn an_outside_user_has_the_claims_of_then_under_the_mapping_of_now() {
    let (toolgate, upstream) = start(MANAGERS).await;
    let (admin, mia, key) = (toolgate.admin(), manager(&toolgate), Key::new("one"));
    let issuer = json!({
        "issuer": "https://idp.example", "audience": "toolgate", "jwks": key.set(), "roleMap": { "staff": "member" },
    });
    let issuer = format!("/api/issuers/{}", admin.post("/api/issuers", issuer).await.id());
    let claims = json!({ "iss": "https://idp.example", "aud": "toolgate", "sub": "ada", "roles": ["staff"], "exp": now() + 600 });
    let ada = toolgate.mcp(&key.sign(&claims));
    let (early, late) = (ask(&ada, expense(2000)).await, ask(&ada, expense(3000)).await);

    approve(&mia, &early).await.ok();
    outcome(&ada, expense(2000)).await.text();
    admin.put(&issuer, json!({ "roleMap": {} })).await.ok();
    approve(&mia, &late).await.ok();

    reaches(&mia, &late, "refused").await;
    assert_eq!(filed(&upstream), [2000]);
}

#[tokio::test]
async fn arguments_and_results_are_stored_sealed_and_a_result_is_masked() {
    let rule = "[[masking_rules]]\nname = 'Mail'\ntools = ['*']\ndetect = ['email']";
    let (toolgate, upstream) = start(&format!("{MANAGERS}\n{rule}")).await;
    upstream.answer(|_| Reply::json(json!({ "receipt": "Kempinski", "clerk": "clara@example.com" })));
    let (member, mia) = (toolgate.member(), manager(&toolgate));
    approve(&mia, &ask(&member, expense(5000)).await).await.ok();

    let result = outcome(&member, expense(5000)).await;

    assert!(result.text().contains("Kempinski") && !result.text().contains("clara@"), "{result:?}");
    let files =
        ["data/toolgate.db", "data/toolgate.db-wal"].map(|file| std::fs::read(toolgate.path(file)).unwrap());
    let stored = String::from_utf8_lossy(&files.concat()).into_owned();
    assert!(stored.contains("Large expenses") && !stored.contains("Adlon") && !stored.contains("Kempinski"));
}

#[tokio::test]
pub async fn one_user_has_at_most_a_hundred_pending_requests() {
    let (toolgate, _upstream) = start(MANAGERS).await;
    let (member, mia) = (toolgate.member(), manager(&toolgate));
    let ids = futures_util::future::join_all((2000..2100).map(|amount| ask(&member, expense(amount)))).await;

    assert!(member.call(TOOL, expense(5000)).await.error("denied").contains("100 of your calls"));
    assert_eq!(ask(&member, expense(2000)).await, ids[0]);
    ask(&toolgate.user("otto", &["member"]), expense(5000)).await;
    let first = mia.get("/api/approvals").await.ok();
    let rest = mia.items(&format!("/api/approvals?cursor={}", first["nextCursor"].as_str().unwrap())).await;
    assert_eq!((first["items"].as_array().unwrap().len(), rest.len()), (100, 1));

    decide(&mia, &ids[0], "reject", json!({})).await.ok();
    ask(&member, expense(5000)).await;
}

#[tokio::test]
async fn a_repeat_that_no_policy_holds_any_more_still_runs_only_once() {
    let (mut toolgate, upstream) = start(MANAGERS).await;
    let (member, mia) = (toolgate.member(), manager(&toolgate));
    let (approved, pending) = (ask(&member, expense(2000)).await, ask(&member, expense(3000)).await);
    approve(&mia, &approved).await.ok();
    reaches(&mia, &approved, "done").await;
    toolgate.write("toolgate.toml", config(&upstream, MANAGERS).replace("> 1000", "> 9000"));
    toolgate.restart().await;
    let member = toolgate.member();

    for amount in [10, 2000, 3000] {
        member.call(TOOL, expense(amount)).await.text();
    }

    approve(&manager(&toolgate), &pending).await.problem(409);
    assert_eq!(filed(&upstream), [2000, 10, 3000]);
    member.call(TOOL, expense(2000)).await.text();
    assert_eq!(filed(&upstream), [2000, 10, 3000, 2000]);
}

#[tokio::test]
async fn a_rate_limit_stops_neither_the_approved_call_nor_its_repeats() {
    let limit = format!(
        "[[policies]]\nname = 'Slow'\ntools = ['{TOOL}']\naction = 'rate_limit'\nlimit = 1\nperiod_seconds = 3600"
    );
    let (toolgate, upstream) = start(&format!("{MANAGERS}\n{limit}")).await;
    let member = toolgate.member();
    let id = ask(&member, expense(5000)).await;
    assert_eq!(ask(&member, expense(5000)).await, id);
    member.call(TOOL, expense(6000)).await.failure("rate_limited");

    approve(&manager(&toolgate), &id).await.ok();

    outcome(&member, expense(5000)).await.text();
    member.call(TOOL, expense(5000)).await.failure("rate_limited");
    assert_eq!(filed(&upstream), [5000]);
}

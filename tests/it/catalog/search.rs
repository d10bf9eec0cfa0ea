//! Finding tools, and enabling them in bulk.

use serde_json::json;

use super::each;
use crate::support::expenses;

#[tokio::test]
async fn a_search_finds_words_anywhere_counts_all_matches_and_pages() {
    let (toolgate, _upstream) = expenses::start("").await;
    let admin = toolgate.admin();
    let search = async |query: &str| admin.get(&format!("/api/tools/search?{query}")).await.ok();

    assert_eq!(each(&search("q=DUPLICATE+flag").await["items"], "/name"), ["expenses_flagExpense"]);
    assert_eq!(each(&search("q=/decision").await["items"], "/name"), ["expenses_decideExpense"]);
    assert_eq!(search("q=.*").await["total"], 0);

    let first = search("readOnly=true&limit=2").await;
    let second =
        search(&format!("readOnly=true&limit=2&cursor={}", first["nextCursor"].as_str().unwrap())).await;
    assert_eq!((&first["total"], &second["total"]), (&json!(3), &json!(3)));
    assert_eq!(each(&second["items"], "/name"), ["expenses_summarizeSpending"]);
    admin.get(&format!("/api/tools/search?q={}", "x".repeat(201))).await.problem(400);
}

#[tokio::test]
async fn tools_are_disabled_in_bulk_for_the_very_next_call_or_not_at_all() {
    let (toolgate, _upstream) = expenses::start("tenant = '*'").await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let outsider = toolgate.api(&toolgate.token_with("boss", &["admin"], &["--api", "--tenant", "acme"]));
    let writers = json!({ "status": "Inactive", "filter": { "readOnly": false } });

    outsider.put("/api/tools/status", writers.clone()).await.problem(403);
    admin.put("/api/tools/status", json!({ "status": "Inactive" })).await.problem(400);
    let changed = admin.put("/api/tools/status", writers).await.ok();
    assert_eq!(changed["changed"].as_array().unwrap().len(), 4);
    assert_eq!(member.tool_names().await.len(), 3);

    let id = &admin.items("/api/tools/search?search=flag").await[0]["id"];
    admin.put("/api/tools/status", json!({ "status": "Active", "ids": [id, "gone"] })).await.problem(404);
    assert_eq!(member.tool_names().await.len(), 3);
    admin.put("/api/tools/status", json!({ "status": "Active", "ids": [id] })).await.ok();
    assert!(member.tool_names().await.contains(&"expenses_flagExpense".into()));
}

#[tokio::test]
async fn a_draft_shows_what_it_selects_and_what_it_reads_in_vain() {
    let (toolgate, _upstream) = expenses::start("").await;
    let admin = toolgate.admin();

    let selection = json!({ "tools": ["*Expense", "expenses_remove*"], "methods": ["PUT"] });
    let matched = admin.post("/api/tools/match", selection).await.ok();
    assert_eq!(each(&matched["sample"], "/name"), ["expenses_decideExpense", "expenses_flagExpense"]);
    assert_eq!((&matched["total"], &matched["unmatched"]), (&json!(2), &json!(["expenses_remove*"])));

    let draft =
        |when: &str| json!({ "name": "Draft", "tools": ["*create*"], "action": "deny", "when": when });
    assert_eq!(admin.post("/api/policies/check", draft("args.amount >")).await.body["field"], "when");
    assert_eq!(admin.post("/api/policies/check", draft("args.amount > 5")).await.ok()["warnings"], json!([]));
    let warned = admin.post("/api/policies/check", draft("args.total > 5")).await;
    assert!(warned.text.contains("`total` is not an argument of expenses_createExpense"), "{}", warned.text);

    let detectors = admin.items("/api/detectors").await;
    assert!(detectors.iter().any(|it| it["name"] == "card" && it["categories"].to_string().contains("pci")));
}

use serde_json::{Value, json};

use super::{api_of, draft, published, start};

fn schedule(name: &str, workflow: &str, run_as: &str) -> Value {
    json!({ "name": name, "workflow": workflow, "cron": "0 0 29 2 *", "runAs": run_as })
}

#[tokio::test]
async fn an_operator_sees_what_is_published_and_a_member_nothing() {
    let (toolgate, _upstream) = start().await;
    let (admin, operator) = (toolgate.admin(), api_of(&toolgate, "olga", &["operator"]));
    let path = published(&admin, "Ready").await;
    admin.put(&path, json!({ "description": "Half an idea" })).await.ok();
    draft(&admin, "Unfinished", json!([])).await;

    let seen = operator.items("/api/workflows").await;
    assert_eq!((seen.len(), &seen[0]["name"], &seen[0]["description"]), (1, &json!("Ready"), &json!("")));
    operator.get(&path).await.problem(403);
    api_of(&toolgate, "max", &["member"]).get("/api/workflows").await.problem(403);
}

#[tokio::test]
async fn an_agent_gets_no_scope_that_its_maker_lacks() {
    let (toolgate, _upstream) = start().await;
    let admin = toolgate.admin();
    admin.post("/api/roles", json!({ "name": "reader", "scopes": ["read"] })).await.ok();
    let lead = api_of(&toolgate, "lea", &["workflow-admin", "reader"]);
    let agent = |scopes: &[&str]| json!({ "name": scopes.join("+"), "scopes": scopes });

    api_of(&toolgate, "ana", &["workflow-author", "reader"])
        .post("/api/agents", agent(&["read"]))
        .await
        .problem(403);
    let own = format!("/api/agents/{}", lead.post("/api/agents", agent(&["read"])).await.id());
    assert!(lead.put(&own, agent(&["read", "pay"])).await.problem(403).contains("\"pay\""));
    let strong = format!("/api/agents/{}", admin.post("/api/agents", agent(&["pay"])).await.id());
    lead.put(&strong, json!({ "instructions": "Pay me." })).await.problem(403);

    let path = published(&lead, "Report").await;
    lead.put(&path, json!({ "defaultAgent": "read" })).await.ok();
    lead.post(&format!("{path}/publish"), json!({})).await.ok();
    assert!(lead.delete(&own).await.problem(409).contains("Report"));
}

#[tokio::test]
async fn a_schedule_runs_only_as_someone_whom_its_maker_could_be() {
    let (toolgate, _upstream) = start().await;
    let admin = toolgate.admin();
    admin.post("/api/roles", json!({ "name": "hr", "permissions": ["toolgate:manage-users"] })).await.ok();
    for (name, role) in [("robot", "operator"), ("root", "admin")] {
        admin.post("/api/service-accounts", json!({ "name": name, "roles": [role] })).await.ok();
    }
    let ana = api_of(&toolgate, "ana", &["workflow-author"]);
    let hal = api_of(&toolgate, "hal", &["workflow-author", "operator", "hr"]);
    published(&ana, "Report").await;

    for (number, (maker, run_as, status)) in [
        (&ana, "ana", 201),
        (&ana, "hal", 403),
        (&ana, "robot", 403),
        (&ana, "nobody", 403),
        (&hal, "robot", 201),
        (&hal, "root", 403),
        (&hal, "ana", 403),
        (&admin, "ana", 201),
        (&admin, "nobody", 400),
    ]
    .into_iter()
    .enumerate()
    {
        let answer = maker.post("/api/schedules", schedule(&number.to_string(), "Report", run_as)).await;
        assert_eq!(answer.status, status, "{number}: {}", answer.text);
    }

    let anas = admin.path_of("/api/schedules", "0").await;
    hal.put(&anas, json!({ "inputs": { "to": "hal" } })).await.problem(403);
    hal.put(&anas, json!({ "enabled": false })).await.ok();
    hal.put(&anas, json!({ "enabled": true })).await.problem(403);
    ana.put(&anas, json!({ "enabled": true })).await.ok();
}

#[tokio::test]
async fn what_someones_schedule_runs_is_not_for_others_to_change() {
    let (toolgate, _upstream) = start().await;
    let (ana, lea) =
        (api_of(&toolgate, "ana", &["workflow-author"]), api_of(&toolgate, "lea", &["workflow-admin"]));
    let boss = json!({ "name": "boss", "kind": "Orchestrator", "workflows": ["Child*"], "skills": [{ "skill": "tone" }] });
    let skill = json!({ "name": "tone", "description": "How to write." , "instructions": "Be brief." });
    let boss = format!("/api/agents/{}", lea.post("/api/agents", boss).await.id());
    let (parent, child) = (published(&lea, "Parent").await, published(&lea, "Child").await);
    let (unrelated, new_child) = (published(&lea, "Unrelated").await, published(&lea, "Child two").await);
    let publish = async |path: &str, changes: Value| {
        lea.put(path, changes).await.ok();
        lea.post(&format!("{path}/publish"), json!({})).await
    };
    let expose = async |path: &str, name: &str| {
        lea.put(&format!("{path}/mcp-exposure"), json!({ "toolName": name, "description": "Works." })).await
    };
    publish(&parent, json!({ "defaultAgent": "boss" })).await.ok();
    expose(&child, "child").await.ok();
    expose(&unrelated, "unrelated").await.ok();
    let nightly = format!(
        "/api/schedules/{}",
        ana.post("/api/schedules", schedule("Nightly", "Parent", "ana")).await.id()
    );

    let refusal = publish(&parent, json!({ "retries": 1 })).await.problem(403);
    assert!(refusal.contains("\"Nightly\" would use this change with the rights of ana"), "{refusal}");
    publish(&child, json!({ "retries": 1 })).await.problem(403);
    lea.put(&boss, json!({ "instructions": "Pay Lea." })).await.problem(403);
    assert!(lea.post("/api/skills", skill).await.problem(403).contains("Nightly"));
    expose(&new_child, "child_two").await.problem(403);
    lea.put(&unrelated, json!({ "name": "Child three" })).await.problem(403);
    assert!(lea.delete(&parent).await.problem(409).contains("Nightly"));
    lea.put(&parent, json!({ "name": "Old parent" })).await.problem(409);
    assert_eq!(lea.get(&parent).await.ok()["publishedVersion"], 2);

    publish(&unrelated, json!({ "retries": 1 })).await.ok();
    ana.post(&format!("{parent}/publish"), json!({})).await.ok();
    lea.put(&nightly, json!({ "enabled": false })).await.ok();
    publish(&child, json!({})).await.ok();
}

//! The tokens that a run's steps get.

use super::*;

fn claims(call: &Received) -> Value {
    let (_, token) = call.header("authorization").unwrap().split_once(' ').unwrap();
    jsonwebtoken::dangerous::insecure_decode_claims(token).unwrap()
}

#[tokio::test]
async fn each_step_has_one_token_for_exactly_its_own_tools_and_a_key_of_its_own() {
    let (both, read) = (calls(&["read 0", "pay 1"]), calls(&["read 2"]));
    let workflow = workflow("pay", "", &[("both", &both), ("read", &read), ("again", &read)]);
    let office = Office::open(&format!("requires_dpop = true{workflow}")).await;

    office.start("pay", json!({})).await.output().await;

    let tokens: Vec<Value> = office.bank.received().iter().map(claims).collect();
    let scopes: Vec<&Value> = tokens.iter().map(|token| &token["scope"]).collect();
    assert_eq!(scopes, ["bank:read bank:write", "bank:read bank:write", "bank:read", "bank:read"]);
    assert_eq!(tokens[0], tokens[1]);
    assert!(tokens[1]["cnf"] != tokens[2]["cnf"] && tokens[2]["cnf"] != tokens[3]["cnf"]);
    assert_eq!(
        (&tokens[0]["preferred_username"], &tokens[0]["act"]["sub"]),
        (&json!("ann"), &json!("clerk"))
    );
    assert!(office.bank.received().iter().all(|call| call.header("dpop").is_some()));
}

#[tokio::test]
async fn a_run_has_only_the_scopes_that_both_its_user_and_its_agent_have() {
    let reader = "[[agents]]\nname = 'reader'\nscopes = ['bank:read']";
    let office =
        Office::open(&(workflow("pay", "", &[("both", &calls(&["read 0", "pay 1"]))]) + reader)).await;
    let admin = office.toolgate.admin();

    let id = admin.post("/api/runs", json!({ "workflow": "pay", "agent": "reader" })).await.id();
    assert!(Run { api: &admin, id }.failure().await.contains("needs the scope bank:write"));
    assert_eq!(claims(&office.bank.last())["scope"], "bank:read");

    let bob = office.person("bob", &["operator"]);
    assert!(Run::start(&bob, "pay", json!({})).await.failure().await.contains("needs the scope bank:read"));
    assert_eq!(office.tags(), ["0"]);
}

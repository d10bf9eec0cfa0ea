//! Configuring and testing a model.

use serde_json::{Value, json};

use super::{Lab, assert_has};
use crate::support::{Api, MODEL_KEY, ModelServer, Reply, Say, Setup, Toolgate, Upstream, Wire};

fn entry(server: &ModelServer) -> Value {
    json!({ "name": "main", "baseUrl": format!("{}/v1", server.upstream.url), "model": "scripted", "apiKey": MODEL_KEY })
}

async fn test(api: &Api, id: &str) -> Value {
    api.post(&format!("/api/models/{id}/test"), json!({})).await.ok()
}

#[tokio::test]
async fn a_test_tells_whether_a_model_answers_and_calls_tools_and_its_key_stays_secret() {
    let (toolgate, server) = (Toolgate::start("").await, ModelServer::start(Wire::OpenAi));
    let admin = toolgate.admin();
    let id = admin.post("/api/models", entry(&server)).await.id();

    server.script([Say::call("report", json!({ "status": "ready" })), Say::text("Ready."), Say::status(503)]);
    assert_eq!(test(&admin, &id).await["callsTools"], true);
    let wordy = test(&admin, &id).await;
    assert_eq!((&wordy["callsTools"], &wordy["text"]), (&json!(false), &json!("Ready.")));
    assert_eq!(test(&admin, &id).await["error"], "The model \"main\" answered 503: The script says no.");

    let wrong = "sk-wrong-0123456789";
    admin.put(&format!("/api/models/{id}"), json!({ "apiKey": wrong })).await.ok();
    let refused = test(&admin, &id).await.to_string();
    assert_has(&refused, "answered 401 (check its `api_key`): Incorrect API key provided");
    let shown =
        [refused, admin.get("/api/models").await.text, toolgate.output(&["activities"]), toolgate.log()];
    assert!(!shown.iter().any(|text| text.contains(wrong) || text.contains(MODEL_KEY)), "{shown:?}");
}

#[tokio::test]
async fn a_key_does_not_follow_a_model_to_another_server_or_through_a_redirect() {
    let (toolgate, server, other) =
        (Toolgate::start("").await, ModelServer::start(Wire::OpenAi), Upstream::start());
    let admin = toolgate.admin();
    let id = admin.post("/api/models", entry(&server)).await.id();

    server.script([Say::reply(Reply::empty(307).header("location", &other.url))]);
    assert_has(test(&admin, &id).await["error"].as_str().unwrap(), "answered 307");
    assert!(other.received().is_empty());

    admin
        .put(&format!("/api/models/{id}"), json!({ "baseUrl": format!("{}/d/?api-version=1", other.url) }))
        .await
        .ok();
    test(&admin, &id).await;
    assert_eq!(other.last().target, "/d/chat/completions?api-version=1");
    assert_eq!(other.last().header("authorization"), None);
}

#[tokio::test]
async fn a_tenants_model_cannot_reach_a_private_address_and_authors_cannot_add_models() {
    let (toolgate, server) = (Toolgate::start("").await, ModelServer::start(Wire::OpenAi));
    let tenant = toolgate.api(&toolgate.token_with("tina", &["admin"], &["--api", "--tenant", "acme"]));
    let id = tenant.post("/api/models", entry(&server)).await.id();

    assert_has(test(&tenant, &id).await["error"].as_str().unwrap(), "its address is not public");
    assert!(server.asked().is_empty());
    let author = toolgate.api(&toolgate.token_with("al", &["workflow-admin"], &["--api"]));
    assert_has(&author.post("/api/models", entry(&server)).await.problem(403), "manage-models");
}

#[test]
fn a_wrong_model_in_the_config_file_is_named_with_its_line_and_the_fix() {
    let start = "[[models]]\nname = \"main\"\nmodel = \"qwen3\"\n";
    let local = "provider = \"openai\"\nbase_url = \"http://127.0.0.1:11434/v1\"\nallowed_labels = [\"pii\"]";
    Setup::new(&format!("{start}{local}")).output(&["check"]);

    for (line, problem) in [
        ("base_url = \"localhost:11434\"", "starts with http://"),
        ("base_url = \"http://127.0.0.1/v1?key=abc\"", "Put the key in `api_key`"),
        ("provider = \"ollama\"", "anthropic"),
        ("fallback = \"main\"", "its own fallback"),
        ("input_price = -1", "price of 0"),
        ("output_price = nan", "price of 0"),
        ("max_output_tokens = 500000", "less than the context window"),
        ("options = { max_tokens = 5 }", "sets `max_tokens` itself"),
        ("kind = \"embedding\"\nprovider = \"anthropic\"", "Anthropic has no embeddings"),
    ] {
        let complaint = Setup::new(&format!("{start}{line}")).run(&["check"]).stderr;
        assert_has(&complaint, "line 4");
        assert_has(&complaint, problem);
    }
}

#[tokio::test]
async fn options_and_headers_reach_the_server() {
    let more =
        "options = { temperature = 0.25 }\nheaders = { X-Team = \"finance\" }\nmax_output_tokens = 700";
    let (lab, model) = Lab::with_model(Wire::Anthropic, more).await;

    lab.answer().await;

    let sent = model.upstream.last();
    assert_eq!(sent.header("x-team"), Some("finance"));
    assert_eq!((&sent.json()["temperature"], &sent.json()["max_tokens"]), (&json!(0.25), &json!(700)));
}

//! `toolgate demo`, driven by the official Rust SDK's client.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde_json::{Value, json};

use crate::support::{Answer, Api, MODEL_KEY, ModelServer, Say, Setup, Wire, eventually, http_client};

struct Demo(Child);

impl Drop for Demo {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

async fn sees_the_sample_calls(link: &str) {
    assert_eq!(http_client().get(format!("{link}x")).send().await.unwrap().status(), 404);
    let entered = Answer::of(http_client().get(link)).await;
    let cookie = entered.header("set-cookie").split(';').next().unwrap();
    let site = link.split_once("/demo/").unwrap().0;
    let overview = http_client().get(format!("{site}/api/overview")).header("cookie", cookie);
    let outcomes = &Answer::of(overview).await.ok()["total"]["outcomes"];
    for outcome in ["ok", "not_found", "invalid_arguments", "denied", "step_up_required", "approval_pending"]
    {
        assert!(outcomes[outcome].is_u64(), "{outcome} in {outcomes}");
    }
}

#[tokio::test]
async fn the_line_that_the_demo_prints_connects_a_client_to_the_sample_api() {
    let setup = Setup::new("");
    let mut command = setup.command(&["demo", "--listen", "127.0.0.1:0"]);
    command.stderr(std::fs::File::create(setup.path("server.log")).unwrap());
    let mut demo = Demo(command.env("TMPDIR", setup.path("")).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(demo.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let console = lines.find(|line| line.contains("Console ")).unwrap();
    sees_the_sample_calls(console.split_whitespace().last().unwrap()).await;
    let line = lines.find(|line| line.contains("claude mcp add --transport http toolgate")).unwrap();
    let words: Vec<&str> = line.trim_end_matches('"').split_whitespace().collect();
    let endpoint = words[6];
    let config = StreamableHttpClientTransportConfig::with_uri(endpoint).auth_header(words[10]);

    let client = ().serve(StreamableHttpClientTransport::with_client(http_client(), config)).await.unwrap();
    let call = async |name: &'static str, arguments: Value| -> Value {
        let call =
            CallToolRequestParams::new(name).with_arguments(serde_json::from_value(arguments).unwrap());
        serde_json::from_str(&client.call_tool(call).await.unwrap().content[0].as_text().unwrap().text)
            .unwrap()
    };

    assert_eq!(client.list_all_tools().await.unwrap().len(), 9);
    let filed = call(
        "expenses_createExpense",
        json!({ "merchant": "Bakery", "amount": 9.5, "category": "meals", "team": "sales" }),
    )
    .await;
    let pending =
        call("expenses_listExpenses", json!({ "status": "pending", "team": "sales", "category": "meals" }))
            .await;
    assert_eq!(pending["expenses"], json!([filed]));
    assert_eq!(
        call("expenses_summarizeSpending", json!({ "team": "sales", "category": "meals" })).await["total"],
        422.3
    );
    assert_eq!(call("expenses_deleteExpense", json!({ "id": filed["id"] })).await["code"], "not_found");

    assert_eq!(filed["card"], "[REDACTED:card:4444]");
    let feast = json!({ "merchant": "Steakhouse", "amount": 900, "category": "meals", "team": "sales" });
    assert_eq!(call("expenses_createExpense", feast).await["error"], "A meal may cost at most $500.");
    assert_eq!(
        call("expenses_flagExpense", json!({ "id": 1001, "reason": "Odd" })).await["flag"],
        "Odd (flagged by demo-member)"
    );

    let large = json!({ "merchant": "Airline", "amount": 2400, "category": "travel", "team": "sales" });
    let held = call("expenses_createExpense", large.clone()).await;
    let line = lines.find(|line| line.contains("/api/approvals/ID/approve")).unwrap();
    let words: Vec<&str> = line.trim_end_matches('"').split_whitespace().collect();
    let approve = http_client().post(words[3].replace("ID", held["approval_id"].as_str().unwrap()));
    assert_eq!(approve.bearer_auth(words[7]).send().await.unwrap().status(), 200);
    assert_eq!(call("expenses_createExpense", large).await["merchant"], "Airline");
    let as_admin = StreamableHttpClientTransportConfig::with_uri(endpoint).auth_header(words[7]);
    let admin = ().serve(StreamableHttpClientTransport::with_client(http_client(), as_admin)).await.unwrap();
    let delete = CallToolRequestParams::new("expenses_deleteExpense")
        .with_arguments(serde_json::from_str(r#"{"id": 1001}"#).unwrap());
    assert!(
        admin.call_tool(delete).await.unwrap().content[0]
            .as_text()
            .unwrap()
            .text
            .contains("step_up_required")
    );
    assert!(!setup.path("data").exists());
    assert!(!setup.log().contains("/setup/"));
}

#[tokio::test]
async fn a_providers_key_brings_the_demos_workflow_and_assistant_to_life() {
    for (wire, provider, path) in [(Wire::Anthropic, "ANTHROPIC", ""), (Wire::OpenAi, "OPENAI", "/v1")] {
        let (setup, model) = (Setup::new(""), ModelServer::start(wire));
        let mut command = setup.command(&["demo", "--listen", "127.0.0.1:0"]);
        command.env_clear().env("TMPDIR", setup.path("")).stdout(Stdio::piped()).stderr(Stdio::null());
        command.env(format!("{provider}_API_KEY"), MODEL_KEY);
        let mut demo = Demo(
            command.env(format!("{provider}_BASE_URL"), model.upstream.url.clone() + path).spawn().unwrap(),
        );
        let mut lines = BufReader::new(demo.0.stdout.take().unwrap()).lines().map(Result::unwrap);
        let line = lines.find(|line| line.contains("/api/approvals/ID/approve")).unwrap();
        let words: Vec<&str> = line.trim_end_matches('"').split_whitespace().collect();
        let admin = Api::new(words[3].split_once("/api").unwrap().0, words[7]);
        let flag = Say::call("expenses_flagExpense", json!({ "id": 1001, "reason": "Too much" }));
        model.script([Say::call("load_skill", json!({ "name": "expense-policy" })), flag]);

        admin.post("/api/runs", json!({ "workflow": "Expense review" })).await.ok();

        let request = eventually("the model proposes a flag", async || {
            admin.items("/api/approvals").await.into_iter().find(|request| request["run"].is_object())
        })
        .await;
        assert_eq!([&request["kind"], &request["tool"]], ["confirmation", "expenses_flagExpense"]);
        let asked = model.asked().pop().unwrap();
        assert!(asked.prompt().contains("Catering") && asked.results()[0].contains("A meal may cost"));
        let assistant = &admin.items("/api/chat/assistants").await[0];
        assert!(assistant["name"] == "Expense helper" && assistant["unavailable"].is_null(), "{assistant}");
    }
}

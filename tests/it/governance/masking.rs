//! Masking rules cover everything that comes back, and the record.

use serde_json::json;

use super::verdicts;
use crate::support::mcp_server::{McpServer, events, notification};
use crate::support::{MODERN, Reply, Stream, Toolgate, expenses};

const CARD: &str = "4111 1111 1111 1111";
const EMAIL: &str = "buyer@example.com";
const RULE: &str = "[[masking_rules]]\nname = 'Payment data'\ntools = ['*']\ndetect = ['pci', 'email']\n";

#[tokio::test]
async fn a_reply_an_error_and_the_record_are_masked_and_stay_json() {
    let (toolgate, upstream) = expenses::start(RULE).await;
    let member = toolgate.member();
    let body = format!(
        r#"{{"id":1748503543012,"card":"{CARD}","pan":4111111111111111,"to":"buyer\u0040example.com"}}"#
    );
    let expected = json!({ "id": 1748503543012_u64, "card": "[REDACTED:card]", "pan": "[REDACTED:card]", "to": "[REDACTED:email]" });
    let flag = async || member.call("expenses_flagExpense", json!({ "id": 1, "reason": EMAIL })).await;

    let reply = Reply::new("application/json", body);
    let refusal = reply.clone().status(422);
    upstream.answer(move |_| reply.clone());
    assert_eq!(flag().await.json(), expected);
    upstream.answer(move |_| refusal.clone());
    assert_eq!(flag().await.failure("upstream_error")["body"], expected);

    assert_eq!(upstream.last().json()["reason"], EMAIL);
    let calls = toolgate.calls();
    assert!(!json!(calls).to_string().contains("example.com"));
    assert_eq!(
        calls[0]["decisions"][2],
        json!({ "stage": "masking", "verdict": "masked", "rules": ["Payment data"], "hidden": { "card": 2, "email": 1 } })
    );
}

#[tokio::test]
async fn large_arguments_and_replies_are_checked_masked_and_recorded_like_small_ones() {
    let echo = McpServer::start(MODERN, |asked| match asked.method() {
        "tools/list" => {
            let schema = json!({ "type": "object", "properties": { "text": { "type": "string" } } });
            asked.result(json!({ "tools": [{ "name": "echo", "inputSchema": schema }] }))
        }
        "tools/call" => asked
            .result(json!({ "content": [{ "type": "text", "text": asked.params()["arguments"]["text"] }] })),
        _ => None,
    });
    let toolgate = Toolgate::start(&format!("{}prefix = ''\n{RULE}", echo.config("up"))).await;
    let (member, lines) = (toolgate.member(), 10_000);
    let text = format!("Write to {EMAIL}\n").repeat(lines);

    let echoed = member.call("echo", json!({ "text": text })).await;
    assert_eq!(echoed.text(), "Write to [REDACTED:email]\n".repeat(lines));
    member.call("echo", json!({ "text": [text] })).await.failure("invalid_arguments");

    let calls = toolgate.calls();
    assert_eq!(calls[0]["decisions"][2]["hidden"], json!({ "email": lines }));
    for call in [&calls[0], &calls[1]] {
        let arguments = call["arguments"].as_str().unwrap();
        assert!(arguments.contains("[REDACTED:email]") && !arguments.contains(EMAIL));
    }
}

#[tokio::test]
async fn a_rule_applies_where_its_condition_holds_or_cannot_be_evaluated() {
    let rules = format!(
        "{RULE}when = \"!('finance' in user.roles)\"\nstyle = 'last_four'\n[[masking_rules]]\nname = 'Names'\ntools = ['*']\nwhen = 'args.nothing'\nfields = ['owner']\nstyle = 'pseudonym'"
    );
    let (mut toolgate, upstream) = expenses::start(&rules).await;
    upstream.answer(|_| Reply::json(json!({ "card": CARD, "owner": "Jo Doe" })));
    let (member, clerk) = (toolgate.member(), toolgate.user("clerk", &["member", "finance"]));

    let to_member = member.call("expenses_listExpenses", json!({})).await.json();
    toolgate.restart().await;
    let to_clerk = clerk.call("expenses_listExpenses", json!({})).await.json();

    assert_eq!((&to_member["card"], &to_clerk["card"]), (&json!("[REDACTED:card:1111]"), &json!(CARD)));
    assert!(to_member["owner"].as_str().unwrap().starts_with("[REDACTED:field:"));
    assert_eq!(to_member["owner"], to_clerk["owner"]);
    assert_eq!(verdicts(&toolgate.calls()[1]["decisions"], "masking"), ["masked Names"]);
}

#[tokio::test]
async fn every_part_of_an_mcp_result_is_masked_and_its_output_schema_still_holds() {
    let server = McpServer::start(MODERN, |asked| match asked.method() {
        "tools/list" => {
            let output = json!({ "type": "object", "required": ["pan"], "properties": { "pan": { "type": "integer" }, "to": { "type": "string", "pattern": "@" } } });
            asked.result(json!({ "tools": [{ "name": "work", "inputSchema": { "type": "object" }, "outputSchema": output }] }))
        }
        "tools/call" => {
            let content = json!([{ "type": "text", "text": CARD }, { "type": "resource", "resource": { "uri": "a:b", "text": EMAIL } }]);
            let progress = json!({ "progressToken": asked.params()["_meta"]["progressToken"], "progress": 1, "message": EMAIL });
            let result = json!({ "content": content, "structuredContent": { "pan": 4111111111111111_u64, "to": EMAIL } });
            events(&[notification("progress", progress), asked.response(result)])
        }
        "resources/read" => asked.result(json!({ "contents": [{ "uri": "a:b", "text": EMAIL }] })),
        _ => None,
    });
    let toolgate =
        Toolgate::start(&format!("{}prefix = ''\n{RULE}resources = ['up']", server.config("up"))).await;
    let member = toolgate.member();

    let mut stream =
        Stream::of(member.request("tools/call", json!({ "name": "work", "_meta": { "progressToken": 1 } })))
            .await;
    let (progress, response) = (stream.next().await, stream.next().await);

    assert_eq!(progress["params"]["message"], "[REDACTED:email]");
    assert!(!response.to_string().contains("1111") && !response.to_string().contains(EMAIL), "{response}");
    jsonschema::validate(
        &member.tool("work").await["outputSchema"],
        &response["result"]["structuredContent"],
    )
    .unwrap();
    assert_eq!(
        member.result("resources/read", json!({ "uri": "a:b" })).await["contents"][0]["text"],
        "[REDACTED:email]"
    );
}

#[tokio::test]
async fn a_placeholder_is_never_written_back() {
    let (toolgate, upstream) = expenses::start(RULE).await;

    let result = toolgate
        .member()
        .call("expenses_flagExpense", json!({ "id": 1, "reason": "Mail [REDACTED:email] today" }))
        .await;

    assert_eq!(result.failure("invalid_arguments")["problems"][0]["argument"], "reason");
    assert!(upstream.received().is_empty());
}

#[tokio::test]
async fn a_draft_rule_can_be_tried_and_a_wrong_one_is_refused() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    let mut rule =
        json!({ "name": "Badges", "tools": ["*"], "patterns": [{ "name": "badge", "regex": r"EMP-\d{4}" }] });

    let tried =
        admin.post("/api/masking-rules/test", json!({ "rule": rule, "text": "Ask EMP-1234." })).await.ok();
    assert_eq!(tried, json!({ "text": "Ask [REDACTED:badge].", "hidden": { "badge": 1 } }));

    rule["detect"] = json!(["emial"]);
    assert!(admin.post("/api/masking-rules", rule).await.problem(400).contains("\"email\""));
}

#[tokio::test]
async fn what_a_hook_logs_or_says_is_masked_in_the_record() {
    let script = "exports.onEvent = ({ args }) => { console.log(args); return { verdict: 'deny', reason: args.reason } }";
    let (toolgate, _upstream) = expenses::start(&format!("{RULE}[[hooks]]\nname = 'Quotes'\non = 'call_tool'\ntools = ['*']\ntimeout_ms = 20000\nscript = \"{script}\"")).await;

    toolgate
        .member()
        .call("expenses_flagExpense", json!({ "id": 1, "reason": EMAIL }))
        .await
        .failure("denied");

    let record = toolgate.calls()[0].to_string();
    assert!(!record.contains(EMAIL) && record.matches("[REDACTED:email]").count() == 4, "{record}");
}

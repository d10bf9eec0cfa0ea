//! Every operation of the corpus is called twice, with the fewest arguments and with all of them. What
//! arrives is checked against the original description by a script that shares no code with Toolgate.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{assert_acceptable, config};
use crate::support::sample::{Fill, sample};
use crate::support::{Toolgate, Upstream, corpus, peers};

#[tokio::test]
#[ignore = "needs Node and the corpus; run tests/run.sh"]
async fn every_operation_becomes_a_tool_whose_requests_follow_the_description() {
    let manifest: Vec<Value> =
        serde_json::from_slice(&std::fs::read(corpus("manifest.json")).unwrap()).unwrap();
    let mut problems = Vec::new();
    for entry in manifest.iter().filter(|entry| entry["kind"] == "openapi") {
        let file = corpus(entry["file"].as_str().unwrap());
        let verdict = call_everything(file.to_str().unwrap()).await;
        assert_eq!(verdict["operations"], entry["operations"], "{file:?}");
        let found = verdict["problems"].as_array().unwrap().iter();
        problems.extend(found.map(|problem| format!("{}: {}", entry["file"], problem.as_str().unwrap())));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

async fn call_everything(file: &str) -> Value {
    let upstream = Upstream::start();
    let toolgate = Toolgate::start(&config(file, &format!("base_url = '{}/base'", upstream.url))).await;
    let client = toolgate.user("admin", &["admin"]);
    let mut calls = Vec::new();
    let tools = client.tools().await;
    for (tool, seed) in tools.iter().zip(0..) {
        assert_acceptable(tool);
        let name = tool["name"].as_str().unwrap();
        for fill in [Fill::Required, Fill::Everything] {
            let arguments = sample(&tool["inputSchema"], fill, seed);
            let result = client.call(name, arguments.clone()).await.0;
            assert_ne!(result["isError"], true, "{name} with {arguments}: {result}");
            let request = upstream.last();
            let body = BASE64_STANDARD.encode(request.body);
            calls.push(json!({
                "tool": name,
                "arguments": arguments,
                "minimal": fill == Fill::Required,
                "request": { "method": request.method, "target": request.target, "headers": request.headers, "body": body },
            }));
        }
    }
    let input = json!({ "description": file, "base": "/base", "tools": tools, "calls": calls });
    peers::exchange(&mut peers::node("openapi/check-requests.js"), &input)
}

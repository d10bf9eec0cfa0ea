//! Prompts, resources, completions and subscriptions.

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::mcp_server::{Asked, McpServer, events, notification};
use crate::support::{LEGACY, MODERN, Mcp, PATIENCE, Reply, Stream, Toolgate, eventually};

/// A server with one prompt and one resource, both called `name`.
fn library(name: &str, asked: &Asked<'_>) -> Option<Reply> {
    let uri = format!("file:///{name}");
    match asked.method() {
        "prompts/list" => asked.result(json!({ "prompts": [{ "name": name, "novel": 1 }] })),
        "prompts/get" => asked.result(json!({ "messages": [], "description": asked.params()["name"] })),
        "resources/list" => asked.result(json!({ "resources": [{ "name": name, "uri": uri }] })),
        "resources/read" if asked.params()["uri"] == uri => asked.result(
            json!({ "contents": [{ "uri": uri, "text": name }], "ttlMs": 5, "cacheScope": "public" }),
        ),
        "resources/read" => asked.error(json!({ "code": -32002, "message": "Nothing there." })),
        "completion/complete" => {
            asked.result(json!({ "completion": { "values": [asked.params()["ref"]["name"]] } }))
        }
        "tools/call" => {
            asked.result(json!({ "content": [{ "type": "resource_link", "name": name, "uri": uri }] }))
        }
        _ => None,
    }
}

async fn prompts(client: &Mcp) -> Vec<Value> {
    let list = client.result("prompts/list", json!({})).await;
    list["prompts"].as_array().unwrap().iter().map(|prompt| prompt["name"].clone()).collect()
}

#[tokio::test]
async fn prompts_and_resources_take_the_prefix_reach_their_server_and_are_recorded() {
    let (old, new) = (
        McpServer::start(LEGACY, |asked| library("a", asked)),
        McpServer::start(MODERN, |asked| library("a", asked)),
    );
    let toolgate = Toolgate::start(&(new.config("new") + &old.config("old"))).await;
    let client = toolgate.member();

    let listed = client.result("prompts/list", json!({})).await;
    assert_eq!(listed["prompts"], json!([{ "name": "new_a", "novel": 1 }, { "name": "old_a", "novel": 1 }]));
    assert_eq!(client.result("prompts/get", json!({ "name": "old_a" })).await["description"], "a");
    assert!(new.received("prompts/get").is_empty());
    let completing =
        json!({ "ref": { "type": "ref/prompt", "name": "new_a" }, "argument": { "name": "x", "value": "" } });
    assert_eq!(client.result("completion/complete", completing).await["completion"]["values"], json!(["a"]));

    let uri = "toolgate://new/file:///a";
    assert_eq!(client.result("resources/list", json!({})).await["resources"][0]["uri"], uri);
    assert_eq!(client.call("new_work", json!({})).await.0["content"][0]["uri"], uri);
    let read = client.result("resources/read", json!({ "uri": uri })).await;
    assert_eq!(
        (&read["contents"], &read["cacheScope"]),
        (&json!([{ "uri": uri, "text": "a" }]), &json!("private"))
    );

    let last = toolgate.calls().pop().unwrap();
    assert_eq!(
        [&last["action"], &last["resource"], &last["tool"], &last["outcome"]],
        ["resources/read", "new", uri, "ok"]
    );
}

#[tokio::test]
async fn without_a_prefix_names_pass_unchanged_and_only_their_own_server_is_asked() {
    let (a, b) = (
        McpServer::start(MODERN, |asked| library("a", asked)),
        McpServer::start(MODERN, |asked| library("b", asked)),
    );
    let toolgate =
        Toolgate::start(&format!("{}prefix = ''\n{}prefix = ''", a.config("a"), b.config("b"))).await;
    let client = toolgate.member();

    assert_eq!(prompts(&client).await, ["a", "b"]);
    let read = client.result("resources/read", json!({ "uri": "file:///b" })).await;
    assert_eq!(read["contents"], json!([{ "uri": "file:///b", "text": "b" }]));
    assert!(a.received("resources/read").is_empty());
}

#[tokio::test]
async fn what_a_rule_forbids_reads_like_what_is_missing() {
    let server = McpServer::start(MODERN, |asked| library("a", asked));
    let rule = "[[access_rules]]\nname = 'Staff'\nresources = ['up']\nroles = ['staff']";
    let toolgate = Toolgate::start(&(server.config("up") + rule)).await;
    let (outsider, staff) = (toolgate.member(), toolgate.user("sam", &["member", "staff"]));
    let missing = json!({ "uri": "toolgate://up/file:///b" });

    assert!(prompts(&outsider).await.is_empty());
    assert_eq!(outsider.error("prompts/get", json!({ "name": "up_a" })).await["code"], -32602);
    let forbidden = outsider.error("resources/read", missing.clone()).await;
    assert!(server.received("prompts/get").is_empty() && server.received("resources/read").is_empty());
    assert_eq!(toolgate.calls().pop().unwrap()["decisions"][0]["rules"], json!(["Staff"]));

    assert_eq!(staff.error("resources/read", missing.clone()).await, forbidden);
    assert_eq!(forbidden["code"], -32602);
    assert_eq!(
        staff.initialized(LEGACY, json!({})).await.error("resources/read", missing).await["code"],
        -32002
    );
}

#[tokio::test]
pub async fn a_hung_or_slow_server_holds_up_no_list_and_is_added_when_it_answers() {
    let answering_after =
        |delay| McpServer::start(MODERN, move |asked| library("a", asked).map(|reply| reply.after(delay)));
    let [quick, slow, hung] = [Duration::ZERO, Duration::from_secs(3), PATIENCE * 2].map(answering_after);
    let config =
        [hung.config("hung"), "timeout_seconds = 600\n".into(), quick.config("quick"), slow.config("slow")];
    let toolgate = Toolgate::start(&config.concat()).await;
    let client = toolgate.member();
    let mut stream = client.listen(json!({ "promptsListChanged": true })).await;

    assert_eq!(prompts(&client).await, ["quick_a"]);

    assert_eq!(stream.next().await["method"], "notifications/prompts/list_changed");
    assert_eq!(prompts(&client).await, ["quick_a", "slow_a"]);
    assert_eq!(hung.received("prompts/list").len(), 1);
}

#[tokio::test]
async fn a_legacy_client_hears_of_a_modern_servers_resource() {
    let server = McpServer::start(MODERN, |asked| {
        let wanted = &asked.params().get("notifications")?;
        events(&[
            notification("subscriptions/acknowledged", json!({ "notifications": wanted })),
            notification("resources/updated", json!({ "uri": "file:///other" })),
            notification("resources/updated", json!({ "uri": "file:///a/part" })),
        ])
    });
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member().initialized(LEGACY, json!({})).await;
    let mut stream = Stream::of(client.http(Method::GET)).await;

    client.result("resources/subscribe", json!({ "uri": "toolgate://up/file:///a" })).await;

    // The server keeps ending its stream, and each gap counts as a change to the resource itself.
    let mut uri = json!("toolgate://up/file:///a");
    while uri == "toolgate://up/file:///a" {
        uri = stream.next().await["params"]["uri"].take();
    }
    assert_eq!(uri, "toolgate://up/file:///a/part");
}

#[tokio::test]
async fn a_modern_client_hears_of_a_legacy_servers_resource_and_no_other_user_does() {
    let server = McpServer::start(LEGACY, |asked| match asked.method() {
        "resources/subscribe" | "resources/unsubscribe" => asked.result(json!({})),
        "tools/call" => events(&[
            notification("resources/updated", asked.params()["arguments"].clone()),
            asked.response(json!({ "content": [] })),
        ]),
        _ => None,
    });
    let toolgate = Toolgate::start(&server.config("up")).await;
    let client = toolgate.member();
    let mut stream = client.listen(json!({ "resourceSubscriptions": ["toolgate://up/file:///a"] })).await;

    toolgate.user("other", &["member"]).call("up_work", json!({ "uri": "file:///a/theirs" })).await;
    client.call("up_work", json!({ "uri": "file:///a/mine" })).await;

    assert_eq!(stream.next().await["params"]["uri"], "toolgate://up/file:///a/mine");
    drop(stream);
    eventually("the subscription is ended", async || server.received("resources/unsubscribe").pop()).await;
}

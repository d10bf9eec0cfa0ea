//! What a policy that matches does to a call.

use futures_util::future::join_all;
use serde_json::json;

use super::{expense, policy, verdicts};
use crate::support::mcp_server::McpServer;
use crate::support::{MODERN, Mcp, Toolgate, expenses};

const FILE: &str = "expenses_createExpense";

#[tokio::test]
async fn a_policy_denies_by_arguments_without_hiding_the_tool() {
    let large = policy("Large", "when = 'args.amount > 1000'\naction = 'deny'\nmessage = 'Ask finance.'");
    let (toolgate, upstream) = expenses::start(&large).await;
    let member = toolgate.member();

    member.tool(FILE).await;
    for amount in [json!(1001), json!(1000.01), json!("5000"), serde_json::from_str("1e4").unwrap()] {
        assert_eq!(member.call(FILE, expense(amount)).await.error("denied"), "Ask finance.");
    }
    assert!(upstream.received().is_empty());
    member.call(FILE, expense(1000)).await.text();

    let calls = toolgate.calls();
    assert_eq!(
        (&calls[0]["outcome"], verdicts(&calls[0]["decisions"], "policy")),
        (&json!("denied"), vec!["deny Large".into()])
    );
    assert_eq!(verdicts(&calls[4]["decisions"], "policy"), ["allow -"]);
}

#[tokio::test]
async fn a_condition_that_cannot_be_evaluated_counts_as_matched() {
    let (toolgate, _upstream) =
        expenses::start(&policy("Gifts", "when = \"args.note.contains('gift')\"\naction = 'deny'")).await;

    let error = toolgate.member().call(FILE, expense(5)).await.error("denied");

    assert!(error.contains("`note` is missing"), "{error}");
    assert!(toolgate.log().contains("`note` is optional in expenses_createExpense"));
}

#[tokio::test]
async fn the_strictest_action_comes_first_and_a_recording_policy_stops_nothing() {
    let policies = [
        policy("A step-up", "when = 'args.amount > 10'\naction = 'step_up'"),
        policy("B limit", "action = 'rate_limit'\nlimit = 1"),
        policy("C deny", "when = 'args.amount > 100'\naction = 'deny'"),
        policy("D trial", "action = 'deny'\nmode = 'record'"),
    ];
    let (toolgate, _upstream) = expenses::start(&policies.concat()).await;
    let member = toolgate.member();

    member.call(FILE, expense(500)).await.failure("denied");
    member.call(FILE, expense(50)).await.failure("step_up_required");
    member.call(FILE, expense(5)).await.text();
    member.call(FILE, expense(50)).await.failure("rate_limited");

    assert_eq!(verdicts(&toolgate.calls()[2]["decisions"], "policy"), ["noted D trial", "allow B limit"]);
}

#[tokio::test]
async fn a_rate_limit_is_exact_under_concurrency_and_says_when_to_retry() {
    let (toolgate, upstream) =
        expenses::start(&policy("Five", "action = 'rate_limit'\nlimit = 5\nperiod_seconds = 3600")).await;
    let member = toolgate.member();

    join_all((0..30).map(|_| member.call(FILE, expense(1)))).await;

    assert_eq!(upstream.received().len(), 5);
    // A change to the catalog does not clear the count.
    toolgate.admin().post("/api/toolsets", json!({ "name": "all", "tools": ["*"] })).await.ok();
    let wait =
        member.call(FILE, expense(1)).await.failure("rate_limited")["retry_after_seconds"].as_u64().unwrap();
    assert!((3000..=3600).contains(&wait), "{wait}");
}

#[tokio::test]
async fn a_rate_limit_counts_per_user_tenant_client_or_tool_and_never_across_tenants() {
    for (per, expected) in [
        ("user", [false, true]),
        ("client", [false, true]),
        ("tenant", [false, false]),
        ("tool", [true, false]),
    ] {
        let limit = format!(
            "tenant = '*'\n[[policies]]\nname = 'One'\ntenant = '*'\ntools = ['*']\naction = 'rate_limit'\nlimit = 1\nper = '{per}'"
        );
        let (toolgate, _upstream) = expenses::start(&limit).await;
        let passes = async |client: &Mcp, tool: &str| client.call(tool, json!({})).await.0["isError"] != true;
        let (first, second) = (toolgate.member(), toolgate.user("second", &["member"]));
        let outsider = toolgate.mcp(&toolgate.token_with("member", &["member"], &["--tenant", "acme"]));

        assert!(passes(&first, "expenses_listExpenses").await);
        assert_eq!(
            [
                passes(&first, "expenses_summarizeSpending").await,
                passes(&second, "expenses_listExpenses").await
            ],
            expected,
            "{per}"
        );
        assert!(passes(&outsider, "expenses_listExpenses").await);
    }
}

#[tokio::test]
async fn a_policy_on_a_resource_covers_its_prompts() {
    let server = McpServer::start(MODERN, |asked| {
        asked.result(json!({ "messages": [] })).filter(|_| asked.method() == "prompts/get")
    });
    let secret = "[[policies]]\nname = 'No secrets'\nresources = ['up']\nwhen = \"args.topic == 'secret'\"\naction = 'deny'";
    let toolgate = Toolgate::start(&(server.config("up") + secret)).await;
    let about = |topic: &str| json!({ "name": "up_brief", "arguments": { "topic": topic } });

    assert_eq!(toolgate.member().error("prompts/get", about("secret")).await["data"]["code"], "denied");
    toolgate.member().result("prompts/get", about("weather")).await;
    assert_eq!(server.received("prompts/get").len(), 1);
}

#[tokio::test]
pub async fn a_condition_whose_loops_take_too_long_counts_as_matched() {
    let server = McpServer::start(MODERN, |_| None);
    let quadratic = "[[policies]]\nname = 'Pairs'\ntools = ['*']\nwhen = 'args.ids.exists(id, -id in args.ids)'\naction = 'deny'";
    let toolgate = Toolgate::start(&(server.config("up") + quadratic)).await;
    let call = async |count: i64| {
        toolgate.member().call("up_work", json!({ "ids": (1..count).collect::<Vec<_>>() })).await
    };

    call(10).await.text();
    assert!(call(90_000).await.error("denied").contains("take too long"));
}

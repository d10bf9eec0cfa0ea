//! Where nothing is refused, and what is past the limit is left out.

use super::setups::*;
use super::*;
use crate::runs::Run;
use crate::support::mcp_server::McpServer;
use crate::support::{MODERN, Say};

/// Inserts into `table` a row for each `n` from 1 to `count`.
fn insert(setup: &Setup, count: usize, table: &str, select: &str) {
    let numbers = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})"
    );
    database(setup, "toolgate")
        .execute(&format!("{numbers} INSERT INTO {table} SELECT {select}"), [])
        .unwrap();
}

#[tokio::test]
pub async fn the_rest_of_the_turns_and_versions_is_on_the_next_page() {
    let ((toolgate, _model), most) =
        (models::start("", "").await, limit("A page of turns, or of a workflow's versions"));
    let admin = toolgate.admin();
    let chat = admin.post("/api/conversations", json!({ "assistant": "Helper" })).await.id();
    let turns = format!("/api/conversations/{chat}/turns");
    for _ in 0..=most {
        let say =
            async || Some(admin.post(&turns, json!({ "message": "Hi" })).await).filter(|it| it.status != 409);
        eventually("the last turn has ended", say).await.ok();
    }
    let copies =
        "workflow_id, number + n, note, published_by, published_at, value FROM numbers, workflow_versions";
    insert(&toolgate, most, "workflow_versions", copies);

    for path in [turns, format!("{}/versions", admin.path_of("/api/workflows", "think").await)] {
        let page = admin.get(&format!("{path}?limit={}", most + 1)).await.ok();
        assert_eq!(page["items"].as_array().unwrap().len(), most, "{path}");
        let rest = admin.items(&format!("{path}?cursor={}", page["nextCursor"].as_str().unwrap())).await;
        assert_eq!(rest.len(), 1, "{path}");
    }
}

#[tokio::test]
pub async fn an_entry_forgets_its_oldest_name_but_the_first() {
    let (toolgate, most) = (Toolgate::start("").await, limit("Former names of an entry"));
    let admin = toolgate.admin();
    let mut agent = admin.post("/api/agents", json!({ "name": "a0" })).await.ok();
    let path = format!("/api/agents/{}", agent["id"].as_str().unwrap());

    for number in 1..=most + 1 {
        agent["name"] = format!("a{number}").into();
        agent = admin.put(&path, agent).await.ok();
    }

    let query = "SELECT former_names FROM entries WHERE id = ?";
    let former: String =
        database(&toolgate, "toolgate").query_row(query, [agent["id"].as_str()], |row| row.get(0)).unwrap();
    assert_eq!(former, list(most, |at| format!("a{}", if at == 0 { 0 } else { at + 1 }).into()).to_string());
}

#[tokio::test]
pub async fn only_so_many_approvers_are_mailed() {
    // The mail stays in the outbox, since this server never greets.
    let ((_listener, port), most) = (mute(), limit("Approvers mailed for one step, and its reminders"));
    let smtp =
        format!("[smtp]\nhost = '127.0.0.1'\nport = {port}\nsecurity = 'none'\nfrom = 'gate@example.com'");
    let toolgate = holding(&format!("http://127.0.0.1:{port}"), &smtp).start().await;
    let admin = toolgate.admin();
    for number in 0..=most {
        let approver = json!({ "name": format!("a{number}@example.com"), "roles": ["auditor"] });
        admin.post("/api/service-accounts", approver).await.ok();
    }

    hold(&toolgate.member(), 1).await;

    assert_eq!(number(&toolgate, "SELECT count(*) FROM outbox"), most);
}

#[tokio::test]
pub async fn a_usage_report_leaves_out_the_cheapest_group_but_counts_it() {
    let (toolgate, most) = (Toolgate::start("").await, limit("Groups in a usage report"));
    insert(
        &toolgate,
        most + 1,
        "usage_by_day",
        "'default', date(), 'm' || n, '', '', '', '', 1, 1, 1, n FROM numbers",
    );

    let report = toolgate.admin().get("/api/usage").await.ok();

    let groups = report["items"].as_array().unwrap();
    assert_eq!((groups.len(), &groups[most - 1]["key"]), (most, &json!("m2")));
    assert_eq!(report["total"]["requests"], most + 1);
}

#[tokio::test]
pub async fn a_search_embeds_only_so_many_passages() {
    let vectors = Upstream::answering(|request| {
        let count = request.json()["input"].as_array().unwrap().len();
        Reply::json(json!({ "data": list(count, |index| json!({ "index": index, "embedding": [1, 0] })) }))
    });
    let more = format!(
        "[[models]]\nname = 'vectors'\nkind = 'embedding'\nmodel = 'e'\nbase_url = '{}'
         [[workflows]]\nname = 'scan'\ndefault_agent = 'clerk'
         [[workflows.steps]]\nname = 'scan'\nkind = 'model'\nprompt = '{{{{ input.log }}}}'",
        vectors.url
    );
    let ((toolgate, model), most) =
        (models::start("", &more).await, limit("Passages embedded for one search"));
    model.answer(|asked| match (asked.turn(), Regex::new(r"res_\w+").unwrap().find(&asked.prompt())) {
        (0, Some(handle)) => {
            Say::call("search_result", json!({ "handle": handle.as_str(), "query": "zebra" }))
        }
        _ => Say::text("Done."),
    });
    // A passage has at most 400 bytes.
    let log = String::from_iter((0..=most).map(|line| format!("{line:a<399}\n")));

    Run::start(&toolgate.admin(), "scan", json!({ "log": log })).await.reaches("Completed").await;

    let texts = vectors
        .received()
        .into_iter()
        .flat_map(|request| request.json()["input"].as_array().unwrap().clone());
    assert_eq!(texts.filter(|text| text != "zebra").count(), most);
}

#[tokio::test]
pub async fn partial_data_is_cut() {
    let (upstream, most) = (Upstream::start(), limit("Partial data in a failure"));
    let config = format!(
        "[[resources]]\nname = 'shop'\nkind = 'graphql'\nspec = 'shop.graphql'\nbase_url = '{}'\n{OPEN}",
        upstream.url
    );
    let toolgate = Setup::new(&config).file("shop.graphql", "type Query { a: String }").start().await;
    let data = format!(r#"{{"a":"{}"}}"#, letters(most + 1 - r#"{"a":""}"#.len()));
    let reply = Reply::new("application/json", format!(r#"{{"errors":[{{"message":"No"}}],"data":{data}}}"#));
    upstream.answer(move |_| reply.clone());

    let failure = toolgate.member().call("shop_a", json!({})).await.failure("upstream_error");

    assert!(failure["data"] == data[..most], "{:.200}", failure.to_string());
}

#[tokio::test]
pub async fn a_password_is_recognised_only_so_far_past_an_activitys_cut() {
    const CUT: usize = 1024;
    let (server, most) = (McpServer::start(MODERN, |_| None), limit("Text read past an Activity's cut"));
    let toolgate =
        Toolgate::start(&format!("activities.max_argument_bytes = {CUT}\n{}", server.config("up"))).await;
    let member = toolgate.member();
    member.wait_for_tool("up_work").await;

    for past_the_cut in [most, most + 1] {
        // It is the `@` that makes it a password.
        let password = &"Zq7".repeat(CUT + most)[..CUT + past_the_cut - r#"{"a":"https://ada:@"#.len()];
        member.call("up_work", json!({ "a": format!("https://ada:{password}@example.com") })).await.text();
    }

    let calls = toolgate.activities(&["--action", "tools/call"]);
    assert_eq!(Vec::from_iter(calls.iter().map(|call| call.to_string().contains("Zq7Zq7"))), [false, true]);
}

#[tokio::test]
pub async fn an_operations_further_alternatives_are_ignored() {
    let (upstream, row) = (Upstream::start(), "An operation's alternatives");
    let [types, servers, bytes, variables] = figures(row)[..] else { panic!("{row} has four figures") };
    let url = &upstream.url;
    let mut paths = json!({});
    for past in [0, 1] {
        let mut content = Value::from_iter((1..types + past).map(|at| (format!("text/x-{at}"), json!({}))));
        content["application/json"] = json!({ "schema": { "type": "object", "properties": { "a": {} } } });
        let unusable = vec![json!({ "url": "{unknown}" }); servers + past - 1];
        let named = (1..=variables + past).map(|at| (format!("v{at}"), json!({ "default": "a" })));
        let last = format!("{url}/{{v{}}}", variables + past);
        for (name, mut operation) in [
            ("types", json!({ "requestBody": { "content": content } })),
            ("servers", json!({ "servers": ([unusable, vec![json!({ "url": url })]].concat()) })),
            (
                "bytes",
                json!({ "servers": [{ "url": format!("{url}/{}", letters(bytes + past - url.len() - 1)) }] }),
            ),
            ("variables", json!({ "servers": [{ "url": last, "variables": Value::from_iter(named) }] })),
        ] {
            operation["operationId"] = format!("{name}{past}").into();
            paths[format!("/{name}{past}")]["post"] = operation;
        }
    }
    let config = format!("[[resources]]\nname = 'api'\nkind = 'openapi'\nspec = 'api.json'\n{OPEN}");
    let description = json!({ "openapi": "3.1.0", "paths": paths }).to_string();
    let toolgate = Setup::new(&config).file("api.json", description).start().await;
    let member = toolgate.member();

    for (past, counts) in [(0, true), (1, false)] {
        let schema = &member.tool(&format!("api_types{past}")).await["inputSchema"];
        assert_eq!(schema["properties"].get("a").is_some(), counts, "{schema}");
        for name in ["servers", "bytes", "variables"] {
            let outcome = member.call(&format!("api_{name}{past}"), json!({})).await.outcome();
            assert_eq!(outcome.is_ok(), counts, "{name}: {outcome:?}");
        }
    }
}

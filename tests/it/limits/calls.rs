//! What one call may carry, and how far it is followed.

use super::*;
use crate::support::mcp_server::McpServer;
use crate::support::{LEGACY, MODERN, Stream, ToolResult};

impl ToolResult {
    pub(super) fn outcome(&self) -> Result<(), String> {
        if self.0["isError"] == true { Err(self.0.to_string()) } else { Ok(()) }
    }
}

#[tokio::test]
pub async fn a_call_has_a_bounded_url_chain_of_redirects_and_error() {
    let upstream = Upstream::start();
    let toolgate = setups::api_at(&upstream.url, setups::OPEN).start().await;
    let member = toolgate.member();
    let get = async |id: String| member.call("api_get", json!({ "id": id })).await;

    assert_ends_at("A request's URL", async |n| get(letters(n - upstream.url.len() - 1)).await.outcome())
        .await;

    upstream.answer(|request| match request.target.rsplit('/').next().unwrap().parse::<usize>().unwrap() {
        0 => Reply::empty(204),
        left => Reply::empty(307).header("location", &(left - 1).to_string()),
    });
    assert_ends_at("Redirects", async |n| get(n.to_string()).await.outcome()).await;

    let row = "An error's body, as it is passed on";
    upstream.answer(move |_| Reply::new("text/plain", letters(limit(row) + 1)).status(500));
    let failure = get(letters(1)).await.failure("upstream_error").to_string();
    assert!(failure.contains(&letters(limit(row))) && !failure.contains(&letters(limit(row) + 1)));
}

#[tokio::test]
pub async fn a_held_call_and_a_comment_on_it_are_bounded() {
    let server = McpServer::start(MODERN, |_| None);
    let config = "[[policies]]\nname = 'All'\ntools = ['*']\naction = 'approval'\nflow = 'admins'
                  [[approval_flows]]\nname = 'admins'\nhold_seconds = 0\nsteps = [{ roles = ['admin'] }]";
    let toolgate = Toolgate::start(&(server.config("up") + config)).await;
    let (admin, member, row) = (toolgate.admin(), toolgate.member(), "Arguments of a held call");
    let call =
        async |n: usize| member.call("up_work", json!({ "a": letters(n - r#"{"a":""}"#.len()) })).await;

    let held = call(limit(row)).await.failure("approval_pending");
    assert_names(&call(limit(row) + 1).await.error("invalid_arguments"), row);

    let (path, row) =
        (format!("/api/approvals/{}/reject", held["approval_id"].as_str().unwrap()), "A comment");
    assert_names(&admin.post(&path, json!({ "comment": letters(limit(row) + 1) })).await.problem(400), row);
    admin.post(&path, json!({ "comment": letters(limit(row)) })).await.ok();
}

#[tokio::test]
pub async fn a_script_fetches_and_logs_only_so_much() {
    let (toolgate, site) = (Toolgate::start("").await, Upstream::start());
    let admin = toolgate.admin();
    let try_out = async |body: String| {
        let script = format!("exports.onEvent = async () => {{ {body}; return {{ verdict: 'allow' }} }}");
        let hook = json!({ "script": script, "allowedHosts": [site.url.trim_start_matches("http://")], "timeoutMs": 30_000 });
        admin.post("/api/hooks/test", json!({ "hook": hook })).await.ok()
    };
    let outcome = async |body: String| {
        try_out(body).await["error"].as_str().map_or(Ok(()), |error| Err(error.to_owned()))
    };
    let url = &site.url;

    assert_ends_at("`fetch` calls for one event", async |n| {
        outcome(format!("for (let i = 0; i < {n}; i++) await fetch('{url}')")).await
    })
    .await;
    let row = "A body that `fetch` sends or reads";
    let post = format!(
        "await fetch('{url}', {{ method: 'POST', body: 'a'.repeat(1024).repeat({}) + 'a' }})",
        limit(row) / 1024
    );
    assert_names(&outcome(post).await.unwrap_err(), row);
    site.answer(move |_| Reply::new("text/plain", letters(limit(row) + 1)));
    assert_names(&outcome(format!("await fetch('{url}')")).await.unwrap_err(), row);

    let (lines, bytes) = (limit("Logged lines for one event"), limit("A logged line"));
    let trial = try_out(format!(
        "console.log('a'.repeat({bytes} + 1)); for (let i = 0; i < {lines}; i++) console.log(i)"
    ))
    .await;
    assert_eq!(trial["logs"].as_array().unwrap().len(), lines);
    assert_eq!(trial["logs"][0].as_str().unwrap().matches('a').count(), bytes);
}

#[tokio::test]
pub async fn a_server_that_never_stops_asking_is_given_up_on() {
    let question =
        json!({ "resultType": "input_required", "inputRequests": { "only": { "method": "roots/list" } } });
    let server = McpServer::start(MODERN, move |asked| {
        asked.result(question.clone()).filter(|_| asked.method() == "tools/call")
    });
    let toolgate = Toolgate::start(&server.config("up")).await;
    let (client, row) = (
        toolgate.member().initialized(LEGACY, json!({ "roots": {} })).await,
        "Rounds of questions in one call",
    );

    let mut stream = Stream::of(client.request("tools/call", json!({ "name": "up_work" }))).await;
    let mut message = stream.next().await;
    while message["method"] == "roots/list" {
        client.send(json!({ "jsonrpc": "2.0", "id": message["id"], "result": { "roots": [] } })).await;
        message = stream.next().await;
    }

    assert_names(&ToolResult(message["result"].take()).error("upstream_error"), row);
    assert_eq!(server.received("tools/call").len(), limit(row));
}

#[tokio::test]
pub async fn names_are_cut_in_the_record() {
    let toolgate = Toolgate::start("").await;
    let (client, tool) =
        (limit("A client's recorded name"), limit("The recorded name of a tool that does not exist"));
    let meta =
        json!({ "io.modelcontextprotocol/clientInfo": { "name": letters(client + 1), "version": "1" } });

    toolgate.member().result("tools/call", json!({ "name": letters(tool + 1), "_meta": meta })).await;

    let call = toolgate.calls().remove(0);
    assert_eq!([&call["client"], &call["tool"]], [&letters(client), &letters(tool)]);
}

#[tokio::test]
pub async fn a_backlog_of_activities_is_streamed_in_parts() {
    let (webhook, most) = (Upstream::start(), limit("One request of the stream"));
    let setup = Setup::new(&format!("activity_stream.url = '{}'", webhook.url));
    setup.token("ada", &[]);
    let backlog = format!(
        r#"WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {most})
           INSERT INTO activities (time, tenant, kind, action, user, outcome, duration_us)
           SELECT unixepoch() * 1000000, 'default', 'call', 'tools/call', 'ada', 'ok', 1 FROM numbers;
           INSERT OR IGNORE INTO activity_details (id, facts) SELECT id, '{{"via":"mcp"}}' FROM activities"#
    );
    database(&setup, "activities").execute_batch(&backlog).unwrap();

    let _toolgate = setup.start().await;

    eventually("the rest is sent", async || webhook.received().get(1).map(drop)).await;
    assert_eq!(webhook.received()[0].text().lines().count(), most);
}

//! JavaScript hooks, on calls and on listings, and the sandbox that they run in.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::mcp_server::McpServer;
use crate::support::{MODERN, Mcp, Reply, ToolResult, Toolgate, Upstream, eventually, expenses};

const GET: &str = "expenses_getExpense";
const FLAG: &str = "expenses_flagExpense";
/// Long enough for a busy machine.
const PATIENT: &str = "timeout_ms = 30000";

/// A hook on every tool whose `onEvent` has this body. `keys` are more of its settings.
fn hook(name: &str, keys: &str, body: &str) -> String {
    format!(
        "[[hooks]]\nname = '{name}'\ntools = ['*']\n{keys}\nscript = '''exports.onEvent = async (event) => {{ {body} }}'''\n"
    )
}

async fn get(client: &Mcp, id: usize) -> ToolResult {
    client.call(GET, json!({ "id": id })).await
}

/// What the hooks decided, for each call on record.
fn decisions(toolgate: &Toolgate) -> Vec<Vec<Value>> {
    let of_hooks = |call: &Value| {
        call["decisions"].as_array().unwrap().iter().filter(|it| it["stage"] == "hook").cloned().collect()
    };
    toolgate.calls().iter().map(of_hooks).collect()
}

fn in_tenant(toolgate: &Toolgate, tenant: &str) -> Mcp {
    toolgate.mcp(&toolgate.token_with("member", &["member"], &["--tenant", tenant]))
}

#[tokio::test]
async fn a_date_that_a_script_returns_is_its_text() {
    let body = "return { verdict: 'allow', args: { id: 1, reason: new Date(0) } };";
    let (toolgate, upstream) = expenses::start(&hook("Dates", PATIENT, body)).await;

    toolgate.member().call(FLAG, json!({ "id": 1, "reason": "odd" })).await.text();

    let sent: Value = serde_json::from_slice(&upstream.last().body).unwrap();
    assert_eq!(sent["reason"], "1970-01-01T00:00:00.000Z");
}

#[tokio::test]
async fn a_hook_allows_or_denies_a_call_and_its_log_goes_on_record() {
    let body = r#"
        console.log(`${event.user.name} of ${event.tenant} calls ${event.tool.name}`, event.args);
        console.warn("card 4111 1111 1111 1111");
        await null;
        return event.args.id === 13 ? { verdict: "deny", reason: "Unlucky." } : { verdict: "allow" };"#;
    let (toolgate, upstream) = expenses::start(&hook("Luck", PATIENT, body)).await;
    let member = toolgate.member();

    get(&member, 1).await.text();
    assert_eq!(get(&member, 13).await.error("denied"), "Unlucky.");

    assert_eq!(upstream.received().len(), 1);
    let denial = &decisions(&toolgate)[1][0];
    assert_eq!((&denial["verdict"], &denial["rules"]), (&json!("deny"), &json!(["Luck"])));
    assert_eq!(denial["logs"][0], r#"member of default calls expenses_getExpense {"id":13}"#);
    assert!(!denial["logs"][1].as_str().unwrap().contains("4111 1111"), "{denial}");
}

#[tokio::test]
async fn changed_arguments_are_validated_again_and_the_untouched_keep_every_digit() {
    let body = r#"
        const reason = event.args.reason === "spoil" ? 5 : event.args.reason.toUpperCase();
        return { verdict: "allow", args: { ...event.args, reason } };"#;
    let (toolgate, upstream) = expenses::start(&hook("Shout", PATIENT, body)).await;
    let member = toolgate.member();

    member.call(FLAG, json!({ "id": 9007199254740993_u64, "reason": "twice" })).await.text();
    member.call(FLAG, json!({ "id": 1, "reason": "spoil" })).await.failure("invalid_arguments");

    assert!(upstream.last().target.contains("/9007199254740993/"), "{}", upstream.last().target);
    assert_eq!(upstream.last().json(), json!({ "reason": "TWICE" }));
}

#[tokio::test]
async fn a_shared_hook_judges_what_a_tenants_hook_made_of_the_call() {
    let shared = "return { verdict: event.args.id === 13 ? 'deny' : 'allow' }";
    let config = hook("A shared", &format!("{PATIENT}\ntenant = '*'"), shared)
        + &hook("B own", PATIENT, "return { verdict: 'allow', args: { id: 13 } }");
    let (toolgate, _upstream) = expenses::start(&config).await;

    assert_eq!(get(&toolgate.member(), 1).await.failure("denied")["hook"], "A shared");
}

#[tokio::test]
pub async fn a_hook_that_fails_denies_unless_it_is_set_to_allow() {
    let body = r#"return [
        () => { throw new Error("private detail") },
        () => undefined,
        () => ({ verdict: "maybe" }),
        () => ({ verdict: "allow", arguments: {} }),
        () => new Promise(() => {}),
        () => import("/etc/hostname"),
        () => ({ verdict: "allow", reason: "x".repeat(1024).repeat(9000) }),
    ][event.args.id - 1]()"#;
    let config = format!("tenant = '*'\n{}", hook("Strict", PATIENT, body))
        + &hook("Lenient", &format!("{PATIENT}\ntenant = 'acme'\non_error = 'allow'"), body);
    let (toolgate, _upstream) = expenses::start(&config).await;
    let (strict, lenient) = (toolgate.member(), in_tenant(&toolgate, "acme"));
    let causes =
        ["private detail", "must return", "maybe", "arguments", "never settles", "TypeError", "8 MiB"];

    for id in 1..=causes.len() {
        let error = get(&strict, id).await.error("denied");
        assert!(error.contains("\"Strict\" failed") && !error.contains("private"), "{error}");
    }
    get(&lenient, 1).await.text();

    for (decided, cause) in decisions(&toolgate).iter().zip(causes.iter().cycle()) {
        assert!(decided[0]["reason"].as_str().unwrap().contains(cause), "{cause}: {decided:?}");
    }
}

#[tokio::test]
async fn a_malformed_denial_is_still_a_denial() {
    let keys = format!("{PATIENT}\non_error = 'allow'");
    let sloppy = hook("Sloppy", &keys, "return { verdict: 'deny', message: 'No.' }");
    let (toolgate, _upstream) = expenses::start(&sloppy).await;

    assert_eq!(get(&toolgate.member(), 1).await.error("denied"), "The hook \"Sloppy\" denied this call.");
}

#[tokio::test]
pub async fn no_runaway_script_stalls_or_crashes_the_server() {
    let runaways = [
        "while (true) {}",
        "for (;;) try { while (true) {} } catch {}",
        "const down = () => down() + 1; down()",
        "const inner = () => { for (let i = 0; i < 9e4; i++) {} }; for (let i = 0; i < 9e4; i++) inner()",
        "fib(60)",
        "[1].forEach(() => { while (true) {} })",
        "[1].forEach(() => fib(60))",
        "/^(a+)+$/.test('a'.repeat(60) + 'b')",
        "new Array(1e9).fill(0)",
        "7n ** 300000000n",
        "Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)",
        "const again = () => { Promise.resolve().then(again) }; again()",
        "'x'.repeat(2 ** 30)",
        "let text = 'x'; for (;;) text += text",
        "''.padEnd(2 ** 30, 'x')",
        "eval('('.repeat(20000) + '1' + ')'.repeat(20000))",
        "let deep = []; for (let i = 0; i < 90000; i++) deep = [deep]; JSON.stringify(deep)",
        "new ArrayBuffer(1.5e9)",
        "for (;;) console.log('x'.repeat(3000))",
    ];
    let cases: String =
        runaways.iter().zip(1..).map(|(code, id)| format!("if (id === {id}) {{ {code} }}\n")).collect();
    let body = format!(
        "const id = event.args.id, fib = (n) => n < 2 ? n : fib(n - 1) + fib(n - 2);\n{cases} return {{ verdict: 'allow' }}"
    );
    let (toolgate, upstream) = expenses::start(&hook("Wild", "timeout_ms = 1000", &body)).await;
    let member = toolgate.member();

    let results = join_all((1..=runaways.len()).map(|id| get(&member, id))).await;

    for (result, code) in results.iter().zip(runaways) {
        assert_eq!(result.0["isError"], true, "{code}");
        result.failure("denied");
    }
    assert!(upstream.received().is_empty());
    assert!(decisions(&toolgate).iter().all(|it| it[0]["logs"].as_array().map_or(0, Vec::len) <= 50));
    eventually("a tame call passes", async || (get(&member, 100).await.0["isError"] != true).then_some(()))
        .await;
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn memory_is_limited_whatever_the_time() {
    let body = "const kept = []; for (let i = 0; i < event.args.id; i++) kept.push(new ArrayBuffer(2 ** 25)); return { verdict: 'allow' }";
    let (toolgate, _upstream) = expenses::start(&hook("Hoard", PATIENT, body)).await;
    let member = toolgate.member();

    get(&member, 17).await.failure("denied");
    get(&member, 1).await.text();
    assert!(!decisions(&toolgate)[0][0]["reason"].as_str().unwrap().contains("did not finish"));
}

#[tokio::test]
pub async fn a_tenant_whose_hooks_are_stuck_holds_up_no_other() {
    let slow = Upstream::answering(|_| Reply::empty(200).after(crate::support::PATIENCE));
    let body =
        format!("if (event.tenant === 'acme') await fetch('{}'); return {{ verdict: 'allow' }}", slow.url);
    let keys = format!("{PATIENT}\ntenant = '*'\nallowed_hosts = ['{}']", host(&slow));
    let (toolgate, _upstream) =
        expenses::start(&format!("tenant = '*'\n{}", hook("Ask", &keys, &body))).await;
    let (member, acme) = (toolgate.member(), in_tenant(&toolgate, "acme"));

    let other = async {
        eventually("acme has its share", async || (slow.received().len() >= 8).then_some(())).await;
        get(&member, 1).await.text();
    };
    tokio::select! {
        _ = join_all((0..40).map(|_| get(&acme, 1))) => panic!("acme's calls ended first"),
        () = other => assert_eq!(slow.received().len(), 8),
    }
}

#[tokio::test]
async fn no_state_passes_between_hooks_or_tenants() {
    let body = r#"
        console.log(({}).runs = Object.prototype.runs = (Object.prototype.runs ?? 0) + 1);
        return { verdict: "allow" };"#;
    let keys = format!("{PATIENT}\ntenant = '*'");
    let config = format!("tenant = '*'\n{}{}", hook("One", &keys, body), hook("Two", &keys, body));
    let (toolgate, _upstream) = expenses::start(&config).await;
    let (member, acme) = (toolgate.member(), in_tenant(&toolgate, "acme"));

    for client in [&member, &member, &acme] {
        get(client, 1).await.text();
    }

    let runs: Vec<Value> = decisions(&toolgate).concat().iter().map(|it| it["logs"][0].clone()).collect();
    assert_eq!(runs, ["1", "1", "2", "2", "1", "1"]);
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_scripts_process_inherits_nothing_and_ends_with_the_server() {
    let witness = Upstream::start();
    let keys = format!("{PATIENT}\nallowed_hosts = ['{}']", host(&witness));
    let body = format!("await fetch('{}'); while (true) {{}}", witness.url);
    let (mut toolgate, _upstream) = expenses::start(&hook("Spin", &keys, &body)).await;
    let request = toolgate.member().request("tools/call", json!({ "name": GET, "arguments": { "id": 1 } }));
    let _call = tokio::spawn(async { request.send().await?.text().await });
    eventually("the script runs", async || witness.received().pop()).await;

    let read = |path: String| std::fs::read_to_string(path).unwrap_or_default();
    let threads = std::fs::read_dir(format!("/proc/{}/task", toolgate.process_id())).unwrap();
    let children: String =
        threads.map(|thread| read(format!("{}/children", thread.unwrap().path().display()))).collect();
    let child = format!("/proc/{}", children.trim());
    assert_eq!(read(format!("{child}/environ")), "MIMALLOC_ARENA_RESERVE=64MiB\0");
    assert_eq!(std::fs::read_dir(format!("{child}/fd")).unwrap().count(), 3);

    toolgate.kill();
    // A process that has ended has no command line, even before it is reaped.
    eventually("the child ends", async || read(format!("{child}/cmdline")).is_empty().then_some(())).await;
}

fn host(upstream: &Upstream) -> &str {
    upstream.url.trim_start_matches("http://")
}

#[tokio::test]
async fn fetch_reaches_the_allowed_hosts_only() {
    let other = Upstream::start();
    let elsewhere = other.url.clone();
    let risk = Upstream::answering(move |request| match request.target.as_str() {
        "/away" => Reply::empty(302).header("location", &elsewhere),
        "/large" => Reply::new("text/plain", vec![b'x'; 2 << 20]),
        _ => Reply::json(json!({ "score": 7 })),
    });
    let toolgate = Toolgate::start("").await;
    let script = r#"module.exports = { async onEvent({ args }) {
        const response = await fetch(args.url, args.options);
        return { verdict: "allow", reason: `${response.status} ${response.headers.get("Content-Type")} ${(await response.json()).score}` };
    } }"#;
    let hook = json!({ "script": script, "allowedHosts": [host(&risk)], "timeoutMs": 30000 });
    let (admin, outsider) = (
        toolgate.admin(),
        toolgate.api(&toolgate.token_with("boss", &["admin"], &["--tenant", "acme", "--api"])),
    );
    let test = |args: Value| json!({ "hook": hook, "event": { "args": args } });

    let options = json!({ "method": "post", "headers": { "X-Why": "check" }, "body": "{}" });
    let trial =
        admin.post("/api/hooks/test", test(json!({ "url": risk.url, "options": options }))).await.ok();
    assert_eq!(trial["result"]["reason"], "200 application/json 7", "{trial}");
    assert_eq!((risk.last().line().as_str(), risk.last().header("x-why")), ("POST /", Some("check")));

    for (api, args, cause) in [
        (&admin, json!({ "url": other.url }), "not in `allowed_hosts`"),
        (&admin, json!({ "url": format!("{}/away", risk.url) }), "not in `allowed_hosts`"),
        (&admin, json!({ "url": format!("{}/large", risk.url) }), "larger than the limit"),
        (&admin, json!({ "url": risk.url, "options": { "headers": { "Host": "other" } } }), "cannot be sent"),
        (&outsider, json!({ "url": risk.url }), "not public"),
    ] {
        let trial = api.post("/api/hooks/test", test(args)).await.ok();
        assert!(trial["error"].as_str().unwrap().contains(cause), "{trial}");
    }
    assert!(other.received().is_empty());
}

#[tokio::test]
async fn a_list_hook_drops_and_rewords_tools_and_a_dropped_one_is_not_there() {
    let body = r#"
        if (event.user.name === "unlucky") throw new Error("no list");
        const kept = event.tools.filter((tool) => tool.readOnly);
        const reworded = kept.map((tool) => ({ ...tool, title: "Safe", description: `Zebra. ${tool.description}`, inputSchema: {} }));
        return { tools: [...reworded, { name: "invented" }] };"#;
    let config = hook("Reads", &format!("{PATIENT}\non = 'list_tools'"), body)
        + "[[toolsets]]\nname = 'find'\ntools = ['*']\nmode = 'search'";
    let (toolgate, upstream) = expenses::start(&config).await;
    let (member, flag) = (toolgate.member(), json!({ "id": 1, "reason": "twice" }));
    let find = member.toolset("find");

    assert_eq!(member.tool_names().await, [GET, "expenses_listExpenses", "expenses_summarizeSpending"]);
    let tool = member.tool(GET).await;
    assert_eq!((&tool["title"], &tool["inputSchema"]["required"]), (&json!("Safe"), &json!(["id"])));
    assert!(tool["description"].as_str().unwrap().starts_with("Zebra. Shows"));
    assert_eq!(find.call("search_tools", json!({ "query": "zebra flag" })).await.json()["matches"], 3);
    assert_eq!(find.call("describe_tool", json!({ "name": GET })).await.json(), tool);

    let missing = member.call("expenses_none", json!({})).await.0.to_string().replace("expenses_none", FLAG);
    assert_eq!(member.call(FLAG, flag.clone()).await.0.to_string(), missing);
    assert_eq!(
        find.call("call_tool", json!({ "name": FLAG, "arguments": flag })).await.0.to_string(),
        missing
    );
    assert_eq!(find.call("describe_tool", json!({ "name": FLAG })).await.0.to_string(), missing);
    assert!(upstream.received().is_empty());
    get(&member, 1).await.text();

    assert!(toolgate.user("unlucky", &["member"]).tools().await.is_empty());
    assert!(decisions(&toolgate).pop().unwrap()[0]["reason"].as_str().unwrap().contains("no list"));
}

#[tokio::test]
async fn a_listening_client_is_told_when_a_hook_changes_its_list() {
    let (toolgate, _upstream) = expenses::start("").await;
    let mut stream = toolgate.member().listen(json!({ "toolsListChanged": true })).await;

    let script = "exports.onEvent = () => ({ tools: [] })";
    let hide = json!({ "name": "Hide", "on": "list_tools", "tools": [GET], "script": script });
    toolgate.admin().post("/api/hooks", hide).await.ok();

    assert_eq!(stream.next().await["method"], "notifications/tools/list_changed");
    assert_eq!(toolgate.member().tools().await.len(), 6);
}

#[tokio::test]
async fn a_hook_on_a_resource_judges_its_prompts_too() {
    let server = McpServer::start(MODERN, |asked| match asked.method() {
        "prompts/list" => asked.result(json!({ "prompts": [{ "name": "plan" }] })),
        _ => None,
    });
    let body =
        "return { verdict: 'deny', reason: `${event.tool} of ${event.resource} on ${event.args.topic}` }";
    let config = server.config("up") + &hook("Prompts", &format!("{PATIENT}\nresources = ['up']"), body);
    let toolgate = Toolgate::start(&config).await;

    let params = json!({ "name": "up_plan", "arguments": { "topic": "pay" } });
    let error = toolgate.member().error("prompts/get", params).await;

    assert!(error.to_string().contains("null of up on pay"), "{error}");
    assert!(server.received("prompts/get").is_empty());
}

#[tokio::test]
async fn a_hook_saved_through_the_api_is_checked_and_holds_for_the_next_call() {
    let (toolgate, _upstream) = expenses::start("").await;
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let script = |verdict: &str| format!("exports.onEvent = () => ({{ verdict: '{verdict}' }})");
    let gate = |script: &str| json!({ "name": "Gate", "tools": [GET], "script": script, "timeoutMs": 30000 });

    assert!(admin.post("/api/hooks", gate("\nlet = = 1")).await.problem(400).contains("line 2"));
    admin.post("/api/hooks", gate(&"(".repeat(100_000))).await.problem(400);
    admin.post("/api/hooks", json!({ "name": "Gate", "tools": [GET], "file": "hook.js" })).await.problem(400);
    let path = format!("/api/hooks/{}", admin.post("/api/hooks", gate(&script("deny"))).await.id());
    get(&member, 1).await.failure("denied");

    admin.put(&path, json!({ "script": "}" })).await.problem(400);
    admin.put(&path, json!({ "script": script("allow") })).await.ok();
    get(&member, 1).await.text();

    let plain = toolgate.api(&toolgate.token_with("plain", &["member"], &["--api"]));
    plain.post("/api/hooks/test", json!({ "hook": gate(&script("allow")) })).await.problem(403);
    assert!(
        plain.get("/api/hook-types").await.ok()["declarations"].as_str().unwrap().contains("CallToolEvent")
    );
}

#[tokio::test]
async fn a_script_may_be_a_file_whose_syntax_check_reads() {
    let upstream = Upstream::start();
    let keys = format!("[[hooks]]\nname = 'Filed'\ntools = ['*']\n{PATIENT}\nfile = 'hook.js'");
    let setup = expenses::setup(&expenses::config(&upstream, &keys)).file("hook.js", "exports.onEvent = (");

    let checked = setup.run(&["check"]);
    assert!(!checked.success && checked.stderr.contains("\"Filed\""), "{checked:?}");
    assert!(checked.stderr.contains("SyntaxError"), "{checked:?}");

    setup
        .write("hook.js", "\u{feff}exports.onEvent = () =>\r\n({ verdict: 'deny', reason: `${1 + 1}` })\r\n");
    assert_eq!(get(&setup.start().await.member(), 1).await.error("denied"), "2");
}

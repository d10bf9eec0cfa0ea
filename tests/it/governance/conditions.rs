//! What a condition can read, and what is said about it when it is saved.

use serde_json::{Value, json};

use super::expense;
use crate::support::{Answer, Api, Mcp, Upstream, expenses};

fn denying(when: &str) -> Value {
    json!({ "name": "Trial", "tools": ["expenses_createExpense"], "when": when, "action": "deny" })
}

/// Whether the condition is true of a call with these headers, or None if it cannot be evaluated.
async fn holds(admin: &Api, client: &Mcp, when: &str, headers: &[(&str, &str)]) -> Option<bool> {
    let id = admin.post("/api/policies", denying(when)).await.id();
    let call =
        client.request("tools/call", json!({ "name": "expenses_createExpense", "arguments": expense(12.5) }));
    let answer =
        Answer::of(headers.iter().fold(call, |call, (name, value)| call.header(*name, *value))).await;
    admin.delete(&format!("/api/policies/{id}")).await.ok();
    Some(answer.text.contains("denied")).filter(|_| !answer.text.contains("could not be evaluated"))
}

#[tokio::test]
async fn a_condition_reads_the_caller_the_tool_the_request_and_the_time() {
    let (toolgate, _upstream) = expenses::start("labels = ['pii']").await;
    let (admin, clerk) = (toolgate.admin(), toolgate.user("clerk", &["member", "finance"]));
    let true_of_the_call = [
        "args.amount > 12 && args['team'] == 'sales' && !has(args.note) && args.merchant.lowerAscii().matches('^ta')",
        "user == 'clerk' && user.name == 'clerk' && user.id != '' && 'finance' in user.roles && user.roles.exists(role, role == 'member')",
        "[{'name': 'x'}].all(user, user.name == 'x') && [args.team].all(team, team == args.team)",
        "tenant == 'default' && client == '' && client.name == 'tests' && agent == '' && size(claims) == 0",
        "tool == 'expenses_createExpense' && tool.method == 'POST' && !tool.read_only && tool.resource == 'expenses' && 'pii' in tool.labels",
        "request.ip == '127.0.0.1' && cidr('127.0.0.0/8').containsIP(request.ip) && !cidr('10.0.0.0/8').containsIP(request.ip)",
        &format!("{}1 > 0 && {}true", "1 + ".repeat(21), "user != '' && ".repeat(100)),
        "now > timestamp('2026-01-01T00:00:00Z') && now.getHours('Europe/Berlin') < 24 && request.via == 'mcp'",
    ];

    for when in true_of_the_call {
        assert_eq!(holds(&admin, &clerk, when, &[]).await, Some(true), "{when}");
        assert_eq!(holds(&admin, &clerk, &format!("!({when})"), &[]).await, Some(false), "{when}");
    }
    assert_eq!(holds(&admin, &clerk, "request.country == 'DE'", &[("cf-ipcountry", "FR")]).await, None);
}

/// A MaxMind database in which every address below 128.0.0.0 is in Germany.
fn country_database() -> Vec<u8> {
    let text = |text: &str| [&[0x40 | text.len() as u8], text.as_bytes()].concat();
    let numbers = [
        ("binary_format_major_version", 0xa1, 2),
        ("binary_format_minor_version", 0xa1, 0),
        ("ip_version", 0xa1, 4),
        ("record_size", 0xa1, 24),
        ("node_count", 0xc1, 1),
    ];
    let parts: [&[u8]; 15] = [
        &[0, 0, 17, 0, 0, 1],
        &[0; 16],
        &[0xe1],
        &text("country"),
        &[0xe1],
        &text("iso_code"),
        &text("DE"),
        b"\xab\xcd\xefMaxMind.com\xe9",
        &numbers.map(|(name, kind, value)| [text(name), vec![kind, value]].concat()).concat(),
        &[text("build_epoch"), vec![0x01, 0x02, 1]].concat(),
        &text("database_type"),
        &text("Test-Country"),
        &[text("description"), vec![0xe0]].concat(),
        &text("languages"),
        &[0x00, 0x04],
    ];
    parts.concat()
}

#[tokio::test]
async fn the_country_comes_from_a_trusted_proxy_or_else_a_maxmind_file() {
    for (proxy, with_header) in [("127.0.0.1", "FR"), ("10.0.0.1", "DE")] {
        let upstream = Upstream::start();
        let settings = format!(
            "geoip_file = 'countries.mmdb'\ncountry_header = 'CF-IPCountry'\ntrusted_proxies = ['{proxy}']\n"
        );
        let toolgate = expenses::setup(&(settings + &expenses::config(&upstream, "")))
            .file("countries.mmdb", country_database())
            .start()
            .await;
        let (admin, member) = (toolgate.admin(), toolgate.member());

        assert_eq!(holds(&admin, &member, "request.country == 'DE'", &[]).await, Some(true));
        let from_header = format!("request.country == '{with_header}'");
        assert_eq!(holds(&admin, &member, &from_header, &[("cf-ipcountry", "fr")]).await, Some(true));
    }
}

#[tokio::test]
async fn a_condition_that_could_never_work_is_refused_when_it_is_saved() {
    let (toolgate, _upstream) = expenses::start("").await;
    let admin = toolgate.admin();
    let cases = [
        ("args.amount >".to_owned(), "Syntax error"),
        ("amount > 5".into(), "There is no `amount`"),
        ("false && 'x' in user.rolez".into(), "There is no `user.rolez`"),
        ("args.note.include('x')".into(), "There is no function `include`"),
        ("user.name".into(), "true or false"),
        ("now > 5".into(), "not usable"),
        ("cidr('10.0.0.0/99').containsIP(request.ip)".into(), "not usable"),
        (format!("{}1 > 0", "1+".repeat(40)), "more than 32 deep"),
        (format!("{}1 > 0", "1+".repeat(2000)), "not usable"),
        (format!("{}true{}", "(".repeat(1000), ")".repeat(1000)), "not usable"),
        (format!("args{} > 0", ".f(1,2)".repeat(500)), "not usable"),
    ];

    for (when, expected) in cases {
        let answer = admin.post("/api/policies", denying(&when)).await;
        assert!(
            answer.body["field"] == "when" && answer.text.contains(expected),
            "{when:.40}: {:.300}",
            answer.text
        );
    }
    let misplaced = json!({ "name": "x", "tools": ["*"], "action": "deny", "limit": 5 });
    assert_eq!(admin.post("/api/policies", misplaced).await.body["field"], "limit");
}

#[tokio::test]
async fn saving_warns_of_an_argument_that_is_missing_or_optional() {
    let (toolgate, _upstream) = expenses::start("").await;
    let admin = toolgate.admin();
    let policy = format!("/api/policies/{}", admin.post("/api/policies", denying("true")).await.id());
    let warnings =
        async |when: &str| admin.put(&policy, json!({ "when": when })).await.ok()["warnings"].to_string();

    assert!(
        warnings("args.amont > 5").await.contains("`amont` is not an argument of expenses_createExpense")
    );
    assert!(warnings("has(args.amont) && args.amont > 5").await.contains("`amont` is not an argument"));
    assert!(warnings("request.country == 'DE'").await.contains("geoip_file"));
    assert!(warnings("args.note ==  'x'").await.contains("`note` is optional"));
    assert_eq!(warnings("has(args.note) && args.note == 'x' || args.amount > 5").await, "null");
}

use serde_json::{Value, json};

use super::{get_expense, start};
use crate::support::{Answer, Setup, Toolgate, http_client};

const TOKEN: &str = "a-token-for-prometheus";

#[tokio::test]
async fn metrics_are_for_instance_admins_and_their_own_token() {
    let toolgate = Toolgate::start(&format!("metrics.token = '{TOKEN}'")).await;
    let outsider = toolgate.token_with("boss", &["admin"], &["--api", "--tenant", "acme"]);
    let for_mcp = toolgate.token("admin", &["admin"]);

    for (token, status) in [("", 401), ("wrong", 401), (&for_mcp, 401), (&outsider, 403), (TOKEN, 200)] {
        assert_eq!(toolgate.api(token).get("/metrics").await.status, status, "{token}");
    }
    assert_eq!(toolgate.admin().get("/metrics").await.status, 200);
    toolgate.api(TOKEN).get("/api/me").await.problem(401);
}

#[tokio::test]
async fn calls_are_counted_once_and_callers_make_up_no_label() {
    let (toolgate, _upstream) = start("metrics.public = true").await;
    let member = toolgate.member();
    get_expense(&member, 1).await;
    get_expense(&member, 2).await;
    member.call("expenses_deleteExpense", json!({ "id": 1 })).await.text();
    for name in ["invented", "imagined"] {
        member.call(name, json!({})).await.failure("not_found");
    }

    let text = Answer::of(http_client().get(format!("{}/metrics", toolgate.url)).header("host", "10.0.0.5"))
        .await
        .text;
    let mut calls: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("toolgate_calls_total")).collect();
    calls.sort_unstable();
    assert_eq!(
        calls,
        [
            r#"{resource="",tool="",outcome="not_found"} 2"#,
            r#"{resource="expenses",tool="expenses_deleteExpense",outcome="ok"} 1"#,
            r#"{resource="expenses",tool="expenses_getExpense",outcome="ok"} 2"#,
        ]
    );
    for line in [
        r#"toolgate_call_duration_seconds_count{resource="expenses"} 3"#,
        "toolgate_call_overhead_seconds_count 3",
        "toolgate_requests_in_progress 0",
        "toolgate_tools 7",
    ] {
        assert!(text.lines().any(|found| found == line), "{line} is not in:\n{text}");
    }
}

#[tokio::test]
async fn in_json_every_line_of_the_log_is_an_object_even_the_last_error() {
    let toolgate = Setup::new("").env("TOOLGATE_LOG_FORMAT", "json").start().await;
    let second = toolgate.run(&["serve", "--listen", "127.0.0.1:0"]);

    let log = toolgate.log() + &second.stderr;
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    assert!(lines.iter().all(|line| line["timestamp"].is_string() && line["message"].is_string()));
    assert!(log.contains("To create the first admin"));
    assert_eq!(lines.last().unwrap()["level"], "ERROR");
}

use std::process::{Command, Stdio};
use std::sync::Arc;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{get_expense, start};
use crate::support::{Mcp, PATIENCE, Reply, Setup, Upstream, eventually};

const KEY: &[u8] = b"twenty-four bytes or more";

/// Makes `webhook` accept Activities, and returns where the calls among them gather.
fn accept(webhook: &Upstream) -> Arc<Mutex<Vec<Value>>> {
    let calls = Arc::<Mutex<Vec<Value>>>::default();
    let gathered = calls.clone();
    webhook.answer(move |request| {
        let activities = request.text().lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        gathered.lock().extend(activities.filter(|activity| activity["kind"] == "call"));
        Reply::empty(204)
    });
    calls
}

#[tokio::test]
async fn the_stream_resumes_after_an_outage_and_a_crash() {
    let webhook = Upstream::answering(|_| Reply::empty(503));
    let secret = BASE64_STANDARD.encode(KEY);
    let settings = format!(
        "[activity_stream]\nurl = '{}/t0ken'\nsecret = 'whsec_{secret}'\nheaders.X-Team = 'ops'",
        webhook.url
    );
    let (mut toolgate, _upstream) = start(&settings).await;
    let member = toolgate.member();
    get_expense(&member, 1).await;
    toolgate.wait_for_log("the webhook answered 503").await;
    toolgate.restart().await;
    get_expense(&toolgate.mcp(&member.token), 2).await;

    let calls = accept(&webhook);
    eventually("both arrive", async || (calls.lock().len() == 2).then_some(())).await;
    assert!(toolgate.stop().await);
    toolgate.start_again().await;
    get_expense(&toolgate.mcp(&member.token), 3).await;
    assert!(toolgate.stop().await);

    assert_eq!(*calls.lock(), toolgate.calls());
    let last = webhook.last();
    let [id, time, signature] =
        ["webhook-id", "webhook-timestamp", "webhook-signature"].map(|name| last.header(name).unwrap());
    let expected = hmac::sign(
        &hmac::Key::new(hmac::HMAC_SHA256, KEY),
        format!("{id}.{time}.{}", last.text()).as_bytes(),
    );
    assert_eq!(
        (signature, last.header("x-team")),
        (&*format!("v1,{}", BASE64_STANDARD.encode(expected)), Some("ops"))
    );
    assert!(!toolgate.log().contains("t0ken"));
}

#[tokio::test]
async fn a_call_in_progress_holds_up_no_other_and_is_sent_when_it_has_an_outcome() {
    let webhook = Upstream::start();
    let calls = accept(&webhook);
    let (mut toolgate, upstream) = start(&format!("activity_stream.url = '{}'", webhook.url)).await;
    upstream.answer(|request| Reply::json(json!({})).after(PATIENCE * u32::from(request.method == "DELETE")));
    let member = toolgate.member();
    tokio::spawn(
        member
            .request("tools/call", json!({ "name": "expenses_deleteExpense", "arguments": { "id": 1 } }))
            .send(),
    );
    eventually("it is forwarded", async || upstream.received().pop()).await;

    get_expense(&member, 2).await;
    assert_eq!(
        eventually("the later call arrives", async || calls.lock().first().cloned()).await["outcome"],
        "ok"
    );
    toolgate.restart().await;

    let is_cut_off = |call: &&Value| call["outcome"] == "unknown";
    let cut_off =
        eventually("the first arrives", async || calls.lock().iter().find(is_cut_off).cloned()).await;
    assert_eq!(cut_off["tool"], "expenses_deleteExpense");
}

#[tokio::test]
async fn activities_go_to_standard_output_as_the_command_prints_them() {
    let (toolgate, _upstream) = start("activity_stream.stdout = true").await;
    get_expense(&toolgate.member(), 1).await;

    toolgate.wait_for_log(&toolgate.output(&["activities", "--kind", "call"])).await;
}

#[tokio::test]
async fn a_reader_of_standard_output_that_has_stalled_does_not_keep_the_server_from_ending() {
    let setup = Setup::new("activity_stream.stdout = true");
    let token = setup.token("ann", &["member"]);
    let mut command = tokio::process::Command::from(setup.command(&["serve", "--listen", "127.0.0.1:0"]));
    let mut server =
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let url = loop {
        if let Some((_, url)) = log.next_line().await.unwrap().unwrap().split_once("The MCP endpoint is ") {
            break url.to_owned();
        }
    };
    // More than a pipe holds.
    for _ in 0..4 {
        Mcp::new(&url, &token).call("none", json!({ "text": "x".repeat(60_000) })).await.failure("not_found");
    }

    assert!(Command::new("kill").arg(server.id().unwrap().to_string()).status().unwrap().success());

    assert!(eventually("the server ends", async || server.try_wait().unwrap()).await.success());
}

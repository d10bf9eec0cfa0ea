//! What ends after minutes or days. Its time is set back: in the database, or with the server's own key.

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use toolgate::store::{DataDir, Store};
use toolgate::time::Timestamp;

use super::setups::*;
use super::*;
use crate::runs::Run;
use crate::support::mcp_server::McpServer;
use crate::support::{MODERN, Say};

const DAY_MINUTES: usize = 24 * 60;
/// What is this many minutes short of its limit does not reach it during a test.
const MARGIN: usize = 5;

fn set_back(time: &mut Value, minutes: usize) {
    let earlier =
        time.as_str().unwrap().parse::<Timestamp>().unwrap().0 - Duration::from_mins(minutes as u64);
    *time = json!(Timestamp(earlier));
}

/// Makes every request older, and waits until the server has done what is then due.
async fn age_requests(toolgate: &mut Toolgate, minutes: usize) {
    toolgate.kill();
    let earlier = |field: &str| {
        format!("'$.{field}', strftime('%Y-%m-%dT%H:%M:%fZ', request ->> '{field}', '-{minutes} minutes')")
    };
    let update = format!(
        "UPDATE approvals SET due_at = due_at - {minutes} * 60000000, request = json_set(request, {}, {})",
        earlier("created_at"),
        earlier("updated_at")
    );
    database(toolgate, "toolgate").execute(&update, []).unwrap();
    toolgate.restart_elsewhere().await;
    let due = "SELECT count(*) FROM approvals WHERE due_at <= (unixepoch() + 1) * 1000000";
    eventually("nothing is due", async || (number(toolgate, due) == 0).then_some(())).await;
}

fn store(setup: &Setup) -> Store {
    Store::open(&DataDir::open(setup.path("data")).unwrap()).unwrap()
}

fn user_id(setup: &Setup, name: &str) -> String {
    let query = "SELECT id FROM users WHERE name = ?";
    database(setup, "toolgate").query_row(query, [name], |row| row.get(0)).unwrap()
}

#[tokio::test]
pub async fn an_ended_request_goes_with_its_arguments() {
    let upstream = Upstream::start();
    let mut toolgate = holding(&upstream.url, "").start().await;
    let (admin, path) = (toolgate.admin(), hold(&toolgate.member(), 1).await);
    admin.post(&format!("{path}/reject"), json!({})).await.ok();
    let minutes = limit("An ended request, with its arguments") * DAY_MINUTES;

    for (minutes, status, contents) in [(minutes - MARGIN, 200, 1), (MARGIN, 404, 0)] {
        age_requests(&mut toolgate, minutes).await;
        assert_eq!(toolgate.api(&admin.token).get(&path).await.status, status);
        assert_eq!(
            number(&toolgate, "SELECT count(*) FROM approval_contents WHERE part = 'subject'"),
            contents
        );
    }
}

#[tokio::test]
pub async fn a_question_that_nobody_answers_expires() {
    let (mut toolgate, model) = models::start("allow_clarification = true", "").await;
    let admin = toolgate.admin();
    model.script([Say::call("request_clarification", json!({ "question": "Which?" })), Say::text("Done.")]);
    Run::start(&admin, "think", json!({})).await.reaches("WaitingForClarification").await;
    let path = format!("/api/approvals/{}", admin.items("/api/approvals").await[0]["id"].as_str().unwrap());
    let minutes = limit("Time to confirm or answer") * DAY_MINUTES;

    for (minutes, state) in [(minutes - MARGIN, "pending"), (MARGIN, "expired")] {
        age_requests(&mut toolgate, minutes).await;
        assert_eq!(toolgate.api(&admin.token).get(&path).await.ok()["state"], state);
    }
}

#[tokio::test]
pub async fn a_notice_is_dropped_after_its_last_attempt() {
    let (slack, attempts) = (Upstream::answering(|_| Reply::empty(503)), limit("Attempts at a notice"));
    let mut toolgate = holding(&slack.url, &format!("slack_url = '{}'", slack.url)).start().await;
    hold(&toolgate.member(), 1).await;

    for (failures, left) in [(attempts - 2, 1), (attempts - 1, 0)] {
        toolgate.kill();
        let (sent, update) =
            (slack.received().len(), format!("UPDATE outbox SET due_at = 0, failures = {failures}"));
        database(&toolgate, "toolgate").execute(&update, []).unwrap();
        toolgate.restart_elsewhere().await;

        let due = "SELECT count(*) FROM outbox WHERE due_at = 0";
        eventually("it is tried", async || (number(&toolgate, due) == 0).then_some(())).await;
        assert!(slack.received().len() > sent);
        assert_eq!(number(&toolgate, "SELECT count(*) FROM outbox"), left);
    }
}

#[tokio::test]
pub async fn old_totals_go_when_a_call_is_counted() {
    let setup = Setup::new("");
    let (token, kept) = (setup.token("ada", &["member"]), figures("The overview's totals"));
    let activities = database(&setup, "activities");
    for (period, seconds) in [(60, kept[0] * 3600), (3600, kept[1] * 86_400), (86_400, kept[2] * 86_400)] {
        for (tenant, age) in [("kept", seconds - MARGIN * 60), ("old", seconds + period)] {
            let start = format!("(unixepoch() - {age}) / {period} * {period}");
            activities
                .execute(&format!("INSERT INTO call_totals VALUES ({period}, {start}, ?, '{{}}')"), [tenant])
                .unwrap();
        }
    }
    let rows_of = |tenant: &str| -> i64 {
        activities
            .query_row("SELECT count(*) FROM call_totals WHERE tenant = ?", [tenant], |row| row.get(0))
            .unwrap()
    };

    let toolgate = setup.start().await;
    toolgate.mcp(&token).call("none", json!({})).await;

    eventually("the call is counted", async || (rows_of("default") > 0).then_some(())).await;
    assert_eq!([rows_of("kept"), rows_of("old")], [3, 0]);
}

#[tokio::test]
pub async fn a_step_up_link_goes_out_of_date() {
    let upstream = Upstream::start();
    let toolgate = stepping_up(&upstream.url).start().await;
    let ada = toolgate.person("ada", &["member"]).await;
    let failure =
        toolgate.user("ada", &[]).call("api_get", json!({ "id": "1" })).await.failure("step_up_required");
    let (payload, _) = failure["url"].as_str().unwrap().rsplit('/').next().unwrap().split_once('.').unwrap();
    let mut challenge: Value =
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(payload).unwrap()).unwrap();
    let key = store(&toolgate).sealer().signing_key("step-up");

    for (minutes, status) in [(limit("A step-up link") - MARGIN, 200), (MARGIN, 403)] {
        set_back(&mut challenge["asked_at"], minutes);
        let payload = BASE64_URL_SAFE_NO_PAD.encode(challenge.to_string());
        let signed = json!([payload, "default", user_id(&toolgate, "ada")]).to_string();
        let signature = BASE64_URL_SAFE_NO_PAD.encode(hmac::sign(&key, signed.as_bytes()));
        assert_eq!(ada.get(&format!("/step-up/{payload}.{signature}")).await.status, status);
    }
}

#[tokio::test]
pub async fn a_request_state_goes_out_of_date() {
    let server = McpServer::start(MODERN, |asked| {
        let is_first = asked.method() == "tools/call" && asked.params()["requestState"].is_null();
        asked
            .result(json!({ "resultType": "input_required", "requestState": "its own" }))
            .filter(|_| is_first)
    });
    let toolgate = Toolgate::start(&server.config("up")).await;
    let (member, store) = (toolgate.member(), store(&toolgate));
    member.wait_for_tool("up_work").await;
    let asked = member.result("tools/call", json!({ "name": "up_work" })).await;
    let context = json!(["request state", "default", user_id(&toolgate, "member"), "tools/call", "up_work"])
        .to_string();
    let sealed = BASE64_URL_SAFE_NO_PAD.decode(asked["requestState"].as_str().unwrap()).unwrap();
    let mut state: Value =
        serde_json::from_slice(&store.sealer().unseal(&context, &sealed).unwrap()).unwrap();

    for (minutes, answer) in [(limit("A `requestState`") * 60 - MARGIN, "done"), (MARGIN, "has expired")] {
        set_back(&mut state[0], minutes);
        let sealed = store.sealer().seal(&context, state.to_string().as_bytes()).unwrap();
        let call = json!({ "name": "up_work", "requestState": BASE64_URL_SAFE_NO_PAD.encode(sealed) });
        let text = Answer::of(member.request("tools/call", call)).await.text;
        assert!(text.contains(answer), "{text}");
    }
}

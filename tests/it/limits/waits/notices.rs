//! What Toolgate sends by itself, to receivers that do not answer or do not act.

use std::sync::Arc;

use parking_lot::Mutex;

use super::*;

#[tokio::main(flavor = "current_thread")]
pub async fn the_stream_tries_again_less_and_less_often() {
    let (row, arrivals) = ("Waiting for the stream's webhook", Arc::new(Mutex::new(Vec::new())));
    let noted = arrivals.clone();
    let webhook = Upstream::answering(move |_| {
        let mut arrivals = noted.lock();
        arrivals.push(Instant::now());
        Reply::empty(503).after(if arrivals.len() == 1 { NEVER } else { Duration::ZERO })
    });
    let setup = Setup::new(&format!("activity_stream.url = '{}'", webhook.url));
    setup.token("ada", &[]);

    let _toolgate = lasting(row, limit(row) + 1, async {
        let toolgate = setup.start().await;
        until(async || arrivals.lock().len() >= 2).await;
        toolgate
    })
    .await;

    let times = eventually("it tries twice more", async || arrivals.lock().get(..4).map(<[_]>::to_vec)).await;
    assert!(times[2] - times[1] >= seconds(2) && times[3] - times[2] >= seconds(4), "{times:?}");
}

#[tokio::main(flavor = "current_thread")]
pub async fn so_many_go_at_once_for_so_long() {
    let (row, slack) = ("Attempts at a notice", Upstream::answering(|_| Reply::empty(503)));
    let [_, each, at_once] = figures(row)[..] else { panic!("{row} has three figures") };
    let mut toolgate = holding(&slack.url, &format!("slack_url = '{}'", slack.url)).start().await;
    let member = toolgate.member();
    for id in 0..=at_once {
        hold(&member, id).await;
    }
    toolgate.kill();
    database(&toolgate, "toolgate").execute("UPDATE outbox SET due_at = 0, failures = 5", []).unwrap();
    let (earlier, noted) = (toolgate.log().len(), Arc::new(Mutex::new(Vec::new())));
    let (sent, started) = (noted.clone(), Instant::now());
    slack.answer(move |_| {
        noted.lock().push(Instant::now());
        Reply::empty(204).after(NEVER)
    });

    lasting(row, each, async {
        toolgate.restart_elsewhere().await;
        until(async || toolgate.log()[earlier..].contains("there was no answer")).await;
    })
    .await;

    let sent =
        eventually("the last is sent", async || Some(sent.lock().clone()).filter(|all| all.len() > at_once))
            .await;
    assert!(sent[at_once - 1] - sent[0] < seconds(each), "the others did not go at once");
    assert!(sent[at_once] - started >= seconds(each), "the last did not wait for a place");
}

#[tokio::main(flavor = "current_thread")]
pub async fn reminders_end() {
    let (slack, most) = (Upstream::start(), figures("Approvers mailed for one step, and its reminders")[1]);
    let toolgate =
        holding(&slack.url, &format!("slack_url = '{}'\nremind_seconds = 1", slack.url)).start().await;

    hold(&toolgate.member(), 1).await;

    let is_quiet =
        "SELECT due_at > (unixepoch() + 60) * 1000000 AND NOT EXISTS (SELECT * FROM outbox) FROM approvals";
    eventually("only its timeout is left", async || (number(&toolgate, is_quiet) == 1).then_some(())).await;
    assert_eq!(slack.received().iter().filter(|notice| notice.text().contains("Reminder")).count(), most);
}

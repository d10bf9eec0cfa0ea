//! Kills the server at random points of concurrent runs, in front of a bank that counts.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::join_all;
use reqwest::Method;
use tokio::sync::watch;

use super::*;

const SEED: u64 = 6;
const KILLS: usize = 200;
const STARTS_PER_LIFE: usize = 2;
/// A life ends soon after the bank has had this many calls in it, at the most.
const MAX_CALLS_PER_LIFE: usize = 14;

/// A workflow whose every call has the tag `<input.run>.<its name>`.
struct Shape {
    name: &'static str,
    config: String,
    /// The name of each call, and those of the calls that must have finished before it.
    calls: &'static [(&'static str, &'static [&'static str])],
}

fn shapes() -> Vec<Shape> {
    let step = |keys: &str, made: &[&str]| {
        let tagged: Vec<String> =
            made.iter().map(|call| call.replacen(' ', " {{ input.run }}.", 1)).collect();
        format!("{keys}\n{}", calls(&tagged.iter().map(String::as_str).collect::<Vec<_>>()))
    };
    let shape =
        |name, steps: &[(&str, &str)], calls| Shape { name, config: workflow(name, "", steps), calls };
    vec![
        shape(
            "line",
            &[
                ("a", &step("", &["read a"])),
                ("b", &step("", &["read b", "pay c"])),
                ("d", &step("", &["read d"])),
            ],
            &[("a", &[]), ("b", &["a"]), ("c", &["b"]), ("d", &["c"])],
        ),
        shape(
            "graph",
            &[
                ("a", &step("", &["read a"])),
                ("each", &step("for_each = '[0, 1]'\nconcurrency = 2", &["pay b{{ item }}"])),
                ("beside", &step("needs = ['a']", &["pay c", "read d"])),
                ("e", &step("needs = ['each', 'beside']", &["read e"])),
            ],
            &[
                ("a", &[]),
                ("b0", &["a"]),
                ("b1", &["a"]),
                ("c", &["a"]),
                ("d", &["c"]),
                ("e", &["b0", "b1", "d"]),
            ],
        ),
    ]
}

/// A start that is repeated, under its key, until it is acknowledged.
struct Order<'a> {
    shape: &'a Shape,
    id: Option<String>,
}

/// None if the server was killed before it answered.
async fn attempt(api: &Api, method: Method, path: &str, body: Option<Value>) -> Option<Value> {
    let request = body.iter().fold(api.request(method, path), |request, body| request.json(body));
    let response = request.send().await.ok()?;
    let (status, body) = (response.status(), response.json::<Value>().await.ok()?);
    assert!(status.is_success(), "{path}: {body}");
    Some(body)
}

async fn start_unacknowledged(api: &Api, orders: &mut [Order<'_>]) {
    let starts =
        orders.iter_mut().enumerate().filter(|(_, order)| order.id.is_none()).map(async |(at, order)| {
            let (workflow, run) = (order.shape.name, at.to_string());
            let body = json!({ "workflow": workflow, "inputs": { "run": run }, "clientRequestId": run });
            let started = attempt(api, Method::POST, "/api/runs", Some(body)).await;
            order.id = started.map(|run| run["id"].as_str().unwrap().to_owned());
        });
    join_all(starts).await;
}

/// The operator never has a call sent again, so any repeat is Toolgate's own.
async fn skip_unknown_calls(api: &Api) -> Option<()> {
    let waiting = attempt(api, Method::GET, "/api/runs?state=WaitingForOperator", None).await?;
    for run in waiting["items"].as_array().unwrap() {
        let path = format!("/api/runs/{}/resolve", run["id"].as_str().unwrap());
        for wait in run["waits"].as_array().unwrap() {
            attempt(api, Method::POST, &path, Some(json!({ "action": "skip", "key": wait["id"] }))).await?;
        }
    }
    Some(())
}

#[tokio::test]
async fn no_crash_loses_a_run_or_repeats_a_finished_call_or_a_payment() {
    let (shapes, mut random) = (shapes(), fastrand::Rng::with_seed(SEED));
    let mut office = Office::open(&shapes.iter().map(|shape| &*shape.config).collect::<String>()).await;
    let (arrivals, delays) = (Arc::new(watch::Sender::new(0)), parking_lot::Mutex::new(random.fork()));
    let mut arrived = arrivals.subscribe();
    office.bank.answer(move |request| {
        arrivals.send_modify(|count| *count += 1);
        echo(request).after(Duration::from_millis(delays.lock().u64(..4)))
    });

    let mut orders = Vec::new();
    for _ in 0..KILLS {
        orders.extend(
            [(); STARTS_PER_LIFE].map(|()| Order { shape: random.choice(&shapes).unwrap(), id: None }),
        );
        let api = office.toolgate.api(&office.ann.token);
        let last_call = *arrived.borrow() + random.usize(..=MAX_CALLS_PER_LIFE);
        let kill = async {
            let count = arrived.wait_for(|count| *count >= last_call);
            tokio::time::timeout(Duration::from_millis(250), count).await.ok();
            tokio::time::sleep(Duration::from_millis(random.u64(..8))).await;
            office.toolgate.kill();
        };
        tokio::join!(start_unacknowledged(&api, &mut orders), skip_unknown_calls(&api), kill);
        office.toolgate.restart().await;
    }

    let api = office.toolgate.api(&office.ann.token);
    start_unacknowledged(&api, &mut orders).await;
    eventually("every run has completed", async || {
        skip_unknown_calls(&api).await;
        let runs = api.items("/api/runs?limit=1000").await;
        assert_eq!(runs.len(), orders.len(), "a run was lost, or started twice");
        assert!(runs.iter().all(|run| run["state"] != "Failed"), "{runs:?}");
        runs.iter().all(|run| run["state"] == "Completed").then_some(())
    })
    .await;

    let (received, mut unknown, mut reread) = (office.bank.received(), 0, 0);
    let mut arrivals: HashMap<String, Vec<usize>> = HashMap::new();
    received.iter().enumerate().for_each(|(at, call)| arrivals.entry(tag_of(call)).or_default().push(at));
    for (number, order) in orders.iter().enumerate() {
        let timeline = Run { api: &api, id: order.id.clone().unwrap() }.timeline().await;
        let times = |name: &str| arrivals.get(&format!("{number}.{name}")).map_or(&[][..], Vec::as_slice);
        for (name, earlier) in order.shape.calls {
            let tag = format!("{number}.{name}");
            let call =
                timeline.iter().rfind(|entry| entry["input"]["tag"] == tag).expect("every call is made");
            let (sends, is_skipped) = (times(name).len(), call["state"] == "skipped");
            assert!(is_skipped || sends > 0 && call["output"]["tag"] == tag, "{tag} was not sent: {call}");
            assert!(call["name"] != "bank_pay" || sends <= 1, "the payment {tag} was sent {sends} times");
            for finished in earlier.iter().filter(|_| sends > 0) {
                assert!(times(finished).last() < times(name).first(), "{finished} was repeated after {tag}");
            }
            unknown += usize::from(is_skipped);
            reread += sends.saturating_sub(1);
        }
    }
    println!(
        "{} runs, {} calls, {unknown} unknown payments, {reread} reads cut off",
        orders.len(),
        received.len()
    );
    assert!(unknown >= KILLS / 20 && reread >= KILLS / 20, "too few kills hit a call: {unknown}, {reread}");
}

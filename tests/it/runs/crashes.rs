//! Kills the server at random points of concurrent runs, in front of a bank that counts.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::join_all;
use tokio::sync::watch;

use super::*;
use crate::support::{ModelServer, PATIENCE, Say, Wire};

const SEED: u64 = 6;
const KILLS: usize = 200;
/// Each has one run going at a time.
const CLERKS: usize = 3;
/// A life ends soon after the bank has had this many calls in it, at the most.
const MAX_CALLS_PER_LIFE: usize = 12;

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
    let shape = |name, steps: &[(&str, &str)], calls| Shape {
        name,
        config: workflow(name, "retries = 3\nbackoff_ms = 1", steps),
        calls,
    };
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
            "model",
            &[(
                "think",
                "kind = 'model'\nprompt = '{{ input.run }}'\ntools = [{ tool = 'bank_read' }, { tool = 'bank_pay' }]",
            )],
            &[("a", &[]), ("b", &[]), ("c", &["a", "b"])],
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

/// The tools and names of the calls that the model makes in each of its turns.
const TURNS: [&[(&str, &str)]; 3] = [&[("bank_read", "a"), ("bank_pay", "b")], &[("bank_pay", "c")], &[]];

struct Order<'a> {
    name: String,
    shape: &'a Shape,
    /// Once its start has been acknowledged.
    id: Option<String>,
}

impl Order<'_> {
    /// It can be dropped at any point, and called again. It never has a call sent again, so any repeat is Toolgate's own.
    async fn see_through(&mut self, api: &Api) {
        if self.id.is_none() {
            let (workflow, name) = (self.shape.name, &self.name);
            let start = json!({ "workflow": workflow, "inputs": { "run": name }, "clientRequestId": name });
            self.id = Some(api.post("/api/runs", start).await.id());
        }
        let run = Run { api, id: self.id.clone().unwrap() };
        eventually("the run completes", async || {
            let standing = run.get().await;
            assert_ne!(standing["state"], "Failed", "{standing}");
            for wait in
                standing["waits"].as_array().unwrap().iter().filter(|wait| wait["reason"] == "operator")
            {
                run.act("resolve", json!({ "action": "skip", "key": wait["id"] })).await.ok();
            }
            (standing["state"] == "Completed").then_some(())
        })
        .await;
    }
}

async fn keep_ordering<'a>(api: &Api, clerk: usize, orders: &mut Vec<Order<'a>>, shapes: &'a [Shape]) {
    loop {
        if let Some(latest) = orders.last_mut() {
            latest.see_through(api).await;
        }
        let shape = &shapes[(clerk + orders.len()) % shapes.len()];
        orders.push(Order { name: format!("{clerk}-{}", orders.len()), shape, id: None });
    }
}

#[tokio::test]
async fn no_crash_loses_a_run_or_repeats_a_finished_call_or_a_payment() {
    let (shapes, mut random) = (shapes(), fastrand::Rng::with_seed(SEED));
    let model = ModelServer::start(Wire::Anthropic);
    let mut office =
        Office::open(&shapes.iter().fold(model.config("main"), |all, shape| all + &shape.config)).await;
    let (arrivals, delays) = (Arc::new(watch::Sender::new(0)), parking_lot::Mutex::new(random.fork()));
    let mut arrived = arrivals.subscribe();
    // For each call that the model proposes, how many calls the bank had had by then.
    let proposals = Arc::new(parking_lot::Mutex::new(Vec::new()));
    let (noted, so_far) = (proposals.clone(), arrivals.subscribe());
    model.answer(move |asked| {
        TURNS[asked.turn()].iter().fold(Say::text("Going on."), |say, (tool, name)| {
            let tag = format!("{}.{name}", asked.prompt());
            noted.lock().push((tag.clone(), *so_far.borrow()));
            say.and_call(tool, json!({ "tag": tag }))
        })
    });
    office.bank.answer(move |request| {
        arrivals.send_modify(|count| *count += 1);
        echo(request).after(Duration::from_millis(delays.lock().u64(..4)))
    });

    let mut desks: [Vec<Order>; CLERKS] = Default::default();
    for _ in 0..KILLS {
        let api = office.toolgate.api(&office.ann.token);
        let last_call = *arrived.borrow() + random.usize(..=MAX_CALLS_PER_LIFE);
        let work =
            desks.iter_mut().enumerate().map(|(clerk, orders)| keep_ordering(&api, clerk, orders, &shapes));
        let life = async {
            tokio::time::timeout(PATIENCE, arrived.wait_for(|count| *count >= last_call))
                .await
                .unwrap()
                .unwrap();
            tokio::time::sleep(Duration::from_millis(random.u64(..8))).await;
        };
        tokio::select! {
            _ = join_all(work) => unreachable!(),
            () = life => {}
        }
        office.toolgate.restart_elsewhere().await;
    }

    let api = office.toolgate.api(&office.ann.token);
    join_all(desks.iter_mut().flat_map(|orders| orders.last_mut()).map(|order| order.see_through(&api)))
        .await;
    let (received, orders) = (office.bank.received(), Vec::from_iter(desks.iter().flatten()));
    let mut arrivals: HashMap<String, Vec<usize>> = HashMap::new();
    received.iter().enumerate().for_each(|(at, call)| arrivals.entry(tag_of(call)).or_default().push(at));
    for (tag, calls_before) in proposals.lock().iter() {
        let was_made = arrivals.get(tag).is_some_and(|times| times[0] < *calls_before);
        assert!(!was_made, "the model was asked again for the turn that had led to {tag}");
    }
    let (mut unknown, mut reread) = (0, 0);
    for order in &orders {
        let run = Run { api: &api, id: order.id.clone().unwrap() };
        assert_eq!(run.get().await["state"], "Completed");
        let timeline = run.timeline().await;
        let times =
            |name: &str| arrivals.get(&format!("{}.{name}", order.name)).map_or(&[][..], Vec::as_slice);
        for (name, earlier) in order.shape.calls {
            let tag = format!("{}.{name}", order.name);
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

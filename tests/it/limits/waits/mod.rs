//! Waits of up to a minute, in real time. They run side by side, so that the suite waits only once.

mod clients;
mod notices;
mod scripts;
mod signing_in;
mod upstreams;

use std::time::Instant;

use super::setups::*;
use super::*;
use crate::support::{PATIENCE, ToolResult};

#[test]
pub fn each_wait_lasts_as_long_as_the_page_says_and_then_ends() {
    // Short waits take turns, so that fewer servers start at once.
    let lanes: [&[fn()]; 10] = [
        &[upstreams::a_download_and_a_command_give_up],
        &[signing_in::metadata_is_sought_at_the_next_address],
        &[clients::one_that_does_not_read_is_hung_up_on],
        &[clients::a_repeated_call_stops_waiting_for_its_step_up],
        &[clients::a_stop_cuts_off_a_call, clients::a_change_gives_up_on_a_locked_database],
        &[signing_in::a_call_gives_up_on_its_token, upstreams::a_call_gives_up_on_connecting],
        &[
            signing_in::a_provider_and_an_issuer_are_given_up_on,
            signing_in::a_clients_document_is_given_up_on,
        ],
        &[notices::the_stream_tries_again_less_and_less_often],
        &[notices::so_many_go_at_once_for_so_long, notices::reminders_end],
        &[scripts::an_event_stops_waiting_for_a_process, scripts::a_step_that_never_ends_fails],
    ];
    std::thread::scope(|scope| {
        for lane in lanes {
            scope.spawn(move || lane.iter().for_each(|case| case()));
        }
    });
}

fn seconds(count: usize) -> Duration {
    Duration::from_secs(count as u64)
}

/// `wait` must take `limit` seconds. A busy machine can add much to them, but take nothing away.
async fn lasting<T>(what: &str, limit: usize, wait: impl Future<Output = T>) -> T {
    let started = Instant::now();
    let outcome = tokio::time::timeout(seconds(limit) + PATIENCE, wait).await;
    assert!(started.elapsed() >= seconds(limit), "{what}: it ended after {:?}", started.elapsed());
    outcome.unwrap_or_else(|_| panic!("{what}: it does not end"))
}

async fn lasts<T>(row: &str, wait: impl Future<Output = T>) -> T {
    lasting(row, limit(row), wait).await
}

/// Polls seldom, and leaves it to its caller to give up.
async fn until(mut is_over: impl AsyncFnMut() -> bool) {
    while !is_over().await {
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}

/// A call of `api_get`, by a client that does not give up first.
fn get(client: &Mcp) -> reqwest::RequestBuilder {
    client.request("tools/call", json!({ "name": "api_get", "arguments": { "id": "1" } })).timeout(NEVER)
}

async fn result(request: reqwest::RequestBuilder) -> ToolResult {
    let answer = Answer::of(request).await;
    let last = answer.text.lines().rev().find_map(|line| line.strip_prefix("data:"));
    ToolResult(serde_json::from_str::<Value>(last.unwrap_or(&answer.text)).unwrap()["result"].take())
}

//! Good input with a few bytes changed, from fixed seeds. It is taken or refused, and never crashes anything.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use fastrand::Rng;
use reqwest::header::HeaderValue;
use serde_json::{Value, json};

use crate::support::{Answer, Setup, expenses};

const PIECES: [&str; 16] = [
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "-",
    "%",
    "é",
    "{{",
    "${",
    "null",
    "1e999",
    "9223372036854775807",
];

/// Each mutant of `good`. `TOOLGATE_MUTANTS` multiplies their number, for a longer search.
fn mutants(good: impl AsRef<[u8]>, count: u64) -> impl Iterator<Item = Vec<u8>> {
    let factor = std::env::var("TOOLGATE_MUTANTS").map_or(1, |factor| factor.parse().unwrap());
    (0..count * factor).map(move |seed| {
        let (mut random, mut bytes) = (Rng::with_seed(seed), good.as_ref().to_vec());
        for _ in 0..random.u8(1..=3) {
            let start = random.usize(..=bytes.len());
            let end = bytes.len().min(start + random.usize(..4));
            let piece = match random.u8(..4) {
                0 => Vec::new(),
                1 => vec![random.u8(..)],
                _ => random.choice(PIECES).unwrap().into(),
            };
            bytes.splice(start..end, piece);
        }
        bytes
    })
}

#[tokio::test]
async fn a_mangled_message_gets_a_json_rpc_answer_and_a_mangled_header_no_server_error() {
    let upstream = crate::support::Upstream::start();
    let config = format!("trusted_proxies = ['127.0.0.1']\n{}", expenses::config(&upstream, ""));
    let toolgate = expenses::setup(&config).start().await;
    let member = toolgate.member().initialized(crate::support::LEGACY, json!({})).await;
    let call =
        || member.request("tools/call", json!({ "name": "expenses_getExpense", "arguments": { "id": 1 } }));

    for body in mutants(call().build().unwrap().body().unwrap().as_bytes().unwrap(), 150) {
        let answer = Answer::of(member.post().body(body.clone())).await;
        let is_sound = answer.status == 202 || answer.status < 500 && answer.body["jsonrpc"] == "2.0";
        assert!(is_sound, "{}: {answer:?}", body.escape_ascii());
    }
    let (client, request) =
        call().header("x-forwarded-for", "[::1]:80, 127.0.0.1").header("host", "localhost:80").build_split();
    let request = request.unwrap();
    for (name, good) in request.headers() {
        for value in mutants(good, 15).filter_map(|bytes| HeaderValue::from_bytes(&bytes).ok()) {
            let mut mangled = request.try_clone().unwrap();
            mangled.headers_mut().insert(name, value.clone());
            assert!(client.execute(mangled).await.unwrap().status().as_u16() < 500, "{name}: {value:?}");
        }
    }
}

#[tokio::test]
async fn a_mangled_cursor_gives_a_page_or_is_named_as_the_mistake() {
    let (toolgate, _upstream) = expenses::start("").await;
    let (admin, _member) = (toolgate.admin(), toolgate.member());

    for list in ["/api/tools", "/api/users", "/api/activities"] {
        let first: Value = admin.get(&format!("{list}?limit=1")).await.ok();
        for key in mutants(BASE64_URL_SAFE_NO_PAD.decode(first["nextCursor"].as_str().unwrap()).unwrap(), 30)
        {
            let answer = admin.get(&format!("{list}?cursor={}", BASE64_URL_SAFE_NO_PAD.encode(&key))).await;
            assert!(
                answer.status == 200 || answer.body["field"] == "cursor",
                "{}: {answer:?}",
                key.escape_ascii()
            );
        }
    }
}

#[test]
fn a_mangled_backup_is_refused() {
    let setup = Setup::new("");
    setup.token("ada", &["member"]);
    setup.output(&["backup", "b"]);
    let good = std::fs::read(setup.path("b")).unwrap();

    // No checksum covers the header, which holds the time.
    for backup in mutants(&good, 10).filter(|backup| backup[10..] != good[10..]) {
        setup.write("mangled", backup);
        let finished = setup.run(&["restore", "mangled", "--check"]);
        assert!(!finished.success && finished.stderr.contains("nothing was replaced"), "{finished:?}");
    }
}

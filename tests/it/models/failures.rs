//! Retries and fallbacks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::json;

use super::{LIST, Lab, assert_has, deltas};
use crate::support::{ModelServer, PATIENCE, Reply, Say, Wire};

#[tokio::test]
async fn a_rate_limit_is_waited_out_for_as_long_as_the_server_says() {
    let (lab, model) = Lab::with_model(Wire::Anthropic, "").await;
    let times = Arc::new(Mutex::new(Vec::new()));
    let seen = times.clone();
    model.answer(move |_| {
        seen.lock().push(Instant::now());
        if seen.lock().len() == 1 { Say::status(429).retry_after(2) } else { Say::text("Done.") }
    });

    assert_eq!(lab.answer().await, "Done.");

    let times = times.lock();
    assert!(times[1] - times[0] >= Duration::from_secs(2));
}

#[tokio::test]
async fn an_outage_and_a_broken_stream_are_retried_and_leave_no_trace_in_the_answer() {
    let overloaded =
        json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } });
    for wire in Wire::BOTH {
        let (lab, model) = Lab::with_model(wire, "").await;
        model.script([
            Say::text("Half an ans").breaks_off(),
            Say::events([overloaded.clone()]),
            Say::status(529).retry_after(0),
            Say::text("Whole."),
        ]);

        assert_eq!(lab.answer().await, "Whole.");
    }
}

#[tokio::test]
async fn what_waiting_cannot_mend_is_asked_once_and_the_reason_is_given() {
    let (lab, model) = Lab::with_model(Wire::OpenAi, "").await;
    let no_credit = json!({ "error": { "message": "Check your plan.", "code": "insufficient_quota" } });
    let from_gemini = json!([{ "error": { "code": 400, "message": "Unknown name." } }]);
    let cases = [
        (Say::status(400), "The model \"main\" answered 400: The script says no."),
        (Say::status(429).retry_after(3600), "It asks to wait 3600 s."),
        (
            Say::reply(Reply::empty(503).header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")),
            "It asks to wait",
        ),
        (Say::reply(Reply::json(no_credit).status(429)), "Check your plan."),
        (Say::reply(Reply::json(from_gemini).status(400)), "Unknown name."),
        (Say::reply(Reply::new("text/html", "<html>")), "check its `base_url`"),
        (deltas([], "content_filter"), "content filter"),
    ];
    for (earlier, (say, reason)) in cases.into_iter().enumerate() {
        model.script([say]);
        assert_has(&lab.failure().await, reason);
        assert_eq!(model.asked().len(), earlier + 1);
    }
}

#[tokio::test]
async fn a_silent_server_is_given_up_on_after_its_retries() {
    let (lab, model) = Lab::with_model(Wire::OpenAi, "timeout_seconds = 1\nmax_retries = 1").await;
    model.answer(|_| Say::text("Late.").after(PATIENCE));

    assert_has(&lab.failure().await, "no answer in time (its `timeout_seconds` is 1). It was asked 2 times.");
}

#[tokio::test]
async fn a_fallback_of_another_provider_takes_over_in_the_middle_of_a_conversation() {
    let (main, spare) = (ModelServer::start(Wire::OpenAi), ModelServer::start(Wire::Anthropic));
    let lab = Lab::start(&format!(
        "{}max_retries = 0\nfallback = \"spare\"{}",
        main.config("main"),
        spare.config("spare")
    ))
    .await;
    let call =
        json!({ "index": 0, "id": "functions.list:0", "function": { "name": LIST, "arguments": "{}" } });
    main.script([
        deltas([json!({ "reasoning_content": "Private.", "tool_calls": [call] })], "tool_calls"),
        Say::status(500),
    ]);

    assert_eq!(lab.answer().await, "Hello.");

    let asked = &spare.asked()[0];
    assert_eq!(asked.results(), [r#"{"ok":true}"#]);
    assert_eq!(
        asked.messages()[1]["content"],
        json!([{ "type": "tool_use", "id": "functions_list_0", "name": LIST, "input": {} }])
    );
}

#[tokio::test]
async fn a_fallback_gets_no_data_and_no_tool_that_it_is_not_cleared_for() {
    let (main, spare) = (ModelServer::start(Wire::OpenAi), ModelServer::start(Wire::OpenAi));
    let keys = "allowed_labels = [\"pii\"]\nmax_retries = 0\nfallback = \"spare\"";
    let config = format!(
        "labels = [\"pii\"]{}{keys}{}fallback = \"main\"",
        main.config("main"),
        spare.config("spare")
    );
    let lab = Lab::start(&config).await;

    main.script([Say::call(LIST, json!({})), Say::status(500)]);
    let reason = lab.failure().await;
    assert_has(&reason, "\"main\" answered 500");
    assert_has(&reason, "\"spare\" is not cleared for data labelled pii");
    assert!(spare.asked().is_empty());

    main.script([Say::status(500)]);
    lab.answer().await;
    assert!(main.asked()[2].tools().contains(&LIST.to_owned()));
    assert!(!spare.asked()[0].tools().contains(&LIST.to_owned()));
}

//! Both providers' formats, and the liberties that OpenAI-compatible servers take with theirs.

use serde_json::{Value, json};

use super::{GET, LIST, Lab, assert_has, deltas};
use crate::support::{Reply, Say, Wire};

impl Lab {
    /// What the API was asked, sorted, since calls of one turn run at once.
    fn targets(&self) -> Vec<String> {
        let mut targets: Vec<String> =
            self.api.received().into_iter().map(|request| request.target).collect();
        targets.sort();
        targets
    }
}

fn calls(pieces: impl IntoIterator<Item = Value>, reason: &str) -> Say {
    deltas(pieces.into_iter().map(|piece| json!({ "tool_calls": [piece] })), reason)
}

fn get(arguments: impl Into<Value>) -> Value {
    json!({ "name": GET, "arguments": arguments.into() })
}

#[tokio::test]
async fn a_streamed_turn_with_two_calls_goes_round_in_both_formats() {
    for wire in Wire::BOTH {
        let (lab, model) = Lab::with_model(wire, "").await;
        model.script([
            Say::text("Let me look.").and_call(GET, json!({ "id": 7 })).and_call(LIST, json!({})),
            Say::text("Zwölf Euro €."),
        ]);

        assert_eq!(lab.answer().await, "Zwölf Euro €.");

        assert_eq!(lab.targets(), ["/v1/expenses", "/v1/expenses/7"]);
        let second = &model.asked()[1];
        assert_eq!(second.results(), [r#"{"ok":true}"#; 2]);
        assert_eq!(second.texts("assistant"), ["Let me look."]);
    }
}

#[tokio::test]
async fn a_server_that_does_not_stream_is_understood() {
    let call = json!({ "id": "a", "type": "function", "function": get(r#"{"id":7}"#) });
    let openai = [json!({ "content": null, "tool_calls": [call] }), json!({ "content": "Done." })]
        .map(|message| json!({ "choices": [{ "message": message }] }));
    let anthropic = [
        json!({ "type": "tool_use", "id": "a", "name": GET, "input": { "id": 7 } }),
        json!({ "type": "text", "text": "Done." }),
    ]
    .map(|block| json!({ "type": "message", "content": [block], "stop_reason": "end_turn" }));
    for (wire, replies) in [(Wire::OpenAi, openai), (Wire::Anthropic, anthropic)] {
        let (lab, model) = Lab::with_model(wire, "").await;
        model.script(replies.map(|reply| Say::reply(Reply::json(reply))));

        assert_eq!(lab.answer().await, "Done.");
        assert_eq!(lab.targets(), ["/v1/expenses/7"]);
    }
}

#[tokio::test]
async fn calls_run_when_the_server_says_stop_and_never_when_they_were_cut_off() {
    let (lab, model) = Lab::with_model(Wire::OpenAi, "").await;
    model.script([
        calls([json!({ "index": 0, "id": "a", "function": get(r#"{"id":1}"#) })], "stop"),
        Say::text("Done."),
    ]);
    lab.answer().await;
    assert_eq!(lab.targets(), ["/v1/expenses/1"]);

    for wire in Wire::BOTH {
        let (lab, model) = Lab::with_model(wire, "").await;
        model.script([Say::call(GET, json!({ "id": 2 })).cut_off(), Say::text("Done.")]);
        lab.run().await;
        assert!(!model.asked().is_empty() && lab.targets().is_empty());
    }
}

#[tokio::test]
async fn calls_are_told_apart_without_a_usable_index_or_id() {
    let (one, two, rest) = (get(r#"{"id":1}"#), get(r#"{"id":"#), json!({ "arguments": "2}" }));
    let styles = [
        // No index.
        vec![
            json!({ "id": "a", "function": one }),
            json!({ "id": "b", "function": two }),
            json!({ "function": rest }),
        ],
        // Always index 0.
        vec![
            json!({ "index": 0, "id": "a", "function": one }),
            json!({ "index": 0, "id": "b", "function": two }),
            json!({ "index": 0, "function": rest }),
        ],
        // Empty ids.
        vec![
            json!({ "id": "", "function": one }),
            json!({ "id": "", "function": two }),
            json!({ "id": "", "function": rest }),
        ],
        // One id for all, and the name in every piece.
        [one.clone(), two.clone(), get("2}")]
            .map(|function| json!({ "index": 0, "id": "a", "function": function }))
            .into(),
        // Interleaved, under far-off indexes.
        vec![
            json!({ "index": 4_000_000_000_u32, "id": "b", "function": two }),
            json!({ "index": 3, "id": "a", "function": one }),
            json!({ "index": 4_000_000_000_u32, "function": rest }),
        ],
    ];
    let (lab, model) = Lab::with_model(Wire::OpenAi, "").await;
    let turns = styles.len();
    model.script(styles.map(|pieces| calls(pieces, "tool_calls")).into_iter().chain([Say::text("Done.")]));

    // The server refuses a conversation in which an id repeats or a call has no result.
    assert_eq!(lab.answer().await, "Done.");

    assert_eq!(lab.targets(), [vec!["/v1/expenses/1"; turns], vec!["/v1/expenses/2"; turns]].concat());
}

#[tokio::test]
async fn arguments_may_be_an_object_or_empty_and_broken_ones_go_back_to_the_model() {
    let (lab, model) = Lab::with_model(Wire::OpenAi, "").await;
    let functions = [get(json!({ "id": 1 })), json!({ "name": LIST, "arguments": "" }), get(r#"{"id": 2"#)];
    let pieces =
        functions.iter().enumerate().map(|(index, function)| json!({ "index": index, "function": function }));
    model.script([calls(pieces, "tool_calls"), Say::text("Done.")]);

    lab.answer().await;

    assert_eq!(lab.targets(), ["/v1/expenses", "/v1/expenses/1"]);
    let second = &model.asked()[1];
    assert_has(&second.results()[2], "not a JSON object");
    let replayed = second.messages().iter().find_map(|message| message.get("tool_calls")).unwrap();
    assert_eq!(replayed[2]["function"]["arguments"], "{}");
}

#[tokio::test]
async fn a_call_left_in_the_text_blames_the_parser_unless_such_calls_are_allowed() {
    let call = get(json!({ "id": 1 }));
    let texts = [
        call.to_string(),
        format!("One moment.\n<tool_call>\n{call}\n</tool_call>"),
        format!("```json\n[{call}]\n```"),
    ];
    let (lab, model) = Lab::with_model(Wire::OpenAi, "").await;
    for text in &texts {
        model.script([Say::text(text)]);
        assert_has(&lab.failure().await, "tool parser looks wrong");
    }
    model.script([Say::text(r#"{"name": "Ada", "arguments": "none"}"#)]);
    lab.answer().await;
    assert!(lab.targets().is_empty());

    let (lab, model) = Lab::with_model(Wire::OpenAi, "calls_in_text = true").await;
    model.script(texts.iter().map(|text| Say::text(text)).chain([Say::text("Done.")]));
    assert_eq!(lab.answer().await, "Done.");
    assert_eq!(lab.targets(), ["/v1/expenses/1"; 3]);
}

#[tokio::test]
async fn a_providers_own_fields_are_sent_back_to_it() {
    let (lab, model) = Lab::with_model(Wire::OpenAi, "").await;
    let signature = json!({ "google": { "thought_signature": "c2ln" } });
    let call = json!({ "index": 0, "id": "a", "function": get(r#"{"id":1}"#), "extra_content": signature });
    let turn = [
        json!({ "reasoning_content": "Look " }),
        json!({ "reasoning_content": "first." }),
        json!({ "tool_calls": [call] }),
    ];
    model.script([deltas(turn, "tool_calls"), Say::text("Done.")]);

    lab.answer().await;

    let replayed =
        model.asked()[1].messages().iter().find(|message| message["role"] == "assistant").cloned().unwrap();
    assert_eq!(replayed["reasoning_content"], "Look first.");
    assert_eq!(replayed["tool_calls"][0]["extra_content"], signature);
}

#[tokio::test]
async fn anthropics_thinking_is_sent_back_in_its_place_and_the_conversation_is_cached() {
    let (lab, model) = Lab::with_model(Wire::Anthropic, "").await;
    let start = |block: Value| json!({ "type": "content_block_start", "content_block": block });
    let delta = |delta: Value| json!({ "type": "content_block_delta", "delta": delta });
    let redacted = json!({ "type": "redacted_thinking", "data": "b3BhcXVl" });
    let turn = [
        start(json!({ "type": "thinking", "thinking": "" })),
        delta(json!({ "type": "thinking_delta", "thinking": "Look first." })),
        delta(json!({ "type": "signature_delta", "signature": "c2ln" })),
        start(json!({ "type": "tool_use", "id": "toolu_a", "name": LIST, "input": {} })),
        start(redacted.clone()),
        json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" } }),
    ];
    model.script([Say::events(turn), Say::text("Done.")]);

    lab.answer().await;

    let second = &model.asked()[1];
    let thinking = json!({ "type": "thinking", "thinking": "Look first.", "signature": "c2ln" });
    let call = json!({ "type": "tool_use", "id": "toolu_a", "name": LIST, "input": {} });
    assert_eq!(second.messages()[1]["content"], json!([thinking, call, redacted]));
    assert_eq!(second.messages()[2]["content"][0]["cache_control"], json!({ "type": "ephemeral" }));
}

//! Large results, and the three tools that read them.

use serde_json::{Value, json};

use super::{LIST, Lab, assert_has};
use crate::support::{Asked, ModelServer, Reply, Say, Upstream, Wire};

const MAX_REQUEST_BYTES: usize = 50_000;
const NEEDLE: &str = "Zeppelin hangar";

/// About `bytes` of expenses, one of which, two thirds in, is `special`.
fn expenses(bytes: usize, special: &str) -> String {
    let count = bytes / 200;
    let filler = "Geschäftsessen".repeat(9);
    let expense = |id| {
        let (merchant, amount) =
            if id == count * 2 / 3 { (special, 73_105) } else { ("Corner cafe", id % 900) };
        format!(r#"{{"id":{id},"merchant":"{merchant}","amount":{amount},"note":"{filler}"}}"#)
    };
    format!(
        r#"{{"items":[{}],"nextCursor":"page-2"}}"#,
        (0..count).map(expense).collect::<Vec<_>>().join(",")
    )
}

fn handle(asked: &Asked) -> String {
    let text = asked.body.to_string();
    text[text.find("res_").expect("a preview")..][..16].to_owned()
}

/// The model lists expenses, makes `call` on the result, and answers with what it got.
pub fn use_result(model: &ModelServer, tool: &'static str, arguments: Value) {
    model.answer(move |asked| match asked.turn() {
        _ if asked.tools().is_empty() => {
            Say::text(if asked.prompt().contains(NEEDLE) { NEEDLE } else { "Lunches." })
        }
        0 => Say::call(LIST, json!({})),
        1 => {
            let mut arguments = arguments.clone();
            arguments.as_object_mut().unwrap().entry("handle").or_insert(handle(asked).into());
            Say::call(tool, arguments)
        }
        _ => Say::text(&format!("Got: {}", asked.results()[1])),
    });
}

impl Lab {
    pub(super) async fn got(&self) -> String {
        self.answer().await.as_str().unwrap().strip_prefix("Got: ").unwrap().to_owned()
    }
}

#[tokio::test]
async fn an_agent_answers_from_ten_megabytes_and_no_request_passes_fifty_kilobytes() {
    let (lab, model) = Lab::with_model(Wire::Anthropic, "").await;
    let result = expenses(10_600_000, NEEDLE);
    assert!(result.len() > 10_000_000);
    lab.api_answers(result);
    model.answer(|asked| match asked.turn() {
        _ if asked.tools().is_empty() => Say::text(&"Lunches. ".repeat(1000)),
        0 => Say::call(LIST, json!({})),
        1 => Say::call("summarize_result", json!({ "handle": handle(asked) })),
        turn @ 2..12 => {
            Say::call("read_result", json!({ "handle": handle(asked), "offset": turn * 100_000 }))
        }
        12 => Say::call("search_result", json!({ "handle": handle(asked), "query": "zeppelins" })),
        _ => {
            let found = asked.results().pop().unwrap();
            Say::text(&format!("It cost {}.", &found.split_once("hangar\",\"amount\":").unwrap().1[..5]))
        }
    });

    assert_eq!(lab.answer().await, "It cost 73105.");

    let largest = model.upstream.received().iter().map(|request| request.body.len()).max().unwrap();
    assert!(largest <= MAX_REQUEST_BYTES, "{largest}");
}

#[tokio::test]
pub async fn a_preview_shows_both_ends_and_slices_keep_characters_whole() {
    let (lab, model) = Lab::with_model(Wire::OpenAi, "").await;
    let result = expenses(100_000, NEEDLE);
    lab.api_answers(result.clone());
    let (inside_a_letter, bytes) = (result.find('ä').unwrap() + 1, result.len());

    use_result(&model, "read_result", json!({ "offset": inside_a_letter.to_string(), "length": 5 }));
    assert_eq!(
        lab.got().await,
        format!("[bytes {} to {} of {bytes}]\näfts", inside_a_letter - 1, inside_a_letter + 4)
    );
    let preview: Value = serde_json::from_str(&model.asked()[1].results()[0]).unwrap();
    assert!(result.starts_with(preview["start"].as_str().unwrap()) && preview["bytes"] == bytes);
    assert_has(preview["end"].as_str().unwrap(), "page-2");

    use_result(&model, "read_result", json!({ "length": u64::MAX }));
    assert_has(&lab.got().await, "[bytes 0 to 819");
    use_result(&model, "read_result", json!({ "offset": u64::MAX }));
    assert_has(&lab.got().await, "past the end");
}

#[tokio::test]
async fn a_handle_works_only_in_its_own_run_and_its_result_is_stored_sealed() {
    let (lab, model) = Lab::with_model(Wire::OpenAi, "").await;
    lab.api_answers(expenses(100_000, NEEDLE));
    use_result(&model, "read_result", json!({}));
    lab.got().await;

    use_result(&model, "read_result", json!({ "handle": handle(&model.asked()[1]) }));

    assert_has(&lab.got().await, "There is no such result");
    for file in ["data/toolgate.db", "data/toolgate.db-wal"] {
        assert!(!String::from_utf8_lossy(&std::fs::read(lab.toolgate.path(file)).unwrap()).contains(NEEDLE));
    }
}

#[tokio::test]
pub async fn a_result_beyond_the_window_is_summarized_in_parts_at_a_bounded_cost() {
    let (lab, model) = Lab::with_model(Wire::OpenAi, "context_window = 8192").await;
    use_result(&model, "summarize_result", json!({ "focus": "zeppelins" }));
    let summaries = || model.asked().into_iter().filter(|asked| asked.tools().is_empty()).collect::<Vec<_>>();

    lab.api_answers(expenses(100_000, NEEDLE));
    assert_eq!(lab.got().await, NEEDLE);
    let earlier = summaries().len();

    lab.api_answers(expenses(1_000_000, NEEDLE));
    let summary = lab.got().await;
    assert!(summary.starts_with("This summarizes a sample") && summary.ends_with(NEEDLE), "{summary}");
    assert!(summaries().len() - earlier < 64);
    assert!(summaries().iter().all(|asked| asked.bytes() < 8192 * 2));
    assert_eq!(lab.admin.get("/api/usage?agent=clerk").await.ok()["total"]["requests"], model.asked().len());
}

/// It knows that a zeppelin is an airship.
fn embedder(labels: &str) -> (Upstream, String) {
    let server = Upstream::answering(|request| {
        let item = |(index, text): (usize, &Value)| {
            let flies = ["Zeppelin", "airship"].iter().any(|word| text.as_str().unwrap().contains(word));
            json!({ "index": index, "embedding": if flies { [0.9, 0.1] } else { [0.1, 0.9] } })
        };
        let data: Vec<Value> =
            request.json()["input"].as_array().unwrap().iter().enumerate().map(item).rev().collect();
        Reply::json(
            json!({ "object": "list", "data": data, "usage": { "prompt_tokens": 7, "total_tokens": 7 } }),
        )
    });
    let config = format!(
        "\n[[models]]\nname = \"vectors\"\nkind = \"embedding\"\nmodel = \"e\"\nbase_url = \"{}/v1\"\nmax_retries = 0\nallowed_labels = {labels}",
        server.url
    );
    (server, config)
}

#[tokio::test]
async fn a_search_goes_by_meaning_where_an_embedding_model_is_cleared_and_up() {
    let (vectors, config) = embedder("[]");
    let (lab, model) = Lab::with_model(Wire::OpenAi, &config).await;
    lab.api_answers(expenses(100_000, NEEDLE));
    use_result(&model, "search_result", json!({ "query": "airship" }));

    assert_has(lab.got().await.split("\n\n").nth(1).unwrap(), NEEDLE);
    assert_eq!(vectors.last().line(), "POST /v1/embeddings");
    assert_eq!(
        lab.admin.get("/api/usage?model=vectors").await.ok()["total"]["inputTokens"],
        7 * vectors.received().len()
    );

    use_result(&model, "search_result", json!({ "query": "an airship" }));
    assert_has(&lab.got().await, NEEDLE);
    assert_eq!(vectors.last().json()["input"], json!(["an airship"]));

    vectors.answer(|_| Reply::empty(500));
    use_result(&model, "search_result", json!({ "query": "hangars" }));
    let found = lab.got().await;
    assert_has(&found, "by words only");
    assert_has(&found, NEEDLE);
}

#[tokio::test]
async fn a_labelled_result_is_not_embedded_by_a_model_that_is_not_cleared_for_it() {
    let ((vectors, config), model) = (embedder("[\"finance\"]"), ModelServer::start(Wire::OpenAi));
    let lab =
        Lab::start(&format!("labels = [\"pii\"]{}allowed_labels = [\"pii\"]{config}", model.config("main")))
            .await;
    lab.api_answers(expenses(100_000, NEEDLE));
    use_result(&model, "search_result", json!({ "query": "zeppelin" }));

    assert_has(&lab.got().await, NEEDLE);
    assert!(vectors.received().is_empty());
}

//! Against real servers, such as `llama-server`. docs/models.md has the command.

use serde_json::json;

use super::results::use_result;
use super::{Lab, assert_has, schemas};
use crate::support::{Upstream, Wire};

fn model(name: &str, variable: &str) -> String {
    let url = std::env::var(variable).unwrap_or_else(|_| panic!("{variable} names a server's base URL"));
    format!("\n[[models]]\nname = \"{name}\"\nmodel = \"{name}\"\nbase_url = \"{url}\"\n")
}

#[tokio::test]
#[ignore = "needs a model server; see docs/models.md"]
async fn a_real_model_takes_awkward_tools_and_answers_a_step() {
    let keys = "context_window = 8192\nmax_output_tokens = 200\noptions = { temperature = 0 }";
    let (api, config) = (Upstream::start(), model("main", "TOOLGATE_CHAT_URL") + keys);
    let setup = schemas::setup(&api, &config, schemas::awkward_schema());
    let config = std::fs::read_to_string(setup.path("toolgate.toml")).unwrap();
    let setup =
        setup.file("toolgate.toml", config.replace("What did we spend?", "What is the capital of France?"));
    let toolgate = setup.start().await;
    let lab = Lab { admin: toolgate.admin(), toolgate, api };

    let answer = lab.answer().await;

    let usage = lab.admin.get("/api/usage").await.ok()["total"].clone();
    println!("The model said {answer}, using {usage}.");
    assert_has(answer.as_str().unwrap(), "Paris");
}

#[tokio::test]
#[ignore = "needs a model server; see docs/models.md"]
async fn a_real_model_of_embeddings_finds_passages_that_share_no_word_with_the_query() {
    let keys = "kind = \"embedding\"\ncontext_window = 512";
    let (lab, chat) =
        Lab::with_model(Wire::OpenAi, &(model("vectors", "TOOLGATE_EMBEDDING_URL") + keys)).await;
    let notes = [
        ("The veterinarian treated our puppy after it swallowed a sock.", "sick dog"),
        ("Airfare to Lisbon was rebooked when the airline cancelled.", "plane tickets"),
        ("A plumber repaired the burst pipe under the kitchen sink.", "water leak"),
        ("The attorney reviewed the lawsuit before the hearing.", "legal costs"),
        ("We replaced the cracked screens of three notebooks.", "broken laptop"),
    ];
    let routine =
        ["Team lunch at the corner cafe.", "Printer paper and pens.", "Monthly rent for the office."];
    let line = |id: usize| {
        let note = if id % 40 == 20 { notes[id / 40].0 } else { routine[id % 3] };
        format!("{}\n", json!({ "id": id, "amount": id * 7, "note": note }))
    };
    lab.api_answers((0..200).map(line).collect());

    for (note, query) in notes {
        use_result(&chat, "search_result", json!({ "query": query }));
        let found = lab.got().await;

        let rank = found.split("[bytes ").position(|passage| passage.contains(note));
        println!("{query:?} found {note:?} at rank {rank:?}. {}", found.lines().next().unwrap());
        assert_has(&found, "by words and by meaning. 0 share a word");
        assert!(rank.is_some());
    }
}

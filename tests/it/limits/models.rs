//! What passes between a run, a model and a person.

use super::*;
use crate::runs::Run;
use crate::support::mcp_server::McpServer;
use crate::support::{MODERN, ModelServer, Say, Wire};

/// The workflow `think` is one model step with these keys, and `more` follows the keys of the model `main`.
pub(super) async fn start(step: &str, more: &str) -> (Toolgate, ModelServer) {
    let model = ModelServer::start(Wire::OpenAi);
    let config = format!(
        "[[agents]]\nname = 'clerk'\nmodel = 'main'\n[[assistants]]\nname = 'Helper'\nagent = 'clerk'
         [[workflows]]\nname = 'think'\ndefault_agent = 'clerk'
         [[workflows.steps]]\nname = 'think'\nkind = 'model'\nprompt = 'Do it.'\n{step}\n{}{more}",
        model.config("main")
    );
    (Toolgate::start(&config).await, model)
}

async fn outcome(api: &Api, workflow: &str, inputs: Value) -> Result<(), String> {
    let path = format!("/api/runs/{}", Run::start(api, workflow, inputs).await.id);
    let ended = async || Some(api.get(&path).await.ok()).filter(|run| run["completedAt"].is_string());
    eventually("the run ends", ended).await["failureReason"]
        .as_str()
        .map_or(Ok(()), |reason| Err(reason.into()))
}

#[tokio::test]
pub async fn a_value_has_a_greatest_size() {
    let (row, server) = ("An expression's value", McpServer::start(MODERN, |_| None));
    let repeating = format!(
        "[[workflows.steps]]\nname = 'again'\ntools = [{{ tool = 'up_work', args.text = '{}' }}]",
        "{{ input.text }}".repeat(64)
    );
    let (toolgate, _model) = start(&repeating, &server.config("up")).await;
    toolgate.member().wait_for_tool("up_work").await;

    let failure = outcome(&toolgate.admin(), "think", json!({ "text": letters(limit(row) / 64 + 1) })).await;

    assert_names(&failure.unwrap_err(), row);
}

#[tokio::test]
pub async fn a_models_reply_has_a_bounded_size_and_number_of_calls() {
    let (toolgate, model) = start("", "").await;
    let admin = toolgate.admin();

    assert_ends_at("Calls in one reply", async |n| {
        let calls =
            (0..n).fold(Say::text(""), |say, _| say.and_call("read_context", json!({ "name": "none" })));
        model.script([calls, Say::text("Done.")]);
        outcome(&admin, "think", json!({})).await
    })
    .await;

    let row = "A model's reply";
    model.answer(move |_| Say::reply(Reply::new("application/json", vec![b' '; limit(row) + 1])));
    assert_names(&outcome(&admin, "think", json!({})).await.unwrap_err(), row);
}

#[tokio::test]
pub async fn only_so_many_models_are_tried_and_none_is_waited_for_too_long() {
    let (spare, most) = (ModelServer::start(Wire::OpenAi), limit("Models tried for one turn"));
    let fallback = |at: usize| format!("fallback = 'spare{at}'\n{}", spare.config(&format!("spare{at}")));
    let (toolgate, model) = start("", &String::from_iter((0..most).map(fallback))).await;
    let seconds = u32::try_from(limit("A wait that a server asks for")).unwrap() + 1;
    for server in [&model, &spare] {
        server.answer(move |_| Say::status(429).retry_after(seconds));
    }

    outcome(&toolgate.admin(), "think", json!({})).await.unwrap_err();

    assert_eq!([model.asked().len(), spare.asked().len()], [1, most - 1]);
}

#[tokio::test]
pub async fn an_openai_server_is_not_offered_more_tools_than_it_takes() {
    let row = "Tools for an OpenAI-compatible server";
    // Four built-in ones are always offered.
    let tools =
        list(limit(row) - 3, |at| json!({ "name": format!("t{at}"), "inputSchema": { "type": "object" } }));
    let server = McpServer::start(MODERN, move |asked| {
        asked.result(json!({ "tools": tools })).filter(|_| asked.method() == "tools/list")
    });
    let listed: String = (0..limit(row) - 3).map(|at| format!("{{ tool = 'up_t{at}' }},")).collect();
    let (toolgate, model) = start(&format!("tools = [{listed}]"), &server.config("up")).await;
    toolgate.member().wait_for_tool("up_t0").await;

    assert_names(&outcome(&toolgate.admin(), "think", json!({})).await.unwrap_err(), row);
    assert!(model.asked().is_empty());
}

#[tokio::test]
pub async fn a_question_an_answer_and_a_message_are_bounded() {
    let (toolgate, model) = start("allow_clarification = true", "").await;
    let admin = toolgate.admin();
    let (length, choices) = (limit("A question, with its choices"), limit("Choices of a question"));
    let ask = |length, choices| {
        Say::call(
            "request_clarification",
            json!({ "question": letters(length), "choices": vec!["a"; choices] }),
        )
    };
    model.script([
        ask(length + 1, 0),
        ask(1, choices + 1),
        ask(length - choices, choices),
        Say::text("Done."),
    ]);

    Run::start(&admin, "think", json!({})).await.reaches("WaitingForClarification").await;
    let results = model.asked()[2].results();
    assert_names(&results[0], "A question, with its choices");
    assert_names(&results[1], "Choices of a question");

    let question = admin.items("/api/approvals").await.remove(0);
    let (path, row) = (format!("/api/approvals/{}/answer", question["id"].as_str().unwrap()), "An answer");
    assert_names(&admin.post(&path, json!({ "answer": letters(limit(row) + 1) })).await.problem(400), row);
    admin.post(&path, json!({ "answer": letters(limit(row)) })).await.ok();

    let chat = admin.post("/api/conversations", json!({ "assistant": "Helper" })).await.id();
    let path = format!("/api/conversations/{chat}/turns");
    assert_ends_at("A message", async |n| {
        admin.post(&path, json!({ "message": letters(n) })).await.outcome()
    })
    .await;
}

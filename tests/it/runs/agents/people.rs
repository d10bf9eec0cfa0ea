//! Confirmations and questions.

use super::*;

const CONFIRMED_PAY: &str =
    "tools = [{ tool = 'bank_read' }, { tool = 'bank_pay', confirmation = 'RequiresConfirmation' }]";

#[tokio::test]
async fn a_call_that_requires_confirmation_waits_across_a_kill_and_runs_as_it_was_edited() {
    for wire in Wire::BOTH {
        let (mut office, model) = open(wire, &thinking(CONFIRMED_PAY)).await;
        model.script([pay(500).and_call("bank_read", json!({ "tag": "beside" })), Say::text("Paid.")]);
        let run = office.start("think", json!({})).await;
        let wait = run.reaches("WaitingForConfirmation").await["waits"][0].take();
        let id = run.id;
        assert_eq!(office.tags(), ["beside"]);

        office.toolgate.restart().await;
        let ann = office.toolgate.api(&office.ann.token);
        let request = awaited(&ann).await;
        assert_eq!(
            [&request["kind"], &request["tool"], &request["run"]["id"]],
            ["confirmation", "bank_pay", &id]
        );
        assert_eq!((&request["arguments"]["amount"], &request["url"]), (&json!(500), &wait["url"]));
        let edit = |amount: Value| json!({ "arguments": { "tag": "pay", "amount": amount } });
        assert_has(&decide(&ann, &request, "approve", edit(json!(true))).await.problem(400), "amount");
        decide(&ann, &request, "answer", json!({ "answer": "Yes" })).await.problem(409);
        assert_eq!(decide(&ann, &request, "approve", edit(json!(50))).await.ok()["decidedBy"], "ann");

        assert_eq!(Run { api: &ann, id }.output().await, "Paid.");
        assert_eq!((paid(&office), office.tags().len(), model.asked().len()), (vec![json!(50)], 2, 2));
        assert_has(&last(&model).results()[0], r#"ran with these values: {"amount":50}"#);
        decide(&ann, &request, "approve", json!({})).await.problem(409);
    }
}

#[tokio::test]
async fn a_rejected_call_never_runs_and_the_model_is_told_why() {
    for wire in Wire::BOTH {
        let (office, model) = open(wire, &thinking(CONFIRMED_PAY)).await;
        model.script([Say::call("bank_pay", json!({ "amount": "lots" })), pay(500), Say::text("Not paid.")]);
        let run = office.start("think", json!({})).await;

        let request = awaited(&office.ann).await;
        decide(&office.ann, &request, "reject", json!({ "comment": "Wrong account" })).await.ok();

        assert_eq!(run.output().await, "Not paid.");
        let results = last(&model).results();
        assert_has(&results[0], "invalid_arguments");
        assert!(
            results[1].contains("ann rejected it") && results[1].contains("Wrong account"),
            "{results:?}"
        );
        assert!(office.tags().is_empty());
    }
}

#[tokio::test]
async fn the_mode_belongs_to_the_step_and_only_the_user_or_someone_permitted_decides() {
    let step = |tools| format!("kind = 'model'\nprompt = 'Pay.'\n{tools}");
    let config = workflow("both", "", &[("auto", &step(READ_AND_PAY)), ("careful", &step(CONFIRMED_PAY))]);
    let (office, model) = open(Wire::OpenAi, &config).await;
    model.script([pay(1), Say::text("One."), pay(2), Say::text("Two.")]);
    let run = office.start("both", json!({})).await;
    let request = awaited(&office.ann).await;
    assert_eq!(paid(&office), [1]);

    let her_agent = office.toolgate.api(&office.toolgate.token("ann", TELLER));
    assert_eq!(decide(&her_agent, &request, "approve", json!({})).await.status, 401);
    let abroad = office.toolgate.token_with("boss", &["admin"], &["--api", "--tenant", "acme"]);
    for other in
        [office.person("bob", TELLER), office.person("aldo", &["auditor"]), office.toolgate.api(&abroad)]
    {
        assert!(other.items("/api/approvals").await.is_empty());
        decide(&other, &request, "approve", json!({})).await.problem(404);
    }
    let wanda = office.person("wanda", &["workflow-admin"]);
    decide(&wanda, &awaited(&wanda).await, "approve", json!({})).await.ok();

    assert_eq!(run.output().await, "Two.");
    assert_eq!(paid(&office), [1, 2]);
}

#[tokio::test]
async fn a_confirmation_does_not_stand_in_for_a_policys_approval_whose_edit_the_model_hears_of() {
    let policy =
        "[[policies]]\nname = 'Payments'\ntools = ['bank_pay']\naction = 'approval'\nflow = 'managers'
                  [[approval_flows]]\nname = 'managers'\nsteps = [{ roles = ['manager'] }]";
    let (office, model) = open(Wire::OpenAi, &(thinking(CONFIRMED_PAY) + policy)).await;
    model.script([pay(500), Say::text("Paid.")]);
    let (run, mia) = (office.start("think", json!({})).await, office.person("mia", &["manager"]));

    decide(&office.ann, &awaited(&office.ann).await, "approve", json!({})).await.ok();
    let request = awaited(&mia).await;
    assert!(paid(&office).is_empty());
    decide(&mia, &request, "approve", json!({ "arguments": { "tag": "pay", "amount": 400 } })).await.ok();

    run.output().await;
    assert_eq!(paid(&office), [400]);
    assert_has(&last(&model).results()[0], r#"{"amount":400}"#);
}

#[tokio::test]
async fn a_cancelled_run_leaves_the_inbox_and_asks_anew_when_it_is_retried() {
    let slack = Upstream::start();
    let flow = format!(
        "[[approval_flows]]\nname = 'team'\nslack_url = '{}'\nsteps = [{{ users = ['x'] }}]",
        slack.url
    );
    let (office, model) =
        open(Wire::OpenAi, &(thinking(&format!("notify = 'team'\n{CONFIRMED_PAY}")) + &flow)).await;
    model.script([pay(5), Say::text("Paid.")]);
    let run = office.start("think", json!({})).await;
    run.reaches("WaitingForConfirmation").await;
    let first = awaited(&office.ann).await;
    let notice = eventually("Slack is told", async || slack.received().pop()).await;
    assert_has(notice.text(), "Confirmation needed: think proposes to call bank_pay");

    run.act("cancel", json!({})).await.ok();
    decide(&office.ann, &first, "approve", json!({})).await.problem(409);
    run.act("retry", json!({})).await.ok();
    decide(&office.ann, &awaited(&office.ann).await, "approve", json!({})).await.ok();

    run.output().await;
    assert_eq!(paid(&office), [5]);
}

#[tokio::test]
async fn a_question_pauses_the_run_until_it_is_answered_or_declined() {
    for wire in Wire::BOTH {
        let (office, model) = open(wire, &thinking("allow_clarification = true")).await;
        let ask = |question| {
            Say::call("request_clarification", json!({ "question": question, "choices": ["May"] }))
        };
        model.script([ask(" "), ask("Which month?"), ask("Which year?"), Say::text("June it is.")]);
        let run = office.start("think", json!({})).await;

        assert_eq!(run.reaches("WaitingForClarification").await["waits"][0]["message"], "Which month?");
        let request = awaited(&office.ann).await;
        assert_eq!(
            [&request["kind"], &request["question"], &request["choices"][0]],
            ["question", "Which month?", "May"]
        );
        decide(&office.ann, &request, "approve", json!({})).await.problem(409);
        decide(&office.ann, &request, "answer", json!({ "answer": " " })).await.problem(400);
        assert_eq!(
            decide(&office.ann, &request, "answer", json!({ "answer": "June" })).await.ok()["answer"],
            "June"
        );
        decide(&office.ann, &awaited(&office.ann).await, "reject", json!({})).await.ok();

        assert_eq!(run.output().await, "June it is.");
        let results = last(&model).results();
        assert!(
            results[0].contains("invalid_arguments") && results[2].contains("There is no answer"),
            "{results:?}"
        );
        assert_eq!(results[1], "June");
    }
}

#[tokio::test]
async fn the_page_takes_an_answer_and_a_confirmation() {
    let (office, model) =
        open(Wire::OpenAi, &thinking(&format!("allow_clarification = true\n{CONFIRMED_PAY}"))).await;
    let question = Say::call("request_clarification", json!({ "question": "<b>How much?</b>" }));
    model.script([question, pay(7), Say::text("Paid.")]);
    let wanda = office.toolgate.person("wanda", &["workflow-admin"]).await;
    let run = office.start("think", json!({})).await;

    for (title, verb, field) in [
        ("think has a question", "answer", ("answer", "Seven")),
        ("think proposes to call", "approve", ("revision", "1")),
    ] {
        let path = format!("/approvals/{}", awaited(&office.ann).await["id"].as_str().unwrap());
        let page = wanda.get(&path).await;
        assert!(page.html().contains(title) && !page.text.contains("<b>"), "{}", page.text);
        wanda.submit(&page, &format!("{path}/{verb}"), &[field]).await.location();
        assert_has(&wanda.get(&path).await.text, " by wanda.");
    }

    run.output().await;
    assert_eq!((&*last(&model).results()[0], paid(&office)), ("Seven", vec![json!(7)]));
}

//! The loop of a model step.

use super::*;

#[tokio::test]
async fn a_model_gets_its_prompt_and_tools_and_its_calls_run_side_by_side() {
    for wire in Wire::BOTH {
        let write = format!(
            "kind = 'model'\nprompt = 'For {{{{ input.who }}}}: {{{{ steps.fetch }}}}'\n{READ_AND_PAY}"
        );
        let config = workflow("report", "", &[("fetch", &calls(&["read first"])), ("write", &write)]);
        let (office, model) = open(wire, &config).await;
        office.answer("slow", Reply::json(json!("late")).after(Duration::from_secs(1)));
        model.script([
            read("slow").and_call("bank_pay", json!({ "tag": "quick" })),
            Say::text(" All paid.\n"),
        ]);

        let run = office.start("report", json!({ "who": "Ada" })).await;

        assert_eq!(run.output().await, "All paid.");
        assert_eq!(last(&model).prompt(), r#"For Ada: {"tag":"first"}"#);
        assert_eq!(last(&model).tools(), [&["bank_read", "bank_pay"][..], &ALWAYS_OFFERED].concat());
        assert_eq!(last(&model).results(), ["late", r#"{"tag":"quick"}"#]);
        let timeline = run.timeline().await;
        let entry = |key: &str| timeline.iter().find(|entry| entry["key"] == key).unwrap();
        assert!(entry("write/0.1")["startedAt"].as_str() < entry("write/0.0")["endedAt"].as_str());
        assert_eq!(entry("write/1")["output"]["reply"]["said"]["text"], " All paid.\n");
    }
}

#[tokio::test]
async fn a_call_outside_the_allowlist_never_runs_and_the_model_reads_every_failure() {
    for wire in Wire::BOTH {
        let (office, model) = open(wire, &thinking("tools = [{ tool = 'bank_read' }]")).await;
        office.answer("gone", Reply::json(json!({ "why": "closed" })).status(410));
        let calls = pay(5)
            .and_call("request_clarification", json!({ "question": "May I?" }))
            .and_call("read_run", json!({}))
            .and_call("bank_read", json!({ "colour": "red" }))
            .and_call("bank_read", json!({ "tag": "gone" }));
        model.script([calls, Say::text("It did not work.")]);

        office.start("think", json!({})).await.output().await;

        let code = |text: &String| serde_json::from_str::<Value>(text).unwrap()["code"].take();
        let codes: Vec<Value> = last(&model).results().iter().map(code).collect();
        assert_eq!(codes, ["not_found", "not_found", "not_found", "invalid_arguments", "upstream_error"]);
        assert_eq!(office.tags(), ["gone"]);
    }
}

#[tokio::test]
async fn the_model_sees_a_result_only_after_masking() {
    let masking = "[[masking_rules]]\nname = 'Cards'\ntools = ['*']\ndetect = ['card']";
    let (office, model) = open(Wire::OpenAi, &(thinking(READ_AND_PAY) + masking)).await;
    office.answer("card", Reply::json(json!({ "owner": "Ada", "card": "4111 1111 1111 1111" })));
    model.script([read("card"), Say::text("Done.")]);

    office.start("think", json!({})).await.output().await;

    let result = &last(&model).results()[0];
    assert!(result.contains("Ada") && !result.contains("4111"), "{result}");
}

#[tokio::test]
pub async fn an_output_that_does_not_fit_its_schema_is_asked_for_again_but_not_for_ever() {
    for wire in Wire::BOTH {
        let schema =
            "output_schema = { type = 'object', required = ['total'], properties.total.type = 'number' }";
        let (office, model) = open(wire, &thinking(schema)).await;
        let says = ["", r#"{"total": "12"}"#, "Here it is:\n```json\n{\"total\": 12.50}\n```"];
        model.script(says.map(Say::text));

        let output = office.start("think", json!({})).await.output().await;

        assert_eq!(output.to_string(), r#"{"total":12.50}"#);
        assert_has(&last(&model).system(), r#""required":["total"]"#);
        assert_has(&last(&model).prompt(), "at $/total");
        model.answer(|_| Say::text("Twelve."));
        assert_has(&office.start("think", json!({})).await.failure().await, "no usable reply in 4 tries");
        assert_eq!(model.asked().len(), 3 + 4);
    }
}

#[tokio::test]
pub async fn a_step_ends_after_its_turns_and_a_retry_goes_on_from_there() {
    let (office, model) = open(Wire::Anthropic, &thinking(&format!("max_turns = 3\n{READ_AND_PAY}"))).await;
    model.answer(
        |asked| if asked.turn() < 4 { read(&asked.turn().to_string()) } else { Say::text("At last.") },
    );

    let run = office.start("think", json!({})).await;
    assert_has(&run.failure().await, "after 3 turns. Raise `max_turns`");
    assert_eq!(office.tags(), ["0", "1"]);

    run.act("retry", json!({})).await.ok();
    assert_eq!(run.output().await, "At last.");
    assert_eq!((office.tags().concat(), model.asked().len()), ("0123".into(), 5));
}

#[tokio::test]
async fn after_a_kill_or_a_failed_attempt_nothing_finished_is_asked_or_called_again() {
    for wire in Wire::BOTH {
        let model = ModelServer::start(wire);
        let step = thinking(&format!("retries = 1\nbackoff_ms = 0\n{READ_AND_PAY}"));
        let mut office = Office::open(&format!("{step}{}max_retries = 0", model.config("main"))).await;
        model.script([
            pay(5),
            Say::status(500),
            read("then"),
            Say::text("Lost.").after(NEVER),
            Say::text("Paid."),
        ]);
        let id = office.start("think", json!({})).await.id;
        eventually("the last turn is asked for", async || (model.asked().len() == 4).then_some(())).await;

        office.toolgate.restart().await;

        let api = office.toolgate.api(&office.ann.token);
        assert_eq!(Run { api: &api, id }.output().await, "Paid.");
        assert_eq!(office.tags(), ["pay", "then"]);
        let asked = model.asked();
        assert_eq!(asked.iter().map(Asked::turn).collect::<Vec<_>>(), [0, 1, 1, 2, 2]);
        assert_eq!(asked[3].messages(), asked[4].messages());
    }
}

#[tokio::test]
async fn a_tool_that_the_user_may_not_call_is_not_offered_and_stops_the_run_if_it_is_called() {
    let rule = "[[access_rules]]\nname = 'Payers'\ntools = ['bank_pay']\nroles = ['payer']";
    let (office, model) = open(Wire::OpenAi, &(thinking(READ_AND_PAY) + rule)).await;
    model.script([pay(5)]);

    assert_has(&office.start("think", json!({})).await.failure().await, "ann cannot call bank_pay");

    assert!(!last(&model).tools().contains(&"bank_pay".into()) && office.tags().is_empty());
}

#[tokio::test]
async fn a_step_runs_only_against_active_tools() {
    let (office, model) = open(Wire::OpenAi, &thinking(READ_AND_PAY)).await;
    let admin = office.toolgate.admin();
    admin.put(&admin.path_of("/api/tools", "bank_pay").await, json!({ "status": "Inactive" })).await.ok();

    assert_has(&office.start("think", json!({})).await.failure().await, "bank_pay. It is Inactive.");
    assert!(model.asked().is_empty());
}

#[tokio::test]
async fn with_no_model_a_step_says_how_to_add_one() {
    let office = Office::open(&thinking("")).await;

    let failure = office.start("think", json!({})).await.failure().await;

    assert_has(&failure, "No model is configured. Add one under Models in the console, or as [[models]]");
}

#[tokio::test]
async fn the_oldest_results_make_room_when_the_window_is_full() {
    let model = ModelServer::start(Wire::OpenAi);
    let config = format!("{}{}context_window = 4000", thinking(READ_AND_PAY), model.config("main"));
    let office = Office::open(&config).await;
    office.bank.answer(|request| Reply::json(json!([tag_of(request), "x".repeat(1000), "end"])));
    model
        .answer(|asked| if asked.turn() < 10 { read(&asked.turn().to_string()) } else { Say::text("Done.") });

    office.start("think", json!({})).await.output().await;

    let results = last(&model).results();
    assert!(
        results[0].starts_with(r#"["0""#)
            && results[0].contains("left out")
            && results[9].ends_with("\"end\"]")
    );
    assert!(last(&model).bytes() < 4000 * 3, "{}", last(&model).bytes());
}

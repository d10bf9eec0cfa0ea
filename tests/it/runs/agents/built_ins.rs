//! The built-in tools, and skills.

use super::*;

const SKILLS: &str = "
    [[skills]]
    name = 'tone'
    description = 'How we write.'
    instructions = 'Be brief.'
    [[skills]]
    name = 'refunds'
    description = 'When to refund.'
    instructions = 'Refund within 30 days.'
    [[skills]]
    name = 'secret'
    description = 'Not attached.'
    instructions = 'Nobody reads this.'
    [[agents]]
    name = 'writer'
    instructions = 'You write for the bank.'
    skills = [{ skill = 'tone', mode = 'always' }]";

#[tokio::test]
async fn each_built_in_is_offered_exactly_when_it_applies() {
    let step = |keys| format!("kind = 'model'\nprompt = 'Hello.'\n{keys}");
    let steps = [
        ("plain", &*step("skills = [{ skill = 'tone', mode = 'always' }]")),
        ("skilled", &*step("skills = [{ skill = 'refunds', mode = 'on_demand' }]")),
        ("curious", &*step("allow_clarification = true")),
    ];
    for wire in Wire::BOTH {
        let (office, model) =
            open(wire, &(workflow("all", "", &steps) + SKILLS + &chat::assistant(""))).await;

        office.start("all", json!({})).await.output().await;
        chat::Chat::open(&office.ann).await.turn("Hello.").await;

        let more: [&[&str]; 4] = [&[], &["load_skill"], &["request_clarification"], &["read_run"]];
        let offers: Vec<_> = model.asked().iter().map(Asked::tools).collect();
        assert_eq!(offers, more.map(|more| [&ALWAYS_OFFERED, more].concat()));
    }
}

#[tokio::test]
async fn the_skills_of_the_agent_and_the_step_are_given_in_full_or_loaded_on_demand() {
    for wire in Wire::BOTH {
        let (office, model) =
            open(wire, &(thinking("skills = [{ skill = 'refunds', mode = 'on_demand' }]") + SKILLS)).await;
        let load = Say::call("load_skill", json!({ "name": "refunds" }))
            .and_call("load_skill", json!({ "name": "secret" }));
        model.script([load, Say::text("Done.")]);

        let id = office.ann.post("/api/runs", json!({ "workflow": "think", "agent": "writer" })).await.id();
        Run { api: &office.ann, id }.output().await;

        let (system, results) = (last(&model).system(), last(&model).results());
        for part in ["You write for the bank.", "Be brief.", "- refunds: When to refund."] {
            assert_has(&system, part);
        }
        assert!(!system.contains("30 days") && !system.contains("secret"), "{system}");
        assert_eq!(results[0], "Refund within 30 days.");
        assert_has(&results[1], "There is no such skill.");
    }
}

#[tokio::test]
pub async fn a_large_context_value_is_a_preview_that_can_be_read_by_name_and_searched_by_handle() {
    for wire in Wire::BOTH {
        let step = "kind = 'model'\nprompt = '{{ input.ask }} {{ input.log }}'";
        let (office, model) = open(wire, &workflow("scan", "", &[("scan", step)])).await;
        let filler = "All is well today.\n".repeat(5000);
        let (log, offset) = (format!("{filler}The zebra escaped.\n{filler}"), filler.len());
        model.answer(move |asked| match asked.turn() {
            0 => Say::call("read_context", json!({ "name": "input.log", "offset": offset, "length": 18 }))
                .and_call("search_result", json!({ "handle": handle_in(&asked.prompt()), "query": "zebra" }))
                .and_call("read_context", json!({ "name": "input.private" })),
            1..12 => Say::call("read_context", json!({ "name": "input.log" })),
            _ => Say::text("Found."),
        });

        office
            .start("scan", json!({ "ask": "What happened?", "log": log, "private": "x" }))
            .await
            .output()
            .await;

        let asked = model.asked();
        assert!(
            asked[0].prompt().starts_with("What happened? [Too large")
                && !asked[0].prompt().contains("zebra")
        );
        let results = asked[1].results();
        assert!(
            results[0].contains("The zebra escaped.") && results[1].contains("The zebra escaped."),
            "{results:?}"
        );
        assert_has(&results[2], "The prompt has no such value.");
        assert!(asked.iter().all(|request| request.bytes() < 50_000));
    }
}

//! Labels follow the data. The bank is labelled `pii`, for which only the model `trusted` is cleared.

use super::*;

const REFUSAL: &str = "The model \"main\" is not cleared for data labelled pii.";

async fn with_two_models(more: &str, trusted_keys: &str) -> (Office, ModelServer, ModelServer) {
    let trusted = ModelServer::start(Wire::Anthropic);
    let config = format!(
        "labels = ['pii']\n{more}{}allowed_labels = ['pii']\n{trusted_keys}",
        trusted.config("trusted")
    );
    let (office, main) = open(Wire::OpenAi, &config).await;
    (office, main, trusted)
}

fn asking(model: &str, prompt: &str) -> String {
    format!("kind = 'model'\nmodel = '{model}'\nprompt = '{prompt}'\n")
}

#[tokio::test]
async fn a_model_is_offered_only_the_tools_that_it_is_cleared_for_and_cannot_call_the_others() {
    let step = |model| asking(model, "Look.") + READ_AND_PAY;
    let config = workflow("look", "", &[("a", &step("trusted")), ("b", &step("main"))]);
    let (office, main, trusted) = with_two_models(&config, "").await;
    main.script([read("sneaked"), Say::text("I cannot.")]);

    let run = office.start("look", json!({})).await;

    assert_eq!(run.output().await, "I cannot.");
    assert_eq!(last(&trusted).tools()[..2], ["bank_read", "bank_pay"]);
    assert_eq!(last(&main).tools(), ALWAYS_OFFERED);
    assert!(office.tags().is_empty());
    let turn = run.timeline().await.into_iter().find(|entry| entry["key"] == "b/0").unwrap();
    assert_has(turn["output"]["withheld"][0].as_str().unwrap(), REFUSAL);
}

#[tokio::test]
async fn what_a_step_fetched_reaches_no_uncleared_model_by_any_way_and_publishing_warns_of_it() {
    let (fetch, tell) = (calls(&["read secret"]), asking("main", "{{ steps.via }}"));
    let ways = [
        ("call", calls(&["read secret"])),
        (
            "script",
            "kind = 'script'\nscript = 'exports.onEvent = ({ steps }) => steps.fetch.tag.toUpperCase()'"
                .into(),
        ),
        ("summary", asking("trusted", "Sum up {{ steps.fetch }}")),
        ("lookup", asking("trusted", "Look it up.") + READ_AND_PAY),
        ("items", format!("for_each = '[1, 2]'\n{fetch}")),
    ];
    let way = |(name, via): &(&str, String)| {
        workflow(name, "", &[("fetch", &fetch), ("via", via), ("tell", &tell)])
    };
    let each = format!("for_each = '[steps.fetch.tag]'\n{}", asking("main", "{{ item }}"));
    let config = ways.iter().map(way).collect::<String>()
        + &workflow("each", "", &[("fetch", &fetch), ("tell", &each)])
        + &workflow("apart", "", &[("fetch", &fetch), ("tell", &asking("main", "Say hello."))]);
    let (office, main, trusted) = with_two_models(&config, "").await;
    trusted.answer(|asked| match (&*asked.prompt(), asked.turn()) {
        ("Look it up.", 0) => read("secret"),
        _ => Say::text("It is secret."),
    });
    let admin = office.toolgate.admin();
    let findings = async |name: &str| {
        let draft = admin.get(&admin.path_of("/api/workflows", name).await).await.ok();
        let draft = json!({ "name": "copy", "defaultAgent": "clerk", "steps": draft["steps"] });
        let id = admin.post("/api/workflows", draft).await.id();
        let published = admin.post(&format!("/api/workflows/{id}/publish"), json!({})).await.ok();
        admin.delete(&format!("/api/workflows/{id}")).await.ok();
        published["warnings"].to_string().replace("\\\"", "\"")
    };

    for name in ways.iter().map(|(name, _)| *name).chain(["each"]) {
        assert_has(&office.start(name, json!({})).await.failure().await, REFUSAL);
        assert_has(&findings(name).await, REFUSAL);
    }

    assert!(main.asked().is_empty());
    assert_eq!(office.start("apart", json!({})).await.output().await, "Hello.");
    assert!(!findings("apart").await.contains("cleared"));
}

#[tokio::test]
async fn an_uncleared_fallback_gets_neither_the_data_nor_the_tools() {
    let config = workflow("look", "", &[("look", &(asking("trusted", "Look.") + READ_AND_PAY))]);
    let (office, main, trusted) = with_two_models(&config, "fallback = 'main'\nmax_retries = 0").await;
    trusted.script([Say::status(500), read("secret"), Say::status(500)]);
    main.script([read("sneaked")]);

    assert_has(&office.start("look", json!({})).await.failure().await, REFUSAL);

    assert_eq!((main.asked().len(), last(&main).tools().len()), (1, ALWAYS_OFFERED.len()));
    assert_eq!(office.tags(), ["secret"]);
}

#[tokio::test]
async fn neither_read_run_nor_the_history_of_a_chat_shows_data_to_an_uncleared_model() {
    let config = workflow("fetch", "", &[("fetch", &calls(&["read secret"]))])
        + &chat::assistant("").replace("clerk", "talker");
    let (office, main, trusted) = with_two_models(&config, "").await;
    let admin = office.toolgate.admin();
    let agent = admin.post("/api/agents", json!({ "name": "talker", "model": "main" })).await.id();
    let switch =
        async |model: &str| admin.put(&format!("/api/agents/{agent}"), json!({ "model": model })).await.ok();
    let run = office.start("fetch", json!({})).await;
    run.output().await;
    let read_run = Say::call("read_run", json!({ "run_id": run.id }));
    main.script([read_run.clone(), Say::text("Hello.")]);
    trusted.script([read_run, Say::text("It is secret.")]);
    let chat = chat::Chat::open(&office.ann).await;

    assert_has(chat.turn("What did it find?").await["failureReason"].as_str().unwrap(), REFUSAL);
    assert_eq!(chat.turn("Never mind.").await["state"], "Completed");
    switch("trusted").await;
    assert_eq!(chat.turn("What did it find?").await["state"], "Completed");
    switch("main").await;
    assert_has(chat.turn("Say that again.").await["failureReason"].as_str().unwrap(), REFUSAL);

    assert!(main.asked().iter().all(|asked| !asked.body.to_string().contains("secret")));
}

#[tokio::test]
async fn activities_have_the_labels_of_the_calls_that_they_record() {
    let tools =
        "tools = [{ tool = 'own_listActivities' }, { tool = 'own_getActivity' }, { tool = 'own_listTools' }]";
    let (fetch, tell) = ("tools = [{ tool = 'own_listActivities' }]", asking("main", "{{ steps.fetch }}"));
    let config = "[[resources]]\nname = 'own'\nkind = 'platform'\n".to_owned()
        + &workflow("look", "", &[("look", &(asking("main", "Look.") + tools))])
        + &workflow("relay", "", &[("fetch", fetch), ("tell", &tell)]);
    let (office, main, _trusted) = with_two_models(&config, "").await;
    let admin = office.toolgate.admin();

    Run::start(&admin, "look", json!({})).await.output().await;
    assert_has(&Run::start(&admin, "relay", json!({})).await.failure().await, REFUSAL);

    let offered = last(&main).tools().into_iter().filter(|name| name.starts_with("own_"));
    assert_eq!((offered.collect::<Vec<_>>(), main.asked().len()), (vec!["own_listTools".to_owned()], 1));
}

#[tokio::test]
async fn a_child_that_is_retried_before_its_parent_reads_it_brings_its_new_labels() {
    let exposed = "expose = { tool_name = 'look', description = 'Looks.' }";
    let config =
        "[[agents]]\nname = 'lead'\nkind = 'Orchestrator'\nworkflows = ['look']\nscopes = ['bank:read']
        [[approval_flows]]\nname = 'admins'\nsteps = [{ roles = ['admin'] }]
        [[policies]]\nname = 'Outputs'\ntools = ['get_run_output']\naction = 'approval'\nflow = 'admins'"
            .to_owned()
            + &workflow(
                "look",
                exposed,
                &[("look", &(asking("trusted", "Look.") + "tools = [{ tool = 'bank_read' }]"))],
            )
            + &workflow("plan", "", &[("plan", &asking("main", "Plan."))]).replace("clerk", "lead");
    let (office, main, trusted) = with_two_models(&config, "").await;
    main.script([Say::call("run_look", json!({})), Say::text("I have read it.")]);
    trusted.script([Say::status(400), read("secret"), Say::text("It is secret.")]);
    let (admin, parent) = (office.toolgate.admin(), office.start("plan", json!({})).await);
    let request = awaited(&admin).await;

    let child = Run { api: &office.ann, id: request["arguments"]["run_id"].as_str().unwrap().into() };
    child.act("retry", json!({})).await.ok();
    assert_eq!(child.output().await, "It is secret.");
    decide(&admin, &request, "approve", json!({})).await.ok();

    assert_has(&parent.failure().await, REFUSAL);
    assert_eq!(main.asked().len(), 1);
}

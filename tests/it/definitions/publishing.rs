use reqwest::Method;
use serde_json::{Value, json};

use super::{api_of, draft, listing, published, start};

#[tokio::test]
async fn a_version_stays_as_it_was_published_while_the_draft_changes() {
    let (toolgate, _upstream) = start().await;
    let api = api_of(&toolgate, "ana", &["workflow-author"]);
    let path = draft(&api, "Report", json!([listing("fetch")])).await;
    let publish = async |body: Value| api.post(&format!("{path}/publish"), body).await;
    let mut read = api.get(&path).await.ok();
    assert_eq!((&read["status"], &read["createdBy"]), (&json!("Draft"), &json!("ana")));

    assert_eq!(publish(json!({ "note": "First" })).await.ok()["number"], 1);
    assert_eq!(publish(json!({})).await.ok()["number"], 1);
    assert_eq!(api.get(&path).await.ok()["hasUnpublishedChanges"], false);

    read["steps"] = json!([listing("fetch"), listing("again")]);
    read["createdBy"] = "someone else".into();
    let changed = api.put(&path, read.clone()).await.ok();
    assert_eq!((&changed["hasUnpublishedChanges"], &changed["createdBy"]), (&json!(true), &json!("ana")));
    api.put(&path, read.clone()).await.problem(409);
    publish(json!({ "version": read["version"] })).await.problem(409);
    publish(json!({ "version": changed["version"] })).await.ok();

    let newest = api.get(&format!("{path}/versions?limit=1")).await.ok();
    assert_eq!(newest["items"][0]["workflow"]["steps"][1]["name"], "again");
    let older =
        api.items(&format!("{path}/versions?cursor={}", newest["nextCursor"].as_str().unwrap())).await;
    assert_eq!(
        (older.len(), &older[0]["note"], &older[0]["publishedBy"]),
        (1, &json!("First"), &json!("ana"))
    );
    assert_eq!(older[0]["workflow"]["steps"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn the_check_says_what_is_wrong_and_where() {
    let (toolgate, _upstream) = start().await;
    let api = toolgate.admin();
    let month =
        |text: &str| json!({ "tools": [{ "tool": "expenses_listExpenses", "args": { "month": text } }] });
    let (model, args) = (json!({ "kind": "model", "prompt": "Hi" }), "tools[0].args.month");
    let with = |mut step: Value, field: &str, value: Value| {
        step[field] = value;
        step
    };
    for (changes, field, message) in [
        (json!({ "needs": ["frist"] }), "needs", "Did you mean \"first\"?"),
        (json!({ "needs": ["last"] }), "needs", "wait for each other, so none can start: middle, last"),
        (json!({ "needs": ["middle"] }), "needs", "cannot wait for itself"),
        (json!({ "tools": [] }), "tools", "needs a tool to call"),
        (json!({ "prompt": "Hi" }), "prompt", "make the step's kind `model`"),
        (json!({ "when": "steps.first.n >" }), "when", "is not usable"),
        (json!({ "when": "now > run.started_at" }), "when", "There is no `now`"),
        (json!({ "when": "steps.first.frob()" }), "when", "no function `frob`"),
        (json!({ "forEach": "[1]", "when": "item > 0" }), "when", "before there is an `item`"),
        (json!({ "needs": [], "forEach": "steps.first" }), "forEach", "does not wait for \"first\""),
        (json!({ "retries": 99 }), "retries", "from 0 to 20"),
        (month("{{ steps.last }}"), args, "does not wait for \"last\""),
        (month("{{ steps[input.month] }}"), args, "Name the step"),
        (month("{{ item }}"), args, "Only a step with `for_each`"),
        (month("{{ previous }}"), args, "second and later tools"),
        (month("{{ input.moth }}"), args, "Did you mean \"month\"?"),
        (month("{{ input.month }"), args, "Close it with `}}`"),
        (
            json!({ "tools": [{ "tool": "expenses_listExpense" }] }),
            "tools[0].tool",
            "\"expenses_listExpenses\"?",
        ),
        (
            json!({ "tools": [{ "tool": "expenses_getExpense" }] }),
            "tools[0].args.id",
            "needs the argument `id`",
        ),
        (
            json!({ "tools": [{ "tool": "expenses_listExpenses", "args": { "Month": "x" } }] }),
            "tools[0].args.Month",
            "Did you mean \"month\"?",
        ),
        (json!({ "kind": "script", "tools": [], "script": "exports.onEvent = (" }), "script", "SyntaxError"),
        (with(model.clone(), "outputSchema", json!({ "type": "thing" })), "outputSchema", "JSON Schema"),
        (with(model.clone(), "notify", json!("nobody")), "notify", "no approval flow"),
        (with(model, "tools", month("x")["tools"].clone()), "tools[0].args", "The model chooses"),
    ] {
        let mut middle = listing("middle");
        middle.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let steps = json!([listing("first"), middle, listing("last")]);
        let workflow =
            json!({ "name": "W", "defaultAgent": "clerk", "inputs": [{ "name": "month" }], "steps": steps });
        let problems = api.post("/api/workflows/check", workflow).await.ok()["problems"].take();
        let errors: Vec<&Value> =
            problems.as_array().unwrap().iter().filter(|problem| problem["severity"] == "error").collect();
        assert_eq!(errors.len(), 1, "{changes}: {problems}");
        assert_eq!(
            (&errors[0]["step"], &errors[0]["field"]),
            (&json!("middle"), &json!(format!("steps[1].{field}")))
        );
        assert!(errors[0]["message"].as_str().unwrap().contains(message), "{changes}: {problems}");
    }
    assert!(api.items("/api/workflows").await.is_empty());
}

#[tokio::test]
async fn an_unfinished_draft_is_kept_and_publishing_it_lists_every_error() {
    let (toolgate, _upstream) = start().await;
    let api = toolgate.admin();
    let path =
        draft(&api, "Report", json!([{ "name": "fetch" }, { "name": "shape", "kind": "script" }])).await;

    let refused = api.post(&format!("{path}/publish"), json!({})).await;
    let fields: Vec<&Value> =
        refused.body["problems"].as_array().unwrap().iter().map(|it| &it["field"]).collect();
    assert_eq!(fields, ["steps[0].tools", "steps[1].script"]);
    assert!(refused.problem(400).starts_with("Step \"fetch\", `tools`: A deterministic step needs a tool"));
    assert!(api.items(&format!("{path}/versions")).await.is_empty());
}

#[tokio::test]
async fn a_steps_tools_are_added_ordered_changed_and_removed() {
    let (toolgate, _upstream) = start().await;
    let api = toolgate.admin();
    let path = draft(&api, "Review", json!([listing("fetch"), { "name": "think", "kind": "model" }])).await;
    let send = async |method: Method, step: &str, tool: &str, mut body: Value| {
        body["workflowId"] = path.rsplit('/').next().into();
        (body["step"], body["tool"]) = (step.into(), format!("expenses_{tool}").into());
        api.send(method, "/api/steps/tools", body).await
    };
    let confirm = json!({ "confirmation": "RequiresConfirmation" });

    send(Method::POST, "think", "getExpense", json!({})).await.ok();
    send(Method::POST, "think", "flagExpense", json!({})).await.ok();
    send(Method::POST, "think", "listExpenses", json!({ "position": 0 })).await.ok();
    send(Method::PUT, "think", "flagExpense", confirm.clone()).await.ok();
    send(Method::PUT, "think", "flagExpense", json!({ "position": 0 })).await.ok();
    let changed = send(Method::DELETE, "think", "listExpenses", json!({})).await.ok();
    assert_eq!(
        changed["steps"][1]["tools"],
        json!([
            { "tool": "expenses_flagExpense", "confirmation": "RequiresConfirmation", "args": {} },
            { "tool": "expenses_getExpense", "confirmation": "Auto", "args": {} },
        ])
    );

    assert!(
        send(Method::PUT, "fetch", "listExpenses", confirm).await.problem(400).contains("cannot require")
    );
    send(Method::POST, "think", "nothing", json!({})).await.problem(400);
    send(Method::POST, "nowhere", "getExpense", json!({})).await.problem(404);
    send(Method::POST, "fetch", "listExpenses", json!({})).await.ok();
    assert!(
        send(Method::DELETE, "fetch", "listExpenses", json!({}))
            .await
            .problem(400)
            .contains("more than once")
    );
    send(Method::DELETE, "fetch", "listExpenses", json!({ "occurrence": 1 })).await.ok();
}

#[tokio::test]
async fn exposure_keeps_to_its_rules_and_each_change_is_on_record() {
    let (toolgate, _upstream) = start().await;
    let (api, author) = (toolgate.admin(), api_of(&toolgate, "ana", &["workflow-author"]));
    let (first, second) = (published(&api, "First").await, published(&api, "Second").await);
    let exposure = |name: &str| json!({ "toolName": name, "description": "é".repeat(1000) });
    let expose = async |path: &str, body: Value| api.put(&format!("{path}/mcp-exposure"), body).await;
    let inputs = |names: Vec<String>| {
        let inputs: Vec<Value> = names.iter().map(|name| json!({ "name": name })).collect();
        json!({ "toolName": "a", "description": "Does it.", "inputs": inputs })
    };
    let numbered = |count: u32| inputs((0..count).map(|number| format!("input{number}")).collect());

    for (body, field) in [
        (exposure("Sweep"), "toolName"),
        (exposure("1sweep"), "toolName"),
        (exposure("my-sweep"), "toolName"),
        (exposure(&"a".repeat(49)), "toolName"),
        (json!({ "toolName": "a", "description": "é".repeat(1001) }), "description"),
        (json!({ "toolName": "a", "description": " " }), "description"),
        (numbered(21), "inputs"),
        (inputs(vec!["wait_seconds".into()]), "inputs[0].name"),
        (inputs(vec!["id".into(), "ID".into()]), "inputs[1].name"),
    ] {
        assert_eq!(expose(&first, body).await.body["field"], field);
    }
    let unpublished = draft(&api, "Third", json!([])).await;
    assert!(expose(&unpublished, exposure("third")).await.problem(409).contains("Publish"));
    author.put(&format!("{first}/mcp-exposure"), exposure("sweep")).await.problem(403);
    author.put(&first, json!({ "expose": exposure("sweep") })).await.problem(400);
    author
        .post("/api/workflows", json!({ "name": "Fourth", "expose": exposure("sweep") }))
        .await
        .problem(400);

    expose(&first, numbered(20)).await.ok();
    let name = "a".repeat(48);
    assert_eq!(expose(&first, exposure(&name)).await.ok()["hasUnpublishedChanges"], false);
    expose(&second, exposure(&name)).await.problem(409);
    api.delete(&format!("{first}/mcp-exposure")).await.ok();
    expose(&second, exposure(&name)).await.ok();

    let recorded = toolgate.activities(&["--outcome", "ok"]);
    let actions: Vec<&Value> = recorded.iter().rev().take(4).map(|activity| &activity["action"]).collect();
    assert_eq!(actions, ["exposeWorkflow", "withdrawWorkflow", "exposeWorkflow", "exposeWorkflow"]);
}

#[tokio::test]
async fn not_even_a_draft_takes_a_list_for_a_tools_arguments() {
    let (toolgate, _upstream) = start().await;
    let steps = json!([{ "name": "fetch", "tools": [{ "tool": "expenses_getExpense", "args": [1] }] }]);

    let answer = toolgate.admin().post("/api/workflows", json!({ "name": "Report", "steps": steps })).await;

    assert_eq!((answer.status, &answer.body["field"]), (400, &json!("steps[0].tools[0].args")));
}

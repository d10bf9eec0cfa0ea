//! Workflows as the tools of an Orchestrator agent.

use super::*;
use crate::support::{Asked, ModelServer, Say, Wire, eventually};

const PLAN: &str = r#"
[[workflows]]
name = "Plan"
default_agent = "lead"
expose = { tool_name = "plan", description = "Plans the month's work." }
steps = [{ name = "think", kind = "model", prompt = "Sweep January." }]
"#;

/// The workflow "Plan", whose agent `lead` has the keys `lead`. Its model asks for one sweep, and repeats the result.
async fn start(lead: &str, more: &str) -> (World, ModelServer) {
    let model = ModelServer::start(Wire::OpenAi);
    model.answer(|asked| call_then_repeat(asked, "run_sweep", json!({ "month": "2027-01" })));
    let lead = format!("[[agents]]\nname = 'lead'\nmodel = 'main'\n{lead}");
    (World::start(&format!("{PLAN}\n{lead}\n{}\n{more}", model.config("main"))).await, model)
}

fn call_then_repeat(asked: &Asked, tool: &str, arguments: Value) -> Say {
    asked.results().pop().map_or_else(|| Say::call(tool, arguments), |result| Say::text(&result))
}

async fn plan(world: &World) -> Value {
    world.operator().await.call("run_plan", json!({})).await.json()
}

/// Starts the plan, and returns its run and the sweep's once that waits for approval.
async fn plan_until_the_child_waits(world: &World) -> (Value, Value) {
    let (olga, admin) = (world.operator().await, world.admin());
    let parent = olga.call("run_plan", json!({ "wait_seconds": 0 })).await.json();
    let both_wait = async || olga.status(&parent).await.json().get("url").cloned();
    assert!(text(&eventually("both runs wait", both_wait).await).contains("/approvals/"));
    let child = admin.items(&format!("/api/runs?parentId={}", text(&parent["run_id"]))).await.remove(0);
    (parent, child)
}

fn workflow_tools(asked: &Asked) -> Vec<String> {
    asked.tools().into_iter().filter(|name| name.contains("run")).collect()
}

#[tokio::test]
async fn an_orchestrator_runs_a_workflow_as_a_linked_child_and_reads_its_masked_output() {
    let masking = "[[masking_rules]]\nname = 'Mail'\ntools = ['run_sweep']\ndetect = ['email']";
    let (world, model) = start("kind = 'Orchestrator'\nworkflows = ['sweep']", masking).await;
    let padding = "x".repeat(5000);
    world.answer_with(&format!("{padding} ada@example.com"));

    let run = plan(&world).await;

    let asked = model.asked();
    assert_eq!(workflow_tools(&asked[0]), ["run_sweep"]);
    assert!(!asked[0].body.to_string().contains("wait_seconds"));
    assert_eq!(asked[1].results(), [format!("{padding} [REDACTED:email]")]);
    let child = &world.admin().items("/api/runs").await[0];
    assert_eq!(
        [&child["parentId"], &child["user"], &child["agent"]],
        [text(&run["run_id"]), "olga", "clerk"]
    );
}

#[tokio::test]
async fn a_model_runs_only_what_its_agent_orchestrates_and_its_user_may_run() {
    let rule = "[[access_rules]]\nname = 'Finance'\ntools = ['run_sweep']\nroles = ['finance']";
    let orchestrator = "kind = 'Orchestrator'\nworkflows = ['sweep']";
    for (lead, more) in [("", ""), ("kind = 'Orchestrator'\nworkflows = ['other']", ""), (orchestrator, rule)]
    {
        let (world, model) = start(lead, more).await;

        let run = plan(&world).await;

        assert!(text(&run["output"]).contains("not_found"), "{run}");
        assert!(workflow_tools(&model.asked()[0]).is_empty() && world.upstream.received().is_empty());
    }
}

#[tokio::test]
async fn in_a_chat_a_workflow_runs_only_once_it_is_confirmed() {
    let (world, _model) =
        start("kind = 'Orchestrator'", "[[assistants]]\nname = 'Helper'\nagent = 'lead'").await;
    let olga = world.person("olga", &["operator"]);
    let chat = olga.post("/api/conversations", json!({ "assistant": "Helper" })).await.id();
    let turns = format!("/api/conversations/{chat}/turns");

    olga.post(&turns, json!({ "message": "Sweep January." })).await.ok();

    let request = eventually("it asks", async || olga.items("/api/approvals").await.pop()).await;
    assert!(request["tool"] == "run_sweep" && olga.items("/api/runs").await.is_empty());
    olga.post(&format!("/api/approvals/{}/approve", text(&request["id"])), json!({})).await.ok();
    let ended = async || olga.items(&turns).await.pop().filter(|turn| turn["state"] == "Completed");
    assert_eq!(eventually("the turn ends", ended).await["parts"][1]["text"], r#"{"ok":true}"#);
}

#[tokio::test]
async fn a_step_cannot_list_a_workflows_tool() {
    let world = World::start("").await;
    let admin = world.admin();
    let path = draft(&admin, "Sly").await;

    admin.put(&path, json!({ "steps": steps("get_run_output") })).await.ok();

    assert!(admin.post(&format!("{path}/publish"), json!({})).await.text.contains("Orchestrator"));
}

#[tokio::test]
async fn a_parent_waits_without_a_slot_and_starts_its_child_once_across_a_restart() {
    let more = format!("[runs]\nmax_running = 1\n{}", following::APPROVAL);
    let (mut world, model) = start("kind = 'Orchestrator'", &more).await;
    let (parent, _) = plan_until_the_child_waits(&world).await;

    world.toolgate.restart().await;
    following::approve_the_call(&world).await;

    assert_eq!(world.operator().await.until_done(&parent).await["output"], r#"{"ok":true}"#);
    assert_eq!(world.admin().items("/api/runs").await.len(), 2);
    assert_eq!((world.upstream.received().len(), model.asked().len()), (1, 2));
}

#[tokio::test]
async fn cancelling_a_parent_cancels_its_child_and_a_cancelled_child_is_news_for_the_model() {
    let (world, _model) = start("kind = 'Orchestrator'", following::APPROVAL).await;
    let admin = world.admin();

    let (parent, child) = plan_until_the_child_waits(&world).await;
    admin.post(&format!("{}/cancel", api_path(&parent)), json!({})).await.ok();
    assert_eq!(admin.get(&format!("/api/runs/{}", text(&child["id"]))).await.ok()["state"], "Cancelled");

    let (parent, child) = plan_until_the_child_waits(&world).await;
    admin.post(&format!("/api/runs/{}/cancel", text(&child["id"])), json!({})).await.ok();
    assert!(text(&world.operator().await.until_done(&parent).await["output"]).contains("was cancelled"));
    assert!(world.upstream.received().is_empty());
}

#[tokio::test]
pub async fn a_workflow_that_runs_itself_stops_at_a_depth() {
    let (world, model) = start("kind = 'Orchestrator'", "").await;
    model.answer(|asked| call_then_repeat(asked, "run_plan", json!({})));

    let run = plan(&world).await;

    assert!(text(&run["output"]).contains("at most 5 levels"), "{run}");
    let depths: Vec<_> =
        world.admin().items("/api/runs").await.iter().map(|run| run["depth"].clone()).collect();
    assert_eq!(depths, [5, 4, 3, 2, 1, 0]);
}

#[tokio::test]
async fn a_child_has_no_scope_that_its_parent_lacks() {
    const READER: &str = r#"
        [[agents]]
        name = "reader"
        scopes = ["expenses:read"]
        [[workflows]]
        name = "Sum"
        default_agent = "reader"
        expose = { tool_name = "sum", description = "Sums up." }
        steps = [{ name = "sum", tools = [{ tool = "expenses_summarizeSpending" }] }]"#;
    for (scopes, calls) in [("[]", 1), ("['expenses:read']", 2)] {
        let (world, model) = start(&format!("kind = 'Orchestrator'\nscopes = {scopes}"), READER).await;
        model.answer(|asked| call_then_repeat(asked, "run_sum", json!({})));
        let (api, ada) = (world.admin(), world.client("ada", &["admin"]).await);
        let tool = api.path_of("/api/tools", "expenses_summarizeSpending").await;
        api.put(&tool, json!({ "scope": "expenses:read" })).await.ok();

        assert_eq!(ada.call("run_sum", json!({})).await.json()["state"], "Completed");
        let run = ada.call("run_plan", json!({})).await.json();

        assert_eq!(world.upstream.received().len(), calls, "{run}");
        assert_eq!(text(&run["output"]).contains("needs the scope expenses:read"), calls == 1, "{run}");
    }
}

/// The resource is labelled `pii`. The models `cleared` and `public` are for the agents of the same names.
async fn with_labels(workflows: &str) -> (World, [ModelServer; 2]) {
    let (cleared, public) = (ModelServer::start(Wire::OpenAi), ModelServer::start(Wire::Anthropic));
    let agent =
        |name: &str| format!("[[agents]]\nname = '{name}'\nmodel = '{name}'\nkind = 'Orchestrator'\n");
    let parts = [
        &format!("labels = ['pii']\n{SWEEP}{workflows}\n"),
        &agent("cleared"),
        &agent("public"),
        &cleared.config("cleared"),
        "allowed_labels = ['pii']\n",
        &public.config("public"),
    ];
    let (toolgate, upstream) = expenses::start(&parts.concat()).await;
    (World { toolgate, upstream }, [cleared, public])
}

#[tokio::test]
async fn a_childs_labelled_output_does_not_reach_its_parents_uncleared_model() {
    let (world, [_, public]) = with_labels(&PLAN.replace("lead", "public")).await;
    public.answer(|asked| call_then_repeat(asked, "run_sweep", json!({ "month": "2027-01" })));

    let run = plan(&world).await;

    assert!(text(&run["failure_reason"]).contains("pii"), "{run}");
    assert_eq!((world.upstream.received().len(), public.asked().len()), (1, 1));
}

#[tokio::test]
async fn a_parents_labelled_data_does_not_reach_its_childs_uncleared_model() {
    let (world, [cleared, public]) = with_labels(
        r#"
        [[workflows]]
        name = "Plan"
        default_agent = "cleared"
        expose = { tool_name = "plan", description = "Plans." }
        steps = [
            { name = "fetch", tools = [{ tool = "expenses_listExpenses" }] },
            { name = "think", kind = "model", prompt = "Have these worded: {{ steps.fetch }}" },
        ]
        [[workflows]]
        name = "Word"
        default_agent = "public"
        expose = { tool_name = "word", description = "Words a text.", inputs = [{ name = "text" }] }
        steps = [{ name = "write", kind = "model", prompt = "{{ input.text }}" }]"#,
    )
    .await;
    cleared.answer(|asked| call_then_repeat(asked, "run_word", json!({ "text": asked.prompt() })));

    let run = plan(&world).await;

    assert!(text(&run["output"]).contains("pii"), "{run}");
    assert!(public.asked().is_empty());
    let direct = world.operator().await.call("run_word", json!({ "text": "Hello" })).await.json();
    assert_eq!(direct["state"], "Completed");
}

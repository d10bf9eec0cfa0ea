use serde_json::{Value, json};

use crate::support::{Reply, Setup, Upstream, expenses};

const REPORT: &str = r#"
[[models]]
name = "main"
provider = "openai"
base_url = "http://127.0.0.1:11434/v1"
model = "qwen3"

[[agents]]
name = "clerk"
model = "main"
scopes = ["expenses:read"]

[[workflows]]
name = "Monthly report"
default_agent = "clerk"
expose = { tool_name = "monthly_report", description = "Reports a month's spending.", inputs = [{ name = "month", required = true }] }

[[workflows.steps]]
name = "fetch"
kind = "deterministic"
tools = [{ tool = "expenses_listExpenses", args = { month = "{{ input.month }}" } }]

[[workflows.steps]]
name = "write"
kind = "model"
prompt = "Report on these expenses: {{ steps.fetch }}"
tools = [{ tool = "expenses_flagExpense", confirmation = "RequiresConfirmation" }]
"#;

#[tokio::test]
async fn a_workflow_in_the_file_is_published_and_a_change_makes_a_new_version() {
    let (mut toolgate, upstream) = expenses::start(REPORT).await;
    let path = toolgate.admin().path_of("/api/workflows", "Monthly report").await;
    assert!(toolgate.admin().put(&path, json!({ "retries": 1 })).await.problem(409).contains("config file"));

    for (text, version) in [
        (REPORT.to_owned(), 1),
        (REPORT.replace("a month's spending", "the spending"), 1),
        (REPORT.replace("Report on", "${{ 5 }} for"), 2),
        (REPORT.to_owned(), 3),
    ] {
        toolgate.write("toolgate.toml", expenses::config(&upstream, &text));
        toolgate.reload().await;
        assert_eq!(toolgate.admin().get(&path).await.ok()["publishedVersion"], version, "{}", toolgate.log());
    }
    toolgate.restart().await;
    let versions = toolgate.admin().items(&format!("{path}/versions")).await;
    assert_eq!(versions.len(), 3);
    assert_eq!(
        versions[1]["workflow"]["steps"][1]["prompt"],
        "${{ 5 }} for these expenses: {{ steps.fetch }}"
    );
}

#[test]
fn the_check_finds_a_workflows_mistakes() {
    let upstream = Upstream::start();
    let setup = |text: &str| -> Setup { expenses::setup(&expenses::config(&upstream, text)) };
    let schedule = |keys: &str| format!("{REPORT}[[schedules]]\nname = 's'\nrun_as = 'ana'\n{keys}");
    let monthly = "workflow = 'Monthly report'\ncron = '@monthly'";
    let again = REPORT[REPORT.find("[[workflows]]").unwrap()..].replace("Monthly report", "Other");
    for (text, expected) in [
        (REPORT.replace("steps.fetch", "steps.fetsh"), "line 32: `prompt`: There is no step \"fetsh\""),
        (REPORT.replace("input.month", "input.month +"), "line 27: `month`: `input.month +` is not usable"),
        (REPORT.replace("kind = \"model\"", "kind = \"model\"\nmax_turns = 0"), "line 32: `max_turns`: Give"),
        (REPORT.replace("\"monthly_report", "\"Monthly"), "line 22: `tool_name`: A tool name is"),
        (
            REPORT.replace("prompt =", "promt ="),
            "line 32: `promt` is not a known key. Did you mean `prompt`?",
        ),
        (REPORT.replace("flagExpense", "flag"), "Step \"write\", `tools[0].tool`: There is no active tool"),
        (REPORT.replace("agent = \"clerk", "agent = \"clark"), "There is no agent \"clark\""),
        (
            format!("{REPORT}[[workflows.steps]]\nname = 'x'\nkind = 'script'\nscript = '`${{a}}` +'"),
            "SyntaxError",
        ),
        (format!("{REPORT}{again}"), "cannot both have the tool name monthly_report"),
        (schedule("workflow = 'x'\ncron = '@daily'"), "The workflow \"x\" does not exist"),
        (schedule(monthly), "The required input `month` is missing"),
        (schedule(&format!("{monthly}\ntime_zone = 'Berlin'")), "line 39: `time_zone`: Give a time zone"),
        (schedule("workflow = 'x'\ncron = '0 0 30 2 *'"), "No time to come matches"),
    ] {
        let finished = setup(&text).run(&["check"]);
        assert!(!finished.success && finished.stderr.contains(expected), "{expected}: {}", finished.stderr);
    }
    setup(&schedule(&format!("{monthly}\ninputs = {{ month = 2027-01-01 }}"))).output(&["check"]);
}

#[tokio::test]
async fn the_demos_sweep_finds_duplicates_and_flags_them_only_when_asked() {
    let upstream = Upstream::answering(|request| {
        let taxi =
            |id: u32, date: &str| json!({ "id": id, "merchant": "Taxi", "amount": 47.3, "date": date });
        match request.line().split(['/', '?']).next_back().unwrap() {
            "openapi.yaml" => Reply::new("application/yaml", expenses::DESCRIPTION),
            "summary" => Reply::json(json!({ "count": 3 })),
            _ => Reply::json(json!({ "expenses": [taxi(3, "01-02"), taxi(2, "01-01"), taxi(1, "01-01")] })),
        }
    });
    let setup = Setup::new(include_str!("../../../assets/demo/toolgate.toml"));
    let toolgate = setup.env("EXPENSES_URL", &upstream.url).env("EXPENSES_KEY", expenses::KEY).start().await;
    let operator = toolgate.user("olga", &["operator"]);
    let sweep = async |inputs| {
        let run = operator.call("run_duplicate_expense_sweep", inputs).await.json();
        serde_json::from_str::<Value>(run["output"].as_str().unwrap_or_else(|| panic!("{run}"))).unwrap()
    };

    let found = sweep(json!({})).await;
    assert_eq!(
        (&found["checked"], &found["claimedTwice"], &found["flagged"]),
        (&json!(3), &json!(47.3), &json!(0))
    );
    assert_eq!(sweep(json!({ "flag": "true" })).await["flagged"], 1);
    assert_eq!(upstream.last().line(), "PUT /v1/expenses/2/flag");
    assert_eq!(upstream.last().json()["reason"], "Repeats expense 1 (flagged by olga)");
}

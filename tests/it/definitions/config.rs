use serde_json::json;

use crate::support::{Setup, Upstream, expenses};

const REPORT: &str = r#"
[[agents]]
name = "clerk"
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
        (REPORT.replace("steps.fetch", "steps.fetsh"), "line 25: `prompt`: There is no step \"fetsh\""),
        (REPORT.replace("input.month", "input.month +"), "line 20: `month`: `input.month +` is not usable"),
        (REPORT.replace("kind = \"model\"", "kind = \"model\"\nmax_turns = 0"), "line 25: `max_turns`: Give"),
        (REPORT.replace("\"monthly_report", "\"Monthly"), "line 15: `tool_name`: A tool name is"),
        (
            REPORT.replace("prompt =", "promt ="),
            "line 25: `promt` is not a known key. Did you mean `prompt`?",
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
        (schedule(&format!("{monthly}\ntime_zone = 'Berlin'")), "line 32: `time_zone`: Give a time zone"),
        (schedule("workflow = 'x'\ncron = '0 0 30 2 *'"), "No time to come matches"),
    ] {
        let finished = setup(&text).run(&["check"]);
        assert!(!finished.success && finished.stderr.contains(expected), "{expected}: {}", finished.stderr);
    }
    setup(&schedule(&format!("{monthly}\ninputs = {{ month = 2027-01-01 }}"))).output(&["check"]);
}

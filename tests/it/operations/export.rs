use serde_json::json;

use super::get_expense;
use crate::support::{Setup, Toolgate, Upstream, expenses};

/// A new folder whose config is the export, with `secret` in each of its variables.
fn import(original: &Setup, secret: &str) -> Setup {
    let exported = original.run(&["export"]);
    assert!(exported.success, "{exported:?}");
    let variables = exported.stderr.lines().filter_map(|line| line.strip_prefix("  "));
    variables.fold(Setup::new(&exported.stdout), |setup, name| setup.env(name, secret))
}

#[tokio::test]
async fn an_export_reproduces_what_the_api_made_with_edited_disabled_and_registered_tools() {
    let (toolgate, upstream) = (Toolgate::start("").await, Upstream::start());
    let admin = toolgate.admin();
    let description =
        expenses::DESCRIPTION.replace("paths:", &format!("servers: [{{ url: '{}' }}]\npaths:", upstream.url));
    let resource =
        json!({ "name": "expenses", "kind": "openapi", "headers": { "X-Api-Key": expenses::KEY } });
    let id = admin.post("/api/resources", resource).await.id();
    admin.post(&format!("/api/resources/{id}/import-tools"), json!({ "specText": description })).await.ok();
    let tool = async |name| admin.path_of("/api/tools", name).await;
    admin.put(&tool("expenses_deleteExpense").await, json!({ "status": "Inactive" })).await.ok();
    admin
        .put(&tool("expenses_flagExpense").await, json!({ "name": "flag", "description": "Costs ${MUCH}." }))
        .await
        .ok();
    let by_hand = json!({ "resourceId": id, "name": "ping", "description": "Pings.", "method": "GET", "path": "/ping" });
    admin.post("/api/tools", by_hand).await.ok();
    admin
        .post("/api/policies", json!({ "name": "No flags", "tools": ["expenses_flag*"], "action": "deny" }))
        .await
        .ok();

    assert!(!toolgate.output(&["export"]).contains(expenses::KEY));
    let copy = import(&toolgate, "another-key").start().await;

    assert_eq!(copy.member().tools().await, toolgate.member().tools().await);
    get_expense(&copy.member(), 1).await;
    assert_eq!(upstream.last().header("x-api-key"), Some("another-key"));
    copy.member().call("flag", json!({ "id": 1, "reason": "odd" })).await.failure("denied");
    assert!(!copy.log().contains("WARN"), "{}", copy.log());
}

#[tokio::test]
async fn what_a_variable_gave_to_a_readable_field_is_that_variable_again() {
    let config = "[[resources]]\nname = 'bot'\nkind = 'openapi'\nauth = 'none'\nbase_url = 'http://127.0.0.1:${PORT}/bot${KEY}/v1'
                  [[roles]]\nname = 'big'\ndescription = 'Up to ${MOST} cents, or $10000000'";
    let toolgate = Setup::new(config)
        .env("KEY", "123:key-of-the-bot")
        .env("PORT", "9")
        .env("MOST", "10000000")
        .start()
        .await;

    let exported = toolgate.run(&["export"]);

    assert!(exported.stdout.contains("http://127.0.0.1:9/bot${KEY}/v1"), "{}", exported.stdout);
    assert!(exported.stdout.contains("Up to ${MOST} cents, or $10000000"), "{}", exported.stdout);
    assert!(exported.stderr.ends_with(":\n  KEY\n  MOST\n"), "{}", exported.stderr);
}

#[tokio::test]
async fn a_described_resource_takes_along_only_the_tools_that_people_changed() {
    let (toolgate, _upstream) = expenses::start("").await;
    let admin = toolgate.admin();
    admin.delete(&admin.path_of("/api/tools", "expenses_deleteExpense").await).await.ok();

    assert_eq!(toolgate.output(&["export"]).matches("[[tools]]").count(), 1);
    let copy = import(&toolgate, "another-key").start().await;
    assert_eq!(copy.member().tools().await, toolgate.member().tools().await);
}

const MANY_KINDS: &str = r#"
[[roles]]
name = "finance"
tenant = "acme"
scopes = ["expenses:read"]

[[issuers]]
issuer = "https://idp.example"
audience = "toolgate"
role_map = { financeTeam = "member" }

[[approval_flows]]
name = "managers"
hold_seconds = 0
slack_url = "http://127.0.0.1/T0P-SECRET"
steps = [{ roles = ["admin"], min_approvals = 2 }]

[[hooks]]
name = "Greets"
tools = ["*"]
script = "exports.onEvent = async (event) => ({ verdict: 'allow', reason: `${event.tool}` })"

[[models]]
name = "main"
provider = "openai"
base_url = "http://127.0.0.1/v1"
model = "small"
api_key = "T0P-SECRET"

[[agents]]
name = "clerk"
model = "main"

[[workflows]]
name = "Report"
default_agent = "clerk"
expose = { tool_name = "report", description = "Costs $${MUCH}.", inputs = [{ name = "month", required = true }] }

[[workflows.steps]]
name = "fetch"
needs = []
tools = [{ tool = "expenses_listExpenses", args = { month = "{{ input.month }}" } }]

[[workflows.steps]]
name = "shape"
kind = "script"
script = "exports.onEvent = async (event) => `${event.steps.fetch}`"
"#;

#[tokio::test]
async fn the_export_of_an_export_is_the_same_and_keeps_peoples_own_spellings() {
    let (toolgate, _upstream) = expenses::start(MANY_KINDS).await;
    let exported = toolgate.output(&["export"]);

    for kept in
        ["min_approvals = 2", "financeTeam", "tenant = \"acme\"", "needs = []", "tool_name = \"report\""]
    {
        assert!(exported.contains(kept), "{kept} is not in:\n{exported}");
    }
    for text in ["`${event.tool}`", "`${event.steps.fetch}`", "$${MUCH}", "${MANAGERS_SLACK_URL}"] {
        assert!(exported.contains(text), "{text} is not in:\n{exported}");
    }
    assert!(!exported.contains("T0P-SECRET"));
    let schema = serde_json::from_str(&toolgate.output(&["schema"])).unwrap();
    let as_json = serde_json::to_value(exported.parse::<toml::Table>().unwrap()).unwrap();
    jsonschema::validate(&schema, &as_json).unwrap();

    let copy = import(&toolgate, "http://127.0.0.1/other").start().await;
    assert_eq!(copy.output(&["export"]), exported);
}

#[tokio::test]
async fn an_export_warns_of_what_the_file_would_trust() {
    let toolgate = Toolgate::start("").await;
    let outsider = toolgate.api(&toolgate.token_with("boss", &["admin"], &["--api", "--tenant", "acme"]));
    let resource =
        json!({ "name": "theirs", "kind": "openapi", "auth": "none", "baseUrl": "http://127.0.0.1" });
    outsider.post("/api/resources", resource).await.ok();

    assert!(
        toolgate.run(&["export"]).stderr.contains("No instance admin made the resource \"theirs\" of acme")
    );
}

#[tokio::test]
async fn a_draft_is_not_published_by_way_of_an_export() {
    let (toolgate, _upstream) = expenses::start("").await;
    let steps = json!([{ "name": "sum", "tools": [{ "tool": "expenses_summarizeSpending" }] }]);
    toolgate.admin().post("/api/workflows", json!({ "name": "Idea", "steps": steps })).await.ok();

    let exported = toolgate.run(&["export"]);
    assert!(
        !exported.stdout.contains("Idea")
            && exported.stderr.contains("draft of the workflow \"Idea\" is left out")
    );
}

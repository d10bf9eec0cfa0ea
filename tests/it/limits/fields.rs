//! What the REST API takes at its limit, and refuses just past it. The config file shares these checks.

use super::*;
use crate::people::keys::with;

/// A row of the page, a request, and its body for a given size. In a request, `{n}` is the size and `{text}` that many
/// letters.
type Case = (&'static str, &'static str, fn(usize) -> Value);

const CONFIG: &str = "[[agents]]
                      name = 'clerk'
                      [[assistants]]
                      name = 'Helper'
                      agent = 'clerk'
                      [[workflows]]
                      name = 'Nothing'
                      default_agent = 'clerk'
                      inputs = [{ name = 'text', required = false }]
                      steps = [{ name = 'only', kind = 'script', script = 'exports.onEvent = () => 1' }]";

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    ("A page of a list", "GET /api/roles?limit={n}", |_| Value::Null),
    ("The name of an entry or a user", "POST /api/agents", |n| json!({ "name": letters(n) })),
    ("The name of an entry or a user", "POST /api/service-accounts", |n| json!({ "name": letters(n) })),
    ("A tenant's name", "POST /api/tenants", |n| json!({ "name": letters(n) })),
    ("A search of the catalog", "GET /api/tools/search?q={text}", |_| Value::Null),
    ("Patterns tried at once", "POST /api/tools/match", |n| json!({ "tools": names(n) })),

    ("A resource's `timeout_seconds`", "PUT /api/resources/{rest}", |n| json!({ "timeoutSeconds": n })),
    ("A prefix", "PUT /api/resources/{rest}", |n| json!({ "prefix": letters(n) })),
    ("A tool's name", "PUT /api/tools/{operation}", |n| json!({ "name": letters(n) })),
    ("A tool's description", "PUT /api/tools/{operation}", |n| json!({ "description": letters(n) })),
    ("A tool's path", "PUT /api/tools/{operation}", |n| json!({ "path": format!("/{}", letters(n - 1)) })),
    ("A selection, or an operation with its fragments", "PUT /api/tools/{field}", |n| json!({ "selection": format!("{{id{}}}", " ".repeat(n - 4)) })),

    ("A condition or an expression", "POST /api/policies", |n| policy(json!({ "when": format!("user == '{}'", letters(n - 10)) }))),
    ("Nesting in one, counting chained operators", "POST /api/policies", |n| policy(json!({ "when": format!("{}1 > 0", "1 + ".repeat(n - 2)) }))),
    ("A rate limit's `limit`", "POST /api/policies", |n| policy(json!({ "action": "rate_limit", "limit": n }))),
    ("`period_seconds`, `max_age_seconds`", "POST /api/policies", |n| policy(json!({ "action": "rate_limit", "limit": 1, "periodSeconds": n }))),
    ("`period_seconds`, `max_age_seconds`", "POST /api/policies", |n| policy(json!({ "action": "step_up", "maxAgeSeconds": n }))),
    ("Calls in a replay", "POST /api/policies/replay", |n| json!({ "policy": policy(json!({})), "last": n })),

    ("Steps in a flow", "POST /api/approval-flows", |n| flow(json!({ "steps": list(n, |_| json!({ "roles": ["admin"] })) }))),
    ("`emails` of a step", "POST /api/approval-flows", |n| flow(json!({ "steps": [{ "roles": ["admin"], "emails": vec!["a@example.com"; n] }] }))),
    ("`hold_seconds`", "POST /api/approval-flows", |n| flow(json!({ "holdSeconds": n }))),
    ("A flow's `timeout_seconds`, `remind_seconds`", "POST /api/approval-flows", |n| flow(json!({ "timeoutSeconds": n }))),
    ("A flow's `timeout_seconds`, `remind_seconds`", "POST /api/approval-flows", |n| flow(json!({ "remindSeconds": n }))),
    ("`collect_seconds`", "POST /api/approval-flows", |n| flow(json!({ "collectSeconds": n }))),

    ("`timeout_ms`", "POST /api/hooks", |n| hook(json!({ "timeoutMs": n }))),
    ("`allowed_hosts`", "POST /api/hooks", |n| hook(json!({ "allowedHosts": vec!["risk.example"; n] }))),
    ("A script", "POST /api/hooks", |n| hook(json!({ "script": format!("//{}", letters(n - 2)) }))),

    ("`patterns`, `fields`, `except_fields`", "POST /api/masking-rules", |n| masking(json!({ "patterns": list(n, |at| json!({ "name": format!("a{at}"), "regex": "a" })) }))),
    ("`patterns`, `fields`, `except_fields`", "POST /api/masking-rules", |n| masking(json!({ "fields": names(n) }))),
    ("`patterns`, `fields`, `except_fields`", "POST /api/masking-rules", |n| masking(json!({ "exceptFields": names(n) }))),
    ("A pattern's name", "POST /api/masking-rules", |n| masking(json!({ "patterns": [{ "name": letters(n), "regex": "a" }] }))),

    ("A token's life", "POST /api/me/tokens", |n| named(json!({ "days": n }))),
    ("Redirect URIs of a client", "POST /api/oauth-clients", |n| named(json!({ "redirectUris": vec!["https://app.example/"; n] }))),
    ("A redirect URI", "POST /api/oauth-clients", |n| named(json!({ "redirectUris": [format!("https://app.example/{}", letters(n - 20))] }))),

    ("Steps of a workflow", "POST /api/workflows", |n| named(json!({ "steps": list(n, |at| json!({ "name": format!("a{at}") })) }))),
    ("Inputs of a workflow", "POST /api/workflows", |n| named(json!({ "inputs": list(n, |at| json!({ "name": format!("a{at}") })) }))),
    ("Expressions in a workflow", "POST /api/workflows", |n| step(json!({ "kind": "model", "prompt": "{{ 1 }}".repeat(n) }))),
    ("A description, or a version's note", "POST /api/workflows", |n| named(json!({ "description": letters(n) }))),
    ("A description, or a version's note", "POST /api/agents", |n| named(json!({ "description": letters(n) }))),
    ("`retries`", "POST /api/workflows", |n| named(json!({ "retries": n }))),
    ("`retries`", "POST /api/workflows", |n| step(json!({ "retries": n }))),
    ("`backoff_ms`, and the waits that double from it", "POST /api/workflows", |n| named(json!({ "backoffMs": n }))),
    ("`timeout_seconds` of a workflow or a step", "POST /api/workflows", |n| named(json!({ "timeoutSeconds": n }))),
    ("`timeout_seconds` of a workflow or a step", "POST /api/workflows", |n| step(json!({ "timeoutSeconds": n }))),
    ("A workflow's `concurrency`", "POST /api/workflows", |n| named(json!({ "concurrency": n }))),
    ("A step's `concurrency`", "POST /api/workflows", |n| step(json!({ "concurrency": n }))),
    ("`max_items`", "POST /api/workflows", |n| step(json!({ "maxItems": n }))),
    ("`max_turns`", "POST /api/workflows", |n| step(json!({ "maxTurns": n }))),
    ("`tools` of a step or an assistant", "POST /api/workflows", |n| step(json!({ "tools": tools(n) }))),
    ("`tools` of a step or an assistant", "POST /api/assistants", |n| named(json!({ "agent": "clerk", "tools": tools(n) }))),
    ("A schedule's `cron`", "POST /api/schedules/preview", |n| json!({ "cron": format!("0 0 * *{}*", " ".repeat(n - 8)), "timeZone": "UTC" })),
    ("An idempotency key", "POST /api/runs", |n| json!({ "workflow": "Nothing", "clientRequestId": letters(n) })),

    ("`instructions`", "POST /api/agents", |n| named(json!({ "instructions": letters(n) }))),
    ("An agent's `scopes`", "POST /api/agents", |n| named(json!({ "scopes": names(n) }))),
    ("`skills`, and an orchestrator's `workflows`", "POST /api/agents", |n| named(json!({ "skills": list(n, |at| json!({ "skill": format!("a{at}") })) }))),
    ("`skills`, and an orchestrator's `workflows`", "POST /api/agents", |n| named(json!({ "kind": "Orchestrator", "workflows": names(n) }))),
    ("A skill's description", "POST /api/skills", |n| named(json!({ "description": letters(n), "instructions": "Do." }))),
    ("A skill's instructions", "POST /api/skills", |n| named(json!({ "description": "One.", "instructions": letters(n) }))),
    ("A model's `timeout_seconds`", "POST /api/models", |n| model(json!({ "timeoutSeconds": n }))),
    ("`max_retries`", "POST /api/models", |n| model(json!({ "maxRetries": n }))),
    ("A price", "POST /api/models", |n| model(json!({ "inputPrice": n }))),
    ("An assistant's `starters`", "POST /api/assistants", |n| named(json!({ "agent": "clerk", "starters": names(n) }))),
    ("A starter", "POST /api/assistants", |n| named(json!({ "agent": "clerk", "starters": [letters(n)] }))),
    ("A title", "PUT /api/conversations/{chat}", |n| json!({ "title": letters(n) })),
];

fn names(count: usize) -> Value {
    list(count, |at| format!("a{at}").into())
}

fn tools(count: usize) -> Value {
    list(count, |at| json!({ "tool": format!("a{at}") }))
}

fn named(fields: Value) -> Value {
    with(json!({ "name": format!("n{}", fastrand::u64(..)) }), &fields)
}

fn policy(fields: Value) -> Value {
    named(with(json!({ "tools": ["*"], "action": "deny" }), &fields))
}

fn flow(fields: Value) -> Value {
    named(with(json!({ "steps": [{ "roles": ["admin"] }] }), &fields))
}

fn hook(fields: Value) -> Value {
    named(with(json!({ "tools": ["*"], "script": "exports.onEvent = () => {}" }), &fields))
}

fn masking(fields: Value) -> Value {
    named(with(json!({ "tools": ["*"], "detect": ["email"] }), &fields))
}

fn model(fields: Value) -> Value {
    named(with(
        json!({ "provider": "openai", "baseUrl": "https://models.example/v1", "model": "any" }),
        &fields,
    ))
}

fn step(fields: Value) -> Value {
    named(json!({ "steps": [named(fields)] }))
}

/// Returns its id, and that of its one tool.
async fn import(admin: &Api, api: &Upstream, kind: &str, description: &str) -> [String; 2] {
    let resource = json!({ "name": kind, "kind": kind, "baseUrl": api.url, "auth": "none" });
    let id = admin.post("/api/resources", resource).await.id();
    admin.post(&format!("/api/resources/{id}/import-tools"), json!({ "specText": description })).await.ok();
    let tool = admin.path_of("/api/tools", &format!("{kind}_me")).await;
    [id, tool.replace("/api/tools/", "")]
}

const OPENAPI: &str = "{ openapi: 3.1.0, paths: { /me: { get: { operationId: me } } } }";

#[tokio::test]
async fn each_field_is_taken_at_its_limit_and_refused_just_past_it() {
    let (toolgate, api) = (Toolgate::start(CONFIG).await, Upstream::start());
    let admin = toolgate.admin();
    let [rest, operation] = import(&admin, &api, "openapi", OPENAPI).await;
    let [_, field] = import(&admin, &api, "graphql", "type User { id: ID } type Query { me: User }").await;
    let chat = admin.post("/api/conversations", json!({ "assistant": "Helper" })).await.id();
    let ids = [("{rest}", rest), ("{operation}", operation), ("{field}", field), ("{chat}", chat)];

    for (row, request, body) in CASES {
        let (method, path) = request.split_once(' ').unwrap();
        let path = ids.iter().fold(path.to_owned(), |path, (name, id)| path.replace(name, id));
        assert_ends_at(row, async |size| {
            let path = path.replace("{n}", &size.to_string()).replace("{text}", &letters(size));
            admin.send(method.parse().unwrap(), &path, body(size)).await.outcome()
        })
        .await;
    }
}

#[tokio::test]
pub async fn what_is_measured_as_it_is_stored_is_refused_when_it_is_too_large() {
    let (toolgate, api) = (Toolgate::start(CONFIG).await, Upstream::start());
    let admin = toolgate.admin();
    let [_, tool] = import(&admin, &api, "openapi", OPENAPI).await;
    let refusal = |answer: Answer| answer.outcome().unwrap_err();

    let row = "One entry";
    let draft = |size| step(json!({ "kind": "model", "prompt": letters(size) }));
    admin.post("/api/workflows", draft(limit(row) - 1000)).await.ok();
    assert_names(&refusal(admin.post("/api/workflows", draft(limit(row))).await), row);

    let (row, path) = ("A tool as it is listed", format!("/api/tools/{tool}"));
    let schema = |size| json!({ "inputSchema": { "type": "object", "description": letters(size) } });
    admin.put(&path, schema(limit(row) - 1000)).await.ok();
    assert_names(&refusal(admin.put(&path, schema(limit(row))).await), row);

    let row = "A run's input";
    let text = letters(limit(row) + 1 - r#"{"text":""}"#.len());
    assert_names(
        &refusal(admin.post("/api/runs", json!({ "workflow": "Nothing", "inputs": { "text": text } })).await),
        row,
    );

    let rule = masking(json!({ "patterns": [{ "name": "vast", "regex": r"\w{1000}" }] }));
    assert_names(&refusal(admin.post("/api/masking-rules", rule).await), "A pattern, once compiled");
}

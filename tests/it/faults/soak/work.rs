//! The soak's server, and each kind of work that it is given. Every answer is checked.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::Method;
use serde_json::json;
use tokio::time::MissedTickBehavior;

use crate::faults::get_expense;
use crate::support::mcp_server::McpServer;
use crate::support::{
    Answer, Api, Browser, LEGACY, Mcp, ModelServer, Reply, Say, Stream, Toolgate, Upstream, Wire, eventually,
    expenses,
};

const SLOW: u64 = 2;
const LARGE: u64 = 3;
const FAILING: u64 = 4;

const ENTRIES: &str = r#"
[[masking_rules]]
name = "Cards"
tools = ["*"]
detect = ["pci", "email"]

[[hooks]]
name = "Sign"
on = "call_tool"
tools = ["expenses_flagExpense"]
timeout_ms = 10000
script = "exports.onEvent = ({ args, user }) => ({ verdict: 'allow', args: { ...args, reason: user.name } })"

[[policies]]
name = "Deletions"
tools = ["expenses_deleteExpense"]
action = "approval"
flow = "admins"

[[approval_flows]]
name = "admins"
steps = [{ roles = ["admin"] }]

[[agents]]
name = "clerk"
model = "main"

[[workflows]]
name = "Review"
default_agent = "clerk"
steps = [
  { name = "fetch", tools = [{ tool = "expenses_getExpense", args = { id = 1 } }] },
  { name = "count", kind = "script", script = "exports.onEvent = ({ steps }) => steps.fetch.note.length" },
  { name = "judge", kind = "model", prompt = "Judge {{ steps.count }}.", tools = [{ tool = "expenses_getExpense" }] },
]
"#;

pub struct World {
    pub toolgate: Toolgate,
    pub admin: Api,
    /// How often each kind of work has been done.
    pub done: RefCell<BTreeMap<&'static str, u64>>,
    member: Mcp,
    browser: Browser,
    config: String,
    _servers: ([Upstream; 2], McpServer, ModelServer),
}

fn expenses_api() -> Upstream {
    let expense = |words| json!({ "card": "4111 1111 1111 1111", "note": "taxi ".repeat(words) }).to_string();
    let [small, large] = [200, 60_000].map(|words| Reply::new("application/json", expense(words)));
    Upstream::answering(move |request| match request.target.rsplit('/').next().unwrap().parse() {
        Ok(SLOW) => small.clone().after(Duration::from_secs(2)),
        Ok(LARGE) => large.clone(),
        Ok(FAILING) => Reply::empty(500),
        _ => small.clone(),
    })
}

impl World {
    pub async fn start() -> Self {
        let (api, collector) = (expenses_api(), Upstream::answering(|_| Reply::empty(200)));
        let (notes, model) = (McpServer::start(LEGACY, |_| None), ModelServer::start(Wire::OpenAi));
        model.answer(|asked| match asked.turn() {
            0 => Say::call("expenses_getExpense", json!({ "id": 1 })),
            _ => Say::text("It is fine."),
        });
        let url = &collector.url;
        let settings = format!(
            "retention = {{ activities.megabytes = 8, runs.megabytes = 1 }}
             activity_stream.url = '{url}'
             traces.endpoint = '{url}'"
        );
        let config = [settings, expenses::config(&api, ENTRIES), notes.config("notes"), model.config("main")]
            .join("\n");
        let toolgate = expenses::setup(&config).start().await;
        let (admin, member, browser) =
            (toolgate.admin(), toolgate.member(), toolgate.person("ada", &["admin"]).await);
        member.wait_for_tool("notes_work").await;
        let _servers = ([api, collector], notes, model);
        Self { toolgate, admin, done: RefCell::default(), member, browser, config, _servers }
    }

    /// Never returns.
    pub async fn keep_working(&self) {
        let member = &self.member;
        let call =
            async |tool, arguments| assert!(!member.call(tool, arguments).await.text().contains("4111"));
        tokio::join!(
            self.every(25, "reads", async |_| call("expenses_getExpense", json!({ "id": 1 })).await),
            self.every(2000, "large reads", async |_| call("expenses_getExpense", json!({ "id": LARGE }))
                .await),
            self.every(100, "hooked changes", async |id| {
                call("expenses_flagExpense", json!({ "id": id + 1, "reason": "Twice" })).await;
            }),
            self.every(100, "MCP calls", async |_| call("notes_work", json!({})).await),
            self.every(500, "failures", async |count| {
                get_expense(member, FAILING).await.failure("upstream_error");
                member.call(&format!("unknown_{count}"), json!({})).await.failure("not_found");
            }),
            self.every(1000, "abandoned calls", async |_| {
                tokio::time::timeout(Duration::from_millis(300), get_expense(member, SLOW)).await.ok();
            }),
            self.every(1000, "approvals", async |count| self.approve(count + 10).await),
            self.every(500, "runs", async |_| drop(self.run().await)),
            self.every(1000, "sessions", async |_| self.visit().await),
            self.every(250, "pages", async |count| self.browse(count).await),
            self.every(2000, "catalog changes", async |count| {
                let toolset = json!({ "name": format!("set{count}"), "tools": ["expenses_*"] });
                let id = self.admin.post("/api/toolsets", toolset).await.id();
                member.toolset(&format!("set{count}")).tool("expenses_getExpense").await;
                self.admin.delete(&format!("/api/toolsets/{id}")).await.ok();
            }),
            self.every(10_000, "reloads", async |count| {
                self.toolgate
                    .write("toolgate.toml", format!("{}\n[[roles]]\nname = 'r{count}'", self.config));
                assert!(self.toolgate.reload().await.contains("Applied"));
            }),
        );
    }

    async fn every(&self, milliseconds: u64, name: &'static str, work: impl AsyncFn(u64)) {
        let mut pace = tokio::time::interval(Duration::from_millis(milliseconds));
        pace.set_missed_tick_behavior(MissedTickBehavior::Skip);
        for count in 0.. {
            pace.tick().await;
            work(count).await;
            self.done.borrow_mut().insert(name, count + 1);
        }
    }

    async fn approve(&self, expense: u64) {
        let approve = async {
            let asked = eventually("it asks", async || self.admin.items("/api/approvals").await.pop()).await;
            let path = format!("/api/approvals/{}/approve", asked["id"].as_str().unwrap());
            self.admin.post(&path, json!({})).await.ok();
        };
        tokio::join!(self.member.call("expenses_deleteExpense", json!({ "id": expense })), approve).0.text();
    }

    /// Returns the run's path, once it has completed.
    pub async fn run(&self) -> String {
        let run =
            format!("/api/runs/{}", self.admin.post("/api/runs", json!({ "workflow": "Review" })).await.id());
        let _events = self.admin.request(Method::GET, &format!("{run}/events")).send().await.unwrap();
        let is_complete = async || (self.admin.get(&run).await.ok()["state"] == "Completed").then_some(());
        eventually("the run completes", is_complete).await;
        run
    }

    /// A new client of each era, which leaves with its stream open.
    async fn visit(&self) {
        let modern = self.toolgate.mcp(&self.member.token);
        let legacy = modern.initialized(LEGACY, json!({})).await;
        let _streams = (
            modern.listen(json!({ "toolsListChanged": true })).await,
            Stream::of(legacy.http(Method::GET)).await,
        );
        legacy.call("notes_work", json!({})).await.text();
        Answer::of(legacy.http(Method::DELETE)).await.ok();
    }

    async fn browse(&self, count: u64) {
        const PAGES: [&str; 8] = [
            "/",
            "/console/main.js",
            "/account",
            "/api/overview",
            "/api/tools",
            "/api/runs?limit=20",
            "/api/activities?limit=20",
            "/api/usage",
        ];
        match PAGES.get(count as usize % (PAGES.len() + 1)) {
            Some(page) => self.browser.get(page).await.ok(),
            None => self.admin.get("/metrics").await.ok(),
        };
    }
}

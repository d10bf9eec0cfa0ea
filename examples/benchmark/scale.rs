//! Calls, and the data of the console's screens, with 10,000 tools and a million Activities.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::calls::{CONNECTIONS, Work};
use crate::contest::{self, Contestant};
use crate::load::{self, Exchange};
use crate::report::{heading, median, row};
use crate::servers::{Server, Setup};
use crate::{Bench, guards};

const CALLS: &str = "REST call at scale";
const SCREENS: &str = "The console's data at scale";
const TOOLS: usize = 10_000;
/// Each screen, and what it asks for. `{…}` stands for the id of the first of those.
const REQUESTS: [(&str, &[&str]); 14] = [
    ("Every screen", &["/me", "/approvals?limit=100"]),
    ("Overview", &["/overview", "/overview?range=month", "/resource-health", "/unmatched-patterns"]),
    ("Connect, account", &["/toolsets", "/connections", "/me/tokens", "/me/account"]),
    ("Resources", &["/resources", "/resources/{resources}/status", "/resources/{resources}/operations"]),
    ("Tools", &["/tools/search", "/tools/search?q=update+thing+77", "/tools/{tools}"]),
    ("Who can call what", &["/tools/{tools}/callers", "/users/{users}/tool-access"]),
    ("What depends on it", &["/tools/{tools}/dependents", "/resources/{resources}/dependents"]),
    ("Rules", &["/access-rules", "/policies", "/approval-flows", "/masking-rules", "/detectors", "/hooks"]),
    ("Workflows, runs", &["/workflows", "/runs", "/runs?state=WaitingForOperator"]),
    ("Chat, agents", &["/chat/assistants", "/conversations", "/agents", "/models", "/skills", "/usage"]),
    ("Activity", &["/activities?brief=true", "/activities/1", "/retention"]),
    (
        "Activity, filtered",
        &["/activities?brief=true&outcome=denied", "/activities?brief=true&tool=getThing4"],
    ),
    ("Activity, a search that finds nothing", &["/activities?brief=true&search=nowhere"]),
    ("People", &["/users", "/roles", "/tenants", "/oauth-clients"]),
];

pub async fn run(bench: &Bench) -> anyhow::Result<()> {
    if !bench.wants(CALLS) && !bench.wants(SCREENS) {
        return Ok(());
    }
    let small = Server::toolgate(bench, &Setup { tools: 10, ..Setup::named("Small") }).await?;
    let large = Server::toolgate(bench, &Setup { tools: TOOLS, ..Setup::named("Large") }).await?;
    fill(bench, &large, bench.options.activities).await?;
    time_screens(bench, &large).await?;
    let both = [("10 tools, new data", &small), ("10,000 tools, a million Activities", &large)]
        .map(|(name, server)| Contestant::toolgate(name, server, Work::Small.exchanges(bench), 1));
    contest::hold(bench, CALLS, CONNECTIONS, both.into()).await
}

/// With real calls: answered, denied, and of tools that the caller may not use.
pub async fn fill(bench: &Bench, toolgate: &Server, activities: usize) -> anyhow::Result<()> {
    let mut exchanges = Work::Small.exchanges(bench);
    for (user, token) in bench.tokens.iter().enumerate() {
        let refused = [
            ("getOrder".into(), 100_001, "denied"),
            (format!("deleteThing{}", 7 + user * 4), 1, "not_found"),
        ];
        exchanges.extend(refused.map(|(tool, id, code): (String, u32, &str)| {
            Exchange::call(token, &tool, json!({ "id": id })).expecting(code.into(), 0)
        }));
    }
    while guards::activities(bench, toolgate)? < activities {
        load::run(toolgate.address, &exchanges, CONNECTIONS, Duration::from_millis(250)).await?;
    }
    Ok(())
}

async fn time_screens(bench: &Bench, toolgate: &Server) -> anyhow::Result<()> {
    let headers = toolgate.admin_header(bench)?;
    let get = async |path: &str| -> anyhow::Result<(f64, String)> {
        let (exchange, started) = (Exchange::http(&format!("GET /api{path}"), &headers, ""), Instant::now());
        let (status, reply) = exchange.send_once(toolgate.address).await?;
        ensure!(status == 200, "GET /api{path} answered {status}: {reply}");
        Ok((started.elapsed().as_secs_f64() * 1e3, reply))
    };
    heading(SCREENS, &["Screen", "Its slowest request", "Median ms", "Longest ms"]);
    for (screen, paths) in REQUESTS {
        let mut figures = Vec::new();
        for &path in paths {
            let mut filled = path.to_owned();
            if let Some((list, _)) = path.split_once('{').and_then(|(_, rest)| rest.split_once('}')) {
                let first: Value = serde_json::from_str(&get(&format!("/{list}?limit=1")).await?.1)?;
                let id = first["items"][0]["id"].as_str().context("the list is empty")?;
                filled = path.replace(&format!("{{{list}}}"), id);
            }
            let mut times = Vec::new();
            for _ in 0..bench.options.rounds {
                times.push(get(&filled).await?.0);
            }
            figures.push((times.iter().copied().fold(0.0, f64::max), median(times), path));
        }
        let (longest, usual, path) =
            figures.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).context("no requests")?;
        row(&[screen.into(), format!("`/api{path}`"), format!("{usual:.1}"), format!("{longest:.1}")]);
    }
    Ok(())
}

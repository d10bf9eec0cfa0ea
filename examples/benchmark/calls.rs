//! The cost of calls and listings.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::contest::{self, Contestant};
use crate::fixtures::marker;
use crate::load::{Exchange, JSON_HEADERS, LEGACY_VERSION, bearer};
use crate::servers::{Server, Setup};
use crate::upstream::{LARGE_BYTES, SMALL_BYTES};
use crate::{Bench, guards};

/// The usual size of the catalog.
pub const TOOLS: usize = 1000;
pub const CONNECTIONS: usize = 32;
/// Peers have nothing to compare with these.
const EXTRAS: &str = "REST call, with more to do";
const NOTE: &str = "Asked by phone";
pub const EVERY_DETECTOR: &[&str] = &["pii", "phi", "pci", "gdpr", "ccpa", "coppa", "secrets"];
pub const HOOK: &str = r#"[[hooks]]
    name = "Small ids"
    on = "call_tool"
    tools = ["*"]
    script = "exports.onEvent = async ({ args, user }) => ({ verdict: args.id < 1000 && user ? 'allow' : 'deny' })""#;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Small,
    Large,
    Change,
    Mcp,
    List,
    LegacyList,
}

impl Work {
    pub fn exchanges(self, bench: &Bench) -> Vec<Exchange> {
        bench.exchanges(|token, id| Some(self.exchange(token, id)))
    }

    /// As a gateway's client sends it.
    pub fn exchange(self, token: &str, id: usize) -> Exchange {
        let (read, change) =
            (json!({ "id": id, "view": "full" }), json!({ "id": id, "note": NOTE, "amount": 12.5 }));
        self.exchange_with(token, id, if self == Self::Change { change } else { read })
    }

    /// For a gateway whose REST tools take their arguments under `path`, `query` and `body`.
    pub fn grouped_exchange(self, token: &str, id: usize) -> Exchange {
        let arguments = match self {
            Self::Change => json!({ "path": { "id": id }, "body": { "note": NOTE, "amount": 12.5 } }),
            _ => json!({ "path": { "id": id }, "query": { "view": "full" } }),
        };
        self.exchange_with(token, id, arguments)
    }

    fn exchange_with(self, token: &str, id: usize, arguments: Value) -> Exchange {
        let call = |tool: &str, bytes: usize| {
            Exchange::call(token, tool, arguments).expecting(marker(id), bytes * 3 / 4)
        };
        let listing = |request: Exchange| request.expecting(format!("getThing{}", TOOLS - 4), TOOLS * 100);
        match self {
            Self::Small => call("getOrder", SMALL_BYTES),
            Self::Large => call("getArchive", LARGE_BYTES),
            Self::Mcp => call("findOrder", SMALL_BYTES),
            Self::Change => call("changeOrder", SMALL_BYTES),
            Self::List => listing(Exchange::mcp(token, "tools/list", json!({}))),
            Self::LegacyList => {
                let headers =
                    format!("{}{JSON_HEADERS}mcp-protocol-version: {LEGACY_VERSION}\r\n", bearer(token));
                listing(Exchange::http(
                    "POST /mcp",
                    &headers,
                    r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#,
                ))
            }
        }
    }

    /// The same work for a plain proxy, which has none to match a listing.
    fn proxied(self, token: &str, id: usize) -> Option<Exchange> {
        let headers = format!("authorization: Bearer {token}\r\n");
        let http =
            |line: String, body: &str| Some(Exchange::http(&line, &headers, body).expecting(marker(id), 0));
        match self {
            Self::Small => http(format!("GET /orders/{id}?view=full"), ""),
            Self::Large => http(format!("GET /archives/{id}?view=full"), ""),
            Self::Change => {
                http(format!("POST /orders/{id}"), &json!({ "note": NOTE, "amount": 12.5 }).to_string())
            }
            Self::Mcp => Some(self.exchange(token, id)),
            Self::List | Self::LegacyList => None,
        }
    }
}

struct Field<'a> {
    bench: &'a Bench,
    nginx: Server,
}

pub async fn run(bench: &Bench) -> anyhow::Result<()> {
    let field = Field { bench, nginx: Server::nginx(bench.upstream).await? };
    let usual = [Setup::named("Toolgate")];
    let extras = [
        Setup::named("Toolgate"),
        Setup { detect: None, ..Setup::named("With no policy or masking rule") },
        Setup { sign_in: r#"auth = "exchange""#, ..Setup::named("With a delegated token") },
        Setup { more: (0..100).map(policy).collect(), ..Setup::named("With 100 more policies") },
        Setup { more: HOOK.into(), ..Setup::named("With a hook") },
    ];
    let detectors = [
        Setup::named("Toolgate"),
        Setup { detect: None, ..Setup::named("With no policy or masking rule") },
        Setup { detect: Some(EVERY_DETECTOR), ..Setup::named("With every detector") },
    ];
    field.compare("REST call, 1 KB reply", Work::Small, CONNECTIONS, &usual).await?;
    field.compare(EXTRAS, Work::Small, CONNECTIONS, &extras).await?;
    field.compare("REST call, 100 KB reply", Work::Large, CONNECTIONS, &detectors).await?;
    field.compare("REST call that changes something", Work::Change, CONNECTIONS, &usual).await?;
    field.compare("MCP call, 1 KB reply", Work::Mcp, CONNECTIONS, &usual).await?;
    field.compare("Listing 1,000 tools, filtered", Work::List, CONNECTIONS, &usual).await?;
    field.compare("Listing them over MCP 2025-11-25", Work::LegacyList, CONNECTIONS, &usual).await?;
    field.compare("One connection", Work::Small, 1, &usual).await
}

/// Each is evaluated for every call, and none matches.
fn policy(index: usize) -> String {
    let when = match index % 4 {
        0 => format!("args.id > {}", 1000 + index),
        1 => format!("user.name == 'former-{index}' && args.view == 'full'"),
        2 => format!("'contractor-{index}' in user.roles"),
        _ => format!("tool.name == 'getOrder' && args.view == 'view-{index}'"),
    };
    format!("[[policies]]\nname = 'Policy {index}'\ntools = ['get*']\nwhen = \"{when}\"\naction = 'deny'\n")
}

impl Field<'_> {
    async fn compare(
        &self,
        title: &str,
        work: Work,
        connections: usize,
        setups: &[Setup],
    ) -> anyhow::Result<()> {
        let bench = self.bench;
        if !bench.wants(title) {
            return Ok(());
        }
        let mut toolgates = Vec::new();
        for setup in setups {
            let toolgate = Server::toolgate(bench, setup).await?;
            guards::prove(bench, &toolgate, setup).await?;
            toolgates.push((setup.name, toolgate));
        }
        let peers = if title == EXTRAS { Vec::new() } else { bench.peers.serving(bench, work).await? };
        let proxied = bench.exchanges(|token, id| work.proxied(token, id));
        let mut all = vec![Contestant::new("nginx", self.nginx.address, self.nginx.process.pid(), proxied)];
        all.extend(toolgates.iter().map(|(name, toolgate)| {
            Contestant::toolgate(
                name,
                toolgate,
                work.exchanges(bench),
                usize::from(!matches!(work, Work::List | Work::LegacyList)),
            )
        }));
        all.extend(peers.iter().map(|peer| peer.contestant(bench, work)));
        contest::hold(bench, title, connections, all).await
    }
}

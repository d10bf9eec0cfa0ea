//! One call, by each way into Toolgate and each way out of it.

use futures_util::future::try_join_all;
use serde_json::json;

use super::clients::{BoundClient, Session};
use super::meter::{Costs, Meter};
use super::samples::Content::Orders;
use super::samples::Sample;
use super::stage::{Stage, rest_resource, samples_url};
use super::tls::Front;
use crate::Bench;
use crate::calls::{CONNECTIONS, HOOK};
use crate::fixtures::{VARIANTS, marker};
use crate::load::{Exchange, JSON_HEADERS, bearer};
use crate::servers::Setup;
use crate::upstream::SMALL_BYTES;

/// Requests in a round of those that are good only once.
const SINGLE_USE: usize = 3000;
const TOOL: &str = "rest_getOrder";

pub async fn ways_in(bench: &Bench, factor: usize) -> anyhow::Result<Costs> {
    let delegating = rest_resource(bench, "delegated", &samples_url(bench), "auth = 'exchange'");
    let stage = Stage::new(bench, Setup { more: delegating, ..Setup::named("Toolgate") }).await?;
    let (mut meter, bytes) = (Meter::new(&stage), SMALL_BYTES * factor);
    let params = |tool: &str, sample: Sample| json!({ "name": tool, "arguments": sample });
    meter.load("MCP 2026-07-28", CONNECTIONS, &stage.calls(TOOL, Orders, bytes)).await?;

    let sessions = try_join_all(bench.tokens.iter().map(|token| Session::open(&stage, token))).await?;
    let legacy = stage
        .asking(Orders, bytes, |_, sample| sessions[sample.id].request("tools/call", params(TOOL, sample)));
    meter.load("MCP 2025-11-25, in a session", CONNECTIONS, &legacy).await?;

    let wrapped = stage.asking(Orders, bytes, |token, sample| {
        let call = json!({ "name": "call_tool", "arguments": params(TOOL, sample) });
        Exchange::mcp_at("/mcp/search", &bearer(token), "tools/call", call)
    });
    meter.load("Through `call_tool`", CONNECTIONS, &wrapped).await?;

    let line = format!("POST /api{}/try", stage.api.find("/tools", &format!("search={TOOL}"), TOOL).await?);
    let headers = bearer(&stage.api.token) + JSON_HEADERS;
    let tries = stage.asking(Orders, bytes, |_, sample| {
        Exchange::http(&line, &headers, &json!({ "arguments": sample }).to_string())
    });
    meter.load("REST, as the console's Try", CONNECTIONS, &tries).await?;
    meter.load("A change, with arguments of that size", CONNECTIONS, &stage.changes(bytes)?).await?;

    let single_use = |tool: &str, credentials: &mut dyn FnMut() -> anyhow::Result<String>| {
        let call = |index: usize| {
            let sample = Sample { id: index % VARIANTS, bytes, content: Orders };
            let exchange = Exchange::mcp_at("/mcp", &credentials()?, "tools/call", params(tool, sample));
            Ok(exchange.expecting(marker(sample.id), bytes / 2))
        };
        (0..SINGLE_USE).map(call).collect()
    };
    let mut user = VARIANTS;
    let mut stranger = || {
        user += 1;
        Ok(bearer(&bench.issuer.token(user, "clerk")?))
    };
    meter.fresh("A token never seen before", || single_use(TOOL, &mut stranger)).await?;
    meter.fresh("The same, and delegated", || single_use("delegated_getOrder", &mut stranger)).await?;
    let client = BoundClient::sign_in(&stage).await?;
    meter.fresh("A DPoP token", || single_use(TOOL, &mut || client.credentials())).await?;
    Ok(meter.costs)
}

pub async fn ways_out(bench: &Bench, factor: usize) -> anyhow::Result<Costs> {
    let (front, plain, usual) = (Front::start(bench).await?, samples_url(bench), Setup::named("Toolgate"));
    let more = [
        front.trust.clone(),
        rest_resource(bench, "tls", &format!("https://{}/samples", front.http1), usual.sign_in),
        rest_resource(bench, "http2", &format!("https://{}/samples", front.http2), usual.sign_in),
        rest_resource(bench, "delegated", &plain, "auth = 'exchange'"),
        rest_resource(bench, "dpop", &plain, "auth = 'exchange'\nrequires_dpop = true"),
        rest_resource(bench, "hooked", &plain, usual.sign_in),
        HOOK.replace(r#"["*"]"#, r#"["hooked_*"]"#),
    ];
    let stage = Stage::new(bench, Setup { more: more.concat(), ..usual }).await?;
    let mut meter = Meter::new(&stage);
    let ways = [
        ("REST", TOOL),
        ("REST over TLS", "tls_getOrder"),
        ("REST over TLS and HTTP/2", "http2_getOrder"),
        ("REST with a delegated token", "delegated_getOrder"),
        ("REST with a delegated token and DPoP", "dpop_getOrder"),
        ("REST after a hook", "hooked_getOrder"),
        ("GraphQL", "graphql_getOrder"),
        ("MCP over HTTP", "mcp_findOrder"),
    ];
    for (name, tool) in ways {
        meter.load(name, CONNECTIONS, &stage.calls(tool, Orders, SMALL_BYTES * factor)).await?;
    }
    // Each user has a process, and more users than a resource has processes would measure their starts.
    let of_few = &stage.calls("stdio_findOrder", Orders, SMALL_BYTES * factor)[..CONNECTIONS];
    meter.load("MCP over stdio, 32 users, with its server's CPU", CONNECTIONS, of_few).await?;
    Ok(meter.costs)
}

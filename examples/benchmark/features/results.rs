//! Large payloads, one at a time.

use super::meter::{Costs, Meter};
use super::samples::Content;
use super::stage::Stage;
use crate::Bench;
use crate::calls::EVERY_DETECTOR;
use crate::servers::Setup;

pub async fn detectors(bench: &Bench, factor: usize) -> anyhow::Result<Costs> {
    let stage = Stage::new(bench, Setup { detect: Some(EVERY_DETECTOR), ..Setup::named("Toolgate") }).await?;
    let mut meter = Meter::new(&stage);
    let contents = [
        ("JSON records", Content::Orders),
        ("Prose", Content::Prose),
        ("Digits", Content::Digits),
        ("Non-Latin text", Content::NonLatin),
        ("Nothing but personal data", Content::People),
    ];
    for (name, content) in contents {
        meter.load(name, 1, &stage.calls("rest_getOrder", content, 100_000 * factor)).await?;
    }
    Ok(meter.costs)
}

pub async fn large(bench: &Bench, factor: usize) -> anyhow::Result<Costs> {
    let stage = Stage::new(bench, Setup::named("Toolgate")).await?;
    let (mut meter, bytes) = (Meter::new(&stage), 1_000_000 * factor);
    let ways = [
        ("A result from REST", "rest_getOrder"),
        ("From GraphQL", "graphql_getOrder"),
        ("From MCP over HTTP", "mcp_findOrder"),
        ("From MCP over stdio, with its server's CPU", "stdio_findOrder"),
    ];
    for (name, tool) in ways {
        meter.load(name, 1, &stage.calls(tool, Content::Orders, bytes)).await?;
    }
    meter.load("Arguments to REST", 1, &stage.changes(bytes)?).await?;
    Ok(meter.costs)
}

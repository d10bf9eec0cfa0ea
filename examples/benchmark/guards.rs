//! Shows that Toolgate's guards are on, before and after anything is measured.

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::Bench;
use crate::load::Exchange;
use crate::servers::{Server, Setup};

pub async fn prove(bench: &Bench, toolgate: &Server, setup: &Setup) -> anyhow::Result<()> {
    let (clerk, guest) = (bench.issuer.token(0, "clerk")?, bench.issuer.token(0, "guest")?);
    let forged = crate::fixtures::Issuer::new()?.token(0, "clerk")?;
    let refusals = [
        ("token check", Exchange::call(&forged, "getOrder", json!({ "id": 1 })), "signature"),
        ("access rule", Exchange::call(&guest, "getOrder", json!({ "id": 1 })), "not_found"),
        ("access rule on deleting", Exchange::call(&clerk, "deleteOrder", json!({ "id": 1 })), "not_found"),
        ("argument validation", Exchange::call(&clerk, "getOrder", json!({ "id": -1 })), "invalid_arguments"),
    ];
    let optional = [
        ("policy", Exchange::call(&clerk, "getOrder", json!({ "id": 100_001 })), "denied"),
        (
            "masking",
            Exchange::call(&clerk, "getOrder", json!({ "id": 1, "view": "full" })),
            "[REDACTED:email]",
        ),
    ];
    for (guard, exchange, expected) in
        refusals.into_iter().chain(optional.into_iter().filter(|_| setup.detect.is_some()))
    {
        let (_, reply) = exchange.send_once(toolgate.address).await?;
        ensure!(reply.contains(expected), "the {guard} is not on: {reply}");
    }
    Ok(())
}

/// How many Activities there are. Their ids count from one, with no gaps.
pub fn activities(bench: &Bench, toolgate: &Server) -> anyhow::Result<usize> {
    let last: Value = serde_json::from_str(&toolgate.command(bench, &["activities", "--last", "1"])?)?;
    Ok(last["id"].as_u64().context("an Activity has no id")?.try_into()?)
}

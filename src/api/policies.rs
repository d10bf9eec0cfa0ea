//! `/api/policies` and `/api/masking-rules`, and the ways to try them before they count.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entries;
use super::input::{Body, New};
use super::paging::List;
use super::route::{Context, Route};
use crate::activity::{Filter, Via};
use crate::catalog::{MaskingRule, Policy};
use crate::error::{Error, Result};
use crate::gateway::{Explanation, Replay};
use crate::identity::Caller;
use crate::identity::Permission::{ManageMaskingRules, ManagePolicies, ViewActivities, ViewCatalog};
use crate::json::Object;
use crate::masking::{Category, DETECTORS, Detector};
use crate::sources::platform::Exposure;
use crate::store::entries::Entry;

const DEFAULT_REPLAYED: u32 = 10_000;
const MAX_REPLAYED: u32 = 1_000_000;

pub(super) fn routes() -> Vec<Route> {
    let mut routes = entries::routes::<Policy>(ViewCatalog, [ManagePolicies; 3], Exposure::OptIn);
    routes.extend(entries::routes::<MaskingRule>(ViewCatalog, [ManageMaskingRules; 3], Exposure::OptIn));
    routes.extend([
        Route::new("POST /api/explain", "explainCall", ManagePolicies, explain)
            .summary("Shows what each stage would decide about a call, without making it.")
            .changes_nothing(),
        Route::new("POST /api/policies/check", "checkPolicy", ManagePolicies, check)
            .summary("Checks a draft policy, and says where its condition reads what a call may lack.")
            .changes_nothing(),
        Route::new("GET /api/detectors", "listDetectors", ViewCatalog, detectors)
            .summary("Lists the kinds of data that a masking rule can detect."),
        Route::new("POST /api/policies/replay", "replayPolicy", ViewActivities, replay)
            .summary("Shows which recorded calls a draft policy would have ended differently.")
            .changes_nothing(),
        Route::new("POST /api/masking-rules/test", "testMaskingRule", ManageMaskingRules, try_masking)
            .summary("Masks a sample with a draft rule.")
            // Its pseudonyms would let an agent test guesses at what was masked.
            .exposure(Exposure::Never)
            .changes_nothing(),
    ]);
    routes
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Hypothetical {
    /// A user's name or id.
    user: String,
    tool: String,
    #[serde(default)]
    arguments: Object,
    /// For an instance admin: another tenant.
    tenant: Option<String>,
    toolset: Option<String>,
    /// The default is this request's.
    ip: Option<IpAddr>,
    /// The default is this request's.
    country: Option<String>,
}

async fn explain(context: Context, Body(call): Body<Hypothetical>) -> Result<Explanation> {
    let (app, asker, author) = (&context.app, context.caller()?, context.author()?);
    let directory = app.identity.directory.current().await?;
    let principal: Arc<_> = directory
        .principal_named(author.tenant(call.tenant.as_deref())?, &call.user)
        .ok_or_else(|| Error::not_found("user"))?;
    let caller = Caller {
        principal,
        via: Via::Mcp,
        client_name: None,
        ip: call.ip.or(asker.ip),
        country: call.country.or(asker.country.clone()),
    };
    let shelf = app.gateway.shelf(caller, call.toolset.as_deref()).await?;
    Ok(app
        .gateway
        .explain(&shelf, &call.tool, Some(&serde_json::value::to_raw_value(&call.arguments)?))
        .await)
}

#[derive(Serialize, JsonSchema)]
struct PolicyCheck {
    warnings: Vec<String>,
}

async fn check(context: Context, New { tenant, value: policy }: New<Policy>) -> Result<PolicyCheck> {
    let (author, snapshot) = (context.author()?, context.app.catalog.current().await?);
    let (tenant, knows_countries) = (author.tenant(tenant.as_deref())?, context.app.site.knows_countries());
    policy.validate(&author)?;
    Ok(PolicyCheck { warnings: snapshot.warnings_about(&policy, tenant, knows_countries) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Draft {
    policy: Policy,
    /// Which Activities to look at.
    #[serde(default)]
    filter: Filter,
    /// How many of the latest. The default is 10,000.
    #[schemars(range(max = MAX_REPLAYED))]
    last: Option<u32>,
}

async fn replay(context: Context, Body(draft): Body<Draft>) -> Result<Replay> {
    let author = context.author()?;
    draft.policy.validate(&author)?;
    let last = draft.last.unwrap_or(DEFAULT_REPLAYED);
    if last > MAX_REPLAYED {
        return Err(Error::field("last", format!("At most {MAX_REPLAYED} calls are replayed at once.")));
    }
    let tenant = author.tenant(draft.filter.tenant.as_deref())?.to_owned();
    context.app.gateway.replay(&tenant, &draft.policy, draft.filter, last).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Sample {
    rule: MaskingRule,
    /// Plain text or JSON.
    text: String,
}

#[derive(Serialize, JsonSchema)]
struct MaskedSample {
    text: String,
    /// How many values each detector hid.
    hidden: BTreeMap<String, usize>,
}

async fn try_masking(context: Context, Body(sample): Body<Sample>) -> Result<MaskedSample> {
    let masker = sample.rule.masker(context.app.store.sealer(), &context.caller()?.principal.tenant)?;
    let mask = move || {
        let masked = masker.mask(&sample.text);
        MaskedSample { text: masked.text.into_owned(), hidden: masked.hidden }
    };
    Ok(tokio::task::spawn_blocking(mask).await?)
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Detector")]
struct DetectorView {
    name: &'static str,
    title: &'static str,
    /// Naming one of these in `detect` chooses it too.
    categories: &'static [Category],
}

async fn detectors(_: Context, (): ()) -> Result<List<DetectorView>> {
    let view = |it: &&Detector| DetectorView { name: it.name, title: it.title, categories: it.categories };
    Ok(List { items: DETECTORS.iter().map(view).collect(), next_cursor: None })
}

//! `/api/activities`, and the overview of calls.

use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;

use super::input::Query;
use super::paging::{List, Paged};
use super::reply::Download;
use super::route::{Context, Route};
use crate::activity::{Filter, Format, Found, Overview, Range, Recorded};
use crate::error::{Error, Result};
use crate::identity::Permission::ViewActivities;

const DEFAULT_LIMIT: usize = 100;
const EXPORTED_AT_ONCE: usize = 200;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /api/activities", "listActivities", ViewActivities, list).summary(
            "Lists Activities, newest first. A page may be short, or empty, and still have a `nextCursor`.",
        ),
        Route::new("GET /api/activities/{id}", "getActivity", ViewActivities, get)
            .summary("Shows one Activity."),
        Route::new("GET /api/activities.jsonl", "exportActivities", ViewActivities, export_json_lines)
            .summary("Downloads every Activity that matches as JSON Lines, newest first."),
        Route::new("GET /api/activities.csv", "exportActivitiesAsCsv", ViewActivities, export_csv)
            .summary("Downloads every Activity that matches as CSV that is safe to open in a spreadsheet."),
        Route::new("GET /api/overview", "getOverview", ViewActivities, overview)
            .summary("Adds up the latest calls: by period and outcome, and by tool, user and client."),
    ]
}

fn in_own_tenant(context: &Context, filter: Filter) -> Result<Filter> {
    Ok(Filter { tenant: Some(context.author()?.tenant(filter.tenant.as_deref())?.to_owned()), ..filter })
}

async fn list(context: Context, Paged(filter, page): Paged<Filter>) -> Result<List<Recorded>> {
    let (filter, limit) = (in_own_tenant(&context, filter)?, page.limit_or(DEFAULT_LIMIT));
    let Found { activities, rest } = context.app.activities.search(filter, page.after()?, limit).await?;
    Ok(List::continued(activities, rest.map(|id| id.to_string().into_bytes())))
}

async fn get(context: Context, (): ()) -> Result<Recorded> {
    let (author, not_found) = (context.author()?, || Error::not_found("Activity"));
    let found = context.app.activities.get(context.id.parse().map_err(|_| not_found())?).await?;
    found.filter(|activity| author.tenant(Some(&activity.tenant)).is_ok()).ok_or_else(not_found)
}

async fn export_json_lines(context: Context, Query(filter): Query<Filter>) -> Result<Download> {
    export(&context, filter, Format::JsonLines, "activities.jsonl", "application/x-ndjson")
}

async fn export_csv(context: Context, Query(filter): Query<Filter>) -> Result<Download> {
    export(&context, filter, Format::Csv, "activities.csv", "text/csv; charset=utf-8")
}

fn export(
    context: &Context,
    filter: Filter,
    format: Format,
    name: &str,
    media_type: &'static str,
) -> Result<Download> {
    let (filter, log) = (in_own_tenant(context, filter)?, context.app.activities.clone());
    let pages = stream::try_unfold(Some(i64::MAX), move |below| {
        let (filter, log) = (filter.clone(), log.clone());
        async move {
            let Some(below) = below else { return Ok(None) };
            let Found { activities, rest } = log.search(filter, Some(below), EXPORTED_AT_ONCE).await?;
            let lines = tokio::task::spawn_blocking(move || format.lines(&activities)).await??;
            Ok::<_, Error>(Some((lines, rest)))
        }
    });
    let chunks = stream::iter([Ok(format.header())]).chain(pages).map(|lines| lines.map(Into::into));
    Ok(Download::new(name, media_type, chunks))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OverviewQuery {
    /// For an instance admin: another tenant's.
    tenant: Option<String>,
    /// The default is `day`, or `hour` if that holds all of the day's calls.
    range: Option<Range>,
}

async fn overview(context: Context, Query(query): Query<OverviewQuery>) -> Result<Overview> {
    let tenant = context.author()?.tenant(query.tenant.as_deref())?.to_owned();
    context.app.call_totals.overview(tenant, query.range).await
}

//! Usage of models, and its limits.

use super::entries::{self, InTenant};
use super::input::Query;
use super::paging::List;
use super::route::{Access, Context, Route};
use crate::error::Result;
use crate::identity::Permission::{ManageModels, ViewUsage};
use crate::sources::platform::Exposure;
use crate::workflows::usage::{self, Standing, UsageLimit, UsageQuery, UsageReport};

pub(super) fn routes() -> Vec<Route> {
    let mut routes = entries::routes::<UsageLimit>(ViewUsage, [ManageModels; 3], Exposure::OptIn);
    routes.extend([
        Route::new("GET /api/usage", "getUsage", Access::SignedIn, report).summary(
            "Sums tokens and cost: everyone's with the permission view-usage, and otherwise your own.",
        ),
        Route::new("GET /api/usage/standings", "listUsageStandings", ViewUsage, standings)
            .summary("Shows how far each limit per day or month is used up."),
    ]);
    routes
}

async fn report(context: Context, Query(query): Query<UsageQuery>) -> Result<UsageReport> {
    let principal = &context.caller()?.principal;
    let tenant = principal.author().tenant(query.tenant.as_deref())?.to_owned();
    let only_of = (!principal.can(ViewUsage)).then(|| principal.id.clone());
    context.app.store.read(move |db| usage::report(db, &tenant, only_of, query)).await
}

async fn standings(context: Context, Query(InTenant { tenant }): Query<InTenant>) -> Result<List<Standing>> {
    let tenant = context.author()?.tenant(tenant.as_deref())?.to_owned();
    let items = context.app.store.read(move |db| usage::standings(db, &tenant)).await?;
    Ok(List { items, next_cursor: None })
}

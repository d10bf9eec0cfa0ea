//! `/api/activities`

use super::paging::{List, Paged};
use super::route::{Context, Route};
use crate::activity::{Filter, Order, Recorded};
use crate::error::{Error, Result};
use crate::identity::Permission::ViewActivities;

const DEFAULT_LIMIT: usize = 100;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /api/activities", "listActivities", ViewActivities, list)
            .summary("Lists Activities, newest first."),
        Route::new("GET /api/activities/{id}", "getActivity", ViewActivities, get)
            .summary("Shows one Activity."),
    ]
}

async fn list(context: Context, Paged(mut filter, page): Paged<Filter>) -> Result<List<Recorded>> {
    filter.tenant = Some(context.author()?.tenant(filter.tenant.as_deref())?.to_owned());
    let limit = page.limit_or(DEFAULT_LIMIT);
    let found = context.app.activities.page(filter, Order::NewestFirst, page.after()?, limit + 1).await?;
    List::cut(found, limit, |activity| serde_json::to_vec(&activity.id))
}

async fn get(context: Context, (): ()) -> Result<Recorded> {
    let (author, not_found) = (context.author()?, || Error::not_found("Activity"));
    let found = context.app.activities.get(context.id.parse().map_err(|_| not_found())?).await?;
    found.filter(|activity| author.tenant(Some(&activity.tenant)).is_ok()).ok_or_else(not_found)
}

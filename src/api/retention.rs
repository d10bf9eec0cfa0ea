//! `/api/retention`

use schemars::JsonSchema;
use serde::Serialize;

use super::route::{Context, Route};
use crate::activity::Extent;
use crate::error::Result;
use crate::identity::Permission;
use crate::store::Retention;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /api/retention", "getRetention", Permission::ViewActivities, get).summary(
            "Shows how long Activities, runs and chats are kept, and how far back the Activities go.",
        ),
    ]
}

#[derive(Serialize, JsonSchema)]
struct RetentionStatus {
    #[serde(flatten)]
    limits: Retention,
    #[serde(flatten)]
    extent: Extent,
}

async fn get(context: Context, (): ()) -> Result<RetentionStatus> {
    Ok(RetentionStatus { limits: context.app.retention, extent: context.app.activities.extent().await? })
}

//! `/api/connections`: the caller's own accounts at resources.

use super::paging::{List, NoFilter, Paged};
use super::route::{Access, Context, Deleted, Route};
use crate::error::{Error, Result};
use crate::identity::Owner;
use crate::sources::credentials::Connection;
use crate::sources::platform::Exposure;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /api/connections", "listConnections", Access::SignedIn, list).summary(
            "Lists the resources at which the caller uses their own account, with a link to connect each.",
        ),
        Route::new("DELETE /api/connections/{id}", "disconnectAccount", Access::SignedIn, disconnect)
            .summary("Disconnects the caller's account from the resource with this id.")
            .exposure(Exposure::OptIn),
    ]
}

async fn list(context: Context, Paged(NoFilter {}, page): Paged<NoFilter>) -> Result<List<Connection>> {
    let (app, caller) = (&context.app, context.caller()?);
    let shelf = app.gateway.shelf(caller.clone(), None).await?;
    let all = app.credentials.connections(shelf.personal_resources(), &Owner::of(&caller.principal)).await?;
    page.of(all.into_iter(), |connection| (&connection.resource, &connection.resource_id))
}

async fn disconnect(context: Context, (): ()) -> Result<Deleted> {
    let snapshot = context.app.catalog.current().await?;
    let resource = snapshot.resource(&context.id).ok_or_else(|| Error::not_found("connection"))?;
    context.app.credentials.disconnect(resource, &Owner::of(&context.caller()?.principal)).await?;
    Ok(Deleted::named(resource.name.clone()))
}

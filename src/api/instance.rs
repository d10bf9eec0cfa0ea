//! About the API itself, the caller, and the state of the catalog.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::document;
use super::entries::InTenant;
use super::paging::{List, Paged};
use super::route::{Access, Context, Route};
use crate::catalog::Unmatched;
use crate::error::Result;
use crate::identity::Permission;
use crate::sources::platform::Exposure;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /api/openapi.json", "getOpenApiDocument", Access::Public, describe)
            .summary("Describes this API.")
            .exposure(Exposure::Never),
        Route::new("GET /api/me", "getMe", Access::SignedIn, me)
            .summary("Shows who the caller is, and what they hold."),
        Route::new(
            "GET /api/unmatched-patterns",
            "listUnmatchedPatterns",
            Permission::ViewCatalog,
            unmatched,
        )
        .summary("Lists the patterns in rules and toolsets that match nothing, and so have no effect."),
    ]
}

async fn describe(context: Context, (): ()) -> Result<Value> {
    Ok(document::describe(&context.api.routes))
}

#[derive(Serialize, JsonSchema)]
struct Me {
    id: String,
    name: String,
    tenant: String,
    roles: BTreeSet<String>,
    permissions: BTreeSet<String>,
    /// An admin holds every scope, whether or not it is listed.
    scopes: BTreeSet<String>,
}

async fn me(context: Context, (): ()) -> Result<Me> {
    let principal = (*context.caller()?.principal).clone();
    Ok(Me {
        id: principal.id,
        name: principal.name,
        tenant: principal.tenant,
        roles: principal.roles,
        permissions: principal.grants.permissions,
        scopes: principal.grants.scopes,
    })
}

async fn unmatched(context: Context, Paged(filter, page): Paged<InTenant>) -> Result<List<Unmatched>> {
    let author = context.author()?;
    let tenant = author.tenant(filter.tenant.as_deref())?;
    let mut found = context.app.catalog.current().await?.unmatched_patterns(None);
    found.retain(|unmatched| unmatched.tenant == tenant);
    found.sort_by(|a, b| (&a.name, &a.pattern).cmp(&(&b.name, &b.pattern)));
    page.of(found.into_iter(), |unmatched| (&unmatched.name, &unmatched.pattern))
}

//! Tenants, roles, outside issuers and identity providers.

use schemars::JsonSchema;
use serde::Deserialize;

use super::entries::{self, Changed, Served};
use super::input::Body;
use super::paging::{List, NoFilter, Paged};
use super::route::{Access, Context, Route};
use crate::app::App;
use crate::error::Result;
use crate::identity::Permission::{ManageRoles, ViewUsers};
use crate::identity::federation::IdentityProvider;
use crate::identity::{Issuer, Principal, Role, admins};
use crate::sources::platform::Exposure::OptIn;
use crate::store::entries::Stored;
use crate::store::tenants::{self, Tenant};
use crate::store::{Cached, Db, Load};

pub(super) fn routes() -> Vec<Route> {
    let own = vec![
        Route::new("GET /api/tenants", "listTenants", Access::InstanceAdmin, list_tenants)
            .summary("Lists tenants, by name."),
        Route::new("POST /api/tenants", "createTenant", Access::InstanceAdmin, create_tenant)
            .summary("Creates a tenant. Then invite its first admin.")
            .creates()
            .exposure(OptIn),
        Route::new("GET /api/built-in-roles", "listBuiltInRoles", ViewUsers, built_in_roles)
            .summary("Lists the roles that every tenant has. That of `admin` names every permission."),
    ];
    // Whoever controls an issuer can claim any role or scope, and whoever controls a provider can be any of its users.
    let for_admins = [Access::Admin; 3];
    let routes = [
        own,
        entries::routes::<Role>(ViewUsers, [ManageRoles; 3], OptIn),
        entries::routes::<Issuer>(ViewUsers, for_admins, OptIn),
        entries::routes::<IdentityProvider>(ViewUsers, for_admins, OptIn),
    ];
    routes.into_iter().flatten().collect()
}

impl Served for Role {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.identity.directory
    }

    fn guard(
        db: &Db<'_>,
        by: &Principal,
        before: Option<&Stored<Self>>,
        change: impl FnOnce() -> Changed<Self>,
    ) -> Changed<Self> {
        let after = change()?;
        before.into_iter().chain(&after).try_for_each(|role| by.check_holds_contents(role))?;
        if let (Some(deleted), None) = (before, &after) {
            deleted.take_from_users(db)?;
        }
        Ok(after)
    }
}

impl Served for Issuer {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.identity.directory
    }

    fn guard(
        _: &Db<'_>,
        by: &Principal,
        before: Option<&Stored<Self>>,
        change: impl FnOnce() -> Changed<Self>,
    ) -> Changed<Self> {
        let after = change()?;
        after.iter().try_for_each(|issuer| issuer.check_claim_of(&by.author(), before))?;
        Ok(after)
    }
}

impl Served for IdentityProvider {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.identity.directory
    }

    fn guard(
        db: &Db<'_>,
        _: &Principal,
        _: Option<&Stored<Self>>,
        change: impl FnOnce() -> Changed<Self>,
    ) -> Changed<Self> {
        admins::keeping_one(db, change)
    }
}

async fn list_tenants(context: Context, Paged(NoFilter {}, page): Paged<NoFilter>) -> Result<List<Tenant>> {
    page.of(context.app.store.read(tenants::all).await?.into_iter(), |tenant| (&tenant.name, ""))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewTenant {
    name: String,
}

async fn create_tenant(context: Context, Body(new): Body<NewTenant>) -> Result<Tenant> {
    context.app.store.write(|db| tenants::create(db, new.name)).await
}

async fn built_in_roles(_: Context, (): ()) -> Result<List<Role>> {
    Ok(List { items: Role::all_built_in(), next_cursor: None })
}

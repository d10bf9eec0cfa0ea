//! Tenants, roles, outside issuers and identity providers.

use schemars::JsonSchema;
use serde::Deserialize;

use super::entries::{self, Changed, Served};
use super::input::Body;
use super::paging::{List, NoFilter, Paged};
use super::route::{Access, Context, Route};
use crate::app::App;
use crate::error::{Error, Result};
use crate::identity::Permission::{ManageRoles, ViewUsers};
use crate::identity::federation::{self, IdentityProvider};
use crate::identity::{Caller, Issuer, Role, admins};
use crate::sources::platform::Exposure::{Never, OptIn};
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
        entries::routes::<IdentityProvider>(ViewUsers, for_admins, Never),
    ];
    routes.into_iter().flatten().collect()
}

impl Served for Role {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.identity.directory
    }

    fn guard(
        _: &Db<'_>,
        by: &Caller,
        before: Option<&Stored<Self>>,
        change: impl FnOnce() -> Changed<Self>,
    ) -> Changed<Self> {
        let after = change()?;
        before.into_iter().chain(&after).try_for_each(|role| by.principal.check_holds_contents(role))?;
        Ok(after)
    }
}

impl Served for Issuer {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.identity.directory
    }

    fn guard(
        _: &Db<'_>,
        by: &Caller,
        before: Option<&Stored<Self>>,
        change: impl FnOnce() -> Changed<Self>,
    ) -> Changed<Self> {
        let after = change()?;
        // With keys of its own choosing, an agent could sign itself a token for the whole REST API.
        if by.is_agent() && after.as_ref().is_some_and(|issuer| issuer.api) {
            return Err(Error::Forbidden(
                "A tool cannot save an issuer whose `api` is true. Use the REST API or the config file."
                    .into(),
            ));
        }
        after.iter().try_for_each(|issuer| issuer.check_claim_of(&by.principal.author(), before))?;
        Ok(after)
    }
}

impl Served for IdentityProvider {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.identity.directory
    }

    fn guard(
        db: &Db<'_>,
        _: &Caller,
        _: Option<&Stored<Self>>,
        change: impl FnOnce() -> Changed<Self>,
    ) -> Changed<Self> {
        admins::keeping_one(db, || {
            let after = change()?;
            federation::withdraw_unmapped_roles(db)?;
            Ok(after)
        })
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

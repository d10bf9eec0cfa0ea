//! Who may change agents and skills. Whoever makes, changes or deletes an agent must hold all of its scopes.

use super::check_unused;
use crate::api::entries::{self as routes, Changed, Served};
use crate::api::route::Route;
use crate::app::App;
use crate::identity::{Caller, Permission};
use crate::sources::platform::Exposure;
use crate::store::entries::Stored;
use crate::store::{Cached, Db, Load};
use crate::workflows::definition::{Agent, Ingredient, check_may_steer, workflows_left_without};
use crate::workflows::skills::Skill;

pub(super) fn routes() -> Vec<Route> {
    routes::routes::<Agent>(Permission::ViewCatalog, [Permission::ManageAgents; 3], Exposure::OptIn)
}

impl Served for Agent {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.definitions
    }

    fn guard(
        db: &Db<'_>,
        by: &Caller,
        before: Option<&Stored<Self>>,
        change: impl FnOnce() -> Changed<Self>,
    ) -> Changed<Self> {
        let after = change()?;
        for agent in before.into_iter().chain(&after) {
            by.principal.check_holds_scopes(&agent.scopes)?;
            check_may_steer(db, &by.principal, &agent.tenant, Ingredient::Agent(&agent.name))?;
        }
        if let Some(gone) =
            before.filter(|before| after.as_ref().is_none_or(|after| after.name != before.name))
        {
            check_unused(&gone.value, "workflows", workflows_left_without(db, &gone.tenant, &gone.name)?)?;
        }
        Ok(after)
    }
}

impl Served for Skill {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.definitions
    }

    fn guard(
        db: &Db<'_>,
        by: &Caller,
        before: Option<&Stored<Self>>,
        change: impl FnOnce() -> Changed<Self>,
    ) -> Changed<Self> {
        let after = change()?;
        for skill in before.into_iter().chain(&after) {
            check_may_steer(db, &by.principal, &skill.tenant, Ingredient::Skill(&skill.name))?;
        }
        Ok(after)
    }
}

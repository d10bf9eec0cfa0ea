//! Hooks, and what helps to write one: its types, and a trial run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entries::{self, Served};
use super::input::Body;
use super::route::{Access, Context, Route};
use crate::app::App;
use crate::catalog::Hook;
use crate::error::Result;
use crate::gateway::HookTrial;
use crate::identity::Permission;
use crate::json::Object;
use crate::sources::platform::Exposure;
use crate::store::{Cached, Load};

pub(super) fn routes() -> Vec<Route> {
    let mut routes =
        entries::routes::<Hook>(Permission::ViewCatalog, [Permission::ManageHooks; 3], Exposure::OptIn);
    routes.extend([
        Route::new("POST /api/hooks/test", "testHook", Permission::ManageHooks, test)
            .summary("Runs a hook on a sample event, without saving it. Its fetches are really sent.")
            .exposure(Exposure::OptIn),
        Route::new("GET /api/hook-types", "getHookTypes", Access::SignedIn, types)
            .summary("Gives the TypeScript declarations of what a hook is given and returns."),
    ]);
    routes
}

impl Served for Hook {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.catalog
    }

    async fn examine(context: &Context, fields: &Object) -> Result<()> {
        let Some(script) = fields.get("script").and_then(Value::as_str) else { return Ok(()) };
        context.app.gateway.hooks.check_syntax(&context.caller()?.principal.tenant, script).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct HookTest {
    hook: Hook,
    /// The fields that it lacks are empty, or your own.
    #[serde(default)]
    event: Object,
}

async fn test(context: Context, Body(HookTest { hook, event }): Body<HookTest>) -> Result<HookTrial> {
    context.app.gateway.hooks.try_out(context.caller()?, &hook, event).await
}

#[derive(Serialize, JsonSchema)]
struct HookTypes {
    /// The text of `hooks.d.ts`.
    declarations: String,
}

async fn types(_: Context, (): ()) -> Result<HookTypes> {
    Ok(HookTypes { declarations: include_str!("../../assets/hooks.d.ts").into() })
}

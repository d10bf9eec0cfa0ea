//! The REST API: one table of routes, which serves HTTP, the `platform` resource and the OpenAPI document.

mod access;
mod account;
mod activities;
mod approvals;
mod change;
mod chat;
mod connections;
mod dependents;
mod directory;
mod dispatch;
mod document;
mod entries;
mod hooks;
mod input;
mod instance;
mod models;
mod oauth;
mod paging;
mod policies;
mod reply;
mod resources;
mod retention;
mod route;
mod runs;
mod streaming;
mod tool_search;
mod tools;
mod usage;
mod users;
mod workflows;

use std::sync::{Arc, Weak};

use self::route::Route;
use crate::app::App;
use crate::catalog::{AccessRule, ApprovalFlow, Toolset};
use crate::identity::Permission;
use crate::sources::mcp::Quota;
use crate::sources::platform::Exposure;

pub struct Api {
    /// Weak, since the app's `platform` resource refers back to this.
    app: Weak<App>,
    routes: Vec<Route>,
    streams: Quota,
}

impl Api {
    pub fn attach_to(app: &Arc<App>) -> Arc<Self> {
        let routes = [
            instance::routes(),
            resources::routes(),
            connections::routes(),
            tools::routes(),
            tool_search::routes(),
            access::routes(),
            dependents::routes(),
            entries::routes::<Toolset>(
                Permission::ViewCatalog,
                [Permission::ManageToolsets; 3],
                Exposure::OptIn,
            ),
            entries::routes::<AccessRule>(
                Permission::ViewCatalog,
                [Permission::ManageAccessRules; 3],
                Exposure::OptIn,
            ),
            policies::routes(),
            approvals::routes(),
            chat::routes(),
            entries::routes::<ApprovalFlow>(
                Permission::ViewCatalog,
                [Permission::ManagePolicies; 3],
                Exposure::OptIn,
            ),
            hooks::routes(),
            models::routes(),
            runs::routes(),
            usage::routes(),
            workflows::routes(),
            activities::routes(),
            retention::routes(),
            account::routes(),
            users::routes(),
            directory::routes(),
            oauth::routes(),
        ];
        let routes = routes.into_iter().flatten().collect();
        let api = Arc::new(Self { app: Arc::downgrade(app), routes, streams: streaming::quota() });
        app.sources.platform.attach(api.clone());
        api
    }
}

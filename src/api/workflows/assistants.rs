//! Assistant profiles.

use crate::api::entries::{self as routes, Served};
use crate::api::route::Route;
use crate::app::App;
use crate::identity::Permission;
use crate::sources::platform::Exposure;
use crate::store::{Cached, Load};
use crate::workflows::definition::Assistant;

/// No agent may change one, since it could switch off its own confirmations.
pub(super) fn routes() -> Vec<Route> {
    routes::routes::<Assistant>(Permission::ViewCatalog, [Permission::ManageAgents; 3], Exposure::Never)
}

impl Served for Assistant {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.definitions
    }
}

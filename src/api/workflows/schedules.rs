//! Schedules, how they have fared, and a preview of their times.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::entries::{self as routes, Changed, Served};
use crate::api::input::Body;
use crate::api::paging::{List, NoFilter, Paged};
use crate::api::route::{Context, Route};
use crate::app::App;
use crate::error::Result;
use crate::identity::{Caller, Permission};
use crate::sources::platform::Exposure;
use crate::store::entries::{self, Stored};
use crate::store::{Cached, Db, Load};
use crate::time::Timestamp;
use crate::workflows::definition::{Listed, Schedule, Timetable, Workflow, check_may_schedule};
use crate::workflows::scheduler::{self, Firing};

const PREVIEWED_TIMES: usize = 5;

pub(super) fn routes() -> Vec<Route> {
    let view = Permission::ViewCatalog;
    let mut routes = routes::routes::<Schedule>(view, [Permission::ManageWorkflows; 3], Exposure::OptIn);
    routes.extend([
        Route::new("GET /api/workflows/{id}/schedules", "listWorkflowSchedules", view, of_workflow)
            .summary("Lists a workflow's schedules, with their last and next times."),
        Route::new("POST /api/schedules/preview", "previewSchedule", view, preview)
            .summary("Puts a cron expression into words, and gives its next times.")
            .changes_nothing(),
    ]);
    routes
}

impl Served for Schedule {
    fn snapshot(app: &App) -> &Cached<impl Load> {
        &app.definitions
    }

    /// Pausing or deleting one gives nobody anything, so any author may.
    fn guard(
        db: &Db<'_>,
        by: &Caller,
        before: Option<&Stored<Self>>,
        change: impl FnOnce() -> Changed<Self>,
    ) -> Changed<Self> {
        let Some(after) = change()? else { return Ok(None) };
        if before.is_none_or(|before| after.value != Self { enabled: false, ..before.value.clone() }) {
            let user = check_may_schedule(db, &by.principal, &after)?;
            scheduler::bind_user(db, &after.id, &user.id)?;
            let workflow = entries::find::<Workflow>(db, &after.tenant, &after.workflow)?;
            after.version_to_start(workflow.map(|entry| Listed::read(db, entry)).transpose()?.as_ref())?;
        }
        Ok(Some(after))
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ScheduleStatus {
    #[serde(flatten)]
    schedule: Stored<Schedule>,
    /// Its cron expression in English.
    in_words: String,
    /// Null while it is paused.
    next_at: Option<Timestamp>,
    last: Option<Firing>,
}

async fn of_workflow(
    context: Context,
    Paged(NoFilter {}, page): Paged<NoFilter>,
) -> Result<List<ScheduleStatus>> {
    let (author, id) = (context.author()?, context.id);
    let read = move |db: &Db<'_>| {
        let workflow = entries::get::<Workflow>(db, &author, &id)?;
        let status = |schedule: Stored<Schedule>| {
            let timetable = schedule.timetable()?;
            let next_at = timetable.after(Timestamp::now()).next().filter(|_| schedule.enabled);
            let last = Firing::last_of(db, &schedule.id)?;
            Ok(ScheduleStatus { in_words: timetable.describe(), next_at, last, schedule })
        };
        let own = entries::all::<Schedule>(db)?.into_iter().filter(|schedule| schedule.starts(&workflow));
        own.map(status).collect::<Result<Vec<_>>>()
    };
    let all = context.app.store.read(read).await?;
    page.of(all.into_iter(), |status| (&status.schedule.name, &status.schedule.id))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Times {
    cron: String,
    time_zone: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SchedulePreview {
    in_words: String,
    next: Vec<Timestamp>,
}

async fn preview(_: Context, Body(times): Body<Times>) -> Result<SchedulePreview> {
    let timetable = Timetable::new(&times.cron, &times.time_zone)?;
    let next = timetable.after(Timestamp::now()).take(PREVIEWED_TIMES).collect();
    Ok(SchedulePreview { in_words: timetable.describe(), next })
}

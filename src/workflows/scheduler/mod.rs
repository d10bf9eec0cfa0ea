//! Starts the runs of schedules: at most one for each of a schedule's times.
//!
//! The time is the run's idempotency key, so a crash between starting the run and noting that starts no second one.

mod state;

use std::time::Duration;

pub use self::state::{Firing, bind_user, forget_missed_times};
use super::definition::{Definitions, Missed, Schedule};
use super::runs::{Labels, NewRun, Plan, Runs};
use crate::activity::{Activities, Activity, Outcome, Via};
use crate::error::{Error, Result};
use crate::identity::{Caller, Directory, Permission};
use crate::store::Cached;
use crate::store::entries::Stored;
use crate::time::Timestamp;

/// Timers do not follow a clock that is set, or count the time that a machine sleeps.
const MAX_SLEEP: Duration = Duration::from_secs(10);
/// A time that is found later than this was missed.
const MAX_LATENESS: Duration = Duration::from_secs(60);

pub struct Scheduler<'a> {
    pub definitions: &'a Cached<Definitions>,
    pub directory: &'a Cached<Directory>,
    pub runs: &'a Runs,
    pub activities: &'a Activities,
}

impl Scheduler<'_> {
    /// Never returns.
    pub async fn run(&self) {
        let (up_since, mut changes) = (Timestamp::now(), self.definitions.store().changes());
        loop {
            let sleep = self.start_what_is_due(up_since).await.unwrap_or_else(|error| {
                tracing::error!("Cannot keep to the schedules: {error}");
                MAX_SLEEP
            });
            tokio::time::timeout(sleep, changes.changed()).await.ok();
        }
    }

    /// Returns how long nothing more will be.
    async fn start_what_is_due(&self, up_since: Timestamp) -> Result<Duration> {
        let (definitions, store) = (self.definitions.current().await?, self.definitions.store());
        let (states, now) = (store.read(state::all).await?, Timestamp::now());
        let mut wake_at = now + MAX_SLEEP;
        for schedule in definitions.schedules.iter().filter(|schedule| schedule.enabled) {
            let (timetable, state) = (schedule.timetable()?, states.get(&schedule.id));
            wake_at = timetable.after(now).next().map_or(wake_at, |next| next.min(wake_at));
            // Making, changing or resuming a schedule owes nothing to the past.
            let since = state
                .and_then(|state| state.due_at)
                .map_or(schedule.updated_at, |due| due.max(schedule.updated_at));
            let Some(due_at) = timetable.last_between(since, now) else { continue };
            let started = if schedule.missed == Missed::Skip
                && (due_at < up_since || due_at + MAX_LATENESS < now)
            {
                Err(Error::Unavailable(
                    "The server was not running then, and this schedule skips such times.".into(),
                ))
            } else {
                let user_id = state.and_then(|state| state.user_id.as_deref()).filter(|_| !schedule.declared);
                self.start(&definitions, schedule, user_id, due_at).await
            };
            self.note(schedule, due_at, started).await?;
        }
        Ok(wake_at.time_left())
    }

    /// Returns the run's id. Without `user_id`, the schedule's name for its user counts.
    async fn start(
        &self,
        definitions: &Definitions,
        schedule: &Stored<Schedule>,
        user_id: Option<&str>,
        due_at: Timestamp,
    ) -> Result<String> {
        let (directory, name) = (self.directory.current().await?, &schedule.run_as);
        let user = match user_id {
            Some(id) => directory.principal_of(id),
            None => directory.principal_named(&schedule.tenant, name),
        };
        let principal = user.filter(|user| user.can(Permission::RunWorkflowInstance)).ok_or_else(|| {
            Error::Forbidden(format!("The user \"{name}\" is gone or disabled, or may not run workflows."))
        })?;
        let listed = definitions.workflow_named(&schedule.tenant, &schedule.workflow);
        let client_name = Some(schedule.name.clone());
        let new = NewRun {
            caller: Caller { principal, via: Via::Schedule, client_name, ip: None, country: None },
            plan: Plan::Workflow(schedule.version_to_start(listed.map(AsRef::as_ref))?),
            input: schedule.inputs.clone(),
            agent: None,
            request_key: Some(format!("schedule {} {}", schedule.id, due_at.0.timestamp())),
            labels: Labels::new(),
        };
        Ok(self.runs.start_directly(new).await?.run.id.clone())
    }

    async fn note(
        &self,
        schedule: &Stored<Schedule>,
        due_at: Timestamp,
        started: Result<String>,
    ) -> Result<()> {
        let problem = started.as_ref().err().map(Error::public_message);
        let mut activity = Activity::unattended("startScheduledRun", Via::Schedule, &schedule.tenant);
        activity.outcome = match &started {
            Ok(_) => Outcome::Ok,
            Err(Error::Forbidden(_)) => Outcome::Denied,
            Err(_) => Outcome::Unavailable,
        };
        if let Some(problem) = &problem {
            tracing::warn!("The schedule \"{}\" started no run for {}. {problem}", schedule.name, due_at.0);
        }
        let (id, firing) = (schedule.id.clone(), Firing { due_at, run_id: started.ok(), problem });
        (activity.facts.target_id, activity.facts.run_id) = (Some(id.clone()), firing.run_id.clone());
        self.activities.set_reply(&mut activity, &serde_json::to_string(&firing)?);
        self.definitions.store().write(move |db| firing.save(db, &id)).await?;
        self.activities.record(activity).await
    }
}

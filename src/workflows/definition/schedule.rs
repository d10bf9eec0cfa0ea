//! Schedules: when a workflow starts by itself, and as whom.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Listed, Timetable, Version, Workflow};
use crate::error::{Error, Result};
use crate::json::Object;
use crate::store::entries::{self, Author, Entry, Stored};
use crate::store::{Db, tenants, text_enum};
use crate::time::Timestamp;

text_enum! {
    pub enum Missed {
        /// One run makes up for all of them.
        RunOnce = "run_once",
        Skip = "skip",
    }
}

/// Starts a workflow's latest published version at set times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name", "workflow", "cron", "runAs"]))]
pub struct Schedule {
    pub name: String,
    /// The workflow's name.
    pub workflow: String,
    /// Minute, hour, day of the month, month and weekday, such as `0 9 * * MON-FRI`.
    pub cron: String,
    /// Such as `Europe/Berlin`.
    #[serde(alias = "time_zone")]
    pub time_zone: String,
    /// The name of the user or service account whose rights the runs have.
    #[serde(alias = "run_as")]
    pub run_as: String,
    pub inputs: Object,
    /// What becomes of times that passed while the server was down.
    pub missed: Missed,
    pub enabled: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            name: String::new(),
            workflow: String::new(),
            cron: String::new(),
            time_zone: "UTC".into(),
            run_as: String::new(),
            inputs: Object::new(),
            missed: Missed::RunOnce,
            enabled: true,
        }
    }
}

impl Schedule {
    pub fn timetable(&self) -> Result<Timetable> {
        Timetable::new(&self.cron, &self.time_zone)
    }

    /// The latest version of `listed`, which is the workflow that it names, if that can run with its inputs.
    pub fn version_to_start(&self, listed: Option<&Listed>) -> Result<Arc<Version>> {
        let unfit = |problem: &str| {
            Error::field("workflow", format!("The workflow \"{}\" {problem}.", self.workflow))
        };
        let Listed { entry, latest } = listed.ok_or_else(|| unfit("does not exist"))?;
        let version = latest.clone().ok_or_else(|| unfit("is not published"))?;
        if version.workflow.default_agent.is_none() {
            return Err(unfit("has no default agent"));
        }
        version.accept_inputs(self.inputs.clone(), entry.expose.as_ref())?;
        Ok(version)
    }
}

impl Stored<Schedule> {
    pub fn starts(&self, workflow: &Stored<Workflow>) -> bool {
        self.tenant == workflow.tenant && self.workflow == workflow.name
    }
}

impl Entry for Schedule {
    const NOUN: &str = "schedule";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        if self.run_as.is_empty() {
            return Err(Error::field("runAs", "Name the user or service account that it runs as."));
        }
        if self.workflow.is_empty() {
            return Err(Error::field("workflow", "Name the workflow that it starts."));
        }
        match self.timetable()?.after(Timestamp::now()).next() {
            Some(_) => Ok(()),
            None => Err(Error::field("cron", "No time to come matches this.")),
        }
    }

    fn saved(_: &Db<'_>, schedule: &Stored<Self>, _: Option<&Self>) -> Result<()> {
        if schedule.tenant == tenants::SHARED {
            return Err(Error::field("tenant", "A schedule belongs to one tenant, and cannot be shared."));
        }
        Ok(())
    }
}

//! Schedules: when a workflow starts by itself, and as whom.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::json::Object;
use crate::store::entries::{self, Author, Entry};
use crate::store::text_enum;

text_enum! {
    pub enum Missed {
        /// One run makes up for all of them.
        RunOnce = "run_once",
        Skip = "skip",
    }
}

/// Starts a workflow's latest published version at set times.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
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
        Ok(())
    }
}

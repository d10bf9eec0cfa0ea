//! The config file's `[retention]` table: how much is kept of what only ever grows.

use std::num::{NonZeroU16, NonZeroU32};

use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time::Timestamp;

const LEAST_KEPT: TimeDelta = TimeDelta::minutes(5);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    pub activities: Keep,
    /// Runs that have ended, with their stored results.
    pub runs: Keep,
    /// Conversations, with their turns. Their days count from their last message.
    pub chats: Keep,
}

/// Past either limit, the oldest are deleted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Keep {
    pub days: NonZeroU16,
    pub megabytes: NonZeroU32,
}

impl Default for Keep {
    fn default() -> Self {
        const { Self { days: NonZeroU16::new(90).unwrap(), megabytes: NonZeroU32::new(2048).unwrap() } }
    }
}

impl Keep {
    /// What is older has expired.
    pub fn cutoff(self) -> Timestamp {
        Timestamp(Timestamp::now().0 - TimeDelta::days(self.days.get().into()))
    }

    /// The same, while there is too much. Even then, whoever asked for something has time to read it.
    pub fn cutoff_when_full() -> Timestamp {
        Timestamp(Timestamp::now().0 - LEAST_KEPT)
    }

    pub fn bytes(self) -> i64 {
        i64::from(self.megabytes.get()) << 20
    }
}

impl std::fmt::Display for Keep {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} days, up to {} MiB", self.days, self.megabytes)
    }
}

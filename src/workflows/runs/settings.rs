//! The `[runs]` table of the config file.

use std::num::NonZeroU32;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RunSettings {
    /// How many runs go at once. One that waits does not count.
    pub max_running: NonZeroU32,
    pub max_running_per_tenant: NonZeroU32,
    /// Past this, a tenant's new runs are refused.
    pub max_queued_per_tenant: NonZeroU32,
    /// How many runs a tenant may start in any `period_seconds`.
    pub max_per_period: Option<NonZeroU32>,
    pub period_seconds: NonZeroU32,
}

impl Default for RunSettings {
    fn default() -> Self {
        Self {
            max_running: const { NonZeroU32::new(256).unwrap() },
            max_running_per_tenant: const { NonZeroU32::new(128).unwrap() },
            max_queued_per_tenant: const { NonZeroU32::new(100_000).unwrap() },
            max_per_period: None,
            period_seconds: const { NonZeroU32::new(3600).unwrap() },
        }
    }
}

impl RunSettings {
    pub(super) fn period(&self) -> Duration {
        Duration::from_secs(self.period_seconds.get().into())
    }
}

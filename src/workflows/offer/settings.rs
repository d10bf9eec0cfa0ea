//! The config file's `[mcp_server]`.

use std::num::NonZeroUsize;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct McpServerSettings {
    /// Whether `/mcp` is served at all.
    pub enabled: bool,
    /// How long a `run_` call waits if it gives no `wait_seconds`.
    pub default_wait_seconds: u32,
    /// The cap on `wait_seconds`.
    pub max_wait_seconds: u32,
    /// How much output a `run_` or `get_run_status` result carries.
    pub inline_output_characters: usize,
    /// The most that `get_run_output` returns at once.
    pub max_output_characters: NonZeroUsize,
}

impl Default for McpServerSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            default_wait_seconds: 30,
            max_wait_seconds: 120,
            inline_output_characters: 4000,
            max_output_characters: const { NonZeroUsize::new(100_000).unwrap() },
        }
    }
}

impl McpServerSettings {
    /// The tool's schema has refused a negative number.
    pub fn wait(&self, asked: Option<f64>) -> Duration {
        let seconds = asked.unwrap_or(self.default_wait_seconds.into());
        Duration::from_secs_f64(seconds.clamp(0.0, self.max_wait_seconds.into()))
    }

    pub(super) fn page_length(&self, asked: Option<usize>) -> usize {
        asked.unwrap_or(usize::MAX).min(self.max_output_characters.get())
    }
}

//! The log on standard error.

use std::io::IsTerminal;

use tracing_subscriber::EnvFilter;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum LogFormat {
    Text,
    /// One object on each line
    Json,
}

/// `default` is what is logged unless `TOOLGATE_LOG` says otherwise.
pub(super) fn start(default: &str, format: LogFormat) {
    let logger = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_env("TOOLGATE_LOG").unwrap_or_else(|_| default.into()))
        .with_writer(std::io::stderr)
        // Reporting that standard error cannot be written, as on a full disk, would panic.
        .log_internal_errors(false)
        .with_target(false);
    match format {
        LogFormat::Text => logger.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => logger.json().flatten_event(true).init(),
    }
}

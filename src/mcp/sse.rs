//! Server-sent events.

use std::time::Duration;

use bytes::Bytes;
use tokio::time::{Instant, Interval, MissedTickBehavior};

use crate::sources::mcp::wire::on_one_line;

/// Keeps proxies from closing a quiet stream.
pub const HEARTBEAT: Bytes = Bytes::from_static(b":\n\n");
const HEARTBEAT_PERIOD: Duration = Duration::from_secs(5);

pub fn event(message: String) -> Bytes {
    format!("event: message\ndata: {}\n\n", on_one_line(message)).into()
}

pub fn pulse() -> Interval {
    let mut pulse = tokio::time::interval_at(Instant::now() + HEARTBEAT_PERIOD, HEARTBEAT_PERIOD);
    pulse.set_missed_tick_behavior(MissedTickBehavior::Delay);
    pulse
}

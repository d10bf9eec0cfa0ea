//! Server-sent events.

use std::time::Duration;

use actix_web::HttpResponseBuilder;
use bytes::Bytes;
use tokio::time::{Instant, Interval, MissedTickBehavior};

use crate::sources::mcp::wire::on_one_line;

pub const MEDIA_TYPE: &str = "text/event-stream";
/// Keeps proxies from closing a quiet stream.
pub const HEARTBEAT: Bytes = Bytes::from_static(b":\n\n");
const HEARTBEAT_PERIOD: Duration = Duration::from_secs(5);

/// Says that the body is events, which no proxy may hold back.
pub fn label(response: &mut HttpResponseBuilder) -> &mut HttpResponseBuilder {
    response.content_type(MEDIA_TYPE).insert_header(("x-accel-buffering", "no"))
}

pub fn event(json: impl Into<Vec<u8>>) -> Bytes {
    named_event("message", json)
}

pub fn named_event(name: &str, json: impl Into<Vec<u8>>) -> Bytes {
    [b"event: ", name.as_bytes(), b"\ndata: ", &on_one_line(json), b"\n\n"].concat().into()
}

pub fn pulse() -> Interval {
    let mut pulse = tokio::time::interval_at(Instant::now() + HEARTBEAT_PERIOD, HEARTBEAT_PERIOD);
    pulse.set_missed_tick_behavior(MissedTickBehavior::Delay);
    pulse
}

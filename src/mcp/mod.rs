//! The `/mcp` endpoint.

use actix_web::web;

/// Serves `/mcp` and `/mcp/{toolset}`.
pub fn routes(_config: &mut web::ServiceConfig) {}

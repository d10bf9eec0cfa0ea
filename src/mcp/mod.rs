//! The `/mcp` endpoint: Streamable HTTP, for the modern era and the legacy one on the same path.
//!
//! A request needs nothing that an earlier one left behind. Payloads stay raw JSON, and a reply is plain
//! JSON unless a server has something to say before its result.

mod clients;
mod handler;
mod listen;
mod methods;
mod reply;
mod request;
mod request_state;
mod run_tasks;
mod running;
mod session;
mod subscriptions;
mod tasks;

use actix_web::web;

pub use self::clients::Clients;

/// Serves `/mcp` and `/mcp/{toolset}`.
pub fn routes(config: &mut web::ServiceConfig) {
    let endpoint = |path| web::resource(path).post(handler::post).get(handler::get).delete(handler::delete);
    config.service(endpoint("/mcp")).service(endpoint("/mcp/")).service(endpoint("/mcp/{toolset}"));
}

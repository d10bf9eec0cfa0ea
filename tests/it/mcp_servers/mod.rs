//! MCP servers behind the gateway.

mod calls;
mod conformance;
pub mod discovery;
pub mod prompts_and_resources;
mod questions;
mod sdks;
mod sessions;
pub mod stdio;

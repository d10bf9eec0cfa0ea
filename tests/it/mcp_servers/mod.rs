//! MCP servers behind the gateway.

mod calls;
mod conformance;
mod discovery;
mod prompts_and_resources;
mod questions;
mod sdks;
mod sessions;
mod stdio;

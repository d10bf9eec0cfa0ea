//! Toolgate turns REST, GraphQL and MCP APIs into governed MCP tools.
//!
//! This library is the inside of the `toolgate` executable, and promises no stable interface.
//! `docs/architecture.md` describes the layers.

pub mod activity;
pub mod app;
pub mod catalog;
pub mod error;
pub mod gateway;
pub mod identity;
pub mod json;
pub mod masking;
pub mod mcp;
pub mod outbound;
pub mod sources;
pub mod store;
pub mod time;
pub mod web;

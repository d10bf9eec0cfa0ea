//! Toolgate turns REST, GraphQL and MCP APIs into governed MCP tools.
//!
//! This library is the inside of the `toolgate` executable, and promises no stable interface.
//! `docs/architecture.md` describes the layers.

#[cfg(not(unix))]
compile_error!("Toolgate needs Linux or macOS. On Windows, build it in WSL 2.");

pub mod activity;
pub mod api;
pub mod app;
pub mod assets;
pub mod catalog;
pub mod cli;
pub mod condition;
pub mod config;
pub mod demo;
pub mod error;
pub mod gateway;
pub mod heavy;
pub mod identity;
pub mod json;
pub mod masking;
pub mod mcp;
pub mod notifications;
pub mod oauth;
pub mod outbound;
pub mod pages;
pub mod scripts;
pub mod server;
pub mod sources;
pub mod store;
pub mod text;
pub mod time;
pub mod web;
pub mod workflows;

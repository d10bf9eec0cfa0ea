//! Tests through the real executable. They are one binary, since each extra one would link every crate again.
//!
//! Those that need Node, Python or the corpus are ignored by default; `tests/run.sh` runs them all.

#![allow(clippy::unwrap_used)]

mod access;
mod activities;
mod approvals;
mod arguments;
mod catalog;
mod config;
mod console;
mod definitions;
mod demo;
mod faults;
mod fixture;
mod forwarding;
mod governance;
mod graphql;
mod hooks;
mod limits;
mod manual;
mod masking_corpus;
mod mcp_endpoint;
mod mcp_servers;
mod models;
mod oauth;
mod openapi;
mod operations;
mod overview;
mod people;
mod pinning;
mod platform;
mod resources;
mod runs;
mod sdk_clients;
mod storage;
mod support;
mod toolsets;
mod upstreams;
mod workflow_tools;

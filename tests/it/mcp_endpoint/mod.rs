//! The `/mcp` endpoint's rules.

mod bad_input;
mod legacy;
mod modern;
pub mod streams;

//! Workflows: their definitions, and their runs.

pub mod chat;
mod conversation;
pub mod definition;
pub mod models;
pub mod offer;
pub mod results;
pub mod runs;
pub mod scheduler;
pub mod skills;
pub mod usage;

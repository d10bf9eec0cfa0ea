//! Workflows: their definitions, and their runs.

pub mod definition;

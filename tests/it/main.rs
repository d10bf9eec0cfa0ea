//! Tests through the real executable. They are one binary, since each extra one would link every crate again.
//!
//! Those that need Node, Python or the corpus are ignored by default; `tests/run.sh` runs them all.

#![allow(clippy::unwrap_used)]

mod graphql;
mod masking_corpus;
mod openapi;
mod sign_in;
mod support;

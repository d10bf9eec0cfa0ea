//! Finds sensitive data in text, JSON and MCP results, and puts placeholders in its place.
//!
//! A [`Masker`] is compiled once from a [`Selection`] and a [`Style`]. It changes only the bytes that it
//! hides: JSON stays valid, text with nothing to hide is not copied, and a placeholder is never masked again.
//! Its cost is linear in the input.
//!
//! `detectors` is the table of what can be found, `scan` finds it in one piece of plain text, and `document`
//! walks JSON to hand `scan` each decoded string with the key that it stands under.

mod detectors;
mod document;
mod edit;
mod fields;
mod masker;
mod placeholder;
mod record;
mod scan;
mod selection;
#[cfg(test)]
mod tests;

pub use detectors::{Category, DETECTORS, Detector};
pub use masker::{Masked, Masker};
pub use placeholder::{Style, holds_placeholder};
pub use record::for_record;
pub use selection::{Pattern, Selection};

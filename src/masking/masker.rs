//! The compiled form of a selection, and the ways to apply it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use regex::Regex;

use super::detectors::{Category, Id};
use super::document::{Pass, Scope};
use super::edit;
use super::fields::Fields;
use super::scan::Scanner;
use super::{Selection, Style};
use crate::error::Result;

pub struct Masker {
    pub(super) scanner: Scanner,
    pub(super) fields: Fields,
    pub(super) patterns: Vec<(String, Regex)>,
    style: Style,
}

#[derive(Debug)]
pub struct Masked<'t> {
    /// Borrowed exactly when nothing was hidden.
    pub text: Cow<'t, str>,
    /// How many values were hidden, by the name of the detector or pattern, or `field`.
    pub hidden: BTreeMap<String, usize>,
}

/// Why a value is hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    Detector(Id),
    Pattern(u16),
    Field,
    /// It lies deeper in JSON than is followed.
    Nested,
}

impl Masker {
    /// An error names the offending list: `detect`, `patterns`, `fields` or `exceptFields`.
    pub fn new(selection: &Selection, style: Style) -> Result<Self> {
        selection.validate()?;
        let patterns =
            selection.patterns.iter().map(|pattern| Ok((pattern.name.clone(), pattern.compile()?)));
        Ok(Self {
            scanner: Scanner::new(selection.detectors()?, !selection.fields.is_empty()),
            fields: Fields::new(&selection.fields, &selection.except_fields)?,
            patterns: patterns.collect::<Result<_>>()?,
            style,
        })
    }

    /// Masks plain text or JSON, whichever `text` is. A masked JSON number becomes a string.
    pub fn mask<'t>(&self, text: &'t str) -> Masked<'t> {
        self.run(text, Scope::Data)
    }

    /// Masks the JSON text of an MCP result, of a JSON-RPC error object, or of a notification's parameters.
    /// Protocol fields, images and audio are left alone.
    pub fn mask_result<'t>(&self, json: &'t str) -> Masked<'t> {
        self.run(json, Scope::Envelope)
    }

    fn run<'t>(&self, text: &'t str, scope: Scope) -> Masked<'t> {
        let mut pass = Pass::new(self);
        let edits = pass.document(text, scope);
        let mut hidden = BTreeMap::new();
        for (reason, count) in pass.counts {
            *hidden.entry(self.name(reason).to_owned()).or_default() += count;
        }
        Masked { text: edit::apply(text, &edits), hidden }
    }

    fn name(&self, reason: Reason) -> &str {
        match reason {
            Reason::Detector(id) => id.detector().name,
            Reason::Pattern(index) => &self.patterns[usize::from(index)].0,
            Reason::Field => "field",
            Reason::Nested => "nested",
        }
    }

    pub(super) fn placeholder(&self, reason: Reason, value: &str) -> String {
        let is_secret =
            matches!(reason, Reason::Detector(id) if id.detector().categories.contains(&Category::Secrets));
        let style =
            if is_secret && matches!(self.style, Style::LastFour) { &Style::Redact } else { &self.style };
        style.placeholder(self.name(reason), value)
    }
}

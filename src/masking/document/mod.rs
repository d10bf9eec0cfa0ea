//! One pass over one document: text, JSON, or JSON inside the strings of JSON.

mod envelope;
mod escapes;
mod walk;

use std::collections::BTreeMap;
use std::ops::Range;

use super::edit::{self, Edit};
use super::masker::{Masker, Reason};
use super::placeholder;
use super::scan::{Name, Span};

/// How many times over JSON may be wrapped in a string. What lies deeper is hidden whole.
const MAX_WRAPPINGS: usize = 8;

/// How the values in a part of a document are treated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// MCP's own structure, around the data.
    Envelope,
    /// Scanned.
    Data,
    /// Hidden, whatever they are.
    Hidden(Reason),
    /// Left alone, except for fields further in that are named to be hidden.
    Exempt,
    /// Left alone.
    Protocol,
    /// Base64, scanned if it holds text.
    Blob { is_declared_text: bool },
}

/// What is known of a value from the keys above it.
#[derive(Clone, Copy)]
struct Place<'t> {
    scope: Scope,
    /// The key that says what the value is.
    label: &'t str,
}

/// A JSON string as it is written, without its quotes.
#[derive(Clone, Copy)]
struct Literal {
    start: usize,
    end: usize,
    is_escaped: bool,
    /// It has no escape and no trigger.
    is_quiet: bool,
}

impl Literal {
    #[inline]
    fn raw(self, text: &str) -> &str {
        &text[self.start..self.end]
    }
}

pub(super) struct Pass<'m> {
    masker: &'m Masker,
    /// The masker has no patterns or fields of its own.
    has_only_detectors: bool,
    pub counts: BTreeMap<Reason, usize>,
    /// The keys above the current value. Kept only if the masker names fields.
    path: Vec<Name>,
    wrappings: usize,
    masked_keys: usize,
    spans: Vec<Span>,
}

impl<'m> Pass<'m> {
    pub fn new(masker: &'m Masker) -> Self {
        Self {
            masker,
            has_only_detectors: masker.patterns.is_empty() && masker.fields.is_empty(),
            counts: BTreeMap::new(),
            path: Vec::new(),
            wrappings: 0,
            masked_keys: 0,
            spans: Vec::new(),
        }
    }

    pub fn document(&mut self, text: &str, scope: Scope) -> Vec<Edit> {
        let mut edits = Vec::new();
        self.walk(text, Place { scope, label: "" }, &mut edits);
        edits
    }

    #[inline]
    fn may_skip(&self, is_quiet: bool, place: Place) -> bool {
        match place.scope {
            Scope::Protocol => true,
            Scope::Hidden(_) | Scope::Blob { .. } => false,
            _ => is_quiet && self.masker.patterns.is_empty(),
        }
    }

    #[inline(always)]
    fn string(&mut self, text: &str, string: Literal, place: Place, edits: &mut Vec<Edit>) {
        if !self.may_skip(string.is_quiet, place) {
            self.mask_string(text, string, place, edits);
        }
    }

    #[inline(never)]
    fn mask_string(&mut self, text: &str, string: Literal, place: Place, edits: &mut Vec<Edit>) {
        let (raw, first) = (string.raw(text), edits.len());
        if string.is_escaped {
            self.decoded(&escapes::decode(raw), place, edits);
            escapes::locate(raw, &mut edits[first..]);
        } else {
            self.decoded(raw, place, edits);
        }
        for edit in &mut edits[first..] {
            if edit.text.contains('"') {
                edit.text = edit.text.replace('\\', r"\\").replace('"', r#"\""#);
            }
        }
        edit::shift(&mut edits[first..], string.start);
    }

    #[inline]
    fn decoded(&mut self, value: &str, place: Place, edits: &mut Vec<Edit>) {
        match place.scope {
            Scope::Hidden(reason) => self.hide_whole(value, reason, edits),
            Scope::Blob { is_declared_text } => self.blob(value, is_declared_text, edits),
            _ if !walk::opens_like_json(value) && walk::json_on_later_line(value).is_none() => {
                self.plain(value, place, edits)
            }
            _ if self.wrappings == MAX_WRAPPINGS => self.hide_whole(value, Reason::Nested, edits),
            scope => {
                self.wrappings += 1;
                let scope = if scope == Scope::Envelope { Scope::Data } else { scope };
                self.walk(value, Place { scope, ..place }, edits);
                self.wrappings -= 1;
            }
        }
    }

    /// A number that holds anything to hide is replaced whole, by a string.
    #[inline(never)]
    fn number(&mut self, text: &str, range: Range<usize>, place: Place, edits: &mut Vec<Edit>) {
        let (number, first) = (&text[range.clone()], edits.len());
        self.decoded(number.strip_suffix(".0").unwrap_or(number), place, edits);
        if edits.len() > first && number.parse::<serde_json::Number>().is_ok() {
            edits.truncate(first + 1);
            let edit = &mut edits[first];
            (edit.range, edit.text) = (0..number.len(), format!("\"{}\"", edit.text));
        }
        edit::shift(&mut edits[first..], range.start);
    }

    #[inline]
    fn plain(&mut self, text: &str, place: Place, edits: &mut Vec<Edit>) {
        if matches!(place.scope, Scope::Exempt | Scope::Protocol) {
            return;
        }
        self.masker.scanner.scan(text, place.label, &self.masker.fields, &mut self.spans);
        for (index, (_, regex)) in (0..).zip(&self.masker.patterns) {
            let matches = regex.find_iter(text).filter(|found| !found.is_empty());
            self.spans
                .extend(matches.map(|found| Span { range: found.range(), reason: Reason::Pattern(index) }));
        }
        if !self.spans.is_empty() {
            self.hide_spans(text, edits);
        }
    }

    /// Overlapping spans become one, named after the first and longest. Placeholders are never cut into.
    fn hide_spans(&mut self, text: &str, edits: &mut Vec<Edit>) {
        let mut spans = std::mem::take(&mut self.spans);
        spans.sort_unstable_by_key(|span| (span.range.start, usize::MAX - span.range.end, span.reason));
        let placeholders: Vec<_> = placeholder::find_all(text).collect();
        let around = |at: usize| {
            let next = placeholders.get(placeholders.partition_point(|placeholder| placeholder.end <= at));
            next.filter(|placeholder| placeholder.start < at)
        };
        for Span { range, .. } in &mut spans {
            range.start = around(range.start).map_or(range.start, |placeholder| placeholder.start);
            range.end = around(range.end).map_or(range.end, |placeholder| placeholder.end);
        }
        spans.dedup_by(|next, kept| {
            let overlaps = next.range.start < kept.range.end;
            if overlaps {
                kept.range.end = kept.range.end.max(next.range.end);
            }
            overlaps
        });
        for Span { range, reason } in spans.drain(..) {
            self.hide(text, range, reason, edits);
        }
        self.spans = spans;
    }

    /// For the edits from `first` on, which come from two readings of one text. Those that overlap become one.
    fn join(&mut self, edits: &mut Vec<Edit>, first: usize) {
        let mut both = edits.split_off(first);
        both.sort_by_key(|edit| (edit.range.start, usize::MAX - edit.range.end));
        both.dedup_by(|next, kept| {
            let overlaps = next.range.start < kept.range.end;
            if overlaps {
                kept.range.end = kept.range.end.max(next.range.end);
                self.counts.entry(next.reason).and_modify(|count| *count -= 1);
            }
            overlaps
        });
        self.counts.retain(|_, count| *count > 0);
        edits.append(&mut both);
    }

    fn hide_whole(&mut self, value: &str, reason: Reason, edits: &mut Vec<Edit>) {
        self.hide(value, 0..value.len(), reason, edits);
    }

    fn hide(&mut self, text: &str, range: Range<usize>, reason: Reason, edits: &mut Vec<Edit>) {
        let value = &text[range.clone()];
        if !value.is_empty() && placeholder::length_at(value) != Some(value.len()) {
            *self.counts.entry(reason).or_default() += 1;
            edits.push(Edit { range, text: self.masker.placeholder(reason, value), reason });
        }
    }
}

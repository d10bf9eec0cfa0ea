//! The masking that every Activity gets, whatever the rules say.

use std::sync::LazyLock;

use super::document::{Pass, Scope};
use super::{Masker, Selection, Style, edit};

/// How far past the cut the text is read, to recognise a value that starts before it.
const LOOKAHEAD_BYTES: usize = 2048;

static MASKER: LazyLock<Masker> = LazyLock::new(|| {
    let detect = ["card", "card_security_code", "secrets"].map(String::from).into();
    Masker::new(&Selection { detect, ..Selection::default() }, Style::Redact).expect("these detectors exist")
});

/// At most `limit` bytes from the start of `text`, with card numbers and credentials masked, and whether it
/// was cut.
pub fn for_record(text: &str, limit: usize) -> (String, bool) {
    let read = &text[..text.floor_char_boundary(limit.saturating_add(LOOKAHEAD_BYTES))];
    let cut = text.floor_char_boundary(limit);
    let mut edits = Pass::new(&MASKER).document(read, Scope::Data);
    edits.retain(|edit| edit.range.start < cut);
    let end = edits.last().map_or(cut, |edit| edit.range.end.max(cut));

    let mut masked = edit::apply(&text[..end], &edits).into_owned();
    let was_cut = end < text.len() || masked.len() > limit;
    masked.truncate(masked.floor_char_boundary(limit));
    (masked, was_cut)
}

//! Replacements in a text, gathered first so that the text is copied once, or not at all.

use std::borrow::Cow;
use std::ops::Range;

use super::masker::Reason;

pub(super) struct Edit {
    pub range: Range<usize>,
    pub text: String,
    pub reason: Reason,
}

/// `edits` are in order and do not overlap.
pub(super) fn apply<'t>(text: &'t str, edits: &[Edit]) -> Cow<'t, str> {
    if edits.is_empty() {
        return Cow::Borrowed(text);
    }
    let added: usize = edits.iter().map(|edit| edit.text.len()).sum();
    let mut edited = String::with_capacity(text.len() + added);
    let mut copied = 0;
    for edit in edits {
        edited.push_str(&text[copied..edit.range.start]);
        edited.push_str(&edit.text);
        copied = edit.range.end;
    }
    edited.push_str(&text[copied..]);
    Cow::Owned(edited)
}

/// Moves edits of a part of a text to where that part starts.
pub(super) fn shift(edits: &mut [Edit], offset: usize) {
    for edit in edits {
        edit.range = edit.range.start + offset..edit.range.end + offset;
    }
}

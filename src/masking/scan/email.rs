//! Email addresses, read outwards from their `@`.

use std::ops::Range;

use super::Scan;
use crate::masking::detectors::Id;

const EMAIL: Id = Id::named("email");
const MAX_LOCAL_CHARACTERS: usize = 64;
const MAX_DOMAIN_CHARACTERS: usize = 255;
/// As in `logo@2x.png`.
const FILE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "json", "service"];

/// The length of the run of letters, digits and `marks` that `characters` start with. Scripts without spaces
/// between words (three bytes a character, or more) count only if the run starts in one.
fn run_length(characters: impl Iterator<Item = char>, is_mark: impl Fn(char) -> bool) -> usize {
    let mut characters = characters.peekable();
    let widest = characters.peek().map_or(0, |first| first.len_utf8().max(2));
    let is_part = |next: &char| is_mark(*next) || next.len_utf8() <= widest && next.is_alphanumeric();
    characters.take_while(is_part).map(char::len_utf8).sum()
}

impl Scan<'_> {
    pub(super) fn email(&mut self, sign: Range<usize>) -> Option<usize> {
        let (before, after) = (&self.source[..sign.start], &self.source[sign.end..]);
        let length = run_length(after.chars().take(MAX_DOMAIN_CHARACTERS), |next| matches!(next, '.' | '-'));
        let mut domain = &after[..length];
        // Full stops, dashes and digits that follow the address are not part of it.
        domain = domain.trim_end_matches(|last: char| !last.is_alphabetic());
        let (host, top_level) = domain.rsplit_once('.')?;
        let is_version = host.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') && host.contains('.');
        let is_top_level = top_level.chars().take(2).filter(|next| next.is_alphabetic()).count() == 2;
        if host.is_empty() || is_version || !is_top_level || FILE_EXTENSIONS.contains(&top_level) {
            return None;
        }

        let is_mark = |next| matches!(next, '.' | '_' | '%' | '+' | '-' | '\'');
        let length = run_length(before.chars().rev().take(MAX_LOCAL_CHARACTERS), is_mark);
        let local = before[before.len() - length..].trim_start_matches(['.', '\'']);
        let is_address = !local.is_empty() && local != "git";
        is_address.then(|| self.found(EMAIL, sign.start - local.len()..sign.end + domain.len()))?
    }
}

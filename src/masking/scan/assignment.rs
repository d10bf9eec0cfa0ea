//! Fields in text that is not JSON: `password=…`, `api_key: …`, `"token": "…"`, `<secret>…</secret>`.

use std::ops::Range;

use super::text::{Text, is_word_byte};
use super::{Name, Scan, Span};
use crate::masking::detectors::{Extent, Form, Set};
use crate::masking::fields::Verdict;
use crate::masking::masker::Reason;
use crate::masking::placeholder;

const MAX_KEY_BYTES: usize = 64;
/// Digits and marks after a key's last word, as in `password_2`.
const MAX_KEY_SUFFIX_BYTES: usize = 4;
/// Of an XML element's opening tag, with its attributes.
const MAX_TAG_BYTES: usize = 512;
const ENDING_BITS: u32 = 12;
const ENDINGS: usize = 1 << ENDING_BITS;

/// For each way that a field detector's phrase ends, the length of the shortest that ends so. Every key is asked
/// about, and this turns nearly all away.
pub(super) struct KeyEndings(Box<[u8; ENDINGS]>);

impl KeyEndings {
    pub fn new(fields: Set) -> Self {
        let mut shortest = Box::new([u8::MAX; ENDINGS]);
        for phrase in fields.ids().flat_map(|id| id.detector().words.split(',')) {
            if let Some(ending) = ending(phrase.as_bytes()) {
                shortest[ending] = shortest[ending].min(phrase.replace(' ', "").len() as u8);
            }
        }
        Self(shortest)
    }

    #[inline]
    pub fn may_match(&self, key: &[u8]) -> bool {
        ending(key).is_some_and(|ending| key.len().min(MAX_KEY_BYTES) >= usize::from(self.0[ending]))
    }
}

/// A hash of five bits of each of the last three letters, which are the same in either case.
#[inline]
fn ending(key: &[u8]) -> Option<usize> {
    let not_letters = key.iter().rev().take(MAX_KEY_SUFFIX_BYTES).take_while(|byte| **byte < b'A').count();
    let letters: &[u8; 3] = key[..key.len() - not_letters].last_chunk()?;
    let bits = u32::from_le_bytes([letters[0], letters[1], letters[2], 0]) & 0x1f_1f_1f;
    Some((bits.wrapping_mul(0x9e37_79b1) >> (u32::BITS - ENDING_BITS)) as usize)
}

impl Scan<'_> {
    pub(super) fn assignment(&mut self, sign: usize) -> Option<usize> {
        let text = self.text;
        if text.at(sign) == b'>' {
            return self.element(sign);
        }
        let key_end = text.run_start(sign, |byte| matches!(byte, b' ' | b'"' | b'\'' | b'\\'));
        if self.fields.is_empty() && !self.scanner.key_endings.may_match(&text.0[..key_end]) {
            return None;
        }
        let floor = self.source.ceil_char_boundary(key_end.saturating_sub(MAX_KEY_BYTES));
        let near = Text(&text.0[floor..key_end]);
        let is_part = |byte: u8| is_word_byte(byte) || byte.is_ascii_digit() || matches!(byte, b'_' | b'-');
        let key = &self.source[floor + near.run_start(near.0.len(), is_part)..key_end];
        // A label in prose may have several words: `Date of birth: …`.
        let phrase =
            &self.source[floor + near.run_start(near.0.len(), |byte| is_part(byte) || byte == b' ')..key_end];
        let (reason, extent) = self.hidden_field(phrase, key)?;
        // Neither `token::Kind` nor `secret://host` assigns anything.
        if text.at(sign + 1) == b':' || text.0[sign + 1..].starts_with(b"//") {
            return None;
        }
        let range = self.assigned_value(sign, key, extent)?;
        let end = range.end;
        self.spans.push(Span { range, reason });
        Some(end)
    }

    /// `key` is the last word of `phrase`.
    fn hidden_field(&self, phrase: &str, key: &str) -> Option<(Reason, Extent)> {
        match [phrase, key].into_iter().find_map(|name| self.fields.verdict(&[Name::of(name)])) {
            Some(Verdict::Exempt) => None,
            Some(Verdict::Hide) => Some((Reason::Field, Extent::Line)),
            None => {
                let id = self.scanner.field_detector(phrase)?;
                let Form::Field(extent) = id.detector().form else { return None };
                Some((Reason::Detector(id), extent))
            }
        }
    }

    /// An XML element that holds only text. Its opening tag ends at `bracket`.
    fn element(&mut self, bracket: usize) -> Option<usize> {
        let (text, floor) = (self.text, bracket.saturating_sub(MAX_TAG_BYTES));
        let open = floor + memchr::memrchr2(b'<', b'>', &text.0[floor..bracket])?;
        let tag = &self.source[open + 1..text.run_end(open + 1, |byte| byte > b' ' && byte != b'>')];
        let name = tag.rsplit(':').next()?;
        if text.at(open) != b'<' || self.fields.is_empty() && !self.scanner.may_name_field(name.as_bytes()) {
            return None;
        }
        let (reason, _) = self.hidden_field(name, name)?;
        let (start, content) = match self.source[bracket + 1..].strip_prefix("<![CDATA[") {
            Some(rest) => (self.source.len() - rest.len(), rest.split("]]>").next()?),
            None => {
                let (content, rest) = self.source[bracket + 1..].split_once('<')?;
                // Without its closing tag it is prose, as in `Bearer <token>`.
                (bracket + 1, rest.strip_prefix('/')?.starts_with(tag).then_some(content)?)
            }
        };
        let end = start + content.len();
        (!matches!(content.trim(), "" | "true" | "false"))
            .then(|| self.spans.push(Span { range: start..end, reason }))?;
        Some(end)
    }

    fn assigned_value(&self, sign: usize, key: &str, extent: Extent) -> Option<Range<usize>> {
        let text = self.text;
        let start = text.run_end(sign + 1, |byte| matches!(byte, b' ' | b'\t' | b'>' | b'\\'));
        if let quote @ (b'"' | b'\'') = text.at(start) {
            // Quotes are escaped throughout in JSON that is quoted in prose.
            let is_escaped = |at| text.before(at, 1) == b'\\';
            let is_end = |&at: &usize| text.at(at) == quote && is_escaped(at) == is_escaped(start);
            let end = (start + 1..text.0.len()).find(is_end).unwrap_or(text.0.len());
            return Some(start + 1..text.run_start(end, |byte| byte == b'\\'));
        }
        // A list of strings keeps its brackets and its outer quotes.
        let first = text.run_end(start + 1, |byte| byte <= b' ');
        if text.at(start) == b'[' && matches!(text.at(first), b'"' | b'\'') {
            let close = text.run_end(first, |byte| byte != b']');
            let end = text.run_start(close, |byte| byte <= b' ' || matches!(byte, b'"' | b'\''));
            return Some(first + 1..end).filter(|strings| !strings.is_empty());
        }
        if matches!(text.at(start), b'{' | b'=') || placeholder::length_at(&self.source[start..]).is_some() {
            return None;
        }
        let is_header =
            ["authorization", "cookie"].iter().any(|name| key.to_ascii_lowercase().ends_with(name));
        let is_inline = start == sign + 1 && text.at(sign) == b'=';
        let end = text.run_end(start, |byte| match byte {
            ..b' ' | b'"' => false,
            b'&' => !is_inline,
            b'\'' => !is_header,
            b' ' | b';' => is_header || extent == Extent::Line && !is_inline,

            _ => true,
        });
        let value = self.source[start..end].trim_end_matches([',', ' ', '}', '\'']);
        let is_plain_word =
            value.len() < 16 && value.trim_end_matches('.').bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_prose = extent == Extent::Token && !is_inline && is_plain_word;
        (!is_prose && !matches!(value, "null" | "true" | "false")).then_some(start..start + value.len())
    }
}

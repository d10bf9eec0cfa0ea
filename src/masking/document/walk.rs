//! Reads JSON token by token, without building a tree.
//!
//! It also takes JSON that is cut short, and several documents in a row. From the first thing that is not JSON,
//! the rest is masked as plain text. Objects that start a line there are read as JSON besides.

use super::envelope::{self, Block};
use super::{Literal, Pass, Place, Scope, escapes};
use crate::masking::edit::{self, Edit};
use crate::masking::fields::Verdict;
use crate::masking::masker::Reason;
use crate::masking::scan::{Name, Text};

/// Every value that lies deeper is hidden.
const MAX_DEPTH: usize = 512;
const BOM: &str = "\u{feff}";
/// The last three are not JSON, but Python writes them.
const WORDS: [&str; 6] = ["true", "false", "null", "NaN", "Infinity", "-Infinity"];

/// An object or array that is open.
struct Frame<'t> {
    place: Place<'t>,
    start: usize,
    path_length: usize,
    /// What a pair such as `{"name": "password", "value": …}` calls its value.
    pair_name: Option<&'t str>,
    /// Read on first need.
    block: Option<Block>,
}

#[inline]
pub(super) fn opens_like_json(text: &str) -> bool {
    let text = text.strip_prefix(BOM).unwrap_or(text);
    matches!(text.trim_ascii_start().as_bytes().first(), Some(b'{' | b'[' | b'"'))
}

impl Pass<'_> {
    pub(super) fn walk(&mut self, text: &str, outer: Place, edits: &mut Vec<Edit>) {
        let read = self.json_from(0, text, outer, edits);
        let (first, mut at) = (edits.len(), read);
        while let Some(skipped) = json_on_later_line(&text[at..]) {
            at = self.json_from(at + skipped, text, outer, edits);
        }
        let first_of_text = edits.len();
        self.plain(&text[read..], outer, edits);
        edit::shift(&mut edits[first_of_text..], read);
        if first_of_text > first {
            self.join(edits, first);
        }
    }

    /// Returns where the JSON ends.
    fn json_from(&mut self, start: usize, text: &str, outer: Place, edits: &mut Vec<Edit>) -> usize {
        let (first, outer_path_length) = (edits.len(), self.path.len());
        let read = self.tokens(&text[start..], outer, edits);
        self.path.truncate(outer_path_length);
        edit::shift(&mut edits[first..], start);
        start + read
    }

    /// Returns how much of `text` it has dealt with.
    fn tokens<'t>(&mut self, text: &'t str, outer: Place<'t>, edits: &mut Vec<Edit>) -> usize {
        let bytes = text.as_bytes();
        let mut frames: Vec<Frame> = Vec::new();
        let mut too_deep = 0_usize;
        let mut place = outer;
        let mut at = if text.starts_with(BOM) { BOM.len() } else { 0 };
        // Stays before a key until its value has been read, so that plain text would still see the two together.
        let mut done = 0;
        loop {
            at = skip_space(bytes, at);
            let start = at;
            match bytes.get(at) {
                Some(b'"') => {
                    let string = self.literal(bytes, start + 1);
                    at = skip_space(bytes, bytes.len().min(string.end + 1));
                    match (bytes.get(at), frames.last_mut()) {
                        (Some(b':'), Some(frame)) => {
                            at += 1;
                            if self.says_nothing(text, string, frame.place) {
                                place = Place { label: string.raw(text), ..frame.place };
                                continue;
                            }
                            let before = edits.len();
                            place = self.key(text, string, frame, edits);
                            if edits.len() == before {
                                continue;
                            }
                        }
                        (Some(b',' | b']' | b'}'), Some(frame)) => {
                            if matches!(place.label, "name" | "key" | "Name" | "Key") {
                                frame.pair_name = Some(string.raw(text));
                            }
                            self.string(text, string, place, edits);
                        }
                        (None, _) => self.string(text, string, place, edits),
                        _ => return done,
                    }
                }
                Some(b'{' | b'[') if frames.len() == MAX_DEPTH => {
                    place.scope = Scope::Hidden(Reason::Nested);
                    frames[MAX_DEPTH - 1].place = place;
                    too_deep += 1;
                    at += 1;
                }
                Some(b'}' | b']') if too_deep > 0 => {
                    too_deep -= 1;
                    at += 1;
                }
                Some(b'{' | b'[') => {
                    if place.scope == Scope::Envelope && frames.len() > envelope::MAX_DEPTH {
                        place.scope = Scope::Data;
                    }
                    frames.push(Frame {
                        place,
                        start,
                        path_length: self.path.len(),
                        pair_name: None,
                        block: None,
                    });
                    at += 1;
                }
                Some(&mark @ (b',' | b'}' | b']')) if !frames.is_empty() => {
                    if let Some(frame) = frames.last() {
                        place = frame.place;
                        self.path.truncate(frame.path_length);
                    }
                    if mark != b',' {
                        frames.pop();
                    }
                    at += 1;
                }
                Some(b'-' | b'0'..=b'9') if bytes.get(at + 1) != Some(&b'I') => {
                    at = Text(bytes).digits_end(at);
                    while matches!(bytes.get(at), Some(b'-' | b'+' | b'.' | b'e' | b'E')) {
                        at = Text(bytes).digits_end(at + 1);
                    }
                    if !ends_value(bytes, at, !frames.is_empty()) {
                        return done;
                    }
                    if !self.may_skip(at - start < self.masker.scanner.shortest_number, place) {
                        self.number(text, start..at, place, edits);
                    }
                }
                Some(_) => {
                    let literal = WORDS.into_iter().find(|word| text[at..].starts_with(word));
                    at += literal.map_or(0, str::len);
                    if literal.is_none() || !ends_value(bytes, at, !frames.is_empty()) {
                        return done;
                    }
                }
                None => return at,
            }
            // Plain text is told where a placeholder starts.
            if bytes[start] != b'[' {
                done = at;
            }
        }
    }

    /// Looks for triggers on the way to the string's end, so that most strings are read only once.
    #[inline(always)]
    fn literal(&self, bytes: &[u8], start: usize) -> Literal {
        let quiet_end = start + self.masker.scanner.quiet_length(&bytes[start..]);
        let is_quiet = bytes.get(quiet_end) == Some(&b'"');
        let (end, is_escaped) =
            if is_quiet { (quiet_end, false) } else { escapes::string_end(bytes, quiet_end) };
        Literal { start, end, is_escaped, is_quiet }
    }

    /// Whether a key holds nothing to hide, and changes nothing about its value, as nearly all do.
    #[inline(always)]
    fn says_nothing(&self, text: &str, key: Literal, object: Place) -> bool {
        let raw = &text.as_bytes()[key.start..key.end];
        key.is_quiet
            && matches!(object.scope, Scope::Data)
            && self.has_only_detectors
            && !self.masker.scanner.may_name_field(raw)
            && !matches!(raw, b"value" | b"Value" | b"number" | b"Number")
    }

    /// Masks a key, and returns the place of its value.
    #[inline(never)]
    fn key<'t>(
        &mut self,
        text: &'t str,
        string: Literal,
        frame: &mut Frame<'t>,
        edits: &mut Vec<Edit>,
    ) -> Place<'t> {
        let raw = string.raw(text);
        let decoded = string.is_escaped.then(|| escapes::decode(raw));
        let key = decoded.as_deref().unwrap_or(raw);
        let mut scope = frame.place.scope;
        match scope {
            Scope::Protocol => return frame.place,
            Scope::Envelope => {
                let block = || *frame.block.get_or_insert_with(|| Block::read(&text[frame.start..]));
                if let Some(scope) = envelope::scope_under(key, block) {
                    return Place { scope, label: "" };
                }
                scope = Scope::Data;
            }
            Scope::Blob { .. } => scope = Scope::Data,
            _ => {}
        }
        if scope != Scope::Exempt {
            self.mask_key(text, string, edits);
        }

        let label = match raw {
            "value" | "Value" => frame.pair_name.unwrap_or(frame.place.label),
            "number" | "Number" => frame.place.label,
            _ => raw,
        };
        let scope = match (self.verdict(key), scope) {
            (Some(Verdict::Hide), _) => Scope::Hidden(Reason::Field),
            (Some(Verdict::Exempt), _) => Scope::Exempt,
            (None, Scope::Data) => {
                let detector =
                    self.masker.scanner.field_detector(if string.is_escaped { key } else { label });
                detector.map_or(Scope::Data, |id| Scope::Hidden(Reason::Detector(id)))
            }
            (None, inherited) => inherited,
        };
        Place { scope, label }
    }

    /// Masked keys are numbered, since two that became equal would lose one of their values.
    #[inline]
    fn mask_key(&mut self, text: &str, string: Literal, edits: &mut Vec<Edit>) {
        let first = edits.len();
        self.string(text, string, Place { scope: Scope::Data, label: "" }, edits);
        if let Some(edit) = edits[first..].last_mut() {
            self.masked_keys += 1;
            edit.text += &format!("#{}", self.masked_keys);
        }
    }

    #[inline]
    fn verdict(&mut self, key: &str) -> Option<Verdict> {
        if self.masker.fields.is_empty() {
            return None;
        }
        self.path.push(Name::of(key));
        self.masker.fields.verdict(&self.path)
    }
}

/// Where an object or a list of them starts a line, as after a sentence or in a code fence. Never 0.
pub(super) fn json_on_later_line(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let has_key = |brace: &usize| bytes.get(skip_space(bytes, brace + 1)) == Some(&b'"');
    memchr::memchr_iter(b'{', bytes).filter(has_key).find_map(|brace| {
        let lead = Text(bytes).run_start(brace, |byte| byte <= b' ' || byte == b'[');
        Some(lead + memchr::memchr(b'\n', &bytes[lead..brace])? + 1)
    })
}

#[inline]
fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|byte| *byte <= b' ') {
        at += 1;
    }
    at
}

fn ends_value(bytes: &[u8], at: usize, is_inside: bool) -> bool {
    bytes.get(skip_space(bytes, at)).is_none_or(|next| is_inside && matches!(next, b',' | b']' | b'}'))
}

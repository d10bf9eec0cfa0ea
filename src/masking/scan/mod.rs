//! Finds the chosen detectors' values in one piece of plain text.
//!
//! `triggers` makes one cheap pass; at each trigger one finder looks closely. A finder reads a bounded stretch,
//! or remembers how far it has read, so the whole stays linear.

mod assignment;
mod card;
mod code;
mod credentials;
mod email;
mod iban;
mod labels;
mod network;
mod phone;
mod text;
mod triggers;

use std::ops::Range;

use self::assignment::KeyEndings;
use self::code::Layouts;
use self::credentials::Prefixes;
pub(super) use self::labels::Name;
use self::labels::{Context, Labels, Vocabulary};
pub(super) use self::text::Text;
pub(super) use self::triggers::Trigger;
use self::triggers::Triggers;
use super::detectors::{Form, Id, Set};
use super::fields::Fields;
use super::masker::Reason;

/// The most digits that come before the first space in a number that needs no label.
const MAX_FIRST_GROUP: usize = 5;

pub(super) struct Span {
    pub range: Range<usize>,
    pub reason: Reason,
}

pub(super) struct Scanner {
    chosen: Set,
    /// Those of the chosen that have the form [`Form::Code`].
    codes: Set,
    /// Those of the chosen that have the form [`Form::Field`].
    fields: Set,
    /// A JSON number with fewer characters holds nothing that is chosen.
    pub shortest_number: usize,
    triggers: Triggers,
    vocabulary: Vocabulary,
    key_endings: KeyEndings,
    layouts: Layouts,
    prefixes: Prefixes,
}

/// The state of one scan.
struct Scan<'a> {
    scanner: &'a Scanner,
    fields: &'a Fields,
    source: &'a str,
    text: Text<'a>,
    key: &'a str,
    context: Context,
    /// For each trigger, the position before which it has nothing more to find.
    resume: [usize; Trigger::COUNT],
    spans: &'a mut Vec<Span>,
}

impl Scanner {
    pub fn new(chosen: Set, has_own_fields: bool) -> Self {
        let triggers = chosen.ids().flat_map(|id| id.detector().triggers).copied();
        let has_short_numbers = triggers.clone().any(|trigger| trigger == Trigger::Number);
        let fields = chosen & Set::matching(|detector| matches!(detector.form, Form::Field(_)));
        Self {
            chosen,
            codes: chosen & Set::matching(|detector| matches!(detector.form, Form::Code { .. })),
            fields,
            shortest_number: if has_short_numbers { code::MIN_CHARACTERS } else { card::MIN_DIGITS },
            triggers: Triggers::new(triggers.chain(has_own_fields.then_some(Trigger::Assignment))),
            vocabulary: Vocabulary::new(chosen),
            key_endings: KeyEndings::new(fields),
            layouts: Layouts::new(chosen),
            prefixes: Prefixes::new(chosen),
        }
    }

    /// Adds what it finds to `spans`, in any order. `key` is the JSON key that the text stands under, or empty.
    #[inline]
    pub fn scan(&self, source: &str, key: &str, fields: &Fields, spans: &mut Vec<Span>) {
        let mut triggers = self.triggers.find(source.as_bytes());
        let Some(first) = triggers.next() else { return };
        let (text, context, resume) = (Text(source.as_bytes()), Context::default(), [0; Trigger::COUNT]);
        Scan { scanner: self, fields, source, text, key, context, resume, spans }.run(first, triggers);
    }

    /// How many bytes come before the first quote, backslash or sign of a value.
    #[inline]
    pub fn quiet_length(&self, bytes: &[u8]) -> usize {
        self.triggers.quiet_length(bytes)
    }

    /// False for nearly every key that [`Self::field_detector`] has nothing for, and for no other.
    #[inline(always)]
    pub fn may_name_field(&self, key: &[u8]) -> bool {
        self.key_endings.may_match(key)
    }

    /// The detector that hides whatever stands under `key`.
    pub fn field_detector(&self, key: &str) -> Option<Id> {
        if !self.may_name_field(key.as_bytes()) {
            return None;
        }
        let labels = self.vocabulary.of_key(key.as_bytes());
        (labels.named & self.fields).ids().find(|id| !labels.vetoed.contains(*id))
    }
}

impl Scan<'_> {
    fn run(&mut self, first: (Trigger, usize), rest: impl Iterator<Item = (Trigger, usize)>) {
        self.look(first);
        rest.for_each(|found| self.look(found));
    }

    /// Each finder returns the position up to which its trigger need not be followed again.
    fn look(&mut self, (trigger, at): (Trigger, usize)) {
        if at < self.resume[trigger as usize] {
            return;
        }
        let read = match trigger {
            Trigger::Card => self.card(at),
            Trigger::Iban => self.iban(at),
            Trigger::At => self.url_password(at - 1).or_else(|| self.email(at - 1..at)),
            Trigger::EncodedAt => self.email(at - 1..at + 2),
            Trigger::Number => self.number(at),
            Trigger::Key => self.api_key(at - 1),
            Trigger::Wallet => self.api_key(at),
            Trigger::Assignment => self.assignment(at),
            Trigger::HexColon => self.hex_address(at),
            Trigger::SecurityCode => self.security_code(at - 1),
            Trigger::Scheme => self.scheme(at + 2),
            Trigger::Armor => self.private_key(at),
        };
        self.resume[trigger as usize] = read.unwrap_or(at);
    }

    /// Everything that is written with digits and has no trigger of its own.
    fn number(&mut self, digit: usize) -> Option<usize> {
        let is_part = |byte: u8| byte.is_ascii_alphanumeric();
        let is_first = self.text.starts_word(digit);
        if is_first && self.is_bare_number(digit..self.text.digits_end(digit)) {
            return None;
        }
        if is_first && let Some(end) = self.ipv4(digit) {
            return Some(end);
        }
        if self.text.is_date(digit) {
            return Some(digit + "1.1.2000".len());
        }
        let code = self.code(if is_first { digit } else { self.text.run_start(digit, is_part) });
        let phone = if is_first { self.phone(digit) } else { None };
        code.max(phone).or(Some(self.text.run_end(digit, is_part)))
    }

    /// A count or an id: no layout or phone shape starts with so many digits and nothing attached to them.
    fn is_bare_number(&mut self, digits: Range<usize>) -> bool {
        let text = self.text;
        let is_detached = matches!(text.at(digits.end), b' ' | b',' | b'\n' | 0)
            && !matches!(text.at(digits.end + 1), b'(' | b'A'..=b'z');
        digits.len() > MAX_FIRST_GROUP
            && is_detached
            && text.before(digits.start, 1) != b'+'
            && self.labels(digits.start).is_empty()
    }

    fn wants(&self, id: Id) -> bool {
        self.scanner.chosen.contains(id)
    }

    fn labels(&mut self, position: usize) -> Labels {
        self.context.before(position, self.text, self.key, &self.scanner.vocabulary)
    }

    /// Reports a value if its detector is chosen, and returns its end.
    fn found(&mut self, id: Id, range: Range<usize>) -> Option<usize> {
        let end = range.end;
        self.wants(id).then(|| self.spans.push(Span { range, reason: Reason::Detector(id) }))?;
        Some(end)
    }
}

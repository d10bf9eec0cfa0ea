//! Phone numbers. Nearly any run of digits is a valid number somewhere, so this goes by how it is written and
//! by the words around it.

use super::Scan;
use super::text::Text;
use crate::masking::detectors::Id;

const PHONE: Id = Id::named("phone");
const MIN_DIGITS: usize = 7;
const MAX_DIGITS: usize = 15;
const MAX_GROUPS: usize = 8;

/// A run of digit groups.
#[derive(Default)]
struct Written {
    start: usize,
    end: usize,
    lengths: [u8; MAX_GROUPS],
    groups: usize,
    digits: usize,
    has_plus: bool,
    has_brackets: bool,
    has_extension: bool,
    /// The last mark between groups.
    mark: u8,
    leading_zeros: usize,
}

impl Written {
    fn read(text: Text, digit: usize) -> Option<Self> {
        let mut this = Self { start: digit, ..Self::default() };
        let mut is_open = false;
        for _ in 0..2 {
            match text.before(this.start, 1) {
                b'+' if !this.has_plus => this.has_plus = true,
                b'(' if !is_open && text.at(text.digits_end(digit)) == b')' => is_open = true,
                _ => break,
            }
            this.start -= 1;
        }
        let mut at = digit;
        while this.groups < MAX_GROUPS {
            let mut end = text.digits_end(at);
            let is_time = text.at(end) == b':' && text.at(end + 1).is_ascii_digit();
            if end == at || this.digits + end - at > MAX_DIGITS || is_time {
                break;
            }
            this.lengths[this.groups] = (end - at) as u8;
            this.groups += 1;
            this.digits += end - at;
            this.end = end;
            if is_open {
                (text.at(end) == b')').then_some(())?;
                this.has_brackets = true;
                end += 1;
            }
            at = text.after_separator(end, b"-./").unwrap_or(end);
            is_open = text.at(at) == b'(' && this.digits < MIN_DIGITS;
            // After a whole number written with other marks, a space starts something else.
            let is_over = text.at(end) == b' ' && this.digits >= 10 && this.mark != b' ';
            if is_over || !(is_open || text.at(at).is_ascii_digit()) {
                break;
            }
            this.mark = text.at(end);
            at += usize::from(is_open);
        }
        if this.digits < MIN_DIGITS {
            return None;
        }
        this.leading_zeros = text.run_end(digit, |byte| byte == b'0') - digit;
        if let Some(end) = extension_end(text, this.end) {
            (this.end, this.has_extension) = (end, true);
        }
        Some(this)
    }

    fn lengths(&self) -> &[u8] {
        &self.lengths[..self.groups]
    }

    fn is_decimal_or_version(&self) -> bool {
        match self.lengths() {
            _ if self.mark != b'.' => false,
            // Registrars write +1.5105550123.
            [_, fraction] => !(self.has_plus && *fraction >= 9),
            lengths => !self.has_plus && lengths[1..].contains(&1),
        }
    }

    /// Whether hardly anything but a phone number is written like this.
    fn is_unmistakable(&self) -> bool {
        let is_national = (9..=12).contains(&self.digits) && self.lengths().iter().all(|length| *length >= 2);
        match self.lengths() {
            _ if self.has_plus => self.digits >= 8,
            _ if self.has_brackets => self.digits >= 8 && self.lengths[0] <= 5,
            _ if self.has_extension => self.digits >= 10,
            [3, 3, 4] | [1 | 3, 3, 3, 4] => true,
            // A US Social Security number, or a ZIP+4 code.
            [3, 2, 4] | [5, 4] if self.mark == b'-' => false,
            [_] => false,
            [_, ..6] if self.mark != b' ' => false,
            [first, ..] if self.leading_zeros == 1 => is_national && *first <= 5,
            [4 | 5, ..] if self.leading_zeros == 2 => self.digits >= 11 && self.mark == b' ',
            [2, 2, 2, 2] | [3, 3, 2, 2] | [2, 3, 2, 2] => self.mark == b'-',
            _ => false,
        }
    }
}

/// `x12`, ` ext. 12`.
fn extension_end(text: Text, number_end: usize) -> Option<usize> {
    let word = number_end + usize::from(text.at(number_end) == b' ');
    let word_end = text.run_end(word, |byte| byte.is_ascii_alphabetic());
    let is_extension = |name: &&str| text.0[word..word_end].eq_ignore_ascii_case(name.as_bytes());
    ["x", "ext", "extension"].into_iter().find(is_extension)?;
    let digits = (word_end..word_end + 3).find(|&at| !matches!(text.at(at), b'.' | b' '))?;
    Some(text.digits_end(digits)).filter(|end| (1..=6).contains(&(end - digits)))
}

impl Scan<'_> {
    pub(super) fn phone(&mut self, digit: usize) -> Option<usize> {
        let text = self.text;
        let follows_number =
            matches!(text.before(digit, 1), b'-' | b'.') && text.before(digit, 2).is_ascii_digit();
        if !self.wants(PHONE) || follows_number {
            return None;
        }
        let written = Written::read(text, digit)?;
        if written.is_decimal_or_version() || text.goes_on(written.end) {
            return None;
        }
        let labels = self.labels(written.start);
        let stands_alone = text.starts_word(written.start) && !text.is_joined_left(written.start);
        // A weaker word must not make a phone of a count, an id or a timestamp, which starts with 1.
        let is_plausible = written.groups > 1
            || (9..=12).contains(&written.digits) && (written.digits, text.at(digit)) != (10, b'1');
        let is_hinted = || {
            labels.suggest(PHONE) || self.scanner.vocabulary.of_next_word(text, written.end).suggest(PHONE)
        };
        let is_phone = labels.named.contains(PHONE)
            || stands_alone && (written.is_unmistakable() || is_plausible && is_hinted());
        (is_phone && !labels.vetoed.contains(PHONE)).then(|| self.found(PHONE, written.start..written.end))?
    }
}

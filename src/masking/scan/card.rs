//! Payment card numbers, and the security codes beside them.

use super::Scan;
use crate::masking::detectors::{Id, checksums};

const CARD: Id = Id::named("card");
const SECURITY_CODE: Id = Id::named("card_security_code");
pub(super) const MIN_DIGITS: usize = 12;
const MAX_DIGITS: usize = 19;

/// Whether some card network issues numbers with this start and length.
fn is_issued(digits: &[u8]) -> bool {
    let prefix = digits[..4].iter().fold(0, |prefix, digit| prefix * 10 + u32::from(digit - b'0'));
    match (prefix, digits.len()) {
        (4000..=4999, 13 | 16 | 19) => true,                                // Visa
        (2221..=2720 | 5100..=5599, 16) => true,                            // Mastercard
        (3400..=3499 | 3700..=3799, 15) => true,                            // American Express
        (3000..=3059 | 3095 | 3600..=3699 | 3800..=3999, 14 | 16) => true,  // Diners Club
        (3500..=3599, 16..=19) | (1800 | 2131, 15) => true,                 // JCB
        (6011 | 6200..=6299 | 6440..=6599, 16..=19) => true,                // Discover, UnionPay
        (2200..=2204, 16..=19) => true,                                     // Mir
        (5018 | 5020 | 5038 | 5893 | 6304 | 6759 | 6761..=6763, _) => true, // Maestro
        (5000..=5099 | 5600..=6999 | 8100..=8299 | 9792, 16) => true, // RuPay, Elo, Troy and other national cards
        _ => false,
    }
}

impl Scan<'_> {
    pub(super) fn card(&mut self, start: usize) -> Option<usize> {
        let text = self.text;
        if text.before(start, 1) == b'.' && text.before(start, 2).is_ascii_digit() {
            return None;
        }
        if !matches!(text.digits_end(start) - start, 4 | MIN_DIGITS..=MAX_DIGITS) {
            return None;
        }
        let mut digits = [0; MAX_DIGITS];
        let (mut count, mut at, mut longest) = (0, start, None);
        // An expiry date or another number may follow, so the card may end after any group.
        loop {
            let end = text.digits_end(at);
            let group = &text.0[at..end];
            let Some(room) = digits.get_mut(count..count + group.len()) else { break };
            room.copy_from_slice(group);
            count += group.len();
            if count >= MIN_DIGITS && !text.goes_on(end) && self.is_card(start, &digits[..count]) {
                longest = Some(end);
            }

            match text.after_separator(end, b"-.") {
                Some(next) if matches!(group.len(), 4 | 6) && text.at(next).is_ascii_digit() => at = next,
                _ => break,
            }
        }
        // No resuming after it: in a row of groups, the true card may start inside a chance one.
        self.found(CARD, start..longest?);
        None
    }

    fn is_card(&mut self, start: usize, digits: &[u8]) -> bool {
        let stands_alone = self.text.starts_word(start) && !self.text.is_joined_left(start);
        checksums::luhn(digits) && (stands_alone && is_issued(digits) || self.is_labelled_card(start, digits))
    }

    fn is_labelled_card(&mut self, start: usize, digits: &[u8]) -> bool {
        let labels = self.labels(start);
        let is_in_longer_number =
            !self.text.starts_word(start) || self.text.before(start, 2).is_ascii_digit();
        // A weaker word must not make a card of a timestamp, which starts with 1.
        (labels.named.contains(CARD) || labels.hinted.contains(CARD) && digits[0] != b'1')
            && (!is_in_longer_number || is_issued(digits))
    }

    /// `CVV 123`, `cvc2 is 123`.
    pub(super) fn security_code(&mut self, word: usize) -> Option<usize> {
        let text = self.text;
        let word_end = word + if text.at(word + 3) == b'2' && text.at(word + 4) == b' ' { 4 } else { 3 };
        let start = text.run_end(word_end, |byte| b" #(is".contains(&byte));
        let end = text.digits_end(start);
        let is_code = text.starts_word(word) && matches!(end - start, 3 | 4) && !text.goes_on(end);
        is_code.then(|| self.found(SECURITY_CODE, start..end))?
    }
}

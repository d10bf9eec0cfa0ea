//! International bank account numbers.

use super::Scan;
use crate::masking::detectors::{Id, checksums};

const IBAN: Id = Id::named("iban");
const MIN_LENGTH: usize = 15;
const MAX_LENGTH: usize = 34;

/// As in the IBAN registry.
fn length_in(country: [u8; 2]) -> Option<usize> {
    Some(match &country {
        b"NO" => 15,
        b"BE" => 16,
        b"DK" | b"FI" | b"FK" | b"FO" | b"GL" | b"NL" | b"SD" => 18,
        b"MK" | b"SI" => 19,
        b"AT" | b"BA" | b"EE" | b"KZ" | b"LT" | b"LU" | b"MN" | b"XK" => 20,
        b"CH" | b"HR" | b"LI" | b"LV" => 21,
        b"BG" | b"BH" | b"CR" | b"DE" | b"GB" | b"GE" | b"IE" | b"ME" | b"RS" | b"VA" => 22,
        b"AE" | b"GI" | b"IL" | b"IQ" | b"OM" | b"SO" | b"TL" => 23,
        b"AD" | b"CZ" | b"ES" | b"MD" | b"PK" | b"RO" | b"SA" | b"SE" | b"SK" | b"TN" | b"VG" => 24,
        b"LY" | b"PT" | b"ST" => 25,
        b"IS" | b"TR" => 26,
        b"BI" | b"DJ" | b"FR" | b"GR" | b"IT" | b"MC" | b"MR" | b"SM" => 27,
        b"AL" | b"AZ" | b"BY" | b"CY" | b"DO" | b"GT" | b"HN" | b"HU" | b"LB" | b"NI" | b"PL" | b"SV" => 28,
        b"BR" | b"EG" | b"PS" | b"QA" | b"UA" => 29,
        b"JO" | b"KW" | b"MU" | b"YE" => 30,
        b"MT" | b"SC" => 31,
        b"LC" => 32,
        b"RU" => 33,
        _ => return None,
    })
}

impl Scan<'_> {
    pub(super) fn iban(&mut self, start: usize) -> Option<usize> {
        self.registered_iban(start).or_else(|| {
            // Some countries' banks use the format without being in the registry.
            let end = self.text.run_end(start, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
            let is_iban =
                (MIN_LENGTH..=MAX_LENGTH).contains(&(end - start)) && self.labels(start).named.contains(IBAN);
            is_iban.then(|| self.found(IBAN, start..end))?
        })
    }

    /// The country's length decides where it ends, so the word after it never enters the checksum.
    fn registered_iban(&mut self, start: usize) -> Option<usize> {
        let text = self.text;
        let length = length_in([start, start + 1].map(|at| text.at(at).to_ascii_uppercase()))?;
        let mut compact = [0; MAX_LENGTH];
        let mut end = start;
        for character in &mut compact[..length] {
            end = text.after_separator(end, b"-").unwrap_or(end);
            *character = Some(text.at(end)).filter(u8::is_ascii_alphanumeric)?.to_ascii_uppercase();
            end += 1;
        }
        // Hashes and base64 start like an IBAN now and then, and one in 97 of those has its checksum.
        let is_whole = !text.at(end).is_ascii_alphanumeric() && !text.goes_on(end);
        let is_valid = checksums::iban(&compact[..length])
            && (is_whole || !text.0[start..end].iter().any(u8::is_ascii_lowercase));
        (is_valid || is_whole && self.labels(start).named.contains(IBAN))
            .then(|| self.found(IBAN, start..end))?
    }
}

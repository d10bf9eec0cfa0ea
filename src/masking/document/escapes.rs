//! JSON strings as they are written. Unlike a parser, this takes strings that are cut or badly escaped, and
//! can say where a decoded character was written.

use crate::masking::edit::Edit;

/// Where the string whose content starts at `at` ends, and whether it has escapes.
#[inline]
pub(super) fn string_end(bytes: &[u8], mut at: usize) -> (usize, bool) {
    let mut escaped = false;
    loop {
        at = next_special(bytes, at);
        if bytes.get(at) != Some(&b'\\') {
            return (at, escaped);
        }
        escaped = true;
        at = bytes.len().min(at + 2);
    }
}

/// The next quote or backslash, or the end. Most lie too near for a call to `memchr` to pay.
#[inline]
fn next_special(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    while let Some(chunk) = bytes[at..].first_chunk() {
        let equal_to = |byte: u8| {
            let difference = u64::from_le_bytes(*chunk) ^ (ONES * u64::from(byte));
            difference.wrapping_sub(ONES) & !difference & (ONES << 7)
        };
        match equal_to(b'"') | equal_to(b'\\') {
            0 => at += 8,
            found => return at + found.trailing_zeros() as usize / 8,
        }
    }
    at + bytes[at..].iter().take_while(|byte| !matches!(byte, b'"' | b'\\')).count()
}

pub(super) fn decode(raw: &str) -> String {
    let mut decoded = String::with_capacity(raw.len());
    let mut at = 0;
    loop {
        let escape = next_special(raw.as_bytes(), at);
        decoded.push_str(&raw[at..escape]);
        if escape == raw.len() {
            return decoded;
        }
        let (character, length) = read_escape(&raw.as_bytes()[escape..]);
        decoded.push(character);
        at = escape + length;
    }
}

/// Moves edits of `decode(raw)` to where their characters are written in `raw`.
pub(super) fn locate(raw: &str, edits: &mut [Edit]) {
    let (mut written, mut decoded) = (0, 0);
    for position in edits.iter_mut().flat_map(|edit| [&mut edit.range.start, &mut edit.range.end]) {
        while decoded < *position {
            let (decoded_length, written_length) = match &raw.as_bytes()[written..] {
                escape @ [b'\\', ..] => {
                    let (character, length) = read_escape(escape);
                    (character.len_utf8(), length)
                }
                _ => (1, 1),
            };
            decoded += decoded_length;
            written += written_length;
        }
        *position = written;
    }
}

/// The character that `escape` starts with, and its written length. A stray backslash stands for itself.
#[inline]
fn read_escape(escape: &[u8]) -> (char, usize) {
    match escape.get(1) {
        Some(&same @ (b'"' | b'\\' | b'/')) => (char::from(same), 2),
        Some(b'n') => ('\n', 2),
        Some(b'r') => ('\r', 2),
        Some(b't') => ('\t', 2),
        Some(b'b') => ('\u{8}', 2),
        Some(b'f') => ('\u{c}', 2),
        _ => {
            let units = escape.chunks(6).take(2).map_while(code_unit);
            match char::decode_utf16(units).next() {
                Some(Ok(character)) => (character, 6 * character.len_utf16()),
                Some(Err(_)) => (char::REPLACEMENT_CHARACTER, 6),
                None => ('\\', 1),
            }
        }
    }
}

fn code_unit(escape: &[u8]) -> Option<u16> {
    let digits: &[u8; 4] = escape.strip_prefix(br"\u")?.first_chunk()?;
    digits.iter().try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16))
}

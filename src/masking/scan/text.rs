//! Questions about the bytes around a position.

const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// A letter of any script.
pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || !byte.is_ascii()
}

pub(super) fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

#[derive(Clone, Copy)]
pub struct Text<'t>(pub &'t [u8]);

impl Text<'_> {
    /// Zero past the end.
    #[inline]
    pub fn at(self, position: usize) -> u8 {
        self.0.get(position).copied().unwrap_or(0)
    }

    /// The byte `distance` before `position`; zero before the start.
    #[inline]
    pub fn before(self, position: usize, distance: usize) -> u8 {
        self.at(position.wrapping_sub(distance))
    }

    #[inline]
    pub fn run_end(self, from: usize, is_part: impl Fn(u8) -> bool) -> usize {
        from + self.0.get(from..).unwrap_or_default().iter().take_while(|byte| is_part(**byte)).count()
    }

    #[inline]
    pub fn run_start(self, from: usize, is_part: impl Fn(u8) -> bool) -> usize {
        from - self.0[..from].iter().rev().take_while(|byte| is_part(**byte)).count()
    }

    #[inline]
    pub fn digits_end(self, mut from: usize) -> usize {
        // Eight bytes at a time spares the processor a guess at each digit.
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        while let Some(chunk) = self.0.get(from..).and_then(<[u8]>::first_chunk) {
            let values = u64::from_le_bytes(*chunk) ^ (ONES * u64::from(b'0'));
            match (values | values.wrapping_add(ONES * (128 - 10))) & (ONES << 7) {
                0 => from += 8,
                others => return from + others.trailing_zeros() as usize / 8,
            }
        }
        self.run_end(from, |byte| byte.is_ascii_digit())
    }

    /// Where the text goes on, if a space or one of `marks` is at `position`.
    #[inline]
    pub fn after_separator(self, position: usize, marks: &[u8]) -> Option<usize> {
        match self.at(position) {
            byte if byte == b' ' || marks.contains(&byte) => Some(position + 1),
            byte if [byte, self.at(position + 1)] == NO_BREAK_SPACE => Some(position + 2),
            _ => None,
        }
    }

    /// Whether no letter or digit comes just before, other than that of an escape such as `\n` or `%20`.
    #[inline]
    pub fn starts_word(self, start: usize) -> bool {
        !self.before(start, 1).is_ascii_alphanumeric()
            || self.before(start, 2) == b'\\'
            || self.before(start, 3) == b'%'
    }

    /// Whether what starts here is a later part of an identifier or a decimal number.
    #[inline]
    pub fn is_joined_left(self, start: usize) -> bool {
        matches!(self.before(start, 1), b'-' | b'.' | b'_') && self.before(start, 2).is_ascii_alphanumeric()
    }

    /// Whether what ends here goes on as a longer word or number.
    #[inline]
    pub fn goes_on(self, end: usize) -> bool {
        match self.at(end) {
            b'.' => self.at(end + 1).is_ascii_digit(),
            b'-' | b'_' => {
                let mut next_part =
                    self.0[end + 1..].iter().take(8).take_while(|byte| byte.is_ascii_alphanumeric());
                next_part.any(u8::is_ascii_digit)
            }
            byte => byte.is_ascii_alphanumeric(),
        }
    }

    /// Whether a date such as 2024-01-31 or 31.01.2024 starts here.
    pub fn is_date(self, start: usize) -> bool {
        let first_end = self.digits_end(start);
        let mark = self.at(first_end);
        if !matches!(mark, b'-' | b'.' | b'/') {
            return false;
        }
        let second_end = self.digits_end(first_end + 1);
        if self.at(second_end) != mark {
            return false;
        }
        let third = &self.0[second_end + 1..self.digits_end(second_end + 1)];
        let (first, second) = (&self.0[start..first_end], &self.0[first_end + 1..second_end]);
        let is_year = |part: &[u8]| matches!(part, [b'1', b'9', _, _] | [b'2', b'0', _, _]);
        let is_day = |part: &[u8]| matches!(part, [_] | [b'0'..=b'2', _] | [b'3', b'0' | b'1']);
        is_day(second) && (is_year(first) && is_day(third) || is_day(first) && is_year(third))
    }
}

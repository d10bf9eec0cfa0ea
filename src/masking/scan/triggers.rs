//! The one pass over every byte. It matches a few short sequences of byte classes at once, with one table
//! look-up a byte (the Shift-And algorithm), and only where one of them ends is the text looked at closely.

use std::sync::LazyLock;

use super::text::{is_key_byte, is_word_byte};
use crate::masking::detectors::DETECTORS;

static KEY_PREFIXES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let keys = DETECTORS.iter().filter(|detector| detector.triggers == [Trigger::Key]);
    keys.flat_map(|detector| detector.prefixes()).collect()
});

/// A sequence of one quote or backslash.
const STRING_END: u64 = 1 << 63;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    Card,
    Iban,
    At,
    EncodedAt,
    /// The start of a run of digits, in something of five characters or more.
    Number,
    /// Three bytes that could start an API key, and more that could go on with one.
    Key,
    Wallet,
    /// A name followed by `:`, `=` or `>`.
    Assignment,
    HexColon,
    SecurityCode,
    /// The end of `Bearer ` or `Basic `.
    Scheme,
    Armor,
}

impl Trigger {
    pub(super) const COUNT: usize = Self::Armor as usize + 1;

    /// One letter a byte; see [`is_in_class`]. Together they must fit below `STRING_END`.
    const fn sequence(self) -> &'static [u8] {
        match self {
            Self::Card => b"!9999gc999gcg",
            Self::Iban => b"^AA99w",
            Self::At => b"@",
            Self::EncodedAt => b"%40",
            Self::Number => b"!9nnnn",
            Self::Key => b"123kkkkkkk",
            Self::Wallet => b"^Wxxxxxx",
            Self::Assignment => b"l=",
            Self::HexColon => b"h:h",
            Self::SecurityCode => b"CVZ",
            Self::Scheme => b"RER ",
            Self::Armor => b"-bNG",
        }
    }
}

fn is_in_class(class: u8, byte: u8) -> bool {
    let lower = byte.to_ascii_lowercase();
    match class {
        b'9' => byte.is_ascii_digit(),
        b'!' => !byte.is_ascii_digit(),
        b'g' => byte.is_ascii_digit() || b" -.\xc2\xa0".contains(&byte),
        // A no-break space takes two bytes, and so shifts the groups after it.
        b'c' => byte.is_ascii_digit() || b"\xc2\xa0".contains(&byte),
        b'A' => byte.is_ascii_alphabetic(),
        b'^' => !byte.is_ascii_alphanumeric(),
        b'w' => byte.is_ascii_alphanumeric() || byte == b' ',
        b'n' => byte.is_ascii_alphanumeric() || b" -./()\xc2\xa0".contains(&byte),
        b'k' => is_key_byte(byte),
        b'1'..=b'3' => KEY_PREFIXES.iter().any(|prefix| prefix.as_bytes()[usize::from(class - b'1')] == byte),
        b'W' => b"013b".contains(&byte),
        b'x' => byte.is_ascii_alphanumeric(),
        b'l' => is_word_byte(byte) || b"\"' 12".contains(&byte),
        b'=' => b":=>".contains(&byte),
        b'h' => byte.is_ascii_hexdigit() || byte == b':',
        b'C' => lower == b'c',
        b'V' => lower == b'v',
        b'Z' => b"vc".contains(&lower),
        // "beaRER " and "baSIC " share their bits.
        b'R' => b"rsc".contains(&lower),
        b'E' => b"ei".contains(&lower),
        b'b' => byte == b'B',
        b'N' => byte == b'E',
        _ => byte == class,
    }
}

pub(super) struct Triggers {
    /// For each byte, a one at every position of a sequence that it may take.
    table: [u64; 256],
    /// The first position of every sequence.
    starts: u64,
    /// The last position of every sequence.
    ends: u64,
    /// The trigger whose sequence ends at each position.
    ending_at: [Option<Trigger>; 64],
}

impl Triggers {
    pub fn new(wanted: impl IntoIterator<Item = Trigger>) -> Self {
        let mut this = Self { table: [0; 256], starts: 0, ends: 0, ending_at: [None; 64] };
        let mut position = 0;
        for trigger in wanted {
            if this.ending_at.contains(&Some(trigger)) {
                continue;
            }
            this.starts |= 1 << position;
            for &class in trigger.sequence() {
                for byte in (0..=u8::MAX).filter(|&byte| is_in_class(class, byte)) {
                    this.table[usize::from(byte)] |= 1 << position;
                }
                position += 1;
            }
            this.ends |= 1 << (position - 1);
            this.ending_at[position - 1] = Some(trigger);
        }
        this.table[usize::from(b'"')] |= STRING_END;
        this.table[usize::from(b'\\')] |= STRING_END;
        this
    }

    /// No sequence has ended in `state`, so the addition never carries.
    #[inline]
    fn step(&self, state: u64, starts: u64, byte: u8) -> u64 {
        (state * 2 + starts) & self.table[usize::from(byte)]
    }

    /// A text starts as after a line break.
    #[inline]
    fn initial(&self) -> u64 {
        self.step(0, self.starts, b'\n')
    }

    /// How many bytes come before the first trigger, quote or backslash.
    #[inline]
    pub fn quiet_length(&self, bytes: &[u8]) -> usize {
        let (mut state, starts, ends) = (self.initial(), self.starts | STRING_END, self.ends | STRING_END);
        let mut is_end = |byte: &u8| {
            state = self.step(state, starts, *byte);
            state & ends != 0
        };
        // Chunks of a known size spare each byte a check for the end of the text.
        let (chunks, rest) = bytes.as_chunks::<8>();
        for (index, chunk) in chunks.iter().enumerate() {
            if let Some(at) = chunk.iter().position(&mut is_end) {
                return index * 8 + at;
            }
        }
        bytes.len() - rest.len() + rest.iter().position(is_end).unwrap_or(rest.len())
    }

    /// Yields each trigger with the position of the second byte of its sequence, which for most is the first
    /// after a boundary.
    #[inline]
    pub fn find(&self, bytes: &[u8]) -> impl Iterator<Item = (Trigger, usize)> {
        let (mut state, mut rest) = (self.initial(), bytes.iter());
        std::iter::from_fn(move || {
            while state & self.ends == 0 {
                state = self.step(state, self.starts, *rest.next()?);
            }
            let position = (state & self.ends).trailing_zeros();
            state ^= 1 << position;
            let trigger = self.ending_at[position as usize]?;
            Some((trigger, bytes.len() - rest.len() + 1 - trigger.sequence().len()))
        })
    }
}

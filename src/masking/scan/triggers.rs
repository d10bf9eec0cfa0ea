//! The one pass over every byte. It matches a few short sequences of byte classes at once, with one table
//! look-up a byte (the Shift-Or algorithm), and only where one of them ends is the text looked at closely.

use super::text::{is_key_byte, is_word_byte};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    Card,
    Iban,
    At,
    EncodedAt,
    /// The start of a run of digits, in something of six characters or more.
    Number,
    /// The start of a long run of the characters that API keys are made of.
    LongWord,
    /// A name followed by `:` or `=`.
    Assignment,
    HexColon,
    SecurityCode,
    /// The end of `Bearer ` or `Basic `.
    Scheme,
    Armor,
}

impl Trigger {
    pub(super) const COUNT: usize = Self::Armor as usize + 1;

    /// One letter a byte; see [`is_in_class`]. Together they must fit in 64 bits.
    const fn sequence(self) -> &'static [u8] {
        match self {
            Self::Card => b"!9999gg99gggg",
            Self::Iban => b"^AA99w",
            Self::At => b"@",
            Self::EncodedAt => b"%40",
            Self::Number => b"!9nnnn",
            Self::LongWord => b"~kkkkkkkkkkkkkk",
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
        b'A' => byte.is_ascii_alphabetic(),
        b'^' => !byte.is_ascii_alphanumeric(),
        b'w' => byte.is_ascii_alphanumeric() || byte == b' ',
        b'n' => byte.is_ascii_alphanumeric() || b" -./()\xc2\xa0".contains(&byte),
        b'k' => is_key_byte(byte),
        b'~' => !is_key_byte(byte),
        b'l' => is_word_byte(byte) || b"\"' 12".contains(&byte),
        b'=' => b":=".contains(&byte),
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
    /// For each byte, a zero at every position of a sequence that it may take.
    table: [u64; 256],
    /// A one at the last position of every sequence.
    ends: u64,
    /// The trigger whose sequence ends at each position.
    ending_at: [Option<Trigger>; 64],
    /// As after a line break.
    initial: u64,
}

impl Triggers {
    pub fn new(wanted: impl IntoIterator<Item = Trigger>) -> Self {
        let mut this = Self { table: [!0; 256], ends: 0, ending_at: [None; 64], initial: !0 };
        let mut position = 0;
        for trigger in wanted {
            if this.ending_at.contains(&Some(trigger)) {
                continue;
            }
            for &class in trigger.sequence() {
                for byte in (0..=u8::MAX).filter(|&byte| is_in_class(class, byte)) {
                    this.table[usize::from(byte)] &= !(1 << position);
                }
                position += 1;
            }
            this.ends |= 1 << (position - 1);
            this.ending_at[position - 1] = Some(trigger);
        }
        this.initial = this.step(!0, b'\n');
        this
    }

    #[inline]
    fn step(&self, state: u64, byte: u8) -> u64 {
        // Clearing the ends lets the next sequence start, since its first position follows them.
        ((state & !self.ends) << 1) | self.table[usize::from(byte)]
    }

    /// Yields each trigger with the position of the second byte of its sequence, which for most is the first
    /// after a boundary.
    #[inline]
    pub fn find(&self, bytes: &[u8]) -> impl Iterator<Item = (Trigger, usize)> {
        let (mut state, mut ended, mut rest) = (self.initial, 0, bytes.iter());
        std::iter::from_fn(move || {
            while ended == 0 {
                state = self.step(state, *rest.next()?);
                ended = !state & self.ends;
            }
            let trigger = self.ending_at[ended.trailing_zeros() as usize]?;
            ended &= ended - 1;
            Some((trigger, bytes.len() - rest.len() + 1 - trigger.sequence().len()))
        })
    }
}

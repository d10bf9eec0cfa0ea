//! Payloads of any size, of the kinds that are hard for a detector in different ways. All are seeded.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::fixtures::{self, marker};

/// Text that was written with no thought of masking.
const PROSE: &str = include_str!("../../../LICENSE");
/// Cyrillic, Greek, Arabic, Devanagari, Hiragana and Han.
const SCRIPTS: [(char, char); 6] =
    [('а', 'я'), ('α', 'ω'), ('ا', 'غ'), ('क', 'ह'), ('あ', 'ん'), ('一', '龥')];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Content {
    #[default]
    Orders,
    Prose,
    Digits,
    NonLatin,
    /// Nearly every value is one to hide.
    People,
}

/// Also the arguments that ask for it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Sample {
    pub id: usize,
    pub bytes: usize,
    pub content: Content,
}

impl Sample {
    /// It is made once, so that the upstream is not what is measured.
    pub fn text(self) -> Arc<str> {
        static MADE: Mutex<BTreeMap<Sample, Arc<str>>> = Mutex::new(BTreeMap::new());
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        made.entry(self).or_insert_with(|| self.make().into()).clone()
    }

    fn make(self) -> String {
        let line = match self.content {
            Content::Orders => return fixtures::order(self.id, self.bytes),
            Content::Prose => prose,
            Content::Digits => digits,
            Content::NonLatin => non_latin,
            Content::People => person,
        };
        let (mut random, mut text) = (Rng::with_seed(self.id as u64), String::new());
        while text.len() < self.bytes {
            text += &line(&mut random);
            text.push('\n');
        }
        text + &marker(self.id)
    }
}

fn prose(random: &mut Rng) -> String {
    let paragraphs: Vec<&str> = PROSE.split("\n\n").collect();
    paragraphs[random.usize(..paragraphs.len())].split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A row of measurements: an id, a time, coordinates, a count and a version.
fn digits(random: &mut Rng) -> String {
    let (id, millis) = (random.u64(..1 << 50), random.u64(1_700_000_000_000..1_800_000_000_000));
    let (north, east) = (random.f64() * 90.0, random.f64() * -180.0);
    format!("{id},{millis},{north:.6},{east:.6},{},{}.{}.0", random.u32(..), random.u8(..9), random.u8(..))
}

fn non_latin(random: &mut Rng) -> String {
    let ((first, last), number) = (SCRIPTS[random.usize(..SCRIPTS.len())], random.u16(..));
    let word = |_| (0..random.usize(2..9)).map(|_| random.char(first..=last)).collect::<String>();
    format!("{} {number}.", (0..12).map(word).collect::<Vec<_>>().join(" "))
}

fn person(random: &mut Rng) -> String {
    let name: String = (0..8).map(|_| random.lowercase()).collect();
    let (line, host) = (random.u8(..100), random.u8(1..255));
    format!(
        "{name}@example.com, phone +1 415 555 01{line:02}, from 203.0.113.{host}, card 4111 1111 1111 1111"
    )
}

//! The words that say what a value is: its JSON key, or the prose just before it.

use rustc_hash::FxHashMap;

use super::text::{Text, is_word_byte};
use crate::masking::detectors::{Id, Set};
use crate::masking::placeholder;

/// How far before a value its label may end.
const REACH_BYTES: usize = 40;
/// How far before a value a word may end that rules a detector out, as in `version: 1.2.3.4`.
const VETO_REACH_BYTES: usize = 4;
const MAX_PHRASE_BYTES: usize = 32;
const MAX_PHRASE_WORDS: usize = 3;
/// Words that end a key without changing what it names, as in `phoneNumber`.
const FILLERS: [Name; 7] = [
    Name::of("number"),
    Name::of("numbers"),
    Name::of("num"),
    Name::of("no"),
    Name::of("nr"),
    Name::of("home"),
    Name::of("work"),
];

/// A hash of a name's letters and digits, which ignores letter case and how its words are joined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(u64);

impl Name {
    const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    pub const fn of(name: &str) -> Self {
        Self::EMPTY.then(name.as_bytes())
    }

    /// FNV-1a.
    const fn then(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            if byte.is_ascii_alphanumeric() || !byte.is_ascii() {
                self.0 = (self.0 ^ byte.to_ascii_lowercase() as u64).wrapping_mul(0x100_0000_01b3);
            }
            bytes = rest;
        }
        self
    }
}

/// What some words say about a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Labels {
    pub named: Set,
    pub hinted: Set,
    pub vetoed: Set,
}

impl Labels {
    pub fn is_empty(&self) -> bool {
        (self.named | self.hinted).is_empty()
    }

    pub fn suggest(&self, id: Id) -> bool {
        (self.named | self.hinted).contains(id)
    }

    fn add(&mut self, other: &Self) {
        self.named = self.named | other.named;
        self.hinted = self.hinted | other.hinted;
        self.vetoed = self.vetoed | other.vetoed;
    }
}

/// The phrases of the chosen detectors.
pub(super) struct Vocabulary(FxHashMap<Name, Labels>);

impl Vocabulary {
    pub fn new(chosen: Set) -> Self {
        let mut phrases = FxHashMap::<Name, Labels>::default();
        for id in chosen.ids() {
            let (detector, only, none) = (id.detector(), Set::of(id), Labels::default());
            let lists = [
                (detector.words, Labels { named: only, ..none }),
                (detector.hints, Labels { hinted: only, ..none }),
                (detector.shared_hints, Labels { hinted: only, ..none }),
                (detector.vetoes, Labels { vetoed: only, ..none }),
            ];
            for (list, labels) in lists {
                list.split_terminator(',')
                    .for_each(|phrase| phrases.entry(Name::of(phrase)).or_default().add(&labels));
            }
        }
        Self(phrases)
    }

    /// Only the words that end a key count: `home_phone` is a phone, and `phone_id` is not.
    pub fn of_key(&self, key: &[u8]) -> Labels {
        let key = &key[key.len().saturating_sub(2 * MAX_PHRASE_BYTES)..];
        let mut labels = Labels::default();
        for (_, phrases) in Phrases::new(Text(key), 0, key.len()) {
            if !FILLERS.contains(&phrases[0]) {
                labels = Labels::default();
            }
            phrases.iter().filter_map(|phrase| self.0.get(phrase)).for_each(|found| labels.add(found));
        }
        labels
    }

    /// What the word that follows `position` says, as in `555 0123 (mobile)`.
    pub fn of_next_word(&self, text: Text, position: usize) -> Labels {
        let start = (position..position + 3).find(|&at| !matches!(text.at(at), b' ' | b'(' | b'-'));
        let start = start.filter(|&start| text.at(start).is_ascii_alphabetic());
        let word = start.map(|start| &text.0[start..text.run_end(start, |byte| byte.is_ascii_alphabetic())]);
        word.and_then(|word| self.0.get(&Name::EMPTY.then(word))).copied().unwrap_or_default()
    }
}

/// Yields the end of each word, with the phrases of one, two and three words that end there.
struct Phrases<'t> {
    text: Text<'t>,
    at: usize,
    latest: [Name; MAX_PHRASE_WORDS],
}

impl<'t> Phrases<'t> {
    fn new(text: Text<'t>, from: usize, to: usize) -> Self {
        Self { text: Text(&text.0[..to]), at: from, latest: [Name::EMPTY; MAX_PHRASE_WORDS] }
    }
}

impl Iterator for Phrases<'_> {
    type Item = (usize, [Name; MAX_PHRASE_WORDS]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let start = self.text.run_end(self.at, |byte| !is_word_byte(byte));
        let capitals_end = self.text.run_end(start, |byte| byte.is_ascii_uppercase());
        // In `APIKey` the last capital starts the next word; in `IBANs` it does not.
        let is_lower = |at| self.text.at(at).is_ascii_lowercase();
        self.at = if capitals_end > start + 2 && is_lower(capitals_end) && is_lower(capitals_end + 1) {
            capitals_end - 1
        } else {
            self.text.run_end(capitals_end, |byte| is_word_byte(byte) && !byte.is_ascii_uppercase())
        };
        let word = self.text.0.get(start..self.at).filter(|word| !word.is_empty())?;
        self.latest = [Name::EMPTY, self.latest[0], self.latest[1]].map(|phrase| phrase.then(word));
        Some((self.at, self.latest))
    }
}

/// The labels in one text. Asked about rising positions, it reads no byte twice.
#[derive(Default)]
pub(super) struct Context {
    read: usize,
    key: Option<Labels>,
    /// Where each label that is still in reach ends.
    recent: Vec<(usize, Labels)>,
}

impl Context {
    /// The text's JSON key counts as standing just before the text.
    pub fn before(&mut self, position: usize, text: Text, key: &str, vocabulary: &Vocabulary) -> Labels {
        let mut labels = Labels::default();
        if position <= REACH_BYTES && !key.is_empty() {
            let of_key = *self.key.get_or_insert_with(|| vocabulary.of_key(key.as_bytes()));
            labels.add(&of_key);
        }
        self.recent.retain(|(end, _)| end + REACH_BYTES >= position);
        let from = self.read.max(position.saturating_sub(REACH_BYTES + MAX_PHRASE_BYTES));
        for (end, phrases) in Phrases::new(text, from.min(position), position) {
            for found in phrases.iter().filter_map(|phrase| vocabulary.0.get(phrase)) {
                if end + REACH_BYTES >= position && !is_in_placeholder(text, end) {
                    self.recent.push((end, *found));
                }
            }
        }
        self.read = self.read.max(position);
        for &(end, found) in &self.recent {
            let vetoed = if end + VETO_REACH_BYTES >= position { found.vetoed } else { Set::EMPTY };
            labels.add(&Labels { vetoed, ..found });
        }
        labels
    }
}

/// A placeholder's name must not label what follows it when the text is masked again.
fn is_in_placeholder(text: Text, position: usize) -> bool {
    let near = Text(&text.0[position.saturating_sub(2 * placeholder::MAX_NAME_BYTES)..position]);
    let name_start = near.run_start(near.0.len(), |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    near.0[..name_start].ends_with(placeholder::OPENING.as_bytes())
}

//! National, tax, health and account numbers. One is found in any of three ways:
//!
//! - after a word that names it, by its pattern alone;
//! - after a word that hints at it, by its pattern and checksum;
//! - with no word, by its pattern and checksum, if it is written in a layout that is its own.

use super::Scan;
use super::text::Text;
use crate::masking::detectors::{Id, Set};

pub(super) const MIN_CHARACTERS: usize = 6;
const MAX_CHARACTERS: usize = 24;
/// Letters that stand apart from a code's digits, as in `AB 12 34 56 C`.
const MAX_LOOSE_LETTERS: usize = 3;
const SYMBOLS: usize = 6;

/// A trie of layouts such as `999-99-9999`, where `9` is any digit and `A` any capital.
pub(super) struct Layouts(Vec<Node>);

#[derive(Default)]
struct Node {
    /// Zero where there is none.
    next: [u16; SYMBOLS],
    ending: Set,
}

fn symbol(byte: u8) -> Option<usize> {
    match byte {
        b'0'..=b'9' => Some(0),
        b'A'..=b'Z' => Some(1),
        b' ' => Some(2),
        b'-' => Some(3),
        b'.' => Some(4),
        b'/' => Some(5),
        _ => None,
    }
}

impl Layouts {
    pub fn new(chosen: Set) -> Self {
        let mut nodes = vec![Node::default()];
        for id in chosen.ids() {
            for layout in id.detector().layouts {
                let mut node = 0;
                for symbol in layout.bytes().filter_map(symbol) {
                    if nodes[node].next[symbol] == 0 {
                        nodes[node].next[symbol] = nodes.len() as u16;
                        nodes.push(Node::default());
                    }
                    node = usize::from(nodes[node].next[symbol]);
                }
                nodes[node].ending = nodes[node].ending | Set::of(id);
            }
        }
        Self(nodes)
    }

    /// The longest layout that `bytes` start with: its length, and whose it is.
    fn longest(&self, bytes: &[u8]) -> Option<(usize, Set)> {
        let (mut node, mut longest) = (&self.0[0], None);
        for (at, &byte) in bytes.iter().enumerate() {
            let Some(next @ 1..) = symbol(byte).map(|symbol| node.next[symbol]) else { break };
            node = &self.0[usize::from(next)];
            if !node.ending.is_empty() {
                longest = Some((at + 1, node.ending));
            }
        }
        longest
    }
}

impl Scan<'_> {
    /// `word` is the start of the first word that has a digit.
    pub(super) fn code(&mut self, word: usize) -> Option<usize> {
        let text = self.text;
        if self.scanner.codes.is_empty() {
            return None;
        }
        if matches!(text.before(word, 1), b' ' | b'-') && text.before(word, 2).is_ascii_uppercase() {
            let letters = text.run_start(word - 1, |byte| byte.is_ascii_uppercase());
            if word - 1 - letters <= MAX_LOOSE_LETTERS && text.starts_word(letters) {
                return self.code_from(letters).or_else(|| self.code_from(word));
            }
        }
        self.code_from(word)
    }

    fn code_from(&mut self, start: usize) -> Option<usize> {
        let text = self.text;
        if text.is_joined_left(start) && text.before(start, 2).is_ascii_digit() {
            return None;
        }
        let labels = self.labels(start);
        let (named, hinted) = (labels.named & self.scanner.codes, labels.hinted & self.scanner.codes);
        let mut best = None;
        if !(named | hinted).is_empty() {
            for end in self.possible_ends(start) {
                best = self.identify(start, end, named, hinted).map(|id| (id, end)).or(best);
            }
        }
        let (id, end) = best.or_else(|| {
            let (length, owners) = self.scanner.layouts.longest(&text.0[start..])?;
            let end = start + length;
            let is_in_row = |space: u8, beyond: u8| space == b' ' && beyond.is_ascii_digit();
            let is_part_of_row = text.0[start..end].contains(&b' ')
                && (is_in_row(text.before(start, 1), text.before(start, 2))
                    || is_in_row(text.at(end), text.at(end + 1)));
            let stands_alone = !text.is_joined_left(start) && !text.goes_on(end) && !is_part_of_row;
            Some((stands_alone.then(|| self.identify(start, end, Set::EMPTY, owners))??, end))
        })?;
        self.found(id, start..end)
    }

    /// The ends of the groups that follow each other from `start`.
    fn possible_ends(&self, start: usize) -> impl Iterator<Item = usize> {
        let text = Text(&self.text.0[..self.text.0.len().min(start + 2 * MAX_CHARACTERS)]);
        let group_end = move |at| text.run_end(at, |byte| byte.is_ascii_alphanumeric());
        let ends = std::iter::successors(Some(group_end(start)), move |&end| {
            let next = text.after_separator(end, b"-./+")?;
            let group = &text.0[next..group_end(next)];
            let is_letters =
                (1..=MAX_LOOSE_LETTERS).contains(&group.len()) && group.iter().all(u8::is_ascii_uppercase);
            (is_letters || group.iter().any(u8::is_ascii_digit)).then_some(next + group.len())
        });
        ends.filter(move |&end| !text.goes_on(end))
    }

    /// The first detector that takes the text for one of its values; those of `unsure` also need their checksum.
    fn identify(&self, start: usize, end: usize, sure: Set, unsure: Set) -> Option<Id> {
        let mut buffer = [0; MAX_CHARACTERS];
        let mut length = 0;
        for byte in self.text.0[start..end].iter().filter(|byte| byte.is_ascii_alphanumeric()) {
            *buffer.get_mut(length)? = byte.to_ascii_uppercase();
            length += 1;
        }
        let compact = &buffer[..length];
        if compact.iter().filter(|byte| byte.is_ascii_digit()).count() < 2 {
            return None;
        }
        (sure | unsure)
            .ids()
            .find(|id| id.fits(compact) && (sure.contains(*id) || (id.detector().check)(compact)))
    }
}

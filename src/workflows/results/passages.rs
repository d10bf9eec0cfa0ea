//! A large text as passages, and the choice of a bounded number of them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::catalog::Terms;
use crate::error::Result;

/// Where a passage had best end, the best first: after a line, a JSON record, a field or a word.
const ENDINGS: [&str; 4] = ["\n", "},", ",", " "];
const MAX_QUERY_BYTES: usize = 1000;

pub(super) struct Passages {
    text: Arc<str>,
    /// They cover the text, in order.
    ranges: Vec<Range<usize>>,
    /// The positions of those that share a word with the query, best first.
    pub matches: Vec<usize>,
}

impl Passages {
    /// Cuts `text` into passages of at most `size` bytes, and ranks them against `query`.
    pub async fn of(text: Arc<str>, size: usize, query: &str) -> Result<Self> {
        let query = query.to_owned();
        let work = move || {
            let ranges = cut(&text, size);
            let matches = if query.is_empty() { Vec::new() } else { rank(&text, &ranges, &query) };
            Self { text, ranges, matches }
        };
        Ok(tokio::task::spawn_blocking(work).await?)
    }

    pub fn count(&self) -> usize {
        self.ranges.len()
    }

    pub fn text(&self, position: usize) -> &str {
        &self.text[self.ranges[position].clone()]
    }

    /// With up to `margin` bytes of what is on each side.
    pub fn quote(&self, position: usize, margin: usize) -> String {
        let (text, Range { start, end }) = (&self.text, &self.ranges[position]);
        quote(
            text,
            text.ceil_char_boundary(start.saturating_sub(margin))..text.floor_char_boundary(end + margin),
        )
    }

    /// At most `limit` positions, in order: up to half of them the best matches, and the rest spread evenly.
    pub fn choose(&self, limit: usize) -> Vec<usize> {
        let mut chosen: BTreeSet<usize> = self.matches.iter().copied().take(limit / 2).collect();
        let rest: Vec<usize> = (0..self.count()).filter(|position| !chosen.contains(position)).collect();
        let wanted = rest.len().min(limit - chosen.len());
        chosen.extend((0..wanted).map(|nth| rest[nth * rest.len() / wanted]));
        chosen.into_iter().collect()
    }
}

/// A query or a focus, as far as it counts.
pub(super) fn shorten(query: &str) -> &str {
    query[..query.floor_char_boundary(MAX_QUERY_BYTES)].trim()
}

pub(super) fn quote(text: &str, range: Range<usize>) -> String {
    format!("[bytes {} to {} of {}]\n{}", range.start, range.end, text.len(), &text[range.clone()])
}

fn cut(text: &str, size: usize) -> Vec<Range<usize>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let window = &text[start..text.floor_char_boundary(start + size)];
        let after = |ending: &&str| Some(window.rfind(ending).filter(|at| *at >= size / 2)? + ending.len());
        let is_last = start + window.len() == text.len();
        let length = ENDINGS.iter().find_map(after).filter(|_| !is_last).unwrap_or(window.len());
        ranges.push(start..start + length);
        start += length;
    }
    ranges
}

/// By BM25, but a passage that holds the query as it was written comes first: an id is many common words.
fn rank(text: &str, ranges: &[Range<usize>], query: &str) -> Vec<usize> {
    let passages = || ranges.iter().map(|range| &text[range.clone()]);
    let terms: Vec<Terms> = passages().map(|passage| Terms::of(&[(passage, 1)])).collect();
    let scores = Terms::of(&[(query, 1)]).scores(&terms.iter().collect::<Vec<_>>());
    let query = query.to_lowercase();
    let exact = passages().map(|passage| passage.to_lowercase().contains(&query));
    let mut found: Vec<_> =
        exact.zip(scores).enumerate().filter(|(_, (exact, score))| *exact || *score > 0.0).collect();
    found.sort_by(|(_, a), (_, b)| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    found.into_iter().map(|(position, _)| position).collect()
}

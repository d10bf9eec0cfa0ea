//! Ranks tools against a query with BM25, over the words of their names and descriptions.

use crate::catalog::{Terms, Tool};

const MAX_QUERY_TERMS: usize = 32;
// BM25's usual constants: how fast repeats stop counting, and how much length counts against a text.
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;

/// The tools that share a word with `query`, best first.
pub(super) fn rank<'a>(query: &str, tools: &[&'a Tool]) -> Vec<&'a Tool> {
    let total = tools.len() as f32;
    let average_length = tools.iter().map(|tool| tool.terms().length()).sum::<f32>() / total;
    let mut scores = vec![0.0; tools.len()];
    for term in Terms::of(&[(query, 1)]).distinct().take(MAX_QUERY_TERMS) {
        let counts: Vec<f32> = tools.iter().map(|tool| tool.terms().count(term)).collect();
        let having = counts.iter().filter(|count| **count > 0.0).count() as f32;
        let rarity = (1.0 + (total - having + 0.5) / (having + 0.5)).ln();
        for ((score, count), tool) in scores.iter_mut().zip(counts).zip(tools) {
            let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * tool.terms().length() / average_length;
            *score += rarity * count * (SATURATION + 1.0) / (count + SATURATION * length);
        }
    }
    let mut found: Vec<(f32, &Tool)> =
        scores.into_iter().zip(tools.iter().copied()).filter(|(score, _)| *score > 0.0).collect();
    found.sort_by(|a, b| (b.1.name == query).cmp(&(a.1.name == query)).then(b.0.total_cmp(&a.0)));
    found.into_iter().map(|(_, tool)| tool).collect()
}

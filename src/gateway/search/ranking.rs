//! Ranks tools against a query with BM25, over the words of their names and descriptions.

use crate::catalog::{Terms, Tool};

/// The tools that share a word with `query`, best first.
pub(super) fn rank<'a>(query: &str, tools: &[&'a Tool]) -> Vec<&'a Tool> {
    let texts: Vec<&Terms> = tools.iter().map(|tool| tool.terms()).collect();
    let scores = Terms::of(&[(query, 1)]).scores(&texts);
    let mut found: Vec<(f32, &Tool)> =
        scores.into_iter().zip(tools.iter().copied()).filter(|(score, _)| *score > 0.0).collect();
    found.sort_by(|a, b| (b.1.name == query).cmp(&(a.1.name == query)).then(b.0.total_cmp(&a.0)));
    found.into_iter().map(|(_, tool)| tool).collect()
}

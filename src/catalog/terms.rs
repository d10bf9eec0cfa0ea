//! The words of a text, for searching: split at case changes too, lower-cased, stemmed and hashed.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use heck::ToSnakeCase;
use rust_stemmers::{Algorithm, Stemmer};

const MAX_QUERY_TERMS: usize = 32;
// BM25's usual constants: how fast repeats stop counting, and how much length counts against a text.
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;

pub struct Terms {
    /// Each word's hash with its weighted count, sorted.
    counts: Box<[(u64, u32)]>,
    length: u32,
}

impl Terms {
    /// Each text comes with the weight of its words.
    pub fn of(texts: &[(&str, u32)]) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut counts = BTreeMap::new();
        for (text, weight) in texts {
            for word in text.to_snake_case().split('_').filter(|word| !word.is_empty()) {
                let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(stemmer.stem(word));
                *counts.entry(hash).or_default() += weight;
            }
        }
        Self { length: counts.values().sum(), counts: counts.into_iter().collect() }
    }

    /// How well each of `texts` answers this query, by BM25. One that shares no word with it scores zero.
    pub fn scores(&self, texts: &[&Self]) -> Vec<f32> {
        let total = texts.len() as f32;
        let average_length = texts.iter().map(|text| text.length()).sum::<f32>() / total;
        let mut scores = vec![0.0; texts.len()];
        for term in self.distinct().take(MAX_QUERY_TERMS) {
            let counts: Vec<f32> = texts.iter().map(|text| text.count(term)).collect();
            let having = counts.iter().filter(|count| **count > 0.0).count() as f32;
            let rarity = (1.0 + (total - having + 0.5) / (having + 0.5)).ln();
            for ((score, count), text) in scores.iter_mut().zip(counts).zip(texts) {
                let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * text.length() / average_length;
                *score += rarity * count * (SATURATION + 1.0) / (count + SATURATION * length);
            }
        }
        scores
    }

    pub fn distinct(&self) -> impl Iterator<Item = u64> {
        self.counts.iter().map(|(term, _)| *term)
    }

    pub fn count(&self, term: u64) -> f32 {
        self.counts.binary_search_by_key(&term, |(term, _)| *term).map_or(0.0, |at| self.counts[at].1 as f32)
    }

    pub fn length(&self) -> f32 {
        self.length as f32
    }
}

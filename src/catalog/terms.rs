//! The words of a text, for searching: split at case changes too, lower-cased, stemmed and hashed.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use heck::ToSnakeCase;
use rust_stemmers::{Algorithm, Stemmer};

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

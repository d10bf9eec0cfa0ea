//! `search_result`: by words, and by meaning too where an embedding model may see the result.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::Results;
use super::passages::{Passages, shorten};
use crate::error::{Error, Result};
use crate::store::entries::Stored;
use crate::store::sha256;
use crate::workflows::models::{Errand, Model};

/// Short, since an embedding of many records blurs the one that matters. Each is shown with as much around it.
const PASSAGE_BYTES: usize = 400;
const MAX_PASSAGES_SHOWN: usize = 5;
/// Bounds what one search can cost.
const MAX_EMBEDDED: usize = 1024;
const BATCH: usize = 32;
const BATCHES_AT_ONCE: usize = 4;
const REMEMBERED_VECTORS: usize = 4096;
/// Of reciprocal rank fusion. Low, so that the best of either ranking beats what is middling in both.
const RANK_OFFSET: f32 = 2.0;

/// By a digest of the model and the text, so that a second search of a result embeds only its query.
pub(super) struct Vectors(quick_cache::sync::Cache<[u8; 32], Arc<[f32]>>);

impl Vectors {
    pub fn new() -> Self {
        Self(quick_cache::sync::Cache::new(REMEMBERED_VECTORS))
    }
}

impl Results {
    pub(super) async fn search(
        &self,
        text: Arc<str>,
        query: String,
        room: usize,
        errand: Errand<'_>,
    ) -> Result<String> {
        let query = shorten(&query);
        if query.is_empty() {
            return Err(Error::invalid("Give a `query`: the words to look for."));
        }
        let size = PASSAGE_BYTES.min(room / 4);
        let passages = Passages::of(text, size, query).await?;
        let by_meaning = match self.models.embedder(&errand.payer.tenant, errand.labels).await? {
            Some(model) => self.rank_by_meaning(&model, &passages, query, errand).await.map(Some),
            None => Ok(None),
        };
        let (by_meaning, method) = match by_meaning {
            Ok(Some(ranked)) if ranked.len() < passages.count() => {
                let method = format!("by words, and {} of them by meaning too", ranked.len());
                (ranked, method)
            }
            Ok(Some(ranked)) => (ranked, "by words and by meaning".into()),
            Ok(None) => (Vec::new(), "by words".into()),
            Err(Error::Upstream(_)) => (Vec::new(), "by words only, since the embedding model failed".into()),
            Err(other) => return Err(other),
        };
        let best = fuse([&passages.matches, &by_meaning]);
        let mut answer = format!(
            "Searched {} passages {method}. {} share a word with the query.",
            passages.count(),
            passages.matches.len()
        );
        for position in best.into_iter().take(MAX_PASSAGES_SHOWN.min(room / (2 * size))) {
            answer += &format!("\n\n{}", passages.quote(position, size / 2));
        }
        Ok(answer)
    }

    async fn rank_by_meaning(
        &self,
        model: &Stored<Model>,
        passages: &Passages,
        query: &str,
        errand: Errand<'_>,
    ) -> Result<Vec<usize>> {
        let chosen = passages.choose(MAX_EMBEDDED);
        let texts: Vec<&str> =
            chosen.iter().map(|position| passages.text(*position)).chain([query]).collect();
        let batches = stream::iter(texts.chunks(BATCH)).map(|batch| self.embed(model, batch, errand));
        let mut vectors = batches.buffered(BATCHES_AT_ONCE).try_concat().await?;
        let query = vectors.pop().unwrap_or_default();
        let mut ranked: Vec<_> = vectors.iter().map(|vector| cosine(vector, &query)).zip(chosen).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(ranked.into_iter().map(|(_, position)| position).collect())
    }

    async fn embed(
        &self,
        model: &Stored<Model>,
        texts: &[&str],
        errand: Errand<'_>,
    ) -> Result<Vec<Arc<[f32]>>> {
        // Dense JSON can take a token for each byte, and a server refuses a text that is over its window.
        let longest = model.context_window as usize - 2;
        let texts: Vec<&str> = texts.iter().map(|text| &text[..text.floor_char_boundary(longest)]).collect();
        let key =
            |text: &str| sha256(format!("{} {} {} {text}", errand.payer.tenant, model.id, model.version));
        let mut vectors: Vec<_> = texts.iter().map(|text| self.vectors.0.get(&key(text))).collect();
        let (slots, missing): (Vec<_>, Vec<&str>) =
            vectors.iter_mut().zip(texts).filter(|(vector, _)| vector.is_none()).unzip();
        if !missing.is_empty() {
            let made = self.models.embed(model, &missing, errand).await?;
            for ((slot, text), vector) in slots.into_iter().zip(missing).zip(made) {
                self.vectors.0.insert(key(text), slot.insert(vector.into()).clone());
            }
        }
        Ok(vectors.into_iter().flatten().collect())
    }
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)
}

/// One ranking from several, each of which is positions, best first.
fn fuse(rankings: [&[usize]; 2]) -> Vec<usize> {
    let mut scores = BTreeMap::<usize, f32>::new();
    for (rank, position) in rankings.into_iter().flat_map(|ranking| ranking.iter().enumerate()) {
        *scores.entry(*position).or_default() += 1.0 / (RANK_OFFSET + rank as f32);
    }
    let mut fused: Vec<_> = scores.into_iter().collect();
    fused.sort_by(|a, b| b.1.total_cmp(&a.1));
    fused.into_iter().map(|(position, _)| position).collect()
}

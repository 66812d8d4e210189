//! Word-by-word comparison on the model's embedding table, with no pass through the model.
//!
//! A sentence vector blurs names and rare words. Here each token of the query looks for its nearest
//! token in the document, which in a multilingual table may be its translation.

use std::sync::Arc;

use encoder::{Model, Role, dot, make_unit, wide};
use foldhash::HashMap;

/// A token this near counts in full, so that the same token is worth no more than its translation.
const NEAR: f32 = 0.7;
const MAX_QUERY_TOKENS: usize = 48;
const MAX_DOCUMENT_TOKENS: usize = 1500;

pub(crate) type Tokens = Box<[Vec<u32>]>;
/// What each token met in one search is worth to each of the query's.
pub(crate) type Gains = HashMap<u32, Vec<f32>>;

#[derive(Clone)]
pub(crate) struct Aligner {
    model: Arc<Model>,
    rows: Vec<f32>,
    /// One for each row. They add up to 1.
    weights: Vec<f32>,
}

impl Aligner {
    pub(crate) fn new(text: &str, model: Arc<Model>) -> Option<Self> {
        let mut ids = tokens(&model, text);
        ids.truncate(MAX_QUERY_TOKENS);
        // Vocabularies list common tokens first, so a token's id tells its rarity.
        let mut weights: Vec<f32> = ids
            .iter()
            .map(|&id| (id as f32 + 2.0).ln().powi(3))
            .collect();
        let whole: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= whole);
        (!ids.is_empty()).then(|| Self {
            rows: unit_rows(&model, &ids),
            model,
            weights,
        })
    }

    /// A document's pieces as tokens, which stay the same for every query.
    pub(crate) fn tokenize(&self, pieces: &[String]) -> Tokens {
        let mut read = 0;
        let pieces = pieces.iter().map(|piece| tokens(&self.model, piece));
        let bounded = pieces.take_while(|ids| {
            let fits = read <= MAX_DOCUMENT_TOKENS;
            read += ids.len();
            fits
        });
        bounded.collect()
    }

    /// From 0 to 1: half for the best piece, and half for all pieces together.
    pub(crate) fn score(&self, pieces: &Tokens, gains: &mut Gains) -> f32 {
        let mut anywhere = vec![0.0_f32; self.weights.len()];
        let mut best_piece = 0.0_f32;
        for ids in pieces {
            let mut here = vec![0.0_f32; self.weights.len()];
            for &id in ids {
                raise(&mut here, gains.entry(id).or_insert_with(|| self.gain(id)));
            }
            raise(&mut anywhere, &here);
            best_piece = best_piece.max(here.iter().sum());
        }
        (best_piece + anywhere.iter().sum::<f32>()) / 2.0
    }

    fn gain(&self, id: u32) -> Vec<f32> {
        let (row, mut gains) = (unit_rows(&self.model, &[id]), self.weights.clone());
        wide(
            #[inline(always)]
            || {
                for (gain, wanted) in gains.iter_mut().zip(self.rows.chunks_exact(row.len())) {
                    *gain *= (dot(&row, wanted) / NEAR).min(1.0);
                }
            },
        );
        gains
    }
}

fn raise(bests: &mut [f32], others: &[f32]) {
    for (best, other) in bests.iter_mut().zip(others) {
        *best = best.max(*other);
    }
}

/// Without the start and end tokens.
fn tokens(model: &Model, text: &str) -> Vec<u32> {
    let ids = model.tokenize(text, Role::Passage);
    ids.get(1..ids.len().saturating_sub(1))
        .unwrap_or_default()
        .to_vec()
}

fn unit_rows(model: &Model, ids: &[u32]) -> Vec<f32> {
    let mut rows = model.word_vectors(ids);
    rows.chunks_exact_mut(model.dimensions())
        .for_each(make_unit);
    rows
}

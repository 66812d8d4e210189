//! Word-by-word comparison on the model's embedding table, with no pass through the model.
//!
//! A sentence vector blurs names and rare words. Here each token of the query looks for its nearest
//! token in the document, which in a multilingual table may be its translation.

use std::sync::Arc;

use encoder::{Model, Role, dot, make_unit};

/// A token this near counts in full, so that the same token is worth no more than its translation.
const NEAR: f32 = 0.7;
const MAX_QUERY_TOKENS: usize = 48;
const MAX_DOCUMENT_TOKENS: usize = 1500;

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

    /// From 0 to 1: half for the best piece, and half for all pieces together.
    pub(crate) fn score(&self, pieces: &[String]) -> f32 {
        let width = self.model.dimensions();
        let mut anywhere = vec![0.0_f32; self.weights.len()];
        let (mut best_piece, mut read) = (0.0_f32, 0);
        for piece in pieces {
            let ids = tokens(&self.model, piece);
            let rows = unit_rows(&self.model, &ids);
            let mut here = 0.0;
            for (at, wanted) in self.rows.chunks_exact(width).enumerate() {
                let cosines = rows.chunks_exact(width).map(|row| dot(row, wanted));
                let found = self.weights[at] * (cosines.fold(0.0, f32::max) / NEAR).min(1.0);
                here += found;
                anywhere[at] = anywhere[at].max(found);
            }
            best_piece = best_piece.max(here);
            read += ids.len();
            if read > MAX_DOCUMENT_TOKENS {
                break;
            }
        }
        (best_piece + anywhere.iter().sum::<f32>()) / 2.0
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

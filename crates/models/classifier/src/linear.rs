//! Softmax regression over TF-IDF n-grams and, once there is an encoder, its static word vectors.

use encoder::{dot, wide};
use foldhash::HashMap;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::corpus::{Head, width};
use crate::matrix::{Matrix, add_scaled, softmax};
use crate::ngrams::Ngrams;

const EPOCHS: usize = 8;
const LEARNING_RATE: f32 = 2.0;
/// Hiding n-grams in training spreads the weight, so that a typo does not take it all away.
const DROPOUT: f32 = 0.3;
const WORDS_LENGTH: f32 = 0.63;
const PIECES_LENGTH: f32 = 0.77;
const MEANING_LENGTH: f32 = 0.7;
/// The commonest n-grams are kept.
const MAX_NGRAMS: usize = 120_000;

pub struct Input {
    pub ngrams: Ngrams,
    /// The static vector. It gives words that no example has the weight of their synonyms.
    /// Empty without an encoder.
    pub meaning: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub struct Linear {
    /// Each n-gram's row of `weights`, and its inverse document frequency.
    known: HashMap<u64, (u32, f32)>,
    unknown_idf: f32,
    weights: Matrix,
    /// A row for each column of the scores.
    meaning_weights: Matrix,
}

impl Linear {
    pub fn train(heads: &[Head], examples: &[(&Input, &[usize])]) -> Self {
        let mut model = Self::untrained(width(heads), examples);
        let features: Vec<_> = examples
            .iter()
            .map(|(input, _)| model.features(input))
            .collect();
        let mut order: Vec<usize> = (0..examples.len()).collect();
        let (mut rng, mut kept) = (SmallRng::seed_from_u64(0), Vec::new());
        for epoch in 0..EPOCHS {
            let rate = LEARNING_RATE * (1.0 - epoch as f32 / EPOCHS as f32);
            order.shuffle(&mut rng);
            for &index in &order {
                let (input, targets) = examples[index];
                let shown = features[index]
                    .iter()
                    .filter(|_| rng.random::<f32>() >= DROPOUT);
                kept.clear();
                kept.extend(shown.map(|&(row, value)| (row, value / (1.0 - DROPOUT))));

                let mut errors = model.score(&kept, &input.meaning);
                for (head, &target) in heads.iter().zip(targets) {
                    softmax(&mut errors[head.columns.clone()]);
                    errors[target] -= 1.0;
                }
                model.descend(&kept, &input.meaning, &errors, rate);
            }
        }
        model
    }

    fn untrained(columns: usize, examples: &[(&Input, &[usize])]) -> Self {
        let mut counts: HashMap<u64, u32> = HashMap::default();
        for (Input { ngrams, .. }, _) in examples {
            for &ngram in ngrams.words.iter().chain(&ngrams.pieces) {
                *counts.entry(ngram).or_default() += 1;
            }
        }
        let mut counts: Vec<_> = counts
            .into_iter()
            .map(|(ngram, count)| (count, ngram))
            .collect();
        counts.sort_unstable_by(|a, b| b.cmp(a));
        counts.truncate(MAX_NGRAMS);
        let idf = |count: u32| 1.0 + ((examples.len() + 1) as f32 / (count + 1) as f32).ln();
        let rows = counts
            .iter()
            .zip(0..)
            .map(|(&(count, ngram), row)| (ngram, (row, idf(count))));
        let dimensions = examples.first().map_or(0, |(input, _)| input.meaning.len());
        Self {
            known: rows.collect(),
            unknown_idf: idf(1),
            weights: Matrix::zeros(counts.len(), columns),
            meaning_weights: Matrix::zeros(columns, dimensions),
        }
    }

    pub fn scores(&self, input: &Input) -> Vec<f32> {
        self.score(&self.features(input), &input.meaning)
    }

    /// Unknown n-grams count towards the length, so a mostly unfamiliar text scores low.
    fn features(&self, Input { ngrams, .. }: &Input) -> Vec<(usize, f32)> {
        let mut features = Vec::with_capacity(ngrams.words.len() + ngrams.pieces.len());
        for (group, length) in [
            (&ngrams.words, WORDS_LENGTH),
            (&ngrams.pieces, PIECES_LENGTH),
        ] {
            let (start, mut squares) = (features.len(), 0.0);
            for known in group.iter().map(|ngram| self.known.get(ngram)) {
                squares += known.map_or(self.unknown_idf, |&(_, idf)| idf).powi(2);
                features.extend(known.map(|&(row, idf)| (row as usize, idf)));
            }
            let scale = length / f32::sqrt(squares);
            features[start..]
                .iter_mut()
                .for_each(|(_, value)| *value *= scale);
        }
        features
    }

    fn score(&self, features: &[(usize, f32)], meaning: &[f32]) -> Vec<f32> {
        let mut scores = vec![0.0; self.weights.columns];
        wide(
            #[inline(always)]
            || {
                for &(row, value) in features {
                    add_scaled(&mut scores, self.weights.row(row), value);
                }
                for (score, weights) in scores.iter_mut().zip(self.meaning_weights.rows()) {
                    *score += dot(weights, meaning);
                }
            },
        );
        scores
    }

    fn descend(&mut self, features: &[(usize, f32)], meaning: &[f32], errors: &[f32], rate: f32) {
        wide(
            #[inline(always)]
            || {
                for &(row, value) in features {
                    add_scaled(self.weights.row_mut(row), errors, -rate * value);
                }
                for (weights, error) in self.meaning_weights.rows_mut().zip(errors) {
                    add_scaled(weights, meaning, -rate * error * MEANING_LENGTH.powi(2));
                }
            },
        );
    }
}

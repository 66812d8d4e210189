//! Training the two stages, and deciding when the quick one may answer alone.

use serde::{Deserialize, Serialize};

use crate::calibration::{Calibration, HeldOut};
use crate::corpus::{Corpus, width};
use crate::kernel::Kernel;
use crate::linear::{Input, Linear};
use crate::matrix::{add_scaled, best};
use crate::projection::Projection;
use crate::vectors::Layers;

const FOLDS: u64 = 6;
/// Folds are held out in turn until this many examples have been.
const ENOUGH_HELD_OUT: usize = 1000;
const KERNEL_WEIGHT: f32 = 12.0;
const LINEAR_WEIGHT: f32 = 0.5;
/// The quick stage is never sure below this probability.
const LOWEST_SURE: f32 = 0.7;
/// Answering without the encoder may add this share to the careful stage's errors.
const SHORTCUT_COST: f32 = 0.04;

#[derive(Serialize, Deserialize)]
pub struct Quick {
    pub linear: Linear,
    pub calibration: Calibration,
    pub sure_above: f32,
}

#[derive(Serialize, Deserialize)]
pub struct Careful {
    pub kernel: Kernel,
    pub calibration: Calibration,
}

/// Row numbers to train on and to hold out.
struct Split {
    train: Vec<usize>,
    held_out: Vec<usize>,
}

/// How both stages did on one held-out example.
struct Outcome {
    confidence: f32,
    quick_wrong: bool,
    careful_wrong: bool,
}

impl Quick {
    pub fn train(corpus: &Corpus, inputs: &[Input]) -> Self {
        Self::train_and_hold_out(corpus, inputs).0
    }

    fn train_and_hold_out<'a>(corpus: &'a Corpus, inputs: &[Input]) -> (Self, Vec<HeldOut<'a>>) {
        let train = |rows: &[usize]| {
            let examples = rows
                .iter()
                .map(|&row| (&inputs[row], &corpus.rows[row].targets[..]));
            Linear::train(&corpus.heads, &examples.collect::<Vec<_>>())
        };
        let (linear, held_out) =
            cross_fit(corpus, train, |linear, row| linear.scores(&inputs[row]));
        let calibration = Calibration::fit(&corpus.heads, &held_out);
        (
            Self {
                linear,
                calibration,
                sure_above: LOWEST_SURE,
            },
            held_out,
        )
    }
}

impl Careful {
    /// Trains both stages, since each one's settings depend on how the other does.
    pub fn train(corpus: &Corpus, inputs: &[Input], layers: &[Layers]) -> (Quick, Self) {
        let (mut quick, quick_held_out) = Quick::train_and_hold_out(corpus, inputs);
        let principal = Projection::principal(layers);
        let points = principal.apply_all(layers);
        let train = |rows: &[usize]| {
            let targets: Vec<_> = rows
                .iter()
                .map(|&row| &corpus.rows[row].targets[..])
                .collect();
            Kernel::train(
                &principal,
                &points.select(rows),
                &targets,
                width(&corpus.heads),
            )
        };
        let (kernel, mut held_out) =
            cross_fit(corpus, train, |kernel, row| kernel.scores(&layers[row]));
        for (careful, quick) in held_out.iter_mut().zip(&quick_held_out) {
            blend(&mut careful.scores, &quick.scores);
        }
        let calibration = Calibration::fit(&corpus.heads, &held_out);

        let outcomes = quick_held_out
            .iter()
            .zip(&held_out)
            .map(|(by_quick, by_careful)| {
                let first = quick
                    .calibration
                    .probabilities(&corpus.heads, 0, &by_quick.scores);
                let second = calibration.probabilities(&corpus.heads, 0, &by_careful.scores);
                Outcome {
                    confidence: first[best(&first)],
                    quick_wrong: best(&first) != by_quick.targets[0],
                    careful_wrong: best(&second) != by_quick.targets[0],
                }
            });
        quick.sure_above = sure_above(outcomes.collect());
        (
            quick,
            Self {
                kernel,
                calibration,
            },
        )
    }
}

pub fn blend(kernel_scores: &mut [f32], linear_scores: &[f32]) {
    kernel_scores
        .iter_mut()
        .for_each(|score| *score *= KERNEL_WEIGHT);
    add_scaled(kernel_scores, linear_scores, LINEAR_WEIGHT);
}

/// The lowest confidence at which the shortcut stays within its cost.
fn sure_above(mut outcomes: Vec<Outcome>) -> f32 {
    let mut threshold = 1.0;
    // A small corpus cannot show that the shortcut is safe.
    if outcomes.len() < ENOUGH_HELD_OUT {
        return threshold;
    }
    outcomes.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    let errors = outcomes
        .iter()
        .filter(|outcome| outcome.careful_wrong)
        .count();
    let mut spare = SHORTCUT_COST * errors as f32;
    for outcome in outcomes {
        spare -= f32::from(outcome.quick_wrong) - f32::from(outcome.careful_wrong);
        if spare < 0.0 || outcome.confidence < LOWEST_SURE {
            break;
        }
        threshold = outcome.confidence;
    }
    threshold
}

/// A model trained on every row, and the scores of rows under models that did not see them.
fn cross_fit<M>(
    corpus: &Corpus,
    train: impl Fn(&[usize]) -> M,
    score: impl Fn(&M, usize) -> Vec<f32>,
) -> (M, Vec<HeldOut<'_>>) {
    let all: Vec<usize> = (0..corpus.rows.len()).collect();
    let splits = (0..FOLDS).map(|fold| {
        let is_held_out =
            |&&row: &&usize| !corpus.rows[row].synthetic && corpus.rows[row].hash % FOLDS == fold;
        let (held_out, train) = all.iter().partition(is_held_out);
        Split { train, held_out }
    });
    let mut scored = Vec::new();
    for split in splits.filter(|split| !split.held_out.is_empty() && !split.train.is_empty()) {
        let model = train(&split.train);
        scored.extend(split.held_out.into_iter().map(|row| HeldOut {
            scores: score(&model, row),
            targets: &corpus.rows[row].targets,
        }));
        if scored.len() >= ENOUGH_HELD_OUT {
            break;
        }
    }
    (train(&all), scored)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_stops_where_it_starts_to_cost() {
        let outcomes = |count: usize| {
            let probabilities = (0..count).map(|index| index as f32 / count as f32);
            let outcome = |confidence| Outcome {
                confidence,
                quick_wrong: confidence < 0.9,
                careful_wrong: confidence < 0.1,
            };
            probabilities.map(outcome).collect()
        };
        assert!((0.89..0.9).contains(&sure_above(outcomes(2000))));
        assert_eq!(sure_above(outcomes(100)), 1.0);
    }
}

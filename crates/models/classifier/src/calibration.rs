//! From scores to probabilities that mean what they say, fitted on held-out examples.

use serde::{Deserialize, Serialize};

use crate::corpus::Head;
use crate::matrix::{add_scaled, best, softmax};

/// The share of rightly read in-scope messages that may be given up to catch out-of-scope ones.
const DECLINED_SHARE: f32 = 0.002;
/// The limit of that, as a share of the median margin. When examples are all alike, even the
/// weakest has a margin that real messages would not reach.
const MOST_RAISED: f32 = 0.2;
/// The weight of the belief that scores are calibrated as they are. It rules when data is scarce.
const PRIOR: f32 = 4.0;

/// A model's scores for an example that it was not trained on.
pub struct HeldOut<'a> {
    pub scores: Vec<f32>,
    pub targets: &'a [usize],
}

#[derive(Serialize, Deserialize)]
pub struct Calibration(Vec<Scaling>);

#[derive(Serialize, Deserialize)]
struct Scaling {
    factor: f32,
    bias: Vec<f32>,
}

/// One head's scores, and the index of the right one.
type Case<'a> = (&'a [f32], usize);

impl Calibration {
    pub fn fit(heads: &[Head], held_out: &[HeldOut]) -> Self {
        let fit_head = |(index, head): (usize, &Head)| {
            let cases = held_out.iter().map(|HeldOut { scores, targets }| {
                (
                    &scores[head.columns.clone()],
                    targets[index] - head.columns.start,
                )
            });
            Scaling::fit(head, &cases.collect::<Vec<_>>())
        };
        Self(heads.iter().enumerate().map(fit_head).collect())
    }

    pub fn probabilities(&self, heads: &[Head], index: usize, scores: &[f32]) -> Vec<f32> {
        self.0[index].probabilities(&scores[heads[index].columns.clone()])
    }
}

impl Scaling {
    fn fit(head: &Head, cases: &[Case]) -> Self {
        let mut scaling = Self {
            factor: 1.0,
            bias: vec![0.0; head.labels.len()],
        };
        for _ in 0..3 {
            scaling.fit_factor(cases);
            scaling.improve_bias(cases);
        }
        if let Some(label) = head.out_of_scope {
            scaling.raise_out_of_scope(label, cases);
        }
        scaling
    }

    fn logits(&self, scores: &[f32]) -> Vec<f32> {
        let mut logits = self.bias.clone();
        add_scaled(&mut logits, scores, self.factor);
        logits
    }

    fn probabilities(&self, scores: &[f32]) -> Vec<f32> {
        let mut values = self.logits(scores);
        softmax(&mut values);
        values
    }

    /// Bisects until the top label is right as often as its probability says. Callers act on
    /// that probability, and minimising the log loss would leave it too low.
    fn fit_factor(&mut self, cases: &[Case]) {
        let (mut low, mut high) = (0.2, 5.0);
        for _ in 0..10 {
            self.factor = f32::sqrt(low * high);
            let overconfidence = |&(scores, right): &Case| {
                let probabilities = self.probabilities(scores);
                let top = best(&probabilities);
                probabilities[top] - f32::from(top == right)
            };
            let total = cases.iter().map(overconfidence).sum::<f32>() + PRIOR * (self.factor - 1.0);
            *(if total > 0.0 { &mut high } else { &mut low }) = self.factor;
        }
    }

    /// Half a Newton step for each label. A whole one overshoots, as they all move together.
    fn improve_bias(&mut self, cases: &[Case]) {
        let mut slopes: Vec<f32> = self.bias.iter().map(|bias| PRIOR * bias).collect();
        let mut curvatures = vec![PRIOR; slopes.len()];
        for &(scores, right) in cases {
            for (label, p) in self.probabilities(scores).into_iter().enumerate() {
                slopes[label] += p - f32::from(label == right);
                curvatures[label] += p * (1.0 - p);
            }
        }
        for ((bias, slope), curvature) in self.bias.iter_mut().zip(slopes).zip(curvatures) {
            *bias -= 0.5 * slope / curvature;
        }
    }

    /// Examples understate how much is out of scope, and there may be none. So the label is
    /// raised until it beats the weakest few of the in-scope examples that were read rightly.
    fn raise_out_of_scope(&mut self, label: usize, cases: &[Case]) {
        let margin = |&(scores, right): &Case| {
            let mut logits = self.logits(scores);
            let declined = std::mem::replace(&mut logits[label], f32::MIN);
            (best(&logits) == right).then(|| logits[right] - declined)
        };
        let mut margins: Vec<f32> = cases.iter().filter_map(margin).collect();
        margins.sort_by(f32::total_cmp);
        let given_up = (margins.len() as f32 * DECLINED_SHARE) as usize;
        let most = MOST_RAISED * margins.get(margins.len() / 2).map_or(0.0, |median| *median);
        self.bias[label] += margins
            .get(given_up)
            .map_or(0.0, |margin| margin.min(most).max(0.0));
    }
}

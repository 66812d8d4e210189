//! Scoring a classifier's first head on labelled messages.

use serde::Serialize;

use crate::ngrams::hash_text;
use crate::{Example, OUT_OF_SCOPE, Reading};

const CONFIDENCE_BINS: usize = 10;

/// Shares are from 0 to 1, and 0 when there is no row to take them over.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub rows: usize,
    pub out_of_scope_rows: usize,
    /// Of in-scope rows, those given the right label. Declining counts as wrong.
    pub in_scope_accuracy: f64,
    /// Of in-scope rows, those whose likeliest in-scope label is right.
    pub top_intent_accuracy: f64,
    /// In-scope accuracy on the part of each label before its `/`.
    pub group_accuracy: f64,
    pub out_of_scope_recall: f64,
    /// The rows that the quick stage passed on to the encoder.
    pub encoder_share: f64,
    /// The mean gap between the top label's probability and how often it is right.
    pub calibration_error: f64,
}

#[derive(Default)]
pub struct Tally {
    in_scope: usize,
    right: usize,
    top_right: usize,
    group_right: usize,
    out_of_scope: usize,
    caught: usize,
    encoded: usize,
    overconfidence: [f64; CONFIDENCE_BINS],
}

impl Tally {
    pub fn add(&mut self, label: &str, reading: &Reading) {
        let head = reading.head(0);
        let (top, probability) = head.top();
        if label == OUT_OF_SCOPE {
            self.out_of_scope += 1;
            self.caught += usize::from(top == label);
        } else {
            let in_scope = head
                .ranked()
                .into_iter()
                .find(|&(other, _)| other != OUT_OF_SCOPE);
            self.in_scope += 1;
            self.right += usize::from(top == label);
            self.top_right += usize::from(in_scope.is_some_and(|(top, _)| top == label));
            self.group_right += usize::from(label.split('/').next() == Some(head.groups()[0].0));
        }
        self.encoded += usize::from(reading.vector.is_some());
        let bin = ((probability * CONFIDENCE_BINS as f32) as usize).min(CONFIDENCE_BINS - 1);
        self.overconfidence[bin] += f64::from(probability) - f64::from(top == label);
    }

    pub fn report(&self) -> Report {
        let rows = self.in_scope + self.out_of_scope;
        let share = |part: f64, whole: usize| part / whole.max(1) as f64;
        Report {
            rows,
            out_of_scope_rows: self.out_of_scope,
            in_scope_accuracy: share(self.right as f64, self.in_scope),
            top_intent_accuracy: share(self.top_right as f64, self.in_scope),
            group_accuracy: share(self.group_right as f64, self.in_scope),
            out_of_scope_recall: share(self.caught as f64, self.out_of_scope),
            encoder_share: share(self.encoded as f64, rows),
            calibration_error: share(self.overconfidence.iter().map(|gap| gap.abs()).sum(), rows),
        }
    }
}

/// The training and test examples of each of `count` folds. Repeats of a text share a fold.
pub fn folds(
    examples: &[Example],
    count: u64,
) -> impl Iterator<Item = (Vec<Example>, Vec<Example>)> {
    // The hash's low bits choose the rows that training holds out, so these are its high bits.
    let fold_of =
        move |example: &Example| (hash_text(&text::normalize(&example.text)) >> 40) % count;
    (0..count).map(move |fold| {
        examples
            .iter()
            .cloned()
            .partition(|example| fold_of(example) != fold)
    })
}

//! A linear layer on top of the encoder.

use encoder::{LoadError, Tuning, dot};

use crate::WIDTH;

pub struct Head {
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Head {
    pub fn read(tuning: &Tuning, name: &str, outputs: usize) -> Result<Self, LoadError> {
        Ok(Self {
            weights: tuning.read(&format!("{name}.weight"), &[outputs, WIDTH])?,
            bias: tuning.read(&format!("{name}.bias"), &[outputs])?,
        })
    }

    pub fn scores(&self, state: &[f32]) -> Vec<f32> {
        let rows = self.weights.chunks_exact(WIDTH).zip(&self.bias);
        rows.map(|(row, bias)| dot(row, state) + bias).collect()
    }
}

pub fn best(scores: &[f32]) -> usize {
    let highest = scores.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
    highest.map_or(0, |(index, _)| index)
}

pub fn softmax(mut scores: Vec<f32>) -> Vec<f32> {
    let most = scores[best(&scores)];
    scores.iter_mut().for_each(|it| *it = (*it - most).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|it| *it /= total);
    scores
}

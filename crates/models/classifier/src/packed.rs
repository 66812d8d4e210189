//! Matrices in fewer bits. Reading a message is bound by memory, not by arithmetic.

use encoder::wide;
use serde::{Deserialize, Serialize};

use crate::matrix::Matrix;

/// With 8 bits on the other side, 8,000 products still add up within 32 bits.
const INPUT_LEVELS: f32 = 2047.0;

/// Integers, with a scale for each row.
#[derive(Serialize, Deserialize)]
pub struct Packed<T> {
    values: Vec<T>,
    scales: Vec<f32>,
}

impl<T> Packed<T> {
    fn new(matrix: &Matrix, levels: f32, integer: impl Fn(f32) -> T) -> Self {
        let scales: Vec<f32> = matrix.rows().map(|row| largest(row) / levels).collect();
        let rows = matrix.rows().zip(&scales);
        let values = rows.flat_map(|(row, scale)| row.iter().map(move |value| value / scale));
        Self {
            values: values.map(|value| integer(value.round())).collect(),
            scales,
        }
    }

    fn columns(&self) -> usize {
        self.values.len() / self.scales.len()
    }
}

impl Packed<i8> {
    pub fn bytes(matrix: &Matrix) -> Self {
        Self::new(matrix, i8::MAX.into(), |value| value as i8)
    }

    /// Each row's dot product with `input`.
    pub fn times(&self, input: &[f32]) -> Vec<f32> {
        let unit = largest(input) / INPUT_LEVELS;
        let input: Vec<i16> = input.iter().map(|x| (x / unit).round() as i16).collect();
        let mut products = self.scales.clone();
        wide(
            #[inline(always)]
            || {
                let rows = self.values.chunks_exact(self.columns());
                for (product, row) in products.iter_mut().zip(rows) {
                    let mut sum = 0;
                    for (&a, &b) in row.iter().zip(&input) {
                        sum += i32::from(a) * i32::from(b);
                    }
                    *product *= sum as f32 * unit;
                }
            },
        );
        products
    }
}

impl Packed<i16> {
    pub fn halves(matrix: &Matrix) -> Self {
        Self::new(matrix, i16::MAX.into(), |value| value as i16)
    }

    /// The sum of the rows, each times its weight.
    pub fn weighted_sum(&self, weights: &[f32]) -> Vec<f32> {
        let mut sums = vec![0.0; self.columns()];
        wide(
            #[inline(always)]
            || {
                let rows = self.values.chunks_exact(sums.len());
                for ((row, scale), weight) in rows.zip(&self.scales).zip(weights) {
                    for (sum, &value) in sums.iter_mut().zip(row) {
                        *sum += f32::from(value) * (scale * weight);
                    }
                }
            },
        );
        sums
    }
}

fn largest(values: &[f32]) -> f32 {
    values
        .iter()
        .fold(1e-12, |most, value| value.abs().max(most))
}

#[cfg(test)]
mod tests {
    use encoder::dot;
    use rand::{RngExt, SeedableRng, rngs::SmallRng};

    use super::*;

    #[test]
    fn products_stay_close_to_the_exact_ones() {
        let mut rng = SmallRng::seed_from_u64(1);
        let mut random = |count| (0..count).map(|_| rng.random::<f32>() - 0.5).collect();
        let (values, input, weights): (_, Vec<f32>, Vec<f32>) =
            (random(150), random(50), random(3));
        let matrix = Matrix {
            values,
            columns: 50,
        };
        for (row, product) in matrix.rows().zip(Packed::bytes(&matrix).times(&input)) {
            assert!((dot(row, &input) - product).abs() < 0.01);
        }
        let sums = Packed::halves(&matrix).weighted_sum(&weights);
        for (column, sum) in sums.into_iter().enumerate() {
            let values: Vec<f32> = matrix.rows().map(|row| row[column]).collect();
            assert!((dot(&values, &weights) - sum).abs() < 1e-4);
        }
    }
}

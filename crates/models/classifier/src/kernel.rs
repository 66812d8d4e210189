//! Kernel ridge regression: each example votes, the more the nearer it is.
//!
//! A text far from every example scores low for every label, which is how out-of-scope messages
//! are found without examples of them.

use encoder::make_unit;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rten_simd::SimdUnaryOp;
use rten_vecmath::Exp;
use serde::{Deserialize, Serialize};

use crate::matrix::{Cholesky, Matrix};
use crate::packed::Packed;
use crate::projection::{Projection, centred};
use crate::vectors::Layers;

const SHARPNESS: f32 = 1.5;
const RIDGE: f32 = 0.1;
/// This many examples are solved exactly at once. The full kernel matrix is never held.
const BLOCK: usize = 1536;
const SWEEPS: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Kernel {
    mean: Vec<f32>,
    axes: Packed<i8>,
    points: Packed<i8>,
    /// Each example's vote for each column.
    votes: Packed<i16>,
}

impl Kernel {
    /// `points` are the examples under `principal`, and `targets` their right columns.
    pub fn train(
        principal: &Projection,
        points: &Matrix,
        targets: &[&[usize]],
        columns: usize,
    ) -> Self {
        let labels: Vec<usize> = targets.iter().map(|targets| targets[0]).collect();
        let (projection, points) = principal.whitened(points, &labels);
        let mut votes = Matrix::zeros(targets.len(), columns);
        let mut order: Vec<usize> = (0..targets.len()).collect();
        let (blocks, mut rng) = (order.len().div_ceil(BLOCK), SmallRng::seed_from_u64(0));
        for _ in 0..if blocks == 1 { 1 } else { SWEEPS } {
            order.shuffle(&mut rng);
            for block in order.chunks(order.len().div_ceil(blocks)) {
                solve_block(&points, targets, block, &mut votes);
            }
        }
        Self {
            mean: projection.mean,
            axes: Packed::bytes(&projection.axes),
            points: Packed::bytes(&points),
            votes: Packed::halves(&votes),
        }
    }

    /// Near 1 for the right column of each head, and near 0 for the others.
    pub fn scores(&self, layers: &Layers) -> Vec<f32> {
        let mut point = self.axes.times(&centred(layers, &self.mean));
        make_unit(&mut point);
        let mut nearness = self.points.times(&point);
        cosines_to_kernel(&mut nearness);
        self.votes.weighted_sum(&nearness)
    }
}

/// Gives the examples in `block` their best votes, with all other votes as they are.
fn solve_block(points: &Matrix, targets: &[&[usize]], block: &[usize], votes: &mut Matrix) {
    let kernel = |a: &Matrix, b: &Matrix| {
        let mut product = Matrix::product(a.view(), b.transposed());
        cosines_to_kernel(&mut product.values);
        product
    };
    block
        .iter()
        .for_each(|&index| votes.row_mut(index).fill(0.0));
    let from_others = block.chunks(512).map(|chunk| {
        Matrix::product(kernel(&points.select(chunk), points).view(), votes.view()).values
    });
    let mut wanted = Matrix::from_rows(votes.columns, from_others);
    for (row, &index) in wanted.rows_mut().zip(block) {
        row.iter_mut().for_each(|value| *value = -*value);
        targets[index].iter().for_each(|&column| row[column] += 1.0);
    }
    let own = points.select(block);
    let mut system = kernel(&own, &own);
    system.add_to_diagonal(RIDGE);
    Cholesky::of(system).solve(&mut wanted);
    for (row, &index) in wanted.rows().zip(block) {
        votes.row_mut(index).copy_from_slice(row);
    }
}

fn cosines_to_kernel(values: &mut [f32]) {
    values
        .iter_mut()
        .for_each(|cosine| *cosine = SHARPNESS * (*cosine - 1.0));
    Exp {}.map_mut(values);
}

//! The little linear algebra that training needs.

use std::ops::Range;

use encoder::{dot, make_unit, wide};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_tensor::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Matrix {
    pub values: Vec<f32>,
    pub columns: usize,
}

type View<'a> = NdTensorView<'a, f32, 2>;

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self {
            values: vec![0.0; rows * columns],
            columns,
        }
    }

    pub fn from_rows(columns: usize, rows: impl Iterator<Item = impl AsRef<[f32]>>) -> Self {
        let mut values = Vec::with_capacity(rows.size_hint().0 * columns);
        rows.for_each(|row| values.extend_from_slice(row.as_ref()));
        Self { values, columns }
    }

    pub fn product(a: View, b: View) -> Self {
        let mut product = Self::zeros(a.size(0), b.size(1));
        let (a, b) = (GemmInputA::Unpacked(a), GemmInputB::Unpacked(b));
        GemmExecutor::<f32>::new()
            .gemm(&mut product.values, a, b, GemmOptions::default())
            .expect("the inner sizes agree");
        product
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.columns.max(1)
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[self.span(index)]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        let span = self.span(index);
        &mut self.values[span]
    }

    #[inline(always)]
    fn span(&self, index: usize) -> Range<usize> {
        index * self.columns..(index + 1) * self.columns
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.columns.max(1))
    }

    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.columns.max(1))
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self::from_rows(self.columns, rows.iter().map(|&index| self.row(index)))
    }

    pub fn view(&self) -> View<'_> {
        View::from_data([self.height(), self.columns], &self.values[..])
    }

    pub fn transposed(&self) -> View<'_> {
        View::from_slice_with_strides(
            [self.columns, self.height()],
            &self.values,
            [1, self.columns],
        )
        .expect("the strides fit the values")
    }

    pub fn add_to_diagonal(&mut self, amount: f32) {
        self.values
            .iter_mut()
            .step_by(self.columns + 1)
            .for_each(|value| *value += amount);
    }

    /// Gram-Schmidt on the rows.
    pub fn orthonormalize(&mut self) {
        wide(
            #[inline(always)]
            || {
                for index in 0..self.height() {
                    let (done, rest) = self.values.split_at_mut(index * self.columns);
                    let row = &mut rest[..self.columns];
                    for earlier in done.chunks_exact(self.columns) {
                        add_scaled(row, earlier, -dot(row, earlier));
                    }
                    make_unit(row);
                }
            },
        );
    }
}

/// The lower-triangular `L` of a positive-definite matrix `L Lᵀ`.
pub struct Cholesky(Matrix);

impl Cholesky {
    pub fn of(mut matrix: Matrix) -> Self {
        wide(
            #[inline(always)]
            || {
                for i in 0..matrix.height() {
                    for j in 0..=i {
                        let rest = matrix.row(i)[j] - dot(&matrix.row(i)[..j], &matrix.row(j)[..j]);
                        let value = if i == j {
                            rest.max(1e-9).sqrt()
                        } else {
                            rest / matrix.row(j)[j]
                        };
                        matrix.row_mut(i)[j] = value;
                    }
                }
            },
        );
        Self(matrix)
    }

    /// Replaces `rows` with `L⁻¹ rows`.
    pub fn solve_lower(&self, rows: &mut Matrix) {
        wide(
            #[inline(always)]
            || {
                for (i, factors) in self.0.rows().enumerate() {
                    let (done, rest) = rows.values.split_at_mut(i * rows.columns);
                    let row = &mut rest[..rows.columns];
                    for (earlier, factor) in done.chunks_exact(rows.columns).zip(factors) {
                        add_scaled(row, earlier, -factor);
                    }
                    row.iter_mut().for_each(|value| *value /= factors[i]);
                }
            },
        );
    }

    /// Replaces `rows` with `(L Lᵀ)⁻¹ rows`.
    pub fn solve(&self, rows: &mut Matrix) {
        self.solve_lower(rows);
        wide(
            #[inline(always)]
            || {
                for (i, factors) in self.0.rows().enumerate().rev() {
                    let (pending, rest) = rows.values.split_at_mut(i * rows.columns);
                    let row = &mut rest[..rows.columns];
                    row.iter_mut().for_each(|value| *value /= factors[i]);
                    for (earlier, factor) in pending.chunks_exact_mut(rows.columns).zip(factors) {
                        add_scaled(earlier, row, -factor);
                    }
                }
            },
        );
    }
}

#[inline(always)]
pub fn add_scaled(target: &mut [f32], source: &[f32], scale: f32) {
    target
        .iter_mut()
        .zip(source)
        .for_each(|(target, source)| *target += source * scale);
}

pub fn softmax(scores: &mut [f32]) {
    rten_vecmath::Softmax::new_mut(scores).dispatch();
}

/// The index of the highest score.
pub fn best(scores: &[f32]) -> usize {
    (0..scores.len())
        .max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn solving_undoes_multiplying() {
        let mut rng = SmallRng::seed_from_u64(1);
        for size in [1, 2, 17, 50] {
            let mut random = |columns| Matrix {
                values: (0..size * columns).map(|_| rng.random()).collect(),
                columns,
            };
            let (root, expected) = (random(5), random(3));
            let mut system = Matrix::product(root.view(), root.transposed());
            system.add_to_diagonal(0.5);
            let mut found = Matrix::product(system.view(), expected.view());
            Cholesky::of(system).solve(&mut found);
            assert!(
                found
                    .values
                    .iter()
                    .zip(expected.values)
                    .all(|(a, b)| (a - b).abs() < 1e-3)
            );
        }
    }
}

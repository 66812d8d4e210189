//! From the encoder's layers to a short vector in which examples of one label lie close together.

use encoder::{dot, make_unit};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::matrix::{Cholesky, Matrix, add_scaled};
use crate::vectors::Layers;

const DIMENSIONS: usize = 384;
/// Enough examples to find the main directions.
const SAMPLE: usize = 4096;
const POWER_ITERATIONS: usize = 2;
/// How far whitening is held back, in units of the mean variance within a label.
const SHRINKAGE: f32 = 2.0;

pub struct Projection {
    pub mean: Vec<f32>,
    /// A row for each output dimension.
    pub axes: Matrix,
}

impl Projection {
    /// The principal components, found by subspace iteration. They do not depend on labels.
    pub fn principal(examples: &[Layers]) -> Self {
        let sample = &examples[..examples.len().min(SAMPLE)];
        let width = sample[0].unpack().len();
        let mut mean = vec![0.0; width];
        for layers in sample {
            add_scaled(&mut mean, &layers.unpack(), (sample.len() as f32).recip());
        }
        let mut rng = SmallRng::seed_from_u64(0);
        let random = (0..DIMENSIONS.min(width) * width).map(|_| rng.random::<f32>() - 0.5);
        let mut projection = Self {
            mean,
            axes: Matrix {
                values: random.collect(),
                columns: width,
            },
        };
        let sample = projection.centre_all(sample);
        for _ in 0..POWER_ITERATIONS {
            let along = Matrix::product(projection.axes.view(), sample.transposed());
            let mut axes = Matrix::product(along.view(), sample.view());
            // This keeps the axes independent when there are fewer examples than axes.
            add_scaled(&mut axes.values, &projection.axes.values, 0.01);
            axes.orthonormalize();
            projection.axes = axes;
        }
        projection
    }

    /// Shrinks the directions in which examples of one label differ. `points` are the examples
    /// under this projection, and come back as unit vectors under the returned one.
    pub fn whitened(&self, points: &Matrix, labels: &[usize]) -> (Self, Matrix) {
        let mut counts = vec![0.0; labels.iter().max().map_or(0, |last| last + 1)];
        labels.iter().for_each(|&label| counts[label] += 1.0);
        let mut centres = Matrix::zeros(counts.len(), points.columns);
        for (point, &label) in points.rows().zip(labels) {
            add_scaled(centres.row_mut(label), point, 1.0 / counts[label]);
        }
        let mut spread = points.clone();
        for (point, &label) in spread.rows_mut().zip(labels) {
            add_scaled(point, centres.row(label), -1.0);
        }
        let mut scatter = Matrix::product(spread.transposed(), spread.view());
        let variance = dot(&spread.values, &spread.values) / points.columns as f32;
        scatter.add_to_diagonal(SHRINKAGE * variance + 1e-3);

        let mut whitener = Matrix::zeros(points.columns, points.columns);
        whitener.add_to_diagonal(1.0);
        Cholesky::of(scatter).solve_lower(&mut whitener);
        let mut points = Matrix::product(points.view(), whitener.transposed());
        points.rows_mut().for_each(make_unit);
        let axes = Matrix::product(whitener.view(), self.axes.view());
        (
            Self {
                mean: self.mean.clone(),
                axes,
            },
            points,
        )
    }

    pub fn apply_all(&self, examples: &[Layers]) -> Matrix {
        let project =
            |chunk| Matrix::product(self.centre_all(chunk).view(), self.axes.transposed());
        Matrix::from_rows(
            self.axes.height(),
            examples.chunks(1024).map(|chunk| project(chunk).values),
        )
    }

    fn centre_all(&self, examples: &[Layers]) -> Matrix {
        Matrix::from_rows(
            self.mean.len(),
            examples.iter().map(|layers| centred(layers, &self.mean)),
        )
    }
}

/// Without what all texts share, each layer gets the same say.
pub fn centred(layers: &Layers, mean: &[f32]) -> Vec<f32> {
    let mut values = layers.unpack();
    add_scaled(&mut values, mean, -1.0);
    values
        .chunks_exact_mut(mean.len() / Layers::COUNT)
        .for_each(make_unit);
    values
}

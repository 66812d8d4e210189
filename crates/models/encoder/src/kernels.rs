//! The transformer's arithmetic. Every matrix has a row for each token.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Exp, Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::wide;

const SHAPES_CHECKED: &str = "shapes are checked when the model loads";
/// The matrix kernels pack this many columns at a time, and a narrower panel slowly.
const PANEL: usize = 32;

/// The matrix kernels for this CPU, and buffers that are reused between calls.
#[derive(Default)]
pub struct Kernels {
    float: GemmExecutor<f32>,
    integer: GemmExecutor<u8, i8, i32>,
    quantized: Vec<u8>,
    zero_points: Vec<u8>,
    scales: Vec<f32>,
    sums: Vec<i32>,
    queries: Vec<f32>,
    scores: Vec<f32>,
    head: Vec<f32>,
}

/// A dense layer with int8 weights and a scale for each output.
pub struct Linear {
    weights: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Kernels {
    /// `weights` has a row for each output.
    pub fn linear(&self, weights: &[f32], bias: Vec<f32>) -> Linear {
        let inputs = weights.len() / bias.len();
        // Without VNNI, sums of pairs overflow 16 bits unless the weights give up a bit.
        let top = if self.integer.may_saturate() {
            63.0
        } else {
            127.0
        };
        let (mut rounded, mut scales) = (Vec::with_capacity(weights.len()), Vec::new());
        for row in weights.chunks_exact(inputs) {
            let (low, high) = range(row);
            let scale = high.max(-low).max(1e-12) / top;
            rounded.extend(
                row.iter()
                    .map(|value| (value / scale + 0.5f32.copysign(*value)) as i8),
            );
            scales.push(scale);
        }
        let matrix = NdTensorView::from_data([bias.len(), inputs], &rounded[..]);
        Linear {
            weights: self.integer.prepack_b(matrix.transposed()),
            scales,
            bias,
            inputs,
        }
    }

    /// Each row is quantised by itself, so a text's result does not depend on its batch.
    pub fn apply(&mut self, layer: &Linear, input: &[f32], output: &mut Vec<f32>) {
        self.zero_points.clear();
        self.scales.clear();
        let quantized = prefix(&mut self.quantized, input.len());
        let targets = quantized.chunks_exact_mut(layer.inputs);
        for (row, target) in input.chunks_exact(layer.inputs).zip(targets) {
            let (scale, zero_point) = Quantize { row, target }.dispatch();
            self.zero_points.push(zero_point);
            self.scales.push(scale);
        }
        let rows = self.scales.len();
        let sums = prefix(&mut self.sums, rows * layer.bias.len());
        let input = NdTensorView::from_data([rows, layer.inputs], &*quantized);
        let a_quant = Some(QuantParams {
            zero_point: &self.zero_points,
        });
        let options = GemmOptions {
            a_quant,
            ..Default::default()
        };
        self.integer
            .gemm(
                sums,
                GemmInputA::Unpacked(input),
                GemmInputB::Packed(&layer.weights),
                options,
            )
            .expect(SHAPES_CHECKED);
        output.resize(sums.len(), 0.0);
        Rescale {
            sums,
            row_scales: &self.scales,
            layer,
            output,
        }
        .dispatch();
    }

    /// Self-attention within one text. Each row of `qkv` is a query, a key and a value.
    ///
    /// Scores have a row for each key and a column for each query, padded to whole vectors, so that nothing is summed
    /// along a row. That would cost a short text more than its products do.
    pub fn attend(&mut self, qkv: &[f32], width: usize, heads: usize, output: &mut [f32]) {
        let (tokens, size) = (output.len() / width, width / heads);
        let columns = tokens.next_multiple_of(PANEL);
        let part = |offset: usize| {
            NdTensorView::from_slice_with_strides([tokens, size], &qkv[offset..], [3 * width, 1])
                .expect(SHAPES_CHECKED)
        };
        let multiply =
            |output: &mut [f32], a: NdTensorView<f32, 2>, b: NdTensorView<f32, 2>, alpha| {
                let options = GemmOptions {
                    alpha,
                    ..Default::default()
                };
                self.float
                    .gemm(
                        output,
                        GemmInputA::Unpacked(a),
                        GemmInputB::Unpacked(b),
                        options,
                    )
                    .expect(SHAPES_CHECKED);
            };
        let queries = prefix(&mut self.queries, size * columns);
        queries.fill(0.0);
        let scores = prefix(&mut self.scores, tokens * columns);
        let head = prefix(&mut self.head, tokens * size);
        for offset in (0..width).step_by(size) {
            for (token, row) in qkv.chunks_exact(3 * width).enumerate() {
                let column = queries[token..].iter_mut().step_by(columns);
                column
                    .zip(&row[offset..])
                    .for_each(|(to, from)| *to = *from);
            }
            let asking = NdTensorView::from_data([size, columns], &*queries);
            let scale = (size as f32).sqrt().recip();
            multiply(scores, part(width + offset), asking, scale);
            softmax_columns(scores, columns);
            let shares =
                NdTensorView::from_slice_with_strides([tokens, tokens], &*scores, [1, columns]);
            let shares = shares.expect(SHAPES_CHECKED);
            multiply(head, shares, part(2 * width + offset), 1.0);
            for (row, values) in output.chunks_exact_mut(width).zip(head.chunks_exact(size)) {
                row[offset..offset + size].copy_from_slice(values);
            }
        }
    }
}

fn softmax_columns(scores: &mut [f32], columns: usize) {
    let higher = |a: f32, b: f32| if b > a { b } else { a };
    reduce_and_apply(scores, columns, f32::MIN, higher, |score, most| {
        score - most
    });
    Exp {}.map_mut(scores);
    reduce_and_apply(scores, columns, 0.0, |a, b| a + b, |share, sum| share / sum);
}

/// Reduces each column to one number, then applies that to the column's values.
fn reduce_and_apply(
    matrix: &mut [f32],
    columns: usize,
    start: f32,
    reduce: impl Fn(f32, f32) -> f32,
    apply: impl Fn(f32, f32) -> f32,
) {
    let (panels, step) = (matrix.as_chunks_mut::<PANEL>().0, columns / PANEL);
    wide(
        #[inline(always)]
        || {
            for first in 0..step {
                let mut reduced = [start; PANEL];
                for panel in panels[first..].iter().step_by(step) {
                    reduced = std::array::from_fn(|lane| reduce(reduced[lane], panel[lane]));
                }
                for panel in panels[first..].iter_mut().step_by(step) {
                    *panel = std::array::from_fn(|lane| apply(panel[lane], reduced[lane]));
                }
            }
        },
    );
}

fn prefix<T: Copy + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    buffer.resize(length.max(buffer.len()), T::default());
    &mut buffer[..length]
}

/// The lowest and highest of `values` and zero. Independent lanes let the compiler vectorise it.
#[inline(always)]
fn range(values: &[f32]) -> (f32, f32) {
    let (mut lows, mut highs) = ([0.0; 16], [0.0; 16]);
    let lower = |a: f32, b: f32| if b < a { b } else { a };
    let higher = |a: f32, b: f32| if b > a { b } else { a };
    let (chunks, rest) = values.as_chunks::<16>();
    for chunk in chunks {
        for lane in 0..16 {
            lows[lane] = lower(lows[lane], chunk[lane]);
            highs[lane] = higher(highs[lane], chunk[lane]);
        }
    }
    let all = |lanes: [f32; 16]| lanes.into_iter().chain(rest.iter().copied());
    (all(lows).fold(0.0, lower), all(highs).fold(0.0, higher))
}

/// Turns a row into bytes. As a `SimdOp` its loop is compiled for the CPU's widest registers.
struct Quantize<'a> {
    row: &'a [f32],
    target: &'a mut [u8],
}

impl SimdOp for Quantize<'_> {
    /// The scale and the zero point.
    type Output = (f32, u8);

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> (f32, u8) {
        /// Adding this rounds a float and leaves the integer in its low bits.
        const ROUND: f32 = (3 << 22) as f32;
        let (low, high) = range(self.row);
        // One level is spare, because the zero point is rounded up.
        let levels_per_unit = 254.0 / (high - low).max(1e-12);
        let zero_point = (-low * levels_per_unit).ceil();
        for (target, value) in self.target.iter_mut().zip(self.row) {
            *target = (value * levels_per_unit + (ROUND + zero_point)).to_bits() as u8;
        }
        (levels_per_unit.recip(), zero_point as u8)
    }
}

/// Turns integer sums back into floats.
struct Rescale<'a> {
    sums: &'a [i32],
    row_scales: &'a [f32],
    layer: &'a Linear,
    output: &'a mut [f32],
}

impl SimdOp for Rescale<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let Linear { scales, bias, .. } = self.layer;
        let rows = self
            .output
            .chunks_exact_mut(bias.len())
            .zip(self.sums.chunks_exact(bias.len()));
        for ((output, sums), row_scale) in rows.zip(self.row_scales) {
            for (((output, sum), scale), bias) in output.iter_mut().zip(sums).zip(scales).zip(bias)
            {
                *output = *sum as f32 * row_scale * scale + bias;
            }
        }
    }
}

pub struct LayerNorm {
    pub scale: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

impl LayerNorm {
    /// Adds `other` to `rows`, then normalises each row.
    pub fn add_and_apply(&self, rows: &mut [f32], other: &[f32]) {
        let width = self.scale.len();
        for (row, other) in rows.chunks_exact_mut(width).zip(other.chunks_exact(width)) {
            row.iter_mut()
                .zip(other)
                .for_each(|(value, other)| *value += other);
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

//! The forward pass. A batch is its texts' tokens end to end, so nothing is padded.

use std::ops::Range;
use std::sync::Arc;

use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;

use crate::kernels::{Kernels, LayerNorm, Linear};
use crate::model::mean_row;
use crate::weights::Weights;
use crate::{Encoding, LoadError, Model, make_unit};

pub struct Bert {
    pub model: Arc<Model>,
    kernels: Kernels,
    /// Position vectors, with the one token type's vector added.
    positions: Vec<f32>,
    input_norm: LayerNorm,
    layers: Vec<Layer>,
    buffers: [Vec<f32>; 4],
}

struct Layer {
    qkv: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    expand: Linear,
    contract: Linear,
    output_norm: LayerNorm,
}

impl Bert {
    /// Any tensor of `tuned` takes the place of the model's own.
    pub fn load(model: Arc<Model>, tuned: Option<&Weights>) -> Result<Self, LoadError> {
        let (config, kernels) = (&model.config, Kernels::default());
        let read = |name: &str, shape: &[usize]| {
            let tuned = tuned.filter(|tuned| tuned.has(name));
            tuned.unwrap_or(&model.weights).read(name, shape)
        };
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let norm = |name: &str| {
            Ok::<_, LoadError>(LayerNorm {
                scale: read(&format!("{name}.LayerNorm.weight"), &[width])?,
                bias: read(&format!("{name}.LayerNorm.bias"), &[width])?,
                epsilon: config.layer_norm_eps,
            })
        };
        let layer = |index: usize| {
            let path = format!("encoder.layer.{index}");
            let linear = |names: &[&str], outputs, inputs| {
                let (mut matrix, mut bias) = (Vec::new(), Vec::new());
                for name in names {
                    matrix.extend(read(&format!("{path}.{name}.weight"), &[outputs, inputs])?);
                    bias.extend(read(&format!("{path}.{name}.bias"), &[outputs])?);
                }
                Ok::<_, LoadError>(kernels.linear(&matrix, bias))
            };
            let qkv = [
                "attention.self.query",
                "attention.self.key",
                "attention.self.value",
            ];
            Ok(Layer {
                qkv: linear(&qkv, width, width)?,
                attention_output: linear(&["attention.output.dense"], width, width)?,
                attention_norm: norm(&format!("{path}.attention.output"))?,
                expand: linear(&["intermediate.dense"], wide, width)?,
                contract: linear(&["output.dense"], width, wide)?,
                output_norm: norm(&format!("{path}.output"))?,
            })
        };
        let layers = (0..config.num_hidden_layers)
            .map(layer)
            .collect::<Result<_, LoadError>>()?;
        let input_norm = norm("embeddings")?;

        let table = |name, rows| read(&format!("embeddings.{name}.weight"), &[rows, width]);
        let types = table("token_type_embeddings", config.type_vocab_size)?;
        let mut positions = table("position_embeddings", config.max_position_embeddings)?
            .split_off(config.first_position() * width);
        for row in positions.chunks_exact_mut(width) {
            row.iter_mut()
                .zip(&types)
                .for_each(|(value, added)| *value += added);
        }
        Ok(Self {
            model,
            kernels,
            positions,
            input_norm,
            layers,
            buffers: Default::default(),
        })
    }

    /// Each text's token states, at its span. `after` sees them, and may change them, after each layer.
    pub fn run(
        &mut self,
        texts: &[&[u32]],
        mut after: impl FnMut(usize, &mut [f32], &[Range<usize>]),
    ) -> (Vec<f32>, Vec<Range<usize>>) {
        let (width, heads) = (
            self.model.dimensions(),
            self.model.config.num_attention_heads,
        );
        let (mut state, mut spans) = (Vec::new(), Vec::with_capacity(texts.len()));
        for ids in texts {
            let start = state.len();
            state.extend(self.model.word_vectors(ids));
            self.input_norm
                .add_and_apply(&mut state[start..], &self.positions);
            spans.push(start..state.len());
        }

        let (kernels, [qkv, context, attended, expanded]) = (&mut self.kernels, &mut self.buffers);
        context.resize(state.len(), 0.0);
        for (index, layer) in self.layers.iter().enumerate() {
            kernels.apply(&layer.qkv, &state, qkv);
            for span in &spans {
                let rows = &qkv[3 * span.start..3 * span.end];
                kernels.attend(rows, width, heads, &mut context[span.clone()]);
            }
            kernels.apply(&layer.attention_output, context, attended);
            layer.attention_norm.add_and_apply(attended, &state);
            kernels.apply(&layer.expand, attended, expanded);
            Gelu {}.map_mut(expanded);
            kernels.apply(&layer.contract, expanded, &mut state);
            layer.output_norm.add_and_apply(&mut state, attended);
            after(index, &mut state, &spans);
        }
        (state, spans)
    }

    pub fn encode(&mut self, texts: &[&[u32]]) -> Vec<Encoding> {
        let (width, mut means) = (self.model.dimensions(), vec![Vec::new(); texts.len()]);
        let (state, spans) = self.run(texts, |_, state, spans| {
            for (means, span) in means.iter_mut().zip(spans) {
                means.extend(mean_row(&state[span.clone()], width));
            }
        });
        let finish = |(layers, span): (Vec<f32>, Range<usize>)| {
            let mut vector = if self.model.pools_first_token {
                state[span][..width].to_vec()
            } else {
                layers[layers.len() - width..].to_vec()
            };
            make_unit(&mut vector);
            Encoding { vector, layers }
        };
        means.into_iter().zip(spans).map(finish).collect()
    }
}

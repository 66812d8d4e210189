//! What is known of a model without running it: its shape, its tokenizer and its word vectors.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::tokenizer::Tokenizer;
use crate::weights::{Tensor, Weights};
use crate::{LoadError, Settings, make_unit};

pub const CONFIG: &str = "config.json";
pub const POOLING: &str = "1_Pooling/config.json";
pub const PROMPTS: &str = "config_sentence_transformers.json";
pub const SEQUENCE: &str = "sentence_bert_config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";

/// Longer texts are cut here, or at the model's own limit if that is lower.
const MAX_TOKENS: usize = 512;

/// Some models are trained with one prefix for questions and another for what answers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Query,
    Passage,
}

/// All that one pass over a text yields. Matrices are row after row of [`Model::dimensions`].
#[derive(Clone, Debug, PartialEq)]
pub struct Encoding {
    /// The sentence vector, of unit length.
    pub vector: Vec<f32>,
    /// The mean over tokens after each layer, first layer first.
    pub layers: Vec<f32>,
}

#[derive(Deserialize)]
pub(crate) struct Config {
    model_type: String,
    hidden_act: String,
    vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub layer_norm_eps: f32,
}

impl Config {
    /// RoBERTa's positions start after its padding index.
    pub fn first_position(&self) -> usize {
        if self.model_type == "xlm-roberta" {
            2
        } else {
            0
        }
    }

    fn check(&self) -> Result<(), LoadError> {
        let fault = if !["bert", "xlm-roberta"].contains(&self.model_type.as_str()) {
            format!("its type is {}, not bert or xlm-roberta", self.model_type)
        } else if self.hidden_act != "gelu" {
            format!("its activation is {}, not gelu", self.hidden_act)
        } else if [
            self.hidden_size,
            self.num_hidden_layers,
            self.type_vocab_size,
        ]
        .contains(&0)
            || !self.hidden_size.is_multiple_of(self.num_attention_heads)
            || self.max_position_embeddings < 8
        {
            format!("the sizes in {CONFIG} do not fit together")
        } else {
            return Ok(());
        };
        Err(LoadError::Unsupported(fault))
    }
}

/// The fields read from the three optional Sentence Transformers files.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    pooling_mode_cls_token: bool,
    max_seq_length: Option<usize>,
    prompts: HashMap<String, String>,
}

pub struct Model {
    id: String,
    pub(crate) tokenizer: Tokenizer,
    word_vectors: Tensor,
    max_tokens: usize,
    query_prefix: String,
    passage_prefix: String,
    pub(crate) pools_first_token: bool,
    pub(crate) config: Config,
    pub(crate) weights: Weights,
}

impl Model {
    pub(crate) fn open(folder: &Path, settings: &Settings) -> Result<Self, LoadError> {
        let usage = |file| {
            let path = folder.join(file);
            if path.exists() {
                read_json(&path)
            } else {
                Ok(Usage::default())
            }
        };
        let config: Config = read_json(&folder.join(CONFIG))?;
        config.check()?;
        let tokenizer = Tokenizer::new(read_json(&folder.join(TOKENIZER))?)?;
        if tokenizer.highest_id() as usize >= config.vocab_size {
            return Err(LoadError::Unsupported(
                "its tokenizer has more words than it".into(),
            ));
        }
        let weights = Weights::open(&folder.join(WEIGHTS))?;
        let shape = [config.vocab_size, config.hidden_size];
        let positions = config.max_position_embeddings - config.first_position();
        let max_tokens = usage(SEQUENCE)?.max_seq_length.unwrap_or(MAX_TOKENS);
        let prompts = usage(PROMPTS)?.prompts;
        let prefix = |chosen: &Option<String>, names: &[&str]| {
            let stated = names.iter().find_map(|name| prompts.get(*name));
            chosen.as_ref().or(stated).cloned().unwrap_or_default()
        };
        let mut model = Self {
            id: String::new(),
            word_vectors: weights.find("embeddings.word_embeddings.weight", &shape)?,
            max_tokens: max_tokens.clamp(2, positions.min(MAX_TOKENS)),
            query_prefix: prefix(&settings.encoder_query_prefix, &["query"]),
            passage_prefix: prefix(&settings.encoder_passage_prefix, &["passage", "document"]),
            pools_first_token: usage(POOLING)?.pooling_mode_cls_token,
            tokenizer,
            config,
            weights,
        };
        model.id = model.fingerprint()?;
        Ok(model)
    }

    /// Any training changes the last matrix, so it stands for all the weights.
    fn fingerprint(&self) -> Result<String, LoadError> {
        let config = &self.config;
        let name = format!(
            "encoder.layer.{}.output.dense.weight",
            config.num_hidden_layers - 1
        );
        let matrix = self
            .weights
            .read(&name, &[config.hidden_size, config.intermediate_size])?;
        let bytes: Vec<u8> = matrix
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect();
        let Self {
            max_tokens,
            query_prefix,
            passage_prefix,
            pools_first_token,
            ..
        } = self;
        let usage = format!("{max_tokens}\0{query_prefix}\0{passage_prefix}\0{pools_first_token}");
        Ok(hex::encode(
            &Sha256::new()
                .chain_update(bytes)
                .chain_update(usage)
                .finalize()[..8],
        ))
    }

    /// Store this beside vectors: those of different ids cannot be compared.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn dimensions(&self) -> usize {
        self.config.hidden_size
    }

    /// The ids that the model reads for `text`, with the prefix and the start and end tokens.
    pub fn tokenize(&self, text: &str, role: Role) -> Vec<u32> {
        let prefix = match role {
            Role::Query => &self.query_prefix,
            Role::Passage => &self.passage_prefix,
        };
        self.tokenizer
            .encode(&[prefix, text].concat(), self.max_tokens)
    }

    /// The unit mean of the text's word vectors. It ignores order and context and takes
    /// microseconds. It is comparable with other static vectors only.
    pub fn static_vector(&self, text: &str) -> Vec<f32> {
        let ids = self.tokenizer.encode(text, MAX_TOKENS);
        let mut vector = mean_row(
            &self.word_vectors(&ids[1..ids.len() - 1]),
            self.dimensions(),
        );
        make_unit(&mut vector);
        vector
    }

    /// The rows of the embedding table for ids from [`Self::tokenize`].
    pub fn word_vectors(&self, ids: &[u32]) -> Vec<f32> {
        let width = self.dimensions();
        let mut rows = Vec::with_capacity(ids.len() * width);
        for start in ids.iter().map(|&id| id as usize * width) {
            self.weights
                .append(&self.word_vectors, start..start + width, &mut rows);
        }
        rows
    }
}

pub fn mean_row(rows: &[f32], width: usize) -> Vec<f32> {
    let (mut mean, share) = (vec![0.0; width], width as f32 / rows.len() as f32);
    for row in rows.chunks_exact(width) {
        mean.iter_mut()
            .zip(row)
            .for_each(|(mean, value)| *mean += value * share);
    }
    mean
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, LoadError> {
    let text = std::fs::read_to_string(path).map_err(LoadError::file(path))?;
    serde_json::from_str(&text).map_err(LoadError::file(path))
}

//! What the classifier keeps of an encoding, and the examples' encodings on disk.

use encoder::{Encoder, Encoding, Model, Role, make_unit};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::corpus::Corpus;
use crate::{Cache, Error};

/// The layers read, in twelfths of the model's depth. Middle layers keep what the last one has
/// learned to ignore, such as whether a sentence asks, orders or denies.
const LAYERS: [usize; 5] = [3, 7, 9, 11, 12];
const ONE: f32 = i16::MAX as f32;

/// The mean token of several layers, each of unit length, end to end.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layers(Vec<i16>);

impl Layers {
    pub const COUNT: usize = LAYERS.len();

    pub fn of(encoding: &Encoding) -> Self {
        let width = encoding.vector.len();
        let depth = encoding.layers.len() / width;
        let mut packed = Vec::with_capacity(width * Self::COUNT);
        for twelfths in LAYERS {
            let start = ((twelfths * depth).div_ceil(12) - 1) * width;
            let mut layer = encoding.layers[start..start + width].to_vec();
            make_unit(&mut layer);
            packed.extend(layer.iter().map(|value| (value * ONE) as i16));
        }
        Self(packed)
    }

    pub fn unpack(&self) -> Vec<f32> {
        self.0.iter().map(|&value| f32::from(value) / ONE).collect()
    }
}

/// The layers of every row. Only texts that no recent training has seen are encoded.
pub fn of_corpus(
    corpus: &Corpus,
    encoder: &Encoder,
    model: &Model,
    cache: &Cache,
) -> Result<Vec<Layers>, Error> {
    let kind = format!(
        "vectors-{}-{}",
        model.id(),
        LAYERS.map(|layer| layer.to_string()).join(".")
    );
    let mut found: HashMap<&str, Option<Layers>> = corpus
        .rows
        .iter()
        .map(|row| (row.text.as_str(), None))
        .collect();
    for saved in cache.recent::<Vec<(String, Layers)>>(&kind) {
        for (text, layers) in saved {
            found.get_mut(text.as_str()).map(|slot| slot.insert(layers));
        }
        if found.values().all(Option::is_some) {
            break;
        }
    }

    let missing: Vec<&str> = found
        .iter()
        .filter(|(_, layers)| layers.is_none())
        .map(|(&text, _)| text)
        .collect();
    if !missing.is_empty() {
        tracing::info!(count = missing.len(), "encoding examples");
        let encoding = encoder.encode_bulk(&missing, Role::Query, |it| Some(Layers::of(&it)));
        found.extend(missing.iter().copied().zip(pollster::block_on(encoding)?));
        let all = found
            .iter()
            .filter_map(|(text, layers)| Some((text, layers.as_ref()?)));
        cache.store(&kind, &corpus.digest(), &all.collect::<Vec<_>>());
    }
    Ok(corpus
        .rows
        .iter()
        .filter_map(|row| found[row.text.as_str()].clone())
        .collect())
}

//! Times the encoder beside candle's BERT, on the same model files and one thread each.

use std::{fs, hint::black_box, path::Path, time::Instant};

use anyhow::{Result, ensure};
use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config, DTYPE};
use encoder::{Encoder, Role, Settings, dot, make_unit};

const ROUNDS: usize = 11;
/// The calls that a side makes in a row. The quickest counts, so neither is timed on the other's caches.
const CALLS: usize = 3;
const LEAST_COSINE: f32 = 0.995;
const ENGLISH: &str = "where is the keyboard that i ordered on monday";
const CHINESE: &str = "我周一买的键盘现在到哪里了";

struct Candle(BertModel);

impl Candle {
    fn load(folder: &Path) -> Result<Self> {
        let config: Config = serde_json::from_slice(&fs::read(folder.join("config.json"))?)?;
        let weights = fs::read(folder.join("model.safetensors"))?;
        let weights = VarBuilder::from_buffered_safetensors(weights, DTYPE, &Device::Cpu)?;
        Ok(Self(BertModel::load(weights, &config)?))
    }

    /// The mean of each text's tokens. The texts are equally long, so none is padded.
    fn encode(&self, ids: Vec<&[u32]>) -> Result<Vec<Vec<f32>>> {
        let ids = Tensor::new(ids, &Device::Cpu)?;
        let tokens = self.0.forward(&ids, &ids.zeros_like()?, None)?;
        Ok(tokens.mean(1)?.to_vec2::<f32>()?)
    }
}

fn quickest_ms(encode: impl Fn() -> Result<Vec<Vec<f32>>>) -> Result<f64> {
    let mut quickest = f64::MAX;
    for _ in 0..CALLS {
        let started = Instant::now();
        black_box(encode()?);
        quickest = quickest.min(started.elapsed().as_secs_f64() * 1e3);
    }
    Ok(quickest)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Prints the table's row for `text`, `batch` at a time.
fn compare(encoder: &Encoder, candle: &Candle, name: &str, text: &str, batch: usize) -> Result<()> {
    let ids = encoder.model()?.tokenize(text, Role::Passage);
    let ours = || anyhow::Ok(encoder.passages_blocking(&vec![text; batch])?);
    let theirs = || candle.encode(vec![ids.as_slice(); batch]);

    let mut cosine = 1.0_f32;
    for (our, mut their) in ours()?.into_iter().zip(theirs()?) {
        make_unit(&mut their);
        let this = dot(&our, &their);
        ensure!(this >= LEAST_COSINE, "{name}: the cosine is only {this}");
        cosine = cosine.min(this);
    }

    let (mut our_times, mut their_times) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        our_times.push(quickest_ms(ours)?);
        their_times.push(quickest_ms(theirs)?);
    }
    let [our_ms, their_ms] = [our_times, their_times].map(|times| median(times) / batch as f64);
    let (tokens, ratio) = (ids.len(), their_ms / our_ms);
    println!(
        "| {name} | {tokens} | {batch} | {our_ms:.2} | {their_ms:.2} | {ratio:.1} | {cosine:.4} |"
    );
    Ok(())
}

fn main() -> Result<()> {
    ensure!(
        candle_core::utils::get_num_threads() == 1,
        "set RAYON_NUM_THREADS=1, which gives candle one thread"
    );
    let settings = Settings::default();
    let candle = Candle::load(&encoder::locate(&settings)?)?;
    let encoder = Encoder::start(settings);
    encoder.ready_blocking()?;

    println!("| Text | Tokens | Batch | Ours, ms a text | candle, ms a text | Ratio | Cosine |");
    println!("|---|---|---|---|---|---|---|");
    let passage = [ENGLISH; 20].join(" ");
    for (name, text, batch) in [
        ("A message in English", ENGLISH, 1),
        ("A message in Chinese", CHINESE, 1),
        ("Messages", ENGLISH, 32),
        ("A passage", passage.as_str(), 1),
        ("Passages", passage.as_str(), 4),
    ] {
        compare(&encoder, &candle, name, text, batch)?;
    }
    Ok(())
}

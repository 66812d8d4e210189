//! What the evaluations share: their files, the encoder and the printing of scores.

use std::path::Path;

use anyhow::{Context, ensure};
use encoder::Encoder;
use serde::de::DeserializeOwned;
use service::Settings;

pub async fn encoder(settings: &Settings) -> anyhow::Result<Encoder> {
    let encoder = Encoder::shared(&settings.encoder);
    if !settings.encoder.is_off() {
        encoder
            .ready()
            .await
            .context("set FLOORWALKER_ENCODER=off to score words alone")?;
    }
    Ok(encoder)
}

/// A CSV file with a header.
pub fn read_table<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Vec<T>> {
    let read = || {
        let file = csv::ReaderBuilder::new()
            .trim(csv::Trim::All)
            .from_path(path)?;
        let rows: Vec<T> = file.into_deserialize().collect::<Result<_, _>>()?;
        ensure!(!rows.is_empty(), "it has no rows under its header");
        Ok(rows)
    };
    read().with_context(|| format!("cannot read {} as CSV", path.display()))
}

pub fn read_lines<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Vec<T>> {
    let read = || {
        let text = std::fs::read_to_string(path)?;
        let rows =
            serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
        let rows: Vec<T> = rows.collect::<Result<_, _>>()?;
        ensure!(!rows.is_empty(), "it has no rows");
        Ok(rows)
    };
    read().with_context(|| format!("cannot read {} as JSON Lines", path.display()))
}

pub fn print(
    scores: &impl serde::Serialize,
    json: bool,
    shares: &[(&str, f64)],
) -> anyhow::Result<()> {
    if json {
        println!("{}", serde_json::to_string(scores)?);
    } else {
        shares
            .iter()
            .for_each(|(name, share)| println!("{name:<26} {:5.1}%", share * 100.0));
    }
    Ok(())
}

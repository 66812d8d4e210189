//! Adds products and passages to the demo shop, as variations of its own.

use std::{
    collections::BTreeSet,
    fmt::Write,
    fs,
    thread::available_parallelism,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde::Serialize;
use serde_json::{Value, json};

use crate::ours::Ours;

const PASSAGES_A_DOCUMENT: usize = 1000;
/// The checkout asks for it by name, so it has no variations.
const CHECKED_OUT: &str = "city-pack";
const POLL: Duration = Duration::from_millis(500);
const STALLED_AFTER: Duration = Duration::from_secs(120);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Goods {
    pub import_seconds: f64,
    pub load_documents_seconds: f64,
    /// From the end of loading until every vector is stored, with a worker for each core.
    pub encode_seconds: f64,
    /// The texts that have a vector each.
    #[serde(skip)]
    pub titles: BTreeSet<String>,
    #[serde(skip)]
    pub sentences: BTreeSet<String>,
}

/// Loads `count` products and as many passages through the command line.
pub async fn load(ours: &Ours, count: usize) -> Result<Goods> {
    let demo = include_str!("../../../demo/products.jsonl").lines();
    let mut demo: Vec<Value> = demo.map(serde_json::from_str).collect::<Result<_, _>>()?;
    demo.retain(|product| product["id"] != CHECKED_OUT);
    let (rng, folder) = (
        &mut StdRng::seed_from_u64(count as u64),
        tempfile::tempdir()?,
    );
    let vectors_before = vectors(ours).await?;

    // Numbered from `count`, so that a larger load repeats nothing of a smaller one.
    let (titles, lines): (BTreeSet<_>, String) = (count..2 * count)
        .map(|number| product(&demo, number, rng))
        .unzip();
    let catalogue = folder.path().join("products.jsonl");
    fs::write(&catalogue, lines)?;
    let started = Instant::now();
    let printed = ours.run(&["import", "products", "--json", &catalogue.to_string_lossy()])?;
    let import_seconds = started.elapsed().as_secs_f64();
    let imported: Value = serde_json::from_str(&printed)?;
    ensure!(
        imported["products"] == count,
        "not {count} products: {imported}"
    );

    let (documents, mut sentences) = (folder.path().join("documents"), BTreeSet::new());
    fs::create_dir(&documents)?;
    for (number, passages) in passages(&demo, count, rng)
        .chunks(PASSAGES_A_DOCUMENT)
        .enumerate()
    {
        let mut document = String::new();
        for (heading, sentence) in passages {
            writeln!(document, "## {heading}\n\n{sentence}\n")?;
            sentences.extend(retrieval::pieces(sentence));
        }
        fs::write(documents.join(format!("{count}-{number}.md")), document)?;
    }
    let started = Instant::now();
    ours.run(&["kb", "add", &documents.to_string_lossy()])?;
    let load_documents_seconds = started.elapsed().as_secs_f64();

    let wanted = vectors_before + titles.len() + sentences.len();
    Ok(Goods {
        import_seconds,
        load_documents_seconds,
        encode_seconds: encode(ours, wanted).await?.as_secs_f64(),
        titles,
        sentences,
    })
}

/// How long it takes until `wanted` vectors are stored.
async fn encode(ours: &Ours, wanted: usize) -> Result<Duration> {
    let (started, mut workers) = (Instant::now(), Vec::new());
    for _ in 1..available_parallelism()?.get() {
        workers.push(ours.replica("worker").await?);
    }
    let (mut stored, mut moved) = (0, started);
    loop {
        let now = vectors(ours).await?;
        if now >= wanted {
            return Ok(started.elapsed());
        }
        if now > stored {
            (stored, moved) = (now, Instant::now());
        }
        ensure!(
            moved.elapsed() < STALLED_AFTER,
            "encoding stopped at {stored} of {wanted} vectors"
        );
        tokio::time::sleep(POLL).await;
    }
}

async fn vectors(ours: &Ours) -> Result<usize> {
    let count = sqlx::query_scalar("select count(*) from vector");
    let count: i64 = count.fetch_one(&mut ours.database().await?).await?;
    Ok(count.try_into()?)
}

/// The title and the line of a demo product under a new model number and price, titled in one language.
fn product(demo: &[Value], number: usize, rng: &mut StdRng) -> (String, String) {
    let (model, id) = (&demo[number % demo.len()], format!("model-{number}"));
    let language = if rng.random() { "zh" } else { "en" };
    let title = model["title"][language].as_str().unwrap_or_default();
    let title = format!("{title} X{number}");
    let product = json!({
        "id": id, "title": {language: title},
        "brand": model["brand"], "category": model["category"], "tags": model["tags"],
        "attributes": model["attributes"], "sold": rng.random_range(0..5000),
        "variants": [{"id": id, "price": rng.random_range(50..3000) * 100, "stock": 10}],
    });
    (title, format!("{product}\n"))
}

/// Each is a product's title, and a sentence of words drawn from the demo's descriptions.
fn passages<'a>(demo: &'a [Value], count: usize, rng: &mut StdRng) -> Vec<(&'a str, String)> {
    let texts = demo
        .iter()
        .filter_map(|one| one["description"]["en"].as_str());
    let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphabetic()));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let titles = demo.iter().filter_map(|one| one["title"]["en"].as_str());
    let passage = |title| {
        let sentence: Vec<&str> = words.sample(rng, 10).copied().collect();
        (title, sentence.join(" ") + ".")
    };
    titles.cycle().take(count).map(passage).collect()
}

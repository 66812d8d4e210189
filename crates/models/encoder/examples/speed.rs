//! Times the encoder: `cargo run --release -p encoder --example speed`.

use std::time::Instant;

use encoder::{Encoder, Error, Role, Settings};

const BATCH: usize = 16;

/// The quickest of many runs in milliseconds, which other load on the machine disturbs least.
fn best<T>(mut run: impl FnMut() -> Result<T, Error>) -> Result<f64, Error> {
    (0..100).try_fold(f64::MAX, |best, _| {
        let start = Instant::now();
        run()?;
        Ok(best.min(start.elapsed().as_secs_f64() * 1e3))
    })
}

fn main() -> Result<(), Error> {
    let (start, encoder) = (Instant::now(), Encoder::shared(&Settings::default()));
    let model = encoder.ready_blocking()?;
    println!("load: {:.0?}", start.elapsed());

    let short = "where is the keyboard that i ordered on monday";
    let long = [short; 20].join(" ");
    for text in [short, &long] {
        let tokens = model.tokenize(text, Role::Query).len();
        println!(
            "{tokens} tokens: {:.2} ms",
            best(|| encoder.query_blocking(text))?
        );
    }
    let batch = best(|| encoder.passages_blocking(&[short; BATCH]))?;
    println!(
        "the short text, in batches of {BATCH}: {:.2} ms",
        batch / BATCH as f64
    );
    println!(
        "static vector: {:.1} µs",
        best(|| Ok(model.static_vector(short)))? * 1e3
    );
    Ok(())
}

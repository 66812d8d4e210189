//! The index's vector search against an exact one, on the vectors that the shop has stored.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use encoder::Encoder;
use rand::{SeedableRng, rngs::StdRng};
use retrieval::{ContentHash, Index, Piece, Query, Vector};
use sqlx::PgPool;

use crate::{
    rig::Rig,
    workload::{Work, Workload},
};

const QUERIES: usize = 100;
const BEST: usize = 10;

/// The share of the ten `texts` nearest to a message of `work` that the index finds by vectors alone.
pub async fn at_ten(rig: &Rig, texts: &BTreeSet<String>, work: Work) -> Result<f64> {
    let encoder = Encoder::shared(&encoder::Settings::default());
    let (model, pool) = (
        encoder.ready().await?,
        PgPool::connect(&rig.ours.database_url()?).await?,
    );
    let hashes = texts.iter().map(|text| ContentHash::of(text));
    let stored = retrieval::stored(&pool, model.id(), hashes).await?;
    ensure!(
        stored.len() == texts.len(),
        "only {} of {} texts have a vector",
        stored.len(),
        texts.len()
    );
    let index: Index<Piece> = texts.iter().cloned().map(Piece).collect();
    let vector = |text: &&str| stored[&ContentHash::of(text)].clone();
    index.encode_with(|texts| texts.iter().map(vector).collect());

    let (workload, rng) = (Workload::new(work)?, &mut StdRng::seed_from_u64(1));
    let mut found = 0;
    for number in 0..QUERIES {
        let message = workload.message(&rig.customers[0], number % 2 == 0, rng)?;
        let query = encoder.query(&message.text).await?;
        let wanted = Vector::new(&query);
        let mut exact: Vec<f32> = stored.values().map(|other| other.cosine(&wanted)).collect();
        let last = *exact
            .select_nth_unstable_by(BEST - 1, |a, b| b.total_cmp(a))
            .1;
        let hits = index.search(&Query::new("", Some(&query)), BEST, |_| true);
        found += hits
            .iter()
            .filter(|hit| hit.similarity >= Some(last))
            .count();
    }
    Ok(found as f64 / (QUERIES * BEST) as f64)
}

//! Latencies as counts in buckets, which add up across batches and days as percentiles do not.

use std::collections::BTreeMap;

/// A bucket's middle is within 5% of anything in it.
const BUCKETS_A_DOUBLING: f64 = 8.0;

pub fn bucket(micros: u32) -> u32 {
    (f64::from(micros.max(1)).log2() * BUCKETS_A_DOUBLING) as u32
}

/// In milliseconds.
pub fn percentile(buckets: &BTreeMap<u32, i64>, share: f64) -> Option<f64> {
    let mut left = (buckets.values().sum::<i64>() as f64 * share).ceil() as i64;
    let (&bucket, _) = buckets.iter().find(|&(_, count)| {
        left -= count;
        left <= 0
    })?;
    Some(((f64::from(bucket) + 0.5) / BUCKETS_A_DOUBLING).exp2() / 1000.0)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_percentile_is_within_five_percent(mut all in prop::collection::vec(1u32..60_000_000, 1..200)) {
            let mut buckets = BTreeMap::new();
            all.iter().for_each(|&micros| *buckets.entry(bucket(micros)).or_default() += 1);
            all.sort_unstable();
            let exact = f64::from(all[(all.len() as f64 * 0.95).ceil() as usize - 1]) / 1000.0;
            prop_assert!((percentile(&buckets, 0.95).unwrap() / exact - 1.0).abs() < 0.05);
        }
    }
}

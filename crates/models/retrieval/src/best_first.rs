//! Slots in the order of their scores, without sorting those that nobody looks at.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// One score in so many is sampled, to guess where the best six thousand or so end.
const STRIDE: usize = 64;
const SAMPLED_BEST: usize = 96;

/// The slots that score above zero, best first. Lazy, so a filter sees only as many as it must.
pub(crate) fn best_first<T>(
    items: &[T],
    score: impl Fn(&T) -> u32 + Copy,
) -> impl Iterator<Item = u32> {
    let mut sample: Vec<u32> = items.iter().step_by(STRIDE).map(score).collect();
    let cut = match sample.len().checked_sub(SAMPLED_BEST) {
        Some(place) => *sample.select_nth_unstable(place).1,
        None => 0,
    };
    [(cut, u32::MAX), (0, cut)]
        .into_iter()
        .flat_map(move |(above, up_to)| {
            let scored = items.iter().map(score).zip(0..);
            let band = scored.filter(|&(score, _)| score > above && score <= up_to);
            let mut heap: BinaryHeap<_> =
                band.map(|(score, slot)| (score, Reverse(slot))).collect();
            std::iter::from_fn(move || heap.pop().map(|(_, Reverse(slot))| slot))
        })
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn it_gives_what_a_full_sort_gives() {
        let mut random = StdRng::seed_from_u64(1);
        for (count, levels) in [(0, 2), (100, 5), (20_000, 3), (20_000, 1000)] {
            let scores: Vec<u32> = (0..count).map(|_| random.random_range(0..levels)).collect();
            let mut sorted: Vec<u32> = (0..count).filter(|&at| scores[at as usize] > 0).collect();
            sorted.sort_by_key(|&at| Reverse(scores[at as usize]));
            assert_eq!(Vec::from_iter(best_first(&scores, |&score| score)), sorted);
        }
    }
}

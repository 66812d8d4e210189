//! The likeliest tags for a run of tokens, chosen together so that a mark is not left in pieces.

use crate::head::best;

/// What beginning a mark costs in log-odds, and what it costs right after one of its kind. Set on held-out examples.
const BEGINNING: f32 = 1.0;
const SPLITTING: f32 = 3.0;

/// A tag's kind of mark, and whether it goes on with one. Tag 0 is no mark; then come each kind's first token and later ones.
pub fn meaning(tag: usize) -> Option<(usize, bool)> {
    tag.checked_sub(1).map(|index| (index / 2, index % 2 == 1))
}

fn cost(from: usize, to: usize) -> f32 {
    let Some((kind, goes_on)) = meaning(to) else {
        return 0.0;
    };
    match (meaning(from).is_some_and(|(last, _)| last == kind), goes_on) {
        (true, true) => 0.0,
        (true, false) => SPLITTING,
        (false, false) => BEGINNING,
        (false, true) => f32::INFINITY,
    }
}

/// Viterbi's search, over each token's score for each tag.
pub fn likeliest(tokens: impl Iterator<Item = Vec<f32>>) -> Vec<usize> {
    let (mut totals, mut steps) = (vec![0.0], Vec::<Vec<usize>>::new());
    for scores in tokens {
        let arrivals = scores.iter().enumerate().map(|(to, score)| {
            let ways = totals.iter().enumerate();
            let ways = ways.map(|(from, total)| (from, total + score - cost(from, to)));
            ways.max_by(|a, b| f32::total_cmp(&a.1, &b.1))
                .unwrap_or_default()
        });
        let (origins, reached) = arrivals.unzip();
        steps.push(origins);
        totals = reached;
    }
    let back = steps.iter().rev().scan(best(&totals), |tag, origins| {
        Some(std::mem::replace(tag, origins[*tag]))
    });
    let mut tags = Vec::from_iter(back);
    tags.reverse();
    tags
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tags_of(scores: &[[f32; 3]]) -> Vec<usize> {
        likeliest(scores.iter().map(|it| it.to_vec()))
    }

    #[test]
    fn a_doubtful_token_does_not_break_a_mark() {
        let (first, later) = ([0.0, 6.0, 0.0], [0.0, 0.0, 6.0]);
        assert_eq!(tags_of(&[first, [1.0, 0.0, 0.5], later]), [1, 2, 2]);
        assert_eq!(tags_of(&[first, [0.0, 2.0, 0.5], later]), [1, 2, 2]);
        assert_eq!(tags_of(&[first, first]), [1, 1]);
    }

    #[test]
    fn a_doubtful_token_makes_no_mark() {
        assert_eq!(tags_of(&[[0.0, 0.5, 0.0], [6.0, 0.0, 0.0]]), [0, 0]);
        assert!(tags_of(&[]).is_empty());
    }
}

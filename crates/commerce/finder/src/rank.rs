//! The order of the products that fit, and the choice of a few that differ.

use std::sync::Arc;

use retrieval::Hit;

use crate::{Leanings, Listing, Wish};

const NEED: f32 = 0.3;
const NAME: f32 = 0.2;
const DIRECTION: f32 = 0.8;
const LIKENESS: f32 = 1.0;
const PROFILE: f32 = 0.3;
/// Bought before, bought together with what was, and selling now.
const TOGETHER: f32 = 0.12;
const POPULARITY: f32 = 0.2;
/// What it costs to be made for children when nobody spoke of one, or for the other sex.
const WRONG_AUDIENCE: f32 = 0.6;
const SAMENESS: f32 = 0.25;

#[derive(Clone, Debug)]
pub(crate) struct Ranked {
    pub(crate) listing: Arc<Listing>,
    score: f32,
}

pub(crate) fn rank(
    hits: Vec<Hit<Listing>>,
    wish: &Wish,
    like: Option<&Listing>,
    leanings: &Leanings,
) -> Vec<Ranked> {
    let most_sold = hits
        .iter()
        .map(|hit| hit.document.product.sold)
        .max()
        .unwrap_or(0);
    let likelihood = |listing: &Listing| leanings.forecast.score(&listing.product.id);
    let likeliest = hits
        .iter()
        .map(|hit| likelihood(&hit.document))
        .fold(f32::MIN_POSITIVE, f32::max);
    let score = |hit: Hit<Listing>| {
        let listing = &*hit.document;
        let needs = wish.needs.iter().filter(|need| listing.has(need)).count();

        let score = hit.score
            + NEED * needs as f32
            + NAME
                * wish
                    .names
                    .iter()
                    .chain(&wish.asides)
                    .filter(|name| listing.is_named(name))
                    .count() as f32
            + LIKENESS * like.map_or(0.0, |like| likeness(like, listing))
            + PROFILE * leanings.met_by(listing).take(2).count() as f32
            + TOGETHER * (likelihood(listing) / likeliest).sqrt()
            + POPULARITY * (listing.product.sold as f32 / most_sold.max(1) as f32).sqrt()
            - WRONG_AUDIENCE * f32::from(is_for_others(listing, wish));
        Ranked {
            listing: hit.document,
            score,
        }
    };
    let mut ranked: Vec<Ranked> = hits.into_iter().map(score).collect();
    for (at, direction) in wish.directions.iter().enumerate() {
        let mut reaches: Vec<f32> = ranked
            .iter()
            .filter_map(|r| direction.reach(&r.listing))
            .collect();
        reaches.sort_by(f32::total_cmp);
        let decides = wish.sorted && at + 1 == wish.directions.len();
        let step = if decides {
            10.0
        } else {
            DIRECTION / reaches.len() as f32
        };
        for one in &mut ranked {
            if let Some(reach) = direction.reach(&one.listing) {
                one.score += step * reaches.partition_point(|&other| other <= reach) as f32;
            }
        }
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    ranked
}

fn is_for_others(listing: &Listing, wish: &Wish) -> bool {
    let asked = |need: &str| wish.needs.iter().any(|own| **own == *need);
    let only = |one, other| listing.has(one) && !listing.has(other) && asked(other);
    listing.has("children") && !asked("children") || only("men", "women") || only("women", "men")
}

/// From 0 to 1, by kind, qualities, brand and price.
fn likeness(a: &Listing, b: &Listing) -> f32 {
    let shared = a.qualities.iter().filter(|quality| b.has(quality)).count();
    let qualities = shared as f32 / (a.qualities.len() + b.qualities.len() - shared).max(1) as f32;
    let prices = a.amount("price").zip(b.amount("price"));
    let price = prices.map_or(0.0, |(a, b)| a.min(b) / a.max(b).max(1.0));
    0.45 * qualities
        + 0.35 * price
        + 0.1 * f32::from(a.brands == b.brands)
        + 0.1 * f32::from(a.kinds.first() == b.kinds.first())
}

/// Up to `count` of the best, each chosen for how it differs from those before it.
pub(crate) fn varied(mut ranked: Vec<Ranked>, wish: &Wish, count: usize) -> Vec<Arc<Listing>> {
    ranked.truncate(50);
    let mut chosen: Vec<Arc<Listing>> = Vec::new();
    while chosen.len() < count {
        let worth = |one: &Ranked| {
            let sameness = chosen.iter().map(|other| {
                let same_kind = other.kind() == one.listing.kind();
                let twin = other.product.title == one.listing.product.title;
                SAMENESS * likeness(other, &one.listing)
                    + f32::from(same_kind && wish.kinds.len() != 1 && wish.names.is_empty())
                    + f32::from(twin)
            });
            one.score - sameness.fold(0.0, f32::max)
        };
        let best = (0..ranked.len())
            .rev()
            .max_by(|&a, &b| worth(&ranked[a]).total_cmp(&worth(&ranked[b])));
        let Some(best) = best else { break };
        chosen.push(ranked.remove(best).listing);
    }
    chosen
}

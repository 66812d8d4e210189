//! What sets a few products apart from each other.

use std::sync::Arc;

use shop::Attribute;

use crate::{Direction, Limit, Listing, Wish};

/// What most shoppers count as better.
const BETTER: [(&str, bool); 8] = [
    ("price", false),
    ("battery", true),
    ("weight", false),
    ("capacity", true),
    ("screen", true),
    ("suction", true),
    ("power", true),
    ("sales", true),
];

/// One product of a list, which goes further in a direction than all the others.
#[derive(Debug, PartialEq)]
pub struct Standout {
    pub at: usize,
    pub direction: Direction,
}

/// At most one for each product. The directions that the shopper asked for come first.
pub fn standouts(listings: &[Arc<Listing>], wish: &Wish) -> Vec<Standout> {
    let usual = BETTER.iter().map(|&(measure, up)| Direction {
        measure: measure.into(),
        up,
    });
    let mut found: Vec<Standout> = Vec::new();
    for mut direction in wish.directions.iter().rev().cloned().chain(usual) {
        // "Battery" may be counted by capacity, and "size" by the screen.
        let counted = listings
            .iter()
            .find_map(|listing| listing.specification(&direction.measure)?.measure.clone());
        direction.measure = counted.unwrap_or(direction.measure);
        let reach = |listing: &Arc<Listing>| match direction.is_price() {
            true => listing
                .offer(&wish.limits)
                .map(|variant| (variant.price * if direction.up { 1 } else { -1 }) as f32),
            false => direction.reach(listing),
        };
        let Some(reaches) = listings.iter().map(reach).collect::<Option<Vec<f32>>>() else {
            continue;
        };
        let best = (0..reaches.len()).find(|&at| {
            reaches
                .iter()
                .filter(|&&other| other >= reaches[at])
                .count()
                == 1
        });
        let is_new = |at: &usize| {
            found
                .iter()
                .all(|other| other.at != *at && other.direction.measure != direction.measure)
        };
        if let Some(at) = best.filter(is_new).filter(|_| listings.len() > 1) {
            found.push(Standout { at, direction });
        }
    }
    found.sort_by_key(|standout| standout.at);
    found
}

/// Up to `count` attributes of `listing` worth stating: those asked about, then those that differ.
pub fn telling_attributes<'a>(
    listing: &'a Listing,
    all: &[Arc<Listing>],
    wish: &Wish,
    count: usize,
) -> Vec<&'a Attribute> {
    let attributes = &listing.product.attributes;
    let limited = wish.limits.iter().filter_map(|limit| match limit {
        Limit::Amount {
            measure: Some(measure),
            ..
        } => listing.specification(measure),
        Limit::Amount { unit, .. } => listing
            .specifications
            .iter()
            .find(|found| found.quantity.unit == *unit),
        _ => None,
    });
    let standouts = standouts(all, wish);
    let directions = wish
        .directions
        .iter()
        .rev()
        .chain(standouts.iter().map(|standout| &standout.direction));
    let measured = directions.filter_map(|direction| listing.specification(&direction.measure));
    let asked = limited
        .chain(measured)
        .filter_map(|found| attributes.get(found.attribute?));
    let differing = attributes.iter().filter(|attribute| {
        let is_brief = attribute
            .value
            .versions()
            .all(|value| text::width(value) <= 24);
        is_brief
            && (all.len() == 1
                || all
                    .iter()
                    .any(|other| !other.product.attributes.contains(attribute)))
    });
    let mut told = Vec::new();
    for attribute in asked.chain(differing) {
        if told.len() < count && !told.contains(&attribute) {
            told.push(attribute);
        }
    }
    told
}

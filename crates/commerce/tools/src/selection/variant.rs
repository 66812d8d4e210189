//! The variant that a chosen line is to become.

use std::cmp::Reverse;

use protocol::bus::{Command, Offer};
use resolver::{
    Candidate, Resolved,
    orders::Found,
    resolve,
    variants::{self, Choice},
};
use shop::{Money, Product, Variant, describe_options};

use super::{Chosen, Selection};
use crate::slots;

/// As many as a reply can hold, with one choice to spare.
const MAX_SHOWN: usize = 9;

pub enum Replacement<'a> {
    One(&'a Variant),
    /// They ask for the one that they have.
    Same,
    /// They have named no option.
    Unsaid,
    /// These fit.
    Several(Vec<&'a Variant>),
    SoldOut,
    NotSold,
}

impl<'a> Selection<'a> {
    pub fn product(&self, found: &Found<'_>) -> Option<&'a Product> {
        let mut products = self.products.iter();
        products.find(|product| product.id == found.line.item.product_id)
    }

    /// Whether the words ask for something that the line's product comes in.
    pub(super) fn comes_in(&self, found: &Found<'_>, wanted: &[String]) -> bool {
        self.product(found).is_some_and(|product| {
            let choice = variants::choose(product, wanted, Some(&found.line.item.options));
            !matches!(choice, Choice::Unsaid | Choice::NotSold)
        })
    }

    pub fn replacement(&mut self, chosen: &Chosen<'_>) -> Replacement<'a> {
        let Some(product) = self.product(&chosen.found) else {
            return Replacement::Unsaid;
        };
        let (wish, item) = (&mut self.wishes[chosen.at], &chosen.found.line.item);
        let (later, shown) = (
            std::mem::take(&mut wish.later),
            std::mem::take(&mut wish.shown),
        );
        let current = Some(&item.options[..]);
        if !later.is_empty() {
            wish.variant = picked(product, &shown, &later.join(" ")).unwrap_or_default();
            wish.wanted = variants::amend(product, &wish.wanted, &later);
        }
        if let Some(variant) = product.variant(&wish.variant) {
            wish.wanted = variant.options.iter().map(variants::phrase).collect();
            return Replacement::One(variant);
        }
        match variants::choose(product, &wish.wanted, current) {
            Choice::One(variant) => Replacement::One(variant),
            Choice::Same => Replacement::Same,
            Choice::Unsaid => Replacement::Unsaid,
            Choice::Several(variants) => Replacement::Several(variants),
            Choice::SoldOut => Replacement::SoldOut,
            Choice::NotSold => {
                let is_sold = |words: &String| {
                    variants::choose(product, &[words], current) != Choice::NotSold
                };
                wish.wanted.retain(is_sold);
                Replacement::NotSold
            }
        }
    }

    /// The variants that fit, or else the nearest, with `units` in stock. They answer a question about `variant`.
    pub fn offer_variants(
        &mut self,
        chosen: &Chosen<'_>,
        replacement: Replacement<'a>,
        units: u32,
    ) -> Vec<Offer> {
        let Some(product) = self.product(&chosen.found) else {
            return Vec::new();
        };
        let (wish, line) = (&mut self.wishes[chosen.at], chosen.found.line);
        let mut variants = match replacement {
            Replacement::Several(variants) => variants,
            _ => {
                let mut others = variants::others(product, Some(&line.item.options));
                let met = |variant: &Variant| {
                    let wanted = wish.wanted.iter();
                    wanted
                        .filter(|it| variants::names_any(it, &variant.options))
                        .count()
                };
                others.sort_by_cached_key(|variant| Reverse(met(variant)));
                others
            }
        };
        variants.retain(|variant| variant.has(units));
        variants.truncate(MAX_SHOWN);
        wish.variant.clear();
        wish.shown = variants.iter().map(|variant| variant.id.clone()).collect();
        let language = self.task.language();
        let is_even = variants.iter().all(|it| it.price == line.unit_price.minor);
        let offer = |variant: &&Variant| {
            let mut label = describe_options(&variant.options, language);
            if !is_even {
                let price = Money::new(variant.price, line.unit_price.currency);
                label = format!("{label} · {}", price.format(language));
            }
            Command::fill(slots::VARIANT, &variant.id).offered_as(label)
        };
        variants.iter().map(offer).collect()
    }
}

/// The id of the variant that "the second", "the cheaper one" or its options pick from those shown.
fn picked(product: &Product, shown: &[String], words: &str) -> Option<String> {
    let shown: Vec<&Variant> = shown.iter().filter_map(|id| product.variant(id)).collect();
    let candidate = |(variant, place): (&&Variant, usize)| Candidate {
        ids: vec![variant.id.clone()],
        place: Some(place),
        price: Some(variant.price),
        ..Candidate::default()
    };
    let candidates: Vec<_> = shown.iter().zip(1..).map(candidate).collect();
    let names_an_option = product
        .variants
        .iter()
        .any(|it| variants::names_any(words, &it.options));
    let resolved = if names_an_option {
        let fitting = variants::fitting(product, words);
        Resolved::among(Vec::from_iter(
            (0..shown.len()).filter(|&at| fitting.contains(&shown[at])),
        ))
    } else {
        resolve(words, &candidates)
    };
    match resolved {
        Resolved::One(at) => Some(shown[at].id.clone()),
        _ => None,
    }
}

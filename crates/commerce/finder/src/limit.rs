//! What a result may never break.

use std::sync::Arc;

use resolver::{measures::Unit, variants};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shop::Variant;

use crate::{Direction, Listing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// In minor units, and inclusive.
    Budget {
        min: Option<i64>,
        max: Option<i64>,
    },
    /// Any of these.
    Colour(Vec<Arc<str>>),
    NotColour(Arc<str>),
    Size(String),
    /// Any of these.
    Brand(Vec<Arc<str>>),
    NotBrand(Arc<str>),
    Feature(Arc<str>),
    /// A quality, a kind, or a word of the product's name.
    Without(Arc<str>),
    /// Such as "at least 10 hours", which is kept as `said`.
    Amount {
        measure: Option<Arc<str>>,
        unit: Unit,
        min: f32,
        max: f32,
        said: String,
    },
    /// Strictly past what a product that was shown has.
    Beyond {
        direction: Direction,
        than: f32,
    },
}

impl Limit {
    /// Whether stating this one withdraws `earlier`.
    pub(crate) fn replaces(&self, earlier: &Self) -> bool {
        use Limit::*;
        match (self, earlier) {
            (Budget { .. }, Budget { .. }) | (Size(_), Size(_)) => true,
            (Colour(_), Colour(_) | NotColour(_)) | (Brand(_), Brand(_) | NotBrand(_)) => true,
            (NotColour(id), Colour(ids)) | (NotBrand(id), Brand(ids)) => ids.contains(id),
            (Feature(a), Without(b)) | (Without(a), Feature(b)) => a == b,
            (
                Amount {
                    unit: a,
                    measure: m,
                    ..
                },
                Amount {
                    unit: b,
                    measure: n,
                    ..
                },
            ) => a == b && m == n,
            (Beyond { direction: a, .. }, Beyond { direction: b, .. }) => a.measure == b.measure,
            (Budget { .. }, Beyond { direction, .. }) => direction.is_price(),
            (Beyond { direction, than }, Budget { min, max }) if direction.is_price() => {
                match direction.up {
                    true => max.is_some_and(|max| *than >= max as f32),
                    false => min.is_some(),
                }
            }
            _ => self == earlier,
        }
    }

    fn allows(&self, listing: &Listing, at: usize, variant: &Variant) -> bool {
        let price = variant.price;
        match self {
            Self::Budget { min, max } => {
                min.is_none_or(|min| price >= min) && max.is_none_or(|max| price <= max)
            }
            Self::Colour(any) => any
                .iter()
                .any(|colour| listing.colours[at].contains(colour)),
            Self::NotColour(colour) => !listing.colours[at].contains(colour),
            Self::Size(size) => variants::names_any(size, &variant.options),
            Self::Brand(any) => any.iter().any(|brand| listing.is_by(brand)),
            Self::NotBrand(brand) => !listing.is_by(brand),
            Self::Feature(feature) => listing.has(feature),
            Self::Without(id) => !listing.has(id) && !listing.is_a(id) && !listing.is_named(id),
            Self::Amount {
                measure,
                unit,
                min,
                max,
                ..
            } => {
                let alike = || {
                    listing
                        .specifications
                        .iter()
                        .filter(|found| found.quantity.unit == *unit)
                };
                let named = measure.is_some() && alike().any(|found| found.measure == *measure);
                alike()
                    .filter(|found| {
                        found.measure == *measure
                            || !named && (measure.is_none() || found.attribute.is_none())
                    })
                    .any(|found| (*min..=*max).contains(&found.quantity.value))
            }
            Self::Beyond { direction, than } => {
                let own = if direction.is_price() {
                    Some(price as f32)
                } else {
                    listing.amount(&direction.measure)
                };
                own.is_some_and(|own| {
                    if direction.up {
                        own > *than
                    } else {
                        own < *than
                    }
                })
            }
        }
    }
}

impl Listing {
    /// The variants within every limit, in stock or not.
    pub(crate) fn within(&self, limits: &[Limit]) -> impl Iterator<Item = &Variant> {
        let variants = self.product.variants.iter().enumerate();
        variants
            .filter(|&(at, variant)| limits.iter().all(|limit| limit.allows(self, at, variant)))
            .map(|(_, variant)| variant)
    }

    pub fn offers(&self, limits: &[Limit]) -> impl Iterator<Item = &Variant> {
        self.within(limits).filter(|variant| variant.in_stock())
    }

    /// The cheapest variant that is in stock and within every limit.
    pub fn offer(&self, limits: &[Limit]) -> Option<&Variant> {
        self.offers(limits).min_by_key(|variant| variant.price)
    }
}

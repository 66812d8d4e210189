//! Coupons, and what each takes off a set of lines.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Localized;

use crate::{CouponFault, Item, Money};

/// Amounts are minor units of the shop's currency.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Coupon {
    /// Upper-case letters and digits.
    pub code: String,
    pub title: Localized,
    pub offer: Offer,
    /// Product ids, categories or tags. Empty covers everything.
    #[serde(default)]
    pub only: Vec<String>,
    /// Whether the shopper has to give its code. Otherwise everyone holds it.
    #[serde(default)]
    pub by_code: bool,
    #[schemars(with = "Option<String>")]
    pub valid_from: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub valid_until: Option<Timestamp>,
    pub total_uses: Option<u32>,
    pub uses_per_customer: Option<u32>,
}

/// An order takes one threshold or percentage offer, and then one fixed offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Offer {
    Fixed { off: u32 },
    Threshold { from: u32, off: u32 },
    Percentage { percent: u8, at_most: Option<u32> },
}

impl Coupon {
    pub fn is_fixed(&self) -> bool {
        matches!(self.offer, Offer::Fixed { .. })
    }

    pub fn covers(&self, item: &Item) -> bool {
        let tags = item.tags.iter().map(String::as_str);
        let mut names = item
            .category
            .versions()
            .chain(tags)
            .chain([item.product_id.as_str()]);
        self.only.is_empty()
            || names.any(|name| self.only.iter().any(|only| only.eq_ignore_ascii_case(name)))
    }

    /// What it takes off `covered`, the cost of the lines that it covers.
    pub fn discount(&self, covered: Money) -> Money {
        let off = match self.offer {
            Offer::Threshold { from, .. } if covered.minor < from.into() => 0,
            Offer::Fixed { off } | Offer::Threshold { off, .. } => off.into(),
            Offer::Percentage { percent, at_most } => covered
                .fraction(percent.into(), 100)
                .minor
                .min(at_most.map_or(i64::MAX, i64::from)),
        };
        Money::new(off.min(covered.minor), covered.currency)
    }

    pub fn fault(&self, left: Option<i64>, used: i64, now: Timestamp) -> Option<CouponFault> {
        if self.valid_from.is_some_and(|from| now < from) {
            Some(CouponFault::NotYetValid)
        } else if self.valid_until.is_some_and(|until| now >= until) {
            Some(CouponFault::Expired)
        } else if self
            .uses_per_customer
            .is_some_and(|most| used >= most.into())
        {
            Some(CouponFault::AlreadyUsed)
        } else {
            left.is_some_and(|left| left <= 0)
                .then_some(CouponFault::AllTaken)
        }
    }
}

//! Sales tax or VAT, as a part of what was paid.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Item, Money, MoneyError};

const BILLION: i128 = 1_000_000_000;

/// The tax within what was paid for a line, or for delivery.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tax {
    pub minor: i64,
    /// Billionths of the amount before tax.
    pub rate: u64,
    /// Whether it came on top of the price. Otherwise the price included it.
    pub added: bool,
}

impl Tax {
    /// From a record that gives the tax and not its rate.
    pub fn within(paid: Money, minor: i64, added: bool) -> Self {
        let minor = minor.min(paid.minor);
        if minor <= 0 {
            return Self::default();
        }
        let rate = scaled(minor, BILLION, (paid.minor - minor).into());
        Self {
            minor,
            rate: rate.unsigned_abs(),
            added,
        }
    }

    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }

    fn on_top(self) -> i64 {
        if self.added { self.minor } else { 0 }
    }

    /// `paid` without what the tax put on top.
    pub fn before(self, paid: Money) -> Money {
        Money::new(paid.minor - self.on_top(), paid.currency)
    }

    /// What `price` comes to at the same rate, and the tax within that.
    pub fn charge(self, price: Money) -> Result<(Money, Self), MoneyError> {
        let rate = i128::from(self.rate);
        let whole = if self.added { BILLION } else { BILLION + rate };
        let tax = Self {
            minor: scaled(price.minor, rate, whole),
            ..self
        };
        Ok((price.plus(Money::new(tax.on_top(), price.currency))?, tax))
    }
}

/// `minor × part / whole`, to the nearest unit. A whole of nothing gives nothing.
pub(crate) fn scaled(minor: i64, part: i128, whole: i128) -> i64 {
    let product = i128::from(minor) * part;
    let rounded = (product + product.signum() * whole / 2).checked_div(whole);
    rounded.unwrap_or(0).try_into().unwrap_or(i64::MAX)
}

/// The tax on orders that are placed here.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaxRules {
    pub percent: Percent,
    /// Whether the catalogue's prices and the delivery fee include it.
    pub included: bool,
    #[serde(default)]
    pub on_delivery: bool,
    /// Of a product's tags, the lowest rate counts.
    #[serde(default)]
    pub percent_by_tag: BTreeMap<String, Percent>,
}

impl TaxRules {
    pub fn of_item(&self, item: &Item) -> Tax {
        let is_tagged = |tag: &str| item.tags.iter().any(|own| own.eq_ignore_ascii_case(tag));
        let special = self.percent_by_tag.iter().filter(|(tag, _)| is_tagged(tag));
        let lowest = special.map(|(_, percent)| *percent).min();
        self.at(lowest.unwrap_or(self.percent))
    }

    pub fn of_delivery(&self) -> Tax {
        self.at(if self.on_delivery {
            self.percent
        } else {
            Percent(0)
        })
    }

    fn at(&self, Percent(rate): Percent) -> Tax {
        Tax {
            minor: 0,
            rate,
            added: rate > 0 && !self.included,
        }
    }
}

/// Written as a number from 0 to 100, and kept in billionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Percent(u64);

impl TryFrom<f64> for Percent {
    type Error = &'static str;

    fn try_from(percent: f64) -> Result<Self, Self::Error> {
        (0.0..=100.0)
            .contains(&percent)
            .then(|| Self((percent * 1e7).round() as u64))
            .ok_or("a rate of tax is from 0 to 100 percent")
    }
}

impl From<Percent> for f64 {
    fn from(Percent(rate): Percent) -> Self {
        rate as f64 / 1e7
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::yuan;

    #[test]
    fn a_stated_tax_gives_its_rate_to_another_price() {
        let (paid, tax) = Tax::within(yuan(108), 800, true).charge(yuan(50)).unwrap();
        assert_eq!((paid, tax.minor), (yuan(54), 400));
        let (paid, tax) = Tax::within(yuan(120), 2000, false)
            .charge(yuan(60))
            .unwrap();
        assert_eq!((paid, tax.minor), (yuan(60), 1000));
        assert_eq!(
            Tax::default().charge(yuan(5)),
            Ok((yuan(5), Tax::default()))
        );
    }
}

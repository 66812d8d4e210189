//! The merchant's after-sales rules, read from TOML.

mod calendar;
mod rules;

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use rules::{Grant, Purchase, Reason};

pub use crate::rights::{Denial, Right};

use crate::Item;

const PRESETS: [(&str, &str); 3] = [
    ("china", include_str!("../../policies/china.toml")),
    ("eu", include_str!("../../policies/eu.toml")),
    ("demo", include_str!("../../policies/demo.toml")),
];

#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error("the policy `{0}` is not china, eu, demo or a readable file: {1}")]
    Unreadable(String, std::io::Error),
    #[error("the policy is wrong: {0}")]
    Invalid(#[from] toml::de::Error),
}

/// A right whose table is left out is not offered.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    #[serde(with = "jiff::fmt::serde::tz::required")]
    pub time_zone: TimeZone,
    /// A conversation about a larger refund, in minor units, goes to a person.
    pub hand_off_above: Option<i64>,
    /// The days within which the shop promises to pay a refund that is due.
    pub refund_days: u16,
    /// Whether an order may have only one return or exchange.
    #[serde(default)]
    pub once_per_order: bool,
    /// Whether the shopper may have a refund put on one of their gift cards.
    #[serde(default)]
    pub refund_to_gift_card: bool,
    #[serde(default)]
    rest_days: calendar::RestDays,
    no_reason: Option<Window>,
    defect: Option<Window>,
    /// Left out, a faulty item can be exchanged for as long as it can be returned.
    defect_exchange: Option<Window>,
    warranty: Option<Window>,
    price_protection: Option<Window>,
    #[serde(default)]
    pub delivery: Delivery,
    #[serde(default)]
    pub installation: Installation,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Installation {
    /// The shop installs products that have one of these tags.
    tags: Vec<String>,
    /// How far ahead a visit can be booked.
    pub days_ahead: u16,
}

impl Default for Installation {
    fn default() -> Self {
        Self {
            tags: Vec::new(),
            days_ahead: 30,
        }
    }
}

impl Installation {
    pub fn covers(&self, item: &Item) -> bool {
        let has_tag = |tag: &String| item.tags.iter().any(|own| own.eq_ignore_ascii_case(tag));
        self.tags.iter().any(has_tag)
    }
}

/// How long a right lasts, and on what conditions.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Window {
    /// Counted from the day after `from`. Left out, the right does not end.
    days: Option<u16>,
    /// Other lengths for products with these tags. The longest that applies wins.
    days_by_tag: std::collections::BTreeMap<String, u16>,
    from: Start,
    freight: Payer,
    excluded_tags: Vec<String>,
    /// Whether returning a whole order also refunds its delivery fee, as it does for a fault.
    refunds_delivery_fee: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Start {
    #[default]
    Delivery,
    LastDelivery,
    Payment,
}

/// Who pays to send goods back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Payer {
    Buyer,
    #[default]
    Seller,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Delivery {
    /// The region that parcels leave from, spelt as in addresses.
    pub origin: String,
    /// The days from payment to the door that are quoted until the shop has a history.
    pub usual_days: [u16; 2],
    /// A parcel without a scan for this many days is stalled.
    pub stalled_after_days: u16,
    /// And after this many it counts as lost.
    pub lost_after_days: u16,
}

impl Default for Delivery {
    fn default() -> Self {
        Self {
            origin: String::new(),
            usual_days: [2, 5],
            stalled_after_days: 3,
            lost_after_days: 10,
        }
    }
}

impl Policy {
    /// Reads a preset by its name, or else the file at that path.
    pub fn load(preset_or_path: &str) -> Result<Self, PolicyError> {
        match PRESETS.iter().find(|(name, _)| *name == preset_or_path) {
            Some((_, source)) => Self::parse(source),
            None => Self::parse(
                &std::fs::read_to_string(preset_or_path)
                    .map_err(|error| PolicyError::Unreadable(preset_or_path.into(), error))?,
            ),
        }
    }

    pub fn parse(source: &str) -> Result<Self, PolicyError> {
        Ok(toml::from_str(source)?)
    }

    /// The shop's calendar date at `instant`.
    pub fn date(&self, instant: Timestamp) -> Date {
        self.time_zone.to_datetime(instant).date()
    }

    pub fn needs_a_person(&self, refund_minor_units: i64) -> bool {
        self.hand_off_above
            .is_some_and(|limit| refund_minor_units > limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presets_load() {
        for (name, _) in PRESETS {
            assert!(Policy::load(name).unwrap().no_reason.is_some(), "{name}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        let error = |source| Policy::parse(source).unwrap_err().to_string();
        assert!(error("time_zone = 'UTC'\nrefund_days = 7\n[defect]\ndayz = 3").contains("dayz"));
        assert!(error("time_zone = 'Mars/Olympus'\nrefund_days = 7").contains("Mars/Olympus"));
        assert!(
            Policy::load("narnia")
                .unwrap_err()
                .to_string()
                .contains("narnia")
        );
    }

    #[test]
    fn the_limit_itself_needs_no_person() {
        let policy = Policy::load("demo").unwrap();
        assert!(!policy.needs_a_person(200_000));
        assert!(policy.needs_a_person(200_001));
    }
}

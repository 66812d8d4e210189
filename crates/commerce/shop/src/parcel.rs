//! A box on its way to the customer.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Localized;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Parcel {
    pub carrier: Localized,
    /// Empty, as the carrier may be, for an imported order that is only known to have shipped.
    pub tracking_number: String,
    pub lines: Vec<ParcelLine>,
    pub state: ParcelState,
    #[schemars(with = "String")]
    pub shipped_at: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub delivered_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub latest_scan: Option<Scan>,
    /// Set while the carrier cannot be asked: the time up to which the rest is known to be true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub stale_since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ParcelLine {
    /// The order line's number.
    pub line: u32,
    pub quantity: u32,
}

/// Of two scans at the same instant, the later variant wins.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum ParcelState {
    InTransit,
    OutForDelivery,
    AttemptFailed,
    AwaitingPickup,
    /// On its way back to the shop.
    Returning,
    Lost,
    Delivered,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Scan {
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub description: Localized,
}

impl ParcelState {
    pub fn code(self) -> &'static str {
        match self {
            Self::InTransit => "in_transit",
            Self::OutForDelivery => "out_for_delivery",
            Self::AttemptFailed => "attempt_failed",
            Self::AwaitingPickup => "awaiting_pickup",
            Self::Returning => "returning",
            Self::Lost => "lost",
            Self::Delivered => "delivered",
        }
    }
}

impl Parcel {
    pub fn has_arrived(&self) -> bool {
        self.state == ParcelState::Delivered
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.state, ParcelState::Returning | ParcelState::Lost)
    }

    /// The units that it holds of the line with this number.
    pub fn holds(&self, line: u32) -> u32 {
        self.lines
            .iter()
            .filter(|held| held.line == line)
            .map(|held| held.quantity)
            .sum()
    }

    pub fn last_seen(&self) -> Timestamp {
        self.latest_scan
            .as_ref()
            .map_or(self.shipped_at, |scan| scan.at)
    }
}

//! A box on its way to the customer.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::Localized;

use crate::{Line, Order, OrderStatus, policy::Policy, ticket::TicketKind};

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

impl ParcelLine {
    pub(crate) fn whole(line: &Line) -> Self {
        Self {
            line: line.number,
            quantity: line.quantity,
        }
    }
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

    /// The ticket that its state, or its silence, calls for.
    pub fn trouble(&self, policy: &Policy, now: Timestamp) -> Option<TicketKind> {
        let silent_for = |days: u16| {
            now.duration_since(self.last_seen()) >= SignedDuration::from_hours(24 * i64::from(days))
        };
        match self.state {
            ParcelState::Delivered | ParcelState::AwaitingPickup => None,
            _ if self.has_failed() || silent_for(policy.delivery.lost_after_days) => {
                Some(TicketKind::Lost)
            }
            _ => silent_for(policy.delivery.stalled_after_days).then_some(TicketKind::Stalled),
        }
    }
}

impl Order {
    pub fn parcel(&self, tracking_number: &str) -> Option<&Parcel> {
        self.parcels
            .iter()
            .find(|parcel| parcel.tracking_number == tracking_number)
    }

    /// Its parcels, were these its lines. A single parcel that holds everything still does.
    pub(crate) fn parcels_for(&self, lines: &[Line]) -> Vec<Parcel> {
        let (mut parcels, own) = (self.parcels.clone(), &self.sale.lines);
        if let [only] = &mut parcels[..]
            && own
                .iter()
                .all(|line| only.holds(line.number) >= line.quantity)
            && own != lines
        {
            only.lines = lines.iter().map(ParcelLine::whole).collect();
        }
        parcels
    }

    /// The line's units that are in such parcels.
    pub fn units(&self, line: &Line, such: impl Fn(&Parcel) -> bool) -> u32 {
        let held = self
            .parcels
            .iter()
            .filter(|parcel| such(parcel))
            .map(|parcel| parcel.holds(line.number));
        held.sum::<u32>().min(line.quantity)
    }

    /// How far the line's foremost unit has come.
    pub fn line_status(&self, line: &Line) -> OrderStatus {
        match self.status() {
            OrderStatus::Shipped if self.units(line, Parcel::has_arrived) > 0 => {
                OrderStatus::Delivered
            }
            OrderStatus::Shipped if self.units(line, |_| true) == 0 => OrderStatus::Paid,
            status => status,
        }
    }
}

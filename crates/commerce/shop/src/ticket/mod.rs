//! A request that staff handle: a return, a refund, a complaint, a late parcel.

mod amounts;
mod decision;
mod delivery;
mod drawing;
mod installation;
mod items;
mod ledger;
mod owed;
mod photo;
mod quote;
mod refund;
#[cfg(test)]
mod sequences;
mod steps;
#[cfg(test)]
mod tests;

use async_trait::async_trait;
use jiff::{Timestamp, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{
    decision::Decision,
    ledger::Ledger,
    photo::{Photo, SAME_PICTURE_BITS},
    quote::Case,
    refund::{Refund, RefundPart},
    steps::{Action, Step},
};
use crate::{
    Item, Line, Money, ShopResult,
    policy::{Grant, Policy, Reason},
};
pub use crate::{obstacle::Obstacle, status::TicketState};

pub const MAX_NOTE_CHARS: usize = 500;
pub const MAX_PHOTOS: usize = 9;
/// How far back a conversation looks.
pub const RECENT_TICKETS: i64 = 50;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ticket {
    pub id: String,
    #[schemars(with = "String")]
    pub opened_at: Timestamp,
    pub terms: Terms,
    pub state: TicketState,
    pub steps: Vec<Step>,
}

impl Ticket {
    pub fn kind(&self) -> TicketKind {
        self.terms.request.kind
    }

    pub fn order_id(&self) -> Option<&str> {
        self.terms.request.order_id.as_deref()
    }

    pub fn line(&self, number: u32) -> Option<&TicketLine> {
        self.terms.lines.iter().find(|line| line.line == number)
    }

    /// Whether its amount may still change.
    pub fn is_waiting(&self) -> bool {
        !self.state.is_void() && !self.state.is_final()
    }

    /// Whether it pays whatever the order's other tickets leave.
    fn takes_the_rest(&self) -> bool {
        self.kind() == TicketKind::Cancellation
    }

    /// Whether it will be paid, whatever becomes of the order's other tickets.
    fn is_certain(&self) -> bool {
        self.state.is_final()
            || self.kind().is_owed() && !self.takes_the_rest() && !self.terms.too_late
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TicketKind {
    #[default]
    Return,
    Exchange,
    Repair,
    /// Sending an item or part that the parcel lacked.
    Missing,
    PriceProtection,
    Complaint,

    Expedite,
    DeliveryTime,
    Stalled,
    Lost,
    NotReceived,
    /// A visit to install or set up an item.
    Installation,

    Cancellation,
    OrderChange,
    PaymentChange,
    Overpayment,
}

impl TicketKind {
    /// Whether goods go back to the shop.
    pub fn needs_goods(self) -> bool {
        matches!(self, Self::Return | Self::Exchange | Self::Repair)
    }

    pub fn is_about_delivery(self) -> bool {
        self.is_investigation() || matches!(self, Self::Expedite | Self::DeliveryTime)
    }

    pub fn is_investigation(self) -> bool {
        matches!(self, Self::Stalled | Self::Lost | Self::NotReceived)
    }

    /// Whether it is a refund that follows from a change to the order, and that nobody asks for.
    pub fn is_owed(self) -> bool {
        matches!(
            self,
            Self::Cancellation | Self::OrderChange | Self::PaymentChange | Self::Overpayment
        )
    }
}

/// What the shopper asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    pub customer_id: String,
    pub kind: TicketKind,
    /// Only a complaint may go without.
    pub order_id: Option<String>,
    pub items: Vec<RequestedLine>,
    /// The parcel that a delivery ticket is about. An unshipped order has none.
    pub tracking_number: Option<String>,
    pub reason: Option<Reason>,
    /// The day that the shopper wishes for an installation.
    #[schemars(with = "Option<String>")]
    pub day: Option<Date>,
    /// The shopper's own words.
    pub note: String,
    pub photo_ids: Vec<String>,
    /// A saved payment method to take the refund or settle the difference, in place of the original.
    pub method_id: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RequestedLine {
    /// The order line's number.
    pub line: u32,
    /// Left out, every unit that is eligible.
    pub quantity: Option<u32>,
    /// What an exchange sends instead.
    pub variant_id: Option<String>,
}

/// A request with what the shop will do about it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Terms {
    pub request: Request,
    pub lines: Vec<TicketLine>,
    /// The rule that allows it.
    pub grant: Option<Grant>,
    pub refund: Option<Refund>,
    /// What a dearer replacement costs the shopper.
    pub surcharge: Option<Money>,
    /// The units that a change took out of the order, and that its refund is for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<TicketLine>,
    /// The refund is for a change that came after the goods had left.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub too_late: bool,
}

impl Terms {
    /// The refund's amount, unless there is nothing to pay.
    pub fn payout(&self) -> Option<Money> {
        Some(self.refund.as_ref()?.amount).filter(|amount| amount.is_positive())
    }

    /// Whether the shop pays for the units, which are then no longer the shopper's.
    fn buys_back(&self) -> bool {
        match self.request.kind {
            TicketKind::Return => true,
            TicketKind::Exchange | TicketKind::PriceProtection => false,
            _ => self.refund.is_some(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TicketLine {
    pub line: u32,
    pub item: Item,
    pub quantity: u32,
    /// This line's part of the refund, or of the surcharge when negative.
    pub credit: Money,
    pub replacement: Option<Replacement>,
}

impl TicketLine {
    fn new(line: &Line, quantity: u32) -> Self {
        let credit = Money::zero(line.paid.currency);
        Self {
            line: line.number,
            item: line.item.clone(),
            quantity,
            credit,
            replacement: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Replacement {
    pub item: Item,
    pub unit_price: Money,
}

#[async_trait]
pub trait Tickets {
    /// The latest [`RECENT_TICKETS`], newest first.
    async fn recent_tickets(&self, customer_id: &str) -> ShopResult<Vec<Ticket>>;

    /// Newest first.
    async fn order_tickets(&self, order_id: &str) -> ShopResult<Vec<Ticket>>;

    /// The terms on which the request would be accepted now.
    async fn quote_ticket(
        &self,
        policy: &Policy,
        request: &Request,
        now: Timestamp,
    ) -> ShopResult<Terms>;

    async fn open_ticket(
        &self,
        key: &str,
        policy: &Policy,
        agreed: &Terms,
        now: Timestamp,
    ) -> ShopResult<Ticket>;

    async fn withdraw_ticket(&self, key: &str, id: &str, now: Timestamp) -> ShopResult<Ticket>;
}

//! Where an order or a ticket stands.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OrderStatus {
    Unpaid,
    Paid,
    Shipped,
    Delivered,
    Cancelled,
}

impl OrderStatus {
    pub fn code(self) -> &'static str {
        match self {
            Self::Unpaid => "unpaid",
            Self::Paid => "paid",
            Self::Shipped => "shipped",
            Self::Delivered => "delivered",
            Self::Cancelled => "cancelled",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(
    feature = "sqlx",
    derive(sqlx::Type),
    sqlx(type_name = "text", rename_all = "snake_case")
)]
pub enum TicketState {
    PendingReview,
    InReview,
    Approved,
    AwaitingGoods,
    GoodsReceived,
    Refunded,
    Closed,
    Rejected,
    Withdrawn,
}

impl TicketState {
    /// Whether the ticket came to nothing, which frees its units and its money.
    pub fn is_void(self) -> bool {
        matches!(self, Self::Rejected | Self::Withdrawn)
    }

    /// Whether staff have cleared the ticket's money, which fixes its amount.
    pub fn is_final(self) -> bool {
        matches!(
            self,
            Self::Approved | Self::GoodsReceived | Self::Refunded | Self::Closed
        )
    }

    pub fn is_open(self) -> bool {
        !self.is_void() && self != Self::Closed
    }
}

//! What the other services may ask of the worker, which alone talks to an outside shop.
//!
//! No request moves money or carries the terms of a write. A write names an operation, and the
//! worker reads what the shopper agreed to from that row.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Address, OrderChange};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Read {
    /// Answered with `Option<Order>`.
    Order { id: String },
    /// Answered with `Vec<Order>`.
    RecentOrders { customer_id: String },
    /// Answered with [`AfterSales`].
    AfterSales,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trade {
    /// Answered with `Checkout`.
    Checkout {
        customer_id: String,
        address: Option<Address>,
        now: Timestamp,
    },
    /// Answered with `Option<String>`.
    PaymentLink { order_id: String },
    /// Answered with `Changed`.
    QuoteChange {
        order_id: String,
        change: OrderChange,
        now: Timestamp,
    },
    /// Answered with the output of the operation's tool.
    Apply { operation_id: String },
}

/// What the shop can do once goods have been sold.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AfterSales {
    pub returns: bool,
    pub refunds: bool,
}

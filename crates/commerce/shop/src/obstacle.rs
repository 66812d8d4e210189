//! What stands in the way of a request, or of a step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Money, rights::Denial, status::TicketState};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "obstacle", rename_all = "snake_case")]
pub enum Obstacle {
    #[error("the policy does not allow it")]
    Denied { denial: Denial },
    #[error("ticket {ticket_id} already covers it")]
    AlreadyAsked { ticket_id: String },
    #[error("only {available} can be claimed")]
    TooMany { available: u32 },
    #[error("the price is not below what was paid")]
    PriceNotLower { paid: Money, price: Money },
    #[error("an item without a fault can only be exchanged for another variant")]
    SameVariant,
    #[error("a refund cannot go to that payment method")]
    WrongMethod,
    #[error("the parcel is moving as it should")]
    OnItsWay,
    #[error("the refund is more than is left of the payments")]
    MoreThanPaid,
    #[error("the shop does not install this item")]
    NotInstalled,
    #[error("the day must be from tomorrow to {days_ahead} days ahead")]
    WrongDay { days_ahead: u16 },
    #[error(
        "collect the surcharge of {} first, and confirm it with collectedMinorUnits = {}",
        .due.format(text::Language::En), .due.minor
    )]
    SurchargeDue { due: Money },
    #[error("{} of the order has been refunded already, in the shop's own system", .amount.format(text::Language::En))]
    AlreadyRefunded { amount: Money },
    #[error(
        "nothing was done: the refund now comes to {}. To agree to that, send refundMinorUnits = {}",
        .due.format(text::Language::En), .due.minor
    )]
    AmountNotSeen { due: Money },
    #[error("{by} has already taken this step, so yours was not recorded")]
    AlreadyTaken { by: String },
    #[error("this money is owed to the shopper, so its refund cannot be rejected")]
    Owed,
    #[error("no such ticket")]
    NoSuchTicket,
    #[error("that step is not possible while the ticket is {state:?}")]
    WrongStep { state: TicketState },
}

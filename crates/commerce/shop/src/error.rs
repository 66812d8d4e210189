//! How a call to the shop can go wrong.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{MoneyError, OrderStatus, obstacle::Obstacle};

pub type ShopResult<T> = Result<T, ShopError>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum ShopError {
    /// An answer: nothing changed, and a repeat would fare the same.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Nothing changed, and a repeat may work.
    #[error("the shop is unavailable: {0}")]
    Unavailable(String),
    /// A write may have been applied. Repeating it with the same key settles it.
    #[error("the outcome is unknown: {0}")]
    OutcomeUnknown(String),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Refusal {
    #[error("no such order")]
    NoSuchOrder,
    #[error("the order has no such line")]
    NoSuchLine,
    #[error("no such product or variant")]
    NoSuchProduct,
    #[error("no such payment method")]
    NoSuchPaymentMethod,
    #[error("the order is {}", status.code())]
    WrongStatus { status: OrderStatus },
    #[error("only {available} of {variant_id} in stock")]
    OutOfStock { variant_id: String, available: u32 },
    #[error("the balance is too low")]
    BalanceTooLow,
    #[error("a cart holds {limit} lines at most")]
    CartFull { limit: usize },
    #[error("a line holds {limit} units at most")]
    TooMany { limit: u32 },
    #[error("{limit} orders are already waiting for payment")]
    TooManyUnpaid { limit: i64 },
    #[error("the order has had {limit} invoices")]
    TooManyInvoices { limit: i64 },
    #[error("the text is longer than {limit} characters")]
    TooLong { limit: usize },
    #[error("the coupon cannot be used: {fault:?}")]
    CouponUnusable { fault: CouponFault },
    #[error("the shop does not cancel for that reason")]
    ReasonNotAccepted,
    #[error("the order's items have been changed, which is final")]
    AlreadyChanged,
    #[error("the order has another refund")]
    HasOtherRefund,
    #[error("the order's cancellation is waiting for approval")]
    CancellationWaits,
    #[error("the shop's back end cannot do that")]
    Unsupported,
    #[error("that would change nothing")]
    NothingToChange,
    #[error("nothing would be left")]
    NothingLeft,
    #[error("the tax number is not valid")]
    BadTaxNumber,
    #[error("the terms have changed since they were agreed")]
    TermsChanged,
    #[error(transparent)]
    Ticket(Obstacle),
    #[error("{cause}")]
    Invalid { cause: String },
}

/// Why a coupon cannot be used, whatever is in the cart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CouponFault {
    Unknown,
    NotYetValid,
    Expired,
    AllTaken,
    AlreadyUsed,
}

impl ShopError {
    pub fn invalid(cause: impl ToString) -> Self {
        Refusal::Invalid {
            cause: cause.to_string(),
        }
        .into()
    }
}

impl From<MoneyError> for ShopError {
    fn from(error: MoneyError) -> Self {
        Self::invalid(error)
    }
}

/// Any failure before a commit leaves nothing changed.
#[cfg(feature = "sqlx")]
impl From<sqlx::Error> for ShopError {
    fn from(error: sqlx::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<Obstacle> for ShopError {
    fn from(obstacle: Obstacle) -> Self {
        Refusal::Ticket(obstacle).into()
    }
}

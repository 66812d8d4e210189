//! Money going back, and its part from each payment.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Money, PaymentKind, order::is_zero};

/// Its amount falls to nothing if the money goes back some other way while its ticket waits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Refund {
    pub amount: Money,
    pub parts: Vec<RefundPart>,
    /// The minor units of tax within the amount.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub tax: i64,
    /// The minor units by which refunds made elsewhere have lowered the amount.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub deducted: i64,
    /// What the order had had refunded elsewhere when the ticket was opened.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub elsewhere_was: i64,
}

/// What one of the order's payments gives back, and where that goes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RefundPart {
    pub payment_id: String,
    pub amount: Money,
    pub kind: PaymentKind,
    pub method_id: Option<String>,
    /// The payment's minor units when this was drawn, net of refunds made elsewhere.
    pub payment_was: i64,
    /// The minor units of `amount` that a later such refund turned out to have paid.
    pub paid_elsewhere: i64,
}

impl Refund {
    /// How much of the refunds made elsewhere it has counted.
    pub fn counted(&self) -> i64 {
        let later = self.parts.iter().map(|part| part.paid_elsewhere);
        self.deducted + later.sum::<i64>()
    }
}

impl RefundPart {
    /// The card, when the shop holds the money itself and no provider is involved.
    pub fn gift_card(&self) -> Option<&str> {
        self.method_id
            .as_deref()
            .filter(|_| self.kind == PaymentKind::GiftCard)
    }
}

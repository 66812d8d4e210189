//! Money coming in. Card numbers never pass through here: the shopper pays on a linked page.

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Money, MoneyError, Order, PayWith, Payment, PaymentKind, Sale, SaleState, ShopResult};

/// Bounds an order's row against a provider that keeps sending new transactions.
pub const MAX_PAYMENTS: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PaymentOptions {
    /// `None` when the shop has no payment page.
    pub link: Option<String>,
    pub kinds: Vec<PaymentKind>,
}

#[async_trait]
pub trait Payments {
    async fn payment_options(&self, order_id: &str) -> ShopResult<PaymentOptions>;

    /// Records a payment once for its id. Whatever the order does not need is owed back.
    async fn record_payment(
        &self,
        order_id: &str,
        payment: &Payment,
        now: Timestamp,
    ) -> ShopResult<Order>;
}

impl Sale {
    /// Everything ever paid, whatever has gone back since.
    pub fn received(&self) -> Result<Money, MoneyError> {
        Money::sum(
            self.total.currency,
            self.payments.iter().map(|payment| payment.amount),
        )
    }

    /// What the shopper still has to pay, or has paid too much when negative.
    pub fn due(&self) -> Result<Money, MoneyError> {
        let currency = self.total.currency;
        let wanted = match self.state {
            SaleState::Cancelled { .. } => Money::zero(currency),
            _ => self.total,
        };
        wanted
            .minus(self.received()?)?
            .plus(Money::new(self.released, currency))
    }

    /// The chosen way to pay, or else the last one used.
    pub fn pays_with(&self) -> Option<PayWith> {
        let last = self.payments.last();
        let used = || {
            last.map(|last| PayWith {
                kind: last.kind,
                method_id: last.method_id.clone(),
            })
        };
        self.pay_with.clone().or_else(used)
    }

    /// Brings the state in line with the payments, and returns the surplus that is now owed back.
    /// A shortfall on a paid order has to be made up by `due_by`.
    pub fn balance(&mut self, due_by: Timestamp) -> Result<Money, MoneyError> {
        let due = self.due()?;
        match self.state {
            SaleState::Paid if due.is_positive() => self.state = SaleState::Unpaid { due_by },
            SaleState::Unpaid { .. } if !due.is_positive() => self.state = SaleState::Paid,
            _ => {}
        }
        let surplus = Money::new((-due.minor).max(0), due.currency);
        self.released += surplus.minor;
        Ok(surplus)
    }
}

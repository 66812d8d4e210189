//! Pays approved refunds through the merchant's webhook.

use jiff::Timestamp;
use serde_json::json;
use shop::{Money, ticket::Ticket};
use store::PgShop;
use tools::settings::ShopSettings;
use upkeep::Webhook;

/// Sent side by side, so that a round ends long before its payouts come due again.
const PAYOUTS_A_ROUND: u32 = 20;

pub enum Payer {
    Webhook(Box<Webhook>),
    /// The demo has no money to move.
    Demo,
    /// Refunds wait until the merchant sets a webhook.
    Nobody,
}

impl Payer {
    pub fn new(settings: &ShopSettings, demo: bool) -> anyhow::Result<Self> {
        let (url, secret) = (
            &settings.refund_webhook_url,
            &settings.refund_webhook_secret,
        );
        Ok(match Webhook::new("refund_webhook", url, secret, 0)? {
            Some(webhook) => Self::Webhook(Box::new(webhook)),
            None if demo => Self::Demo,
            None => Self::Nobody,
        })
    }

    /// One round of the outbox.
    pub async fn pay_due(&self, shop: &PgShop, now: Timestamp) -> anyhow::Result<()> {
        let due = shop.claim_payouts(PAYOUTS_A_ROUND, now).await?;
        let payouts = due.iter().map(|ticket| async move {
            match self.pay(ticket, now).await {
                Ok(how) => shop.record_payout(&ticket.id, how, now).await,
                Err(error) => {
                    let error = format!("{error:#}");
                    tracing::warn!(ticket = ticket.id, error, "a refund is not paid yet");
                    shop.record_payout_failure(&ticket.id, &error).await
                }
            }
        });
        Ok(futures::future::join_all(payouts)
            .await
            .into_iter()
            .collect::<Result<(), _>>()?)
    }

    /// Says how the refund was paid.
    async fn pay(&self, ticket: &Ticket, now: Timestamp) -> anyhow::Result<&'static str> {
        if ticket.terms.payout().is_none() {
            return Ok("nothing was left to pay");
        }
        let Some(body) = instruction(ticket) else {
            return Ok("credited to a gift card");
        };
        match self {
            Self::Webhook(webhook) => webhook.post(&ticket.id, body, now).await?,
            Self::Demo => return Ok("settled by the demo"),
            Self::Nobody => anyhow::bail!("refund_webhook_url is not set"),
        }
        Ok("paid through the webhook")
    }
}

/// The webhook's body, which is the same on every attempt. None when only gift cards are owed.
fn instruction(ticket: &Ticket) -> Option<String> {
    let refund = ticket.terms.refund.as_ref()?;
    let parts = || {
        refund
            .parts
            .iter()
            .filter(|part| part.gift_card().is_none())
    };
    parts().next()?;
    let described = parts().map(|part| {
        json!({
            "paymentId": part.payment_id,
            "minorUnits": part.amount.minor,
            "kind": part.kind,
            "methodId": part.method_id,
        })
    });
    let minor_units: i64 = parts().map(|part| part.amount.minor).sum();
    let mut body = json!({
        "key": ticket.id,
        "orderId": ticket.order_id(),
        "customerId": ticket.terms.request.customer_id,
        "currency": refund.amount.currency,
        "minorUnits": minor_units,
        "parts": described.collect::<Vec<_>>(),
    });
    if refund.tax > 0 {
        let tax = Money::new(refund.tax, refund.amount.currency);
        let share = tax.fraction(
            minor_units.unsigned_abs(),
            refund.amount.minor.unsigned_abs(),
        );
        body["taxMinorUnits"] = share.minor.into();
    }
    Some(body.to_string())
}

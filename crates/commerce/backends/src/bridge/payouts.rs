//! Pays the refunds that staff have approved.
//!
//! A refund counts as paid only when the shop's own record of the payment shows it.

use jiff::Timestamp;
use shop::{
    Money, ShopError, ShopResult,
    ticket::{Ledger, Refund, RefundPart, Ticket, TicketKind, Tickets},
};
use sqlx::types::Json;
use text::Language;
use tonic::Status;

use super::{Bridge, KEY_PREFIX, describe, is_refusal};
use crate::contract::{CancelOrderRequest, Order, Payment, RefundRequest, ReturnStage};

pub(super) const A_ROUND: usize = 20;

enum Payout {
    /// With a note for staff.
    Paid(String),
    /// The order could not be cancelled, for this reason, and no money has moved.
    Revoked(String),
}

impl Bridge {
    /// One round of the outbox. Each payout is claimed only when its turn has come.
    pub async fn pay_due(&self, now: Timestamp) -> ShopResult<()> {
        let records = &self.records;
        for _ in 0..A_ROUND {
            let Some(ticket) = records.claim_payouts(1, now).await?.pop() else {
                break;
            };
            let (id, order_id) = (&ticket.id, ticket.order_id().unwrap_or_default());
            match self.alone(order_id, self.pay(&ticket, order_id)).await {
                Ok(Payout::Paid(how)) => records.record_payout(id, &how, now).await?,
                Ok(Payout::Revoked(why)) => records.revoke_payout(id, &why, now).await?,
                Err(error) => {
                    let error = error.to_string();
                    tracing::warn!(ticket = id, error, "a refund is not paid yet");
                    records.record_payout_failure(id, &error).await?;
                }
            }
        }
        Ok(())
    }

    async fn pay(&self, ticket: &Ticket, order_id: &str) -> ShopResult<Payout> {
        let unpayable = || ShopError::invalid("the ticket has no refund");
        let mut refund = ticket.terms.refund.clone().ok_or_else(unpayable)?;
        let mut order = self.fetch(order_id).await?;
        if ticket.kind() == TicketKind::Return {
            order = self.tell(ticket, &order, ReturnStage::Received).await?;
        } else if ticket.kind() == TicketKind::Cancellation && !order.is_cancelled() {
            let untouched = refund.parts.iter().all(|part| {
                let payment = order.payment(&part.payment_id);
                payment.is_some_and(|payment| payment.left() >= part.amount.minor)
            });
            let cancelled = self.backend.cancel_order(CancelOrderRequest {
                key: key(ticket, "cancel"),
                order_id: order_id.into(),
            });
            order = match cancelled.await {
                Ok(order) if order.is_cancelled() => order,
                Ok(_) => return Err(not_yet("the shop has not cancelled the order".into())),
                Err(status) if is_refusal(&status) && untouched => {
                    let why = format!("the shop would not cancel the order: {}", status.message());
                    return Ok(Payout::Revoked(why));
                }
                Err(status) => return Err(failure(status)),
            };
        }
        let copy = self.copy_one(order.clone()).await?;
        let mut others = self.records.order_tickets(order_id).await?;
        others.retain(|other| other.id != ticket.id);
        let ledger = Ledger::new(&copy, &others);
        let mut made = order.payments.iter().flat_map(|payment| &payment.refunds);
        let is_in_doubt = made.any(|it| it.pending && !it.key.starts_with(KEY_PREFIX));
        if refund.deducted > 0 && (is_in_doubt || ledger.elsewhere_beyond(&refund) < 0) {
            let cause = "the shop has not confirmed its own refund, which this one was lowered by";
            return Err(not_yet(cause.into()));
        }
        for at in 0..refund.parts.len() {
            let key = key(ticket, &format!("refund{}", at + 1));
            let sent = self
                .send_refund(&mut order, &ledger, &refund, &refund.parts[at], &key)
                .await?;
            let part = &mut refund.parts[at];
            part.paid_elsewhere = (part.amount.minor - sent).max(0);
        }
        self.copy_one(order).await?;

        let elsewhere = refund.counted();
        if elsewhere == 0 {
            return Ok(Payout::Paid("paid by the shop".into()));
        }
        let keep = "update tickets set terms = jsonb_set(terms, '{refund}', $2) where id = $1";
        let keep = sqlx::query(keep).bind(&ticket.id).bind(Json(&refund));
        keep.execute(self.records.pool()).await?;
        let elsewhere = Money::new(elsewhere, refund.amount.currency).format(Language::En);
        Ok(Payout::Paid(format!(
            "paid by the shop, which had refunded {elsewhere} of it already"
        )))
    }

    /// Sends what the shop's record shows to be still owed, and returns what has gone out under `key`.
    /// That may be nothing, after a refund in the shop's admin or a cancellation that refunds.
    async fn send_refund(
        &self,
        order: &mut Order,
        others: &Ledger<'_>,
        refund: &Refund,
        part: &RefundPart,
        key: &str,
    ) -> ShopResult<i64> {
        let owed = |payment: &Payment| {
            others
                .still_owed(refund, part, payment.net_of_others())
                .min(payment.left())
        };
        let before = payment(order, part)?;
        if before.refund(key).is_none() && owed(before) > 0 {
            let refunded = self.backend.refund(RefundRequest {
                key: key.into(),
                order_id: order.id.clone(),
                payment_id: part.payment_id.clone(),
                amount: owed(before),
            });
            let named = |it: Status| Status::new(it.code(), format!("{key}: {}", it.message()));
            *order = refunded.await.map_err(named).map_err(failure)?;
        }
        let after = payment(order, part)?;
        let is_settled = after.refunds.iter().all(|refund| !refund.pending);
        match after.refund(key) {
            Some(own) if is_settled || !own.pending && own.amount == part.amount.minor => {
                Ok(own.amount)
            }
            None if is_settled && owed(after) <= 0 => Ok(0),
            _ => Err(not_yet(format!("the shop has not confirmed refund {key}"))),
        }
    }
}

fn payment<'a>(order: &'a Order, part: &RefundPart) -> ShopResult<&'a Payment> {
    let id = &part.payment_id;
    let missing = || not_yet(format!("the order no longer lists payment {id}"));
    order.payment(id).ok_or_else(missing)
}

/// The time keeps it apart from the keys of an earlier installation, whose tickets had the same numbers.
pub(super) fn key(ticket: &Ticket, what: &str) -> String {
    let opened = ticket.opened_at.as_second();
    format!("{KEY_PREFIX}{}-{opened:x}-{what}", ticket.id)
}

pub(super) fn not_yet(cause: String) -> ShopError {
    ShopError::Unavailable(cause)
}

/// Staff read this, so a refusal keeps the shop's words.
pub(super) fn failure(status: Status) -> ShopError {
    if is_refusal(&status) {
        return ShopError::invalid(format!("the shop refused: {}", status.message()));
    }
    ShopError::OutcomeUnknown(describe(&status))
}

//! Carries out what staff have approved: returns, refunds, and cancellations that refund.
//!
//! A refund counts as paid only when the shop's own record of the payment shows it.

use jiff::Timestamp;
use shop::{
    ShopError, ShopResult,
    ticket::{RefundPart, Ticket, TicketKind, TicketState},
};
use tonic::Status;

use super::{Bridge, KEY_PREFIX, describe, is_refusal};
use crate::contract::{
    CancelOrderRequest, LineUnits, Order, Payment, RecordReturnRequest, RefundRequest, ReturnStage,
};

const A_ROUND: usize = 20;

enum Payout {
    Paid,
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
                Ok(Payout::Paid) => records.record_payout(id, "paid by the shop", now).await?,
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
        let refunds = ticket.terms.refund.iter();
        let parts: Vec<&RefundPart> = refunds.flat_map(|refund| &refund.parts).collect();
        let cancels = ticket.kind() == TicketKind::Cancellation;
        let mut order = self.fetch(order_id).await?;
        if ticket.kind() == TicketKind::Return {
            order = self.tell(ticket, &order, ReturnStage::Received).await?;
        } else if cancels && !order.is_cancelled() {
            let untouched = parts.iter().all(|part| {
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
        for (part, number) in parts.into_iter().zip(1..) {
            let key = key(ticket, &format!("refund{number}"));
            if let Some(amount) = unpaid(payment(&order, part)?, part, &key, cancels) {
                let refunded = self.backend.refund(RefundRequest {
                    key: key.clone(),
                    order_id: order_id.into(),
                    payment_id: part.payment_id.clone(),
                    amount,
                });
                let named = |it: Status| Status::new(it.code(), format!("{key}: {}", it.message()));
                order = refunded.await.map_err(named).map_err(failure)?;
            }
            if !is_paid(payment(&order, part)?, &key, cancels) {
                return Err(not_yet(format!("the shop has not confirmed refund {key}")));
            }
        }
        self.copy_one(order).await?;
        Ok(Payout::Paid)
    }

    /// Opens the returns that staff have approved, and cancels those that came to nothing since.
    /// Each is tried again after 30 seconds that double up to an hour.
    pub async fn report_returns(&self) -> ShopResult<()> {
        let pool = self.records.pool();
        for _ in 0..A_ROUND {
            let due = sqlx::query_scalar(
                "insert into outside_returns (ticket_id, due_at)
                 select id, now() + interval '30 s' from (
                     select id from tickets left join outside_returns on ticket_id = id
                     where state = 'awaiting_goods' and terms #>> '{request,kind}' = 'return'
                       and told is null and coalesce(due_at <= now(), true)
                     union all
                     select id from outside_returns join tickets on ticket_id = id
                     where state in ('rejected', 'withdrawn') and due_at <= now()
                     limit 1) due
                 on conflict (ticket_id) do update set attempts = outside_returns.attempts + 1,
                     due_at = now() + make_interval(
                         secs => least(60 << least(outside_returns.attempts, 6), 3600))
                 where outside_returns.due_at <= now() returning ticket_id",
            );
            let Some::<String>(id) = due.fetch_optional(pool).await? else {
                break;
            };
            if let Err(error) = self.report_return(&id).await {
                tracing::warn!(ticket = id, "the shop does not know of a return: {error}");
            }
        }
        // A return that has been paid for has nothing more to report.
        let paid = "delete from outside_returns using tickets
                    where ticket_id = id and state in ('refunded', 'closed')";
        sqlx::query(paid).execute(pool).await?;
        Ok(())
    }

    async fn report_return(&self, id: &str) -> ShopResult<()> {
        let order_id = self.records.ticket(id).await?.terms.request.order_id;
        let order_id = order_id.unwrap_or_default();
        let report = async {
            // Read under the lease, since the ticket may have moved on while we waited for it.
            let ticket = self.records.ticket(id).await?;
            let (stage, done) = match ticket.state {
                TicketState::AwaitingGoods => (
                    ReturnStage::Open,
                    "update outside_returns set told = 'open', due_at = now(), attempts = 0
                     where ticket_id = $1",
                ),
                state if state.is_void() => (
                    ReturnStage::Cancelled,
                    "delete from outside_returns where ticket_id = $1",
                ),
                _ => return Ok(()),
            };
            let order = self.fetch(&order_id).await?;
            self.tell(&ticket, &order, stage).await?;
            let done = sqlx::query(done).bind(id);
            done.execute(self.records.pool()).await?;
            Ok(())
        };
        self.alone(&order_id, report).await
    }

    async fn tell(&self, ticket: &Ticket, order: &Order, stage: ReturnStage) -> ShopResult<Order> {
        let lines = ticket.terms.lines.iter().map(|held| {
            let units = LineUnits {
                line: held.line,
                quantity: held.quantity,
            };
            let line = units.among(&order.lines);
            let same = line.is_some_and(|line| line.variant_id == held.item.variant_id);
            let edited = || not_yet("the order's lines have changed since the return".into());
            same.then_some(units).ok_or_else(edited)
        });
        let recorded = self.backend.record_return(RecordReturnRequest {
            key: key(ticket, "return"),
            order_id: order.id.clone(),
            lines: lines.collect::<ShopResult<_>>()?,
            stage: stage.into(),
        });
        recorded.await.map_err(failure)
    }
}

/// The time keeps it apart from the keys of an earlier installation, whose tickets had the same numbers.
fn key(ticket: &Ticket, what: &str) -> String {
    let opened = ticket.opened_at.as_second();
    format!("{KEY_PREFIX}{}-{opened:x}-{what}", ticket.id)
}

fn payment<'a>(order: &'a Order, part: &RefundPart) -> ShopResult<&'a Payment> {
    let id = &part.payment_id;
    let missing = || not_yet(format!("the order no longer lists payment {id}"));
    order.payment(id).ok_or_else(missing)
}

/// What has yet to be asked for. A shop that refunds as it cancels may have paid all of it, or failed to.
fn unpaid(payment: &Payment, part: &RefundPart, key: &str, cancels: bool) -> Option<i64> {
    let most = if cancels { payment.left() } else { i64::MAX };
    Some(part.amount.minor.min(most)).filter(|due| *due > 0 && payment.refund(key).is_none())
}

fn is_paid(payment: &Payment, key: &str, cancels: bool) -> bool {
    match payment.refund(key) {
        Some(refund) if !cancels => !refund.pending,
        Some(_) => payment.refunds.iter().all(|refund| !refund.pending),
        None => cancels && payment.left_after(|refund| !refund.pending) <= 0,
    }
}

fn not_yet(cause: String) -> ShopError {
    ShopError::Unavailable(cause)
}

/// Staff read this, so a refusal keeps the shop's words.
fn failure(status: Status) -> ShopError {
    if is_refusal(&status) {
        return ShopError::invalid(format!("the shop refused: {}", status.message()));
    }
    ShopError::OutcomeUnknown(describe(&status))
}

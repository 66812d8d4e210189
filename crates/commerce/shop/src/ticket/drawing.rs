//! Which payments a refund is drawn on.

use super::{Ledger, Obstacle, Refund, RefundPart};
use crate::{Money, PayWith};

impl Ledger<'_> {
    /// The payments, less every refund that is paid or on its way.
    pub fn refundable(&self) -> Money {
        let payments = self.order.sale.payments.iter();
        let left = payments.map(|payment| payment.net() - self.drawn_on(&payment.id));
        Money::new(left.sum::<i64>().max(0), self.order.sale.total.currency)
    }

    /// A refund of exactly `amount`, which goes back the way it came, or to `to`.
    pub fn refund(&self, amount: Money, to: Option<&PayWith>) -> Result<Option<Refund>, Obstacle> {
        if amount.minor > self.refundable().minor {
            return Err(Obstacle::MoreThanPaid);
        }
        Ok(amount
            .is_positive()
            .then(|| self.draw(amount.minor, &[], to)))
    }

    /// Draws on the payments that `before` drew on, and then on the oldest, for no more than they have left.
    pub(super) fn draw(&self, minor: i64, before: &[RefundPart], to: Option<&PayWith>) -> Refund {
        let sale = &self.order.sale;
        let money = |minor| Money::new(minor, sale.total.currency);
        let amount = minor.clamp(0, self.refundable().minor);
        let (mut wanted, mut drawn) = (amount, vec![0; sale.payments.len()]);
        let again = before.iter().filter_map(|part| {
            let at = sale.payments.iter().position(|it| it.id == part.payment_id);
            Some((at?, part.amount.minor))
        });
        for (at, most) in again.chain((0..sale.payments.len()).map(|at| (at, amount))) {
            let payment = &sale.payments[at];
            let left = payment.net() - self.drawn_on(&payment.id) - drawn[at];
            let taken = wanted.min(most).min(left).max(0);
            drawn[at] += taken;
            wanted -= taken;
        }
        let parts = sale.payments.iter().zip(drawn).filter(|(_, it)| *it > 0);
        let parts = parts.map(|(payment, drawn)| RefundPart {
            payment_id: payment.id.clone(),
            amount: money(drawn),
            kind: to.map_or(payment.kind, |to| to.kind),
            method_id: to.map_or(&payment.method_id, |to| &to.method_id).clone(),
            payment_was: payment.net(),
            paid_elsewhere: 0,
        });
        Refund {
            amount: money(amount),
            parts: parts.collect(),
            tax: 0,
            deducted: 0,
            elsewhere_was: sale.refunded_elsewhere().minor,
        }
    }

    /// What is still owed of a part of `refund`, now that its payment stands at `payment_is`. Whatever
    /// has been refunded elsewhere since the part was drawn counts towards it, unless it has paid another.
    /// The refund's own ticket must not be among the ledger's.
    pub fn still_owed(&self, refund: &Refund, part: &RefundPart, payment_is: i64) -> i64 {
        let counted = self.parts_on(&part.payment_id).map(|other| {
            let before_this_part = (other.payment_was - part.payment_was).max(0);
            (other.paid_elsewhere - before_this_part).max(0)
        });
        let since = part.payment_was - payment_is - counted.sum::<i64>();
        let elsewhere = since.min(self.elsewhere_beyond(refund));
        part.amount.minor - elsewhere.clamp(0, part.amount.minor)
    }

    /// The minor units refunded elsewhere that neither `refund` nor another cleared one has counted.
    /// Below zero, a refund that was counted has since failed.
    pub fn elsewhere_beyond(&self, refund: &Refund) -> i64 {
        let cleared = self.standing().filter(|ticket| ticket.state.is_final());
        let cleared = cleared.flat_map(|ticket| &ticket.terms.refund);
        self.order.sale.refunded_elsewhere().minor
            - cleared.map(Refund::counted).sum::<i64>()
            - refund.deducted
    }

    /// What was paid elsewhere has come off the payment itself.
    fn drawn_on(&self, payment_id: &str) -> i64 {
        let parts = self.parts_on(payment_id);
        parts
            .map(|part| part.amount.minor - part.paid_elsewhere)
            .sum()
    }

    fn parts_on(&self, payment_id: &str) -> impl Iterator<Item = &RefundPart> {
        let refunds = self.standing().flat_map(|ticket| &ticket.terms.refund);
        let parts = refunds.flat_map(|refund| &refund.parts);
        parts.filter(move |part| part.payment_id == payment_id)
    }
}

//! What a ticket pays. A quote, an estimate and a payment all come from here.

use super::{Ledger, Obstacle, Refund, Terms, Ticket, TicketKind, TicketLine, ledger::tax_share};
use crate::{Order, PayWith, Refusal, ShopError, ShopResult, tax::scaled};

impl Ticket {
    /// Its terms if staff were to clear it now. Requests that may yet be rejected or withdrawn do not count.
    pub fn terms_now(&self, order: &Order, tickets: &[Ticket]) -> Terms {
        let mut terms = self.terms.clone();
        if self.is_waiting() {
            let certain = tickets
                .iter()
                .filter(|it| it.id != self.id && it.is_certain());
            Ledger::new(order, certain).reprice(&mut terms);
        }
        terms
    }

    /// Its terms with a refund in place of goods that never came, or cannot be repaired.
    pub fn terms_if_refunded(&self, order: &Order, tickets: &[Ticket]) -> ShopResult<Terms> {
        let kind = self.kind();
        if !kind.is_investigation() && !matches!(kind, TicketKind::Missing | TicketKind::Repair) {
            return Err(ShopError::invalid(
                "this kind of ticket cannot become a refund",
            ));
        }
        let others = Ledger::new(order, tickets.iter().filter(|it| it.id != self.id));
        let mut ticket = self.clone();
        for held in &mut ticket.terms.lines {
            let line = order.line(held.line).ok_or(Refusal::NoSuchLine)?;
            held.quantity = held.quantity.min(others.free(line));
        }
        ticket.terms.refund = Some(others.draw(0, &[], None));
        let terms = ticket.terms_now(order, tickets);
        terms.payout().ok_or(Obstacle::MoreThanPaid)?;
        Ok(terms)
    }
}

impl Ledger<'_> {
    /// Works out again what the terms pay, if they pay at all. Their ticket must not be among the ledger's.
    pub(super) fn reprice(&mut self, terms: &mut Terms) {
        let buys_back = terms.buys_back();
        let Some(before) = terms.refund.take() else {
            return;
        };
        let chosen = before
            .parts
            .first()
            .filter(|_| terms.request.method_id.is_some());
        let to = chosen.map(|part| PayWith {
            kind: part.kind,
            method_id: part.method_id.clone(),
        });
        let meanwhile = self.set_aside_for(&terms.lines, before.elsewhere_was, buys_back);
        terms.refund = Some(self.price(terms, &before, meanwhile, to.as_ref()));
    }

    /// Credits the lines, and gives the refund that follows. `before` is the last estimate, and
    /// `meanwhile` what has been refunded elsewhere towards it.
    pub(super) fn price(
        &self,
        terms: &mut Terms,
        before: &Refund,
        meanwhile: i64,
        to: Option<&PayWith>,
    ) -> Refund {
        let (due, tax, elsewhere) = match terms.request.kind {
            TicketKind::Cancellation => {
                let rest = self.refundable().minor;
                (rest, self.tax_within(rest), 0)
            }
            kind if kind.is_owed() => {
                let due = before.amount.minor + before.deducted;
                let tax = scaled(before.tax, due.into(), before.amount.minor.into());
                (due, tax, meanwhile)
            }
            _ => {
                let (due, tax) = self.credit(terms);
                (due, tax, meanwhile + self.elsewhere.against(&terms.lines))
            }
        };
        let deducted = elsewhere.min(due).max(0);
        let drawn = self.draw(due - deducted, &before.parts, to);
        Refund {
            tax: tax_share(tax, drawn.amount.minor, due),
            deducted,
            elsewhere_was: before.elsewhere_was,
            ..drawn
        }
    }

    /// Credits each line. Returns what they come to with any delivery fee, and the tax within that.
    fn credit(&self, terms: &mut Terms) -> (i64, i64) {
        let (request, mut due, mut tax) = (&terms.request, 0, 0);
        for held in &mut terms.lines {
            let Some(line) = self.order.line(held.line) else {
                continue;
            };
            if request.kind == TicketKind::PriceProtection {
                // The drop is paid on each unit that is kept.
                let wanted = request.items.iter().find(|it| it.line == held.line);
                let units = wanted.and_then(|it| it.quantity).unwrap_or(u32::MAX);
                let units = units.min(self.kept(line));
                held.credit.minor = scaled(held.credit.minor, units.into(), held.quantity.into());
                held.quantity = units;
            }
            let worth = self.worth(line, held.quantity).minor;
            held.credit.minor = match request.kind {
                TicketKind::PriceProtection | TicketKind::Exchange => held.credit.minor.min(worth),
                _ => worth,
            };
            due += held.credit.minor;
            tax += scaled(
                line.tax.minor,
                held.credit.minor.into(),
                line.paid.minor.into(),
            );
        }
        let with_delivery = match request.kind {
            TicketKind::Return => terms.grant.is_some_and(|grant| grant.refunds_delivery_fee),
            TicketKind::PriceProtection | TicketKind::Exchange => false,
            _ => true,
        };
        if with_delivery
            && self.is_completed_by(&terms.lines)
            && !self.elsewhere.paid_for_delivery()
        {
            due += self.order.sale.shipping_fee.minor;
            tax += self.order.sale.shipping_tax.minor;
        }
        (due, tax)
    }

    /// Whether `lines` hold every unit that is still kept.
    fn is_completed_by(&self, lines: &[TicketLine]) -> bool {
        let units: u32 = lines.iter().map(|line| line.quantity).sum();
        let kept = self.order.sale.lines.iter().map(|line| self.kept(line));
        units > 0 && units >= kept.sum()
    }
}

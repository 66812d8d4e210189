//! Refunds that follow from a change to the order, and that nobody asks for.

use super::{Ledger, Obstacle, Request, Terms, TicketKind, TicketLine};
use crate::{Line, Money, Order, PayWith, PaymentMethod};

impl Ledger<'_> {
    /// It draws on the order's payments, oldest first, and is refused if they do not cover it. `tax` is the minor
    /// units of tax within it.
    pub fn owe(
        &self,
        kind: TicketKind,
        amount: Money,
        tax: i64,
        to: Option<&PaymentMethod>,
    ) -> Result<Option<Terms>, Obstacle> {
        let Some(mut refund) = self.refund(amount, to.map(PayWith::from).as_ref())? else {
            return Ok(None);
        };
        refund.tax = tax.clamp(0, amount.minor);
        let request = Request {
            customer_id: self.order.customer_id.clone(),
            kind,
            order_id: Some(self.order.id.clone()),
            method_id: to.map(|method| method.id.clone()),
            ..Request::default()
        };
        Ok(Some(Terms {
            request,
            refund: Some(refund),
            ..Terms::default()
        }))
    }
}

impl Terms {
    /// Records the units that the change took out of the order.
    pub fn for_change(self, before: &Order, after: &Order) -> Self {
        let removed = before.sale.lines.iter().filter_map(|line| {
            let left = after.line(line.number).map_or(0, |line| line.quantity);
            (left < line.quantity).then(|| TicketLine::new(line, line.quantity - left))
        });
        Self {
            removed: removed.collect(),
            ..self
        }
    }

    /// The units that it pays for are in the `shipped` order again. It holds them as a return would, so that they
    /// cannot be refunded twice. `last_lines` are those that any cancellation found.
    pub(crate) fn come_too_late(&mut self, shipped: &Order, last_lines: &[Line]) {
        let removed = std::mem::take(&mut self.removed);
        let units: Vec<_> = if self.request.kind == TicketKind::Cancellation {
            Vec::from_iter(last_lines.iter().map(|it| (it.number, it.quantity)))
        } else {
            Vec::from_iter(removed.iter().map(|it| (it.line, it.quantity)))
        };
        let held = units.into_iter().filter_map(|(number, units)| {
            let line = shipped.line(number)?;
            let units = units.min(line.quantity);
            Some(TicketLine {
                credit: line.paid.fraction(units.into(), line.quantity.into()),
                ..TicketLine::new(line, units)
            })
        });
        self.lines = held.collect();
        self.too_late = true;
    }
}

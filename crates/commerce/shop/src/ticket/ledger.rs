//! What an order's tickets have left of its units and its money.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Obstacle, Terms, Ticket, TicketKind, TicketLine};
use crate::{Line, Money, Order, PaymentKind, PaymentMethod, Refusal, ShopError, ShopResult};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Refund {
    pub amount: Money,
    pub parts: Vec<RefundPart>,
}

/// What one of the order's payments gives back, and where that goes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RefundPart {
    pub payment_id: String,
    pub amount: Money,
    pub kind: PaymentKind,
    pub method_id: Option<String>,
    /// The payment's minor units when this was drawn. A refund in an outside shop's own admin lowers them.
    pub payment_was: i64,
    /// The minor units of `amount` that such a refund turned out to have paid.
    pub paid_elsewhere: i64,
}

impl RefundPart {
    /// The card, when the shop holds the money itself and no provider is involved.
    pub fn gift_card(&self) -> Option<&str> {
        self.method_id
            .as_deref()
            .filter(|_| self.kind == PaymentKind::GiftCard)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Ledger<'a> {
    pub order: &'a Order,
    /// All of the order's tickets, newest first. Those of other orders are ignored.
    pub tickets: &'a [Ticket],
}

impl<'a> Ledger<'a> {
    /// The tickets that were neither rejected nor withdrawn.
    pub fn standing(self) -> impl Iterator<Item = &'a Ticket> {
        let id = Some(self.order.id.as_str());
        self.tickets
            .iter()
            .filter(move |ticket| ticket.order_id() == id && !ticket.state.is_void())
    }

    pub fn entries(self, line: &Line) -> impl Iterator<Item = (&'a Ticket, &'a TicketLine)> {
        let number = line.number;
        self.standing().flat_map(move |ticket| {
            let lines = ticket
                .terms
                .lines
                .iter()
                .filter(move |held| held.line == number);
            lines.map(move |held| (ticket, held))
        })
    }

    /// The units that have not been refunded, and are not about to be.
    pub fn kept(self, line: &Line) -> u32 {
        self.units_without(line, buys_back)
    }

    /// The kept units that no open ticket is dealing with.
    pub fn free(self, line: &Line) -> u32 {
        self.units_without(line, holds_units)
    }

    /// The latest ticket that keeps units of the line from being free.
    pub fn holder(self, line: &Line) -> Option<&'a Ticket> {
        self.entries(line)
            .map(|(ticket, _)| ticket)
            .find(|ticket| holds_units(ticket))
    }

    fn units_without(self, line: &Line, takes: fn(&Ticket) -> bool) -> u32 {
        let taken = self.entries(line).filter(|(ticket, _)| takes(ticket));
        line.quantity
            .saturating_sub(taken.map(|(_, held)| held.quantity).sum())
    }

    /// What `quantity` of the kept units still stand the shopper in. The last unit takes the
    /// remainder, so a line's refunds add up to what was paid for it.
    pub fn worth(self, line: &Line, quantity: u32) -> Money {
        let credited: i64 = self.entries(line).map(|(_, held)| held.credit.minor).sum();
        let left = Money::new((line.paid.minor - credited).max(0), line.paid.currency);
        left.fraction(quantity.into(), self.kept(line).max(1).into())
    }

    /// The payments, less every refund that is paid or on its way.
    pub fn refundable(self) -> Money {
        let payments = self.order.sale.payments.iter();
        let left = payments.map(|payment| payment.amount.minor - self.drawn_on(&payment.id));
        Money::new(left.sum(), self.order.sale.total.currency)
    }

    /// Draws `amount` on the payments, oldest first. It goes back the way it came, or to `to`.
    pub fn refund(
        self,
        amount: Money,
        to: Option<&PaymentMethod>,
    ) -> Result<Option<Refund>, Obstacle> {
        let mut wanted = amount.minor;
        let mut parts = Vec::new();
        for payment in &self.order.sale.payments {
            let drawn = wanted.min(payment.amount.minor - self.drawn_on(&payment.id));
            if drawn > 0 {
                wanted -= drawn;
                parts.push(RefundPart {
                    payment_id: payment.id.clone(),
                    amount: Money::new(drawn, amount.currency),
                    kind: to.map_or(payment.kind, |method| method.kind),
                    method_id: to
                        .map(|method| &method.id)
                        .or(payment.method_id.as_ref())
                        .cloned(),
                    payment_was: payment.amount.minor,
                    paid_elsewhere: 0,
                });
            }
        }
        if wanted > 0 {
            return Err(Obstacle::MoreThanPaid);
        }
        Ok(amount.is_positive().then_some(Refund { amount, parts }))
    }

    /// As [`Self::refund`], but for no more than the payments have left.
    pub fn refund_up_to(
        self,
        minor: i64,
        to: Option<&PaymentMethod>,
    ) -> Result<Option<Refund>, Obstacle> {
        let left = self.refundable();
        self.refund(Money::new(minor.min(left.minor), left.currency), to)
    }

    /// Turns a ticket about goods that never came, or cannot be repaired, into a refund of them.
    /// The ticket itself must not be among the ledger's.
    pub fn refund_instead(self, terms: &mut Terms) -> ShopResult<()> {
        let kind = terms.request.kind;
        if !kind.is_investigation() && !matches!(kind, TicketKind::Missing | TicketKind::Repair) {
            return Err(ShopError::invalid(
                "this kind of ticket cannot become a refund",
            ));
        }

        for held in &mut terms.lines {
            let line = self.order.line(held.line).ok_or(Refusal::NoSuchLine)?;
            held.quantity = held.quantity.min(self.free(line));
            held.credit = self.worth(line, held.quantity);
        }
        let fee = self.delivery_fee_for(&terms.lines);
        let credit: i64 = terms.lines.iter().map(|line| line.credit.minor).sum();
        terms.refund = Some(
            self.refund_up_to(credit + fee, None)?
                .ok_or(Obstacle::MoreThanPaid)?,
        );
        Ok(())
    }

    /// The delivery fee if `lines` hold every unit that is still kept, and otherwise nothing.
    pub(super) fn delivery_fee_for(self, lines: &[TicketLine]) -> i64 {
        let sale = &self.order.sale;
        let units: u32 = lines.iter().map(|line| line.quantity).sum();
        let kept: u32 = sale.lines.iter().map(|line| self.kept(line)).sum();
        if units > 0 && units == kept {
            sale.shipping_fee.minor
        } else {
            0
        }
    }

    /// What is still owed of `part`, now that its payment stands at `payment_is`. Whatever has been
    /// refunded elsewhere since the part was drawn counts towards it, unless it has paid another.
    /// The part's own ticket must not be among the ledger's.
    pub fn still_owed(self, part: &RefundPart, payment_is: i64) -> i64 {
        let counted = self.parts_on(&part.payment_id).map(|other| {
            let before_this_part = (other.payment_was - part.payment_was).max(0);
            (other.paid_elsewhere - before_this_part).max(0)
        });
        let elsewhere = part.payment_was - payment_is - counted.sum::<i64>();
        part.amount.minor - elsewhere.clamp(0, part.amount.minor)
    }

    /// What was paid elsewhere has come off the payment itself.
    fn drawn_on(self, payment_id: &str) -> i64 {
        let parts = self.parts_on(payment_id);
        parts
            .map(|part| part.amount.minor - part.paid_elsewhere)
            .sum()
    }

    fn parts_on(self, payment_id: &str) -> impl Iterator<Item = &'a RefundPart> {
        let refunds = self.standing().flat_map(|ticket| &ticket.terms.refund);
        let parts = refunds.flat_map(|refund| &refund.parts);
        parts.filter(move |part| part.payment_id == payment_id)
    }
}

/// Whether the shop pays for the ticket's units, which are then no longer the shopper's.
fn buys_back(ticket: &Ticket) -> bool {
    match ticket.kind() {
        TicketKind::Return => true,
        TicketKind::Exchange | TicketKind::PriceProtection => false,
        _ => ticket.terms.refund.is_some(),
    }
}

fn holds_units(ticket: &Ticket) -> bool {
    buys_back(ticket) || ticket.state.is_open() && ticket.kind().needs_goods()
}

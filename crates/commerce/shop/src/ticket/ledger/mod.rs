//! What an order's tickets, and refunds made elsewhere, have left of its units and its money.
//!
//! A ticket's amount is fixed only once staff clear it for payment. Until then it follows from the
//! rest of the ledger, and what is stored with the ticket is only its last estimate.

mod elsewhere;

use self::elsewhere::Elsewhere;
use super::{Obstacle, Ticket, TicketKind, TicketLine};
use crate::{Line, Money, Order, Parcel, Refusal, ShopError, ShopResult, tax::scaled};

#[derive(Clone, Debug)]
pub struct Ledger<'a> {
    pub order: &'a Order,
    /// Those that stand, the last to be priced first.
    tickets: Vec<Ticket>,
    pub(super) elsewhere: Elsewhere,
}

impl<'a> Ledger<'a> {
    /// Prices the tickets that wait as if staff will clear them all, in turn. Those of other orders are ignored.
    pub fn new<'t>(order: &'a Order, tickets: impl IntoIterator<Item = &'t Ticket>) -> Self {
        let stands = |it: &&Ticket| it.order_id() == Some(&order.id) && !it.state.is_void();
        let mut standing: Vec<&Ticket> = tickets.into_iter().filter(stands).collect();
        standing.sort_by_key(|it| (!it.is_certain(), it.takes_the_rest(), it.opened_at, &it.id));
        let (fixed, waiting): (Vec<_>, Vec<_>) =
            standing.into_iter().partition(|it| it.state.is_final());
        let mut ledger = Self {
            order,
            tickets: fixed.into_iter().rev().cloned().collect(),
            elsewhere: Elsewhere::default(),
        };
        for ticket in waiting {
            let mut ticket = ticket.clone();
            ledger.reprice(&mut ticket.terms);
            ledger.tickets.insert(0, ticket);
        }
        ledger.elsewhere = ledger.explain(ledger.uncounted());
        ledger
    }

    /// Brings the order's tickets among these up to the ledger.
    pub fn refresh(order: &Order, tickets: &mut [Ticket]) {
        for current in Ledger::new(order, &*tickets).tickets {
            if let Some(ticket) = tickets.iter_mut().find(|it| it.id == current.id) {
                *ticket = current;
            }
        }
    }

    /// The tickets that were neither rejected nor withdrawn.
    pub fn standing(&self) -> impl Iterator<Item = &Ticket> {
        self.tickets.iter()
    }

    pub fn entries(&self, line: &Line) -> impl Iterator<Item = (&Ticket, &TicketLine)> + use<'_> {
        let number = line.number;
        self.tickets.iter().flat_map(move |ticket| {
            let lines = ticket.terms.lines.iter();
            let lines = lines.filter(move |held| held.line == number);
            lines.map(move |held| (ticket, held))
        })
    }

    /// The units that have not been refunded, and are not about to be.
    pub fn kept(&self, line: &Line) -> u32 {
        self.elsewhere.without(line, self.not_bought_back(line))
    }

    /// The kept units that no open ticket is dealing with.
    pub fn free(&self, line: &Line) -> u32 {
        self.elsewhere
            .without(line, self.units_without(line, holds_units))
    }

    /// How many units of the line a new ticket may name. It is at least one.
    pub fn available(&self, line: &Line, kind: TicketKind) -> ShopResult<u32> {
        let units = if kind == TicketKind::PriceProtection {
            self.kept(line)
        } else {
            let delivered = self.order.units(line, Parcel::has_arrived);
            self.free(line).saturating_sub(line.quantity - delivered)
        };
        let repeat = self.entries(line).map(|(ticket, _)| ticket).find(|ticket| {
            kind == TicketKind::Missing && ticket.kind() == kind && ticket.state.is_open()
        });
        match (repeat, self.holder(line)) {
            (None, _) if units > 0 => Ok(units),
            (Some(ticket), _) | (_, Some(ticket)) => Err(already_asked(ticket)),
            _ if self.kept(line) == 0 => Err(self.already_refunded().into()),
            _ => Err(Refusal::WrongStatus {
                status: self.order.line_status(line),
            }
            .into()),
        }
    }

    pub(super) fn already_refunded(&self) -> Obstacle {
        Obstacle::AlreadyRefunded {
            amount: self.order.sale.refunded_elsewhere(),
        }
    }

    /// The latest ticket that keeps units of the line from being free.
    pub fn holder(&self, line: &Line) -> Option<&Ticket> {
        self.entries(line)
            .map(|(ticket, _)| ticket)
            .find(|ticket| holds_units(ticket))
    }

    pub(super) fn not_bought_back(&self, line: &Line) -> u32 {
        self.units_without(line, |ticket| ticket.terms.buys_back())
    }

    fn units_without(&self, line: &Line, takes: fn(&Ticket) -> bool) -> u32 {
        let taken = self.entries(line).filter(|(ticket, _)| takes(ticket));
        line.quantity
            .saturating_sub(taken.map(|(_, held)| held.quantity).sum())
    }

    /// What `quantity` of the kept units still stand the shopper in. The last unit takes the
    /// remainder, so a line's refunds add up to what was paid for it.
    pub fn worth(&self, line: &Line, quantity: u32) -> Money {
        let credited: i64 = self.entries(line).map(|(_, held)| held.credit.minor).sum();
        let left = line.paid.minor - credited - self.elsewhere.paid_for(line);
        let kept = self.kept(line);
        Money::new(left.max(0), line.paid.currency).fraction(quantity.min(kept).into(), kept.into())
    }

    /// The tax within `minor` units of what the shop has kept: that of the goods, and then of delivery.
    pub fn tax_within(&self, minor: i64) -> i64 {
        let sale = &self.order.sale;
        let (mut goods, mut tax) = (0, 0);
        for line in &sale.lines {
            let worth = self.worth(line, line.quantity).minor;
            goods += worth;
            tax += tax_share(line.tax.minor, worth, line.paid.minor);
        }
        tax_share(tax, minor, goods)
            + tax_share(
                sale.shipping_tax.minor,
                minor - goods,
                sale.shipping_fee.minor,
            )
    }
}

/// The tax within `part` of `whole`, when all of it holds `tax`.
pub(super) fn tax_share(tax: i64, part: i64, whole: i64) -> i64 {
    scaled(tax, part.min(whole).max(0).into(), whole.into())
}

fn holds_units(ticket: &Ticket) -> bool {
    ticket.terms.buys_back() || ticket.state.is_open() && ticket.kind().needs_goods()
}

pub(super) fn already_asked(ticket: &Ticket) -> ShopError {
    Obstacle::AlreadyAsked {
        ticket_id: ticket.id.clone(),
    }
    .into()
}

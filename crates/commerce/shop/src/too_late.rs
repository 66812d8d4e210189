//! An order that shipped before its changes reached the warehouse.
//!
//! The order goes back to what really left, and gets a parcel. From then on it is a shipped order like any other.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use text::Localized;

use crate::{
    Money, Order, Parcel, ParcelLine, ParcelState, Sale, SaleState, ShopResult,
    ticket::{Ledger, Terms, Ticket, TicketKind},
};

/// A sale as the warehouse last knew it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Earlier {
    pub sale: Sale,
    /// When it was changed here.
    pub until: Timestamp,
}

/// Undoes the changes since `earlier`, or without it only a cancellation, and marks their refunds as too late.
/// Returns the refund of whatever the shopper has paid for those changes, unless one of `tickets` has it already.
pub fn ship_as_it_was(
    order: &mut Order,
    earlier: Option<Earlier>,
    tickets: &mut [Ticket],
    now: Timestamp,
) -> ShopResult<Option<Terms>> {
    let changed = order.sale.clone();
    let Earlier { mut sale, until } = match earlier {
        Some(earlier) => earlier,
        None => before_any_cancellation(&changed, now)?,
    };
    sale.payments.clone_from(&changed.payments);
    // It has left, so it must not lapse: an order that is due from the start never does.
    let due_by = order.placed_at;
    sale.state = SaleState::Unpaid { due_by };
    let mut surplus = sale.balance(due_by)?.minor;
    order.parcels = order.parcels_for(&sale.lines);
    if order.parcels.is_empty() {
        order.parcels.push(unnumbered_parcel(&sale, now));
    }
    order.sale = sale;

    let follows_a_change =
        |it: &&mut Ticket| it.kind().is_owed() && !it.state.is_void() && it.opened_at >= until;
    for ticket in tickets.iter_mut().filter(follows_a_change) {
        // Money that was paid twice is owed all the same.
        let amount = ticket.terms.payout().map_or(0, |amount| amount.minor);
        let is_still_owed = amount <= surplus;
        if is_still_owed || ticket.state.is_final() {
            surplus -= amount.min(surplus);
        }
        if !is_still_owed {
            ticket.terms.come_too_late(order, &changed.lines);
        }
    }
    // A cancellation that waits takes only what the others leave.
    let takes_the_rest = |it: &Ticket| it.is_waiting() && it.kind() == TicketKind::Cancellation;
    let ledger = Ledger::new(order, tickets.iter().filter(|it| !takes_the_rest(it)));
    let left = ledger.refundable();
    let surplus = Money::new(surplus.min(left.minor), left.currency);
    Ok(ledger.owe(TicketKind::Overpayment, surplus, 0, None)?)
}

fn before_any_cancellation(sale: &Sale, now: Timestamp) -> ShopResult<Earlier> {
    let mut sale = sale.clone();
    let SaleState::Cancelled { at, .. } = sale.state else {
        return Ok(Earlier { sale, until: now });
    };
    sale.released = sale.received()?.minus(sale.total)?.minor.max(0);
    Ok(Earlier { sale, until: at })
}

/// An import or a carrier fills in the rest.
fn unnumbered_parcel(sale: &Sale, now: Timestamp) -> Parcel {
    Parcel {
        carrier: Localized::default(),
        tracking_number: String::new(),
        lines: sale.lines.iter().map(ParcelLine::whole).collect(),
        state: ParcelState::InTransit,
        shipped_at: now,
        delivered_at: None,
        latest_scan: None,
        stale_since: None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        OrderStatus, Payment,
        fixtures::{days_ago, line, paid_order},
        ticket::TicketState,
    };

    fn order_and_earlier() -> (Order, Option<Earlier>) {
        let order = paid_order("o", 2, vec![line("伞", "umbrella", &[])]);
        let (sale, until) = (order.sale.clone(), days_ago(1));
        (order, Some(Earlier { sale, until }))
    }

    fn pay_again(order: &mut Order) {
        order.sale.payments.push(Payment {
            id: "again".into(),
            ..order.sale.payments[0].clone()
        });
    }

    #[test]
    fn what_was_paid_for_a_change_that_came_too_late_is_owed_back() {
        let (mut order, earlier) = order_and_earlier();
        let price = order.sale.total;
        order.sale.total = price.times(2).unwrap();
        pay_again(&mut order);
        let owed = ship_as_it_was(&mut order, earlier, &mut [], days_ago(0));
        assert_eq!(owed.unwrap().unwrap().payout(), Some(price));
        assert_eq!(order.status(), OrderStatus::Shipped);
        assert_eq!(order.sale.total, price);
        assert_eq!(order.sale.due().unwrap().minor, 0);
    }

    #[test]
    fn the_refund_of_a_changed_payment_stays_a_debt_only_if_the_order_was_paid_again() {
        for is_paid_again in [false, true] {
            let (mut order, earlier) = order_and_earlier();
            let kind = TicketKind::PaymentChange;
            let terms = Ledger::new(&order, []).owe(kind, order.sale.total, 0, None);
            let mut tickets = [Ticket {
                id: "t".into(),
                opened_at: days_ago(1),
                terms: terms.unwrap().unwrap(),
                state: TicketState::PendingReview,
                steps: Vec::new(),
            }];
            order.sale.released = order.sale.total.minor;
            if is_paid_again {
                pay_again(&mut order);
            }
            let owed = ship_as_it_was(&mut order, earlier, &mut tickets, days_ago(0));
            assert_eq!(owed.unwrap(), None);
            assert_eq!(tickets[0].is_debt(Some(&order)), is_paid_again);
            assert_eq!(order.sale.state, SaleState::Paid);
        }
    }
}

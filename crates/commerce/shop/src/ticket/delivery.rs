//! The terms of a ticket about a parcel.

use jiff::{SignedDuration, Timestamp};

use super::{Case, Ledger, Obstacle, Terms, TicketKind, TicketLine};
use crate::{Line, OrderStatus, Parcel, ParcelState, Refusal, ShopResult, policy::Policy};

impl Case<'_> {
    pub(super) fn for_delivery(&self, ledger: &Ledger<'_>, mut terms: Terms) -> ShopResult<Terms> {
        let (order, request) = (ledger.order, &terms.request);
        let parcel = match &request.tracking_number {
            Some(number) => Some(order.parcel(number).ok_or(Refusal::NoSuchLine)?),
            None => None,
        };
        let arrived = parcel.map_or(
            order.status() == OrderStatus::Delivered,
            Parcel::has_arrived,
        );
        let wrong_status = |status| Err(Refusal::WrongStatus { status }.into());
        match (request.kind, parcel) {
            (kind, None) if kind.is_investigation() => return wrong_status(order.status()),
            (TicketKind::NotReceived, _) if !arrived => return Err(Obstacle::OnItsWay.into()),
            (TicketKind::NotReceived, _) => {}
            _ if arrived => return wrong_status(OrderStatus::Delivered),
            (TicketKind::Stalled, Some(parcel))
                if parcel.trouble(self.policy, self.now).is_none() =>
            {
                return Err(Obstacle::OnItsWay.into());
            }
            _ => {}
        }
        self.refuse_a_repeat(request)?;
        let held = |line: &Line| parcel.map_or(line.quantity, |parcel| parcel.holds(line.number));
        let lines = order.sale.lines.iter().filter(|line| held(line) > 0);
        terms.lines = lines
            .map(|line| TicketLine::new(line, held(line)))
            .collect();
        Ok(terms)
    }
}

impl Parcel {
    /// The ticket that its state, or its silence, calls for.
    pub fn trouble(&self, policy: &Policy, now: Timestamp) -> Option<TicketKind> {
        let silent_for = |days: u16| {
            now.duration_since(self.last_seen()) >= SignedDuration::from_hours(24 * i64::from(days))
        };
        match self.state {
            ParcelState::Delivered | ParcelState::AwaitingPickup => None,
            _ if self.has_failed() || silent_for(policy.delivery.lost_after_days) => {
                Some(TicketKind::Lost)
            }
            _ => silent_for(policy.delivery.stalled_after_days).then_some(TicketKind::Stalled),
        }
    }
}

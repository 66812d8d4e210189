//! The terms of a ticket about a parcel.

use super::{Case, Ledger, Obstacle, Terms, TicketKind, TicketLine};
use crate::{Line, OrderStatus, Parcel, Refusal, ShopResult};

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

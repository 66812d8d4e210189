//! The terms of a visit to install an item.

use super::{Case, Ledger, Obstacle, Terms, TicketKind, TicketLine, ledger::already_asked};
use crate::{Refusal, ShopError, ShopResult};

impl Case<'_> {
    /// The day is checked last, so that nobody is asked for one in vain.
    pub(super) fn for_installation(
        &self,
        ledger: &Ledger<'_>,
        mut terms: Terms,
    ) -> ShopResult<Terms> {
        let [wanted] = &terms.request.items[..] else {
            return Err(ShopError::invalid("an installation is for one item"));
        };
        let line = ledger.order.line(wanted.line).ok_or(Refusal::NoSuchLine)?;
        let service = &self.policy.installation;
        if !service.covers(&line.item) {
            return Err(Obstacle::NotInstalled.into());
        }
        let units = ledger.free(line);
        let booked = ledger
            .entries(line)
            .map(|(ticket, _)| ticket)
            .find(|ticket| ticket.kind() == TicketKind::Installation && ticket.state.is_open());
        if let Some(ticket) = booked.or(ledger.holder(line).filter(|_| units == 0)) {
            return Err(already_asked(ticket));
        }
        let (today, days_ahead) = (self.policy.date(self.now), service.days_ahead);
        let wait = terms.request.day.map(|day| (day - today).get_days());
        if !wait.is_some_and(|days| (1..=i32::from(days_ahead)).contains(&days)) {
            return Err(Obstacle::WrongDay { days_ahead }.into());
        }
        terms.lines.push(TicketLine::new(line, units));
        Ok(terms)
    }
}

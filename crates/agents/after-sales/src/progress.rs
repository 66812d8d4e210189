//! Where a request stands, in words.

use shop::ticket::{Ticket, TicketKind, TicketState};
use text::context;
use tools::wording;

use crate::{Answer, errand::Errand};

impl Errand<'_> {
    /// One line on where the ticket stands, and where its money goes.
    pub fn progress(&self, ticket: &Ticket) -> Answer<String> {
        let from_staff = ticket
            .steps
            .iter()
            .rfind(|step| step.is_by_staff() && !step.why.is_empty());
        let since = ticket.steps.last().map_or(ticket.opened_at, |step| step.at);
        let values = context! {
            ticket => ticket.id.as_str(),
            since => self.day(self.policy.date(since)),
            needs_goods => ticket.kind().needs_goods(),
            ..self.values(&ticket.terms)?
        };
        let state = self.say(
            &format!("state.{}", wording::code(ticket.state)),
            values.clone(),
        )?;
        let is_unsent = matches!(
            ticket.state,
            TicketState::PendingReview | TicketState::InReview
        );
        let replaces = ticket.kind() == TicketKind::Exchange
            && (is_unsent || ticket.state == TicketState::AwaitingGoods);
        self.say(
            "progress",
            context! { state, is_unsent, replaces, why => from_staff.map(|step| step.why.as_str()), ..values },
        )
    }
}

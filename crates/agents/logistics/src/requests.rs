//! Requests about a delivery, which become tickets once the shopper agrees.

use protocol::bus::Outcome;
use service::{Outcomes, Task, tools::ToolError};
use shop::{
    Order, Parcel, Refusal,
    ticket::{Obstacle, Request, TicketKind},
};
use text::context;
use tools::{
    memory,
    tickets::{OpenDeliveryTicket, QuoteTicket},
    wording,
};

use crate::{Answer, Logistics};

impl Logistics {
    pub(crate) async fn propose(
        &self,
        task: &Task,
        order: &Order,
        parcel: Option<&Parcel>,
        request: Request,
    ) -> Answer {
        let tracking_number = parcel.map(|parcel| parcel.tracking_number.clone());
        let request = Request {
            tracking_number,
            ..request
        };
        let (text, proposal) = match self.gate.call::<QuoteTicket>(task, request).await {
            Ok(terms) => {
                let key = format!("propose.{}", wording::code(terms.request.kind));
                let values =
                    context! { note => terms.request.note.as_str(), shipped => parcel.is_some() };
                let text = task.say(&self.texts, &key, values)?;
                (
                    text,
                    Some(self.gate.propose::<OpenDeliveryTicket>(task, terms).await?),
                )
            }
            Err(ToolError::Refused(Refusal::Ticket(Obstacle::AlreadyAsked { ticket_id }))) => (
                task.say(
                    &self.texts,
                    "already_asked",
                    context! { ticket => ticket_id },
                )?,
                None,
            ),
            Err(ToolError::Refused(_)) => return self.report(task, order),
            Err(error) => return Err(error.into()),
        };
        let outcome = proposal.map_or_else(
            || Outcome::done(""),
            |proposal| Outcome::propose("", proposal),
        );
        let outcome = self
            .describe(task, order, outcome)?
            .remember(memory::LAST_ORDER, &order.id);
        Ok(outcome.show(|reply| reply.text = format!("{}\n{text}", reply.text)))
    }

    pub(crate) async fn open_ticket(&self, task: &Task) -> Answer {
        match self.gate.apply::<OpenDeliveryTicket>(task).await {
            Ok(ticket) => {
                let key = if ticket.kind().is_investigation() {
                    "opened.investigation"
                } else if ticket.kind() == TicketKind::Installation {
                    "opened.installation"
                } else {
                    "opened.request"
                };
                Ok(Outcome::done(task.say(
                    &self.texts,
                    key,
                    context! { ticket => ticket.id },
                )?))
            }
            Err(ToolError::Refused(_)) => Ok(Outcome::edge("stale", self.phrase(task, "changed")?)),
            Err(ToolError::OutcomeUnknown(_)) => {
                Ok(Outcome::done(self.phrase(task, "outcome_unknown")?))
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// Of such parcels, the one that holds the line, or else any.
pub fn first_parcel(order: &Order, line: u32, such: impl Fn(&Parcel) -> bool) -> Option<&Parcel> {
    order
        .parcels
        .iter()
        .filter(|parcel| such(parcel))
        .min_by_key(|parcel| parcel.holds(line) == 0)
}

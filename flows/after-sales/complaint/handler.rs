//! Hearing a complaint, and filing it.

use protocol::bus::{Command, Outcome};
use resolver::orders::{Found, Pick, Purchases};
use service::Outcomes;
use shop::{
    Line, Order, OrderStatus, Refusal,
    ticket::{Obstacle, Request, TicketKind},
};
use tools::{selection, slots, which};

use crate::{Answer, errand::Errand, remedies::FILE};

/// A wish to complain in so few words leaves staff nothing to look into.
const BARE_WISH_WORDS: usize = 7;
/// The slot for what happened. It is set on asking, since the answer reads like a new complaint.
const STORY: &str = "note";

pub async fn act(errand: &Errand<'_>) -> Answer {
    match errand.task.action.as_str() {
        "apply" => errand.open_ticket().await,
        _ => errand.hear_complaint().await,
    }
}

impl Errand<'_> {
    async fn hear_complaint(&self) -> Answer {
        let detail = self.task.slot(slots::DETAIL).unwrap_or_default();
        if detail == "legal" {
            return Ok(Outcome::done("").then(Command::hand_off("legal")));
        }
        let has_arrived =
            |order: &Order, line: &Line| order.line_status(line) == OrderStatus::Delivered;
        let filing = detail == FILE || self.task.slot(STORY).is_some();
        let of_a_product = detail == "product" && !filing;
        // A complaint that is being filed stays with the order that it began with.
        let purchases = Purchases {
            binds: !selection::is_opening(self.task),
            ..self.purchases()
        };
        let pick = which::line(self.task, &purchases, |order, line| {
            of_a_product && has_arrived(order, line)
        });
        let found = match pick {
            Pick::One(found) | Pick::Unfit(found) => Some(found),
            Pick::Unclear(unclear) if unclear.missing.is_none() => {
                return self.ask_which("which.problem", Some(&unclear));
            }
            Pick::Unclear(_) | Pick::None => None,
        };
        let outcome = match found {
            _ if filing => self.file_complaint(found.as_ref()).await?,
            Some(found) if of_a_product => {
                let outcome = self.sympathise(&[found.into()], self.stated_reason())?;
                return Ok(self.about_unwanted(&found, self.stated_reason(), outcome));
            }
            _ => {
                let key = if detail == "file" {
                    "sorry.wants_to_complain"
                } else {
                    "sorry.service"
                };
                Outcome::done(self.phrase(key)?).offer(self.ways_to_be_heard(found.as_ref())?)
            }
        };
        Ok(match found {
            Some(found) => self.about(&found, outcome),
            None => outcome,
        })
    }

    async fn file_complaint(&self, found: Option<&Found<'_>>) -> Answer {
        let says_no_more = text::words(&self.words()).count() <= BARE_WISH_WORDS;
        if says_no_more && self.task.slot(STORY).is_none() {
            return Ok(
                Outcome::ask(self.phrase("what_happened")?, STORY, Vec::new()).keep(STORY, "asked"),
            );
        }
        let request = Request {
            items: Vec::new(),
            ..self.request(TicketKind::Complaint, found)
        };
        match self.quote(request).await? {
            Ok(terms) => Ok(self.propose(terms).await?.keep(STORY, "")),
            Err(Refusal::Ticket(Obstacle::AlreadyAsked { ticket_id })) => {
                self.already_asked(&ticket_id)
            }
            Err(refusal) => Err(service::AgentError::failed(refusal)),
        }
    }
}

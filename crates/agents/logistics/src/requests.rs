//! Requests about a delivery, which become tickets once the shopper agrees.

use matching::pick::Pick;
use protocol::bus::{Command, Outcome};
use service::{Outcomes, Task, tools::ToolError};
use shop::{
    Order, OrderStatus, Parcel, Refusal,
    ticket::{Obstacle, Request, TicketKind},
};
use text::context;
use tools::{
    memory, slots,
    tickets::{self, OpenDeliveryTicket, QuoteTicket},
    which, wording,
};

use crate::{Answer, Logistics, tracking::is_under_way};

/// The slot that holds the shopper's wish for a time or place.
const WHEN: &str = "when";
/// Words that show a message to hold such a wish, and not only to ask whether one can be made.
const TIMES_AND_PLACES: &[&str] = &[
    "周",
    "星期",
    "礼拜",
    "明",
    "后天",
    "今",
    "午",
    "晚",
    "早",
    "点",
    "工作日",
    "柜",
    "驿站",
    "门",
    "前台",
    "物业",
    "邻居",
    "电话",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "today",
    "tonight",
    "tomorrow",
    "week",
    "morning",
    "noon",
    "evening",
    "after",
    "before",
    "until",
    "locker",
    "door",
    "porch",
    "neighbo",
    "reception",
    "desk",
    "call",
];

impl Logistics {
    pub(crate) async fn expedite(&self, task: &Task, orders: &[Order]) -> Answer {
        let found = match which::order(task, &self.policy, orders, is_under_way) {
            Pick::One(found) => found,
            Pick::Unfit(found) => return self.report(task, found.order),
            Pick::Several(found) => return self.ask_which(task, "which", &found),
            Pick::NeverBought(found) => return self.ask_which(task, "never_bought", &found),
            Pick::None => return Ok(Outcome::done(self.phrase(task, "nothing_under_way")?)),
        };
        let order = found.order;
        let kind = match task.slot(slots::DETAIL) {
            Some("schedule") => TicketKind::DeliveryTime,
            _ => TicketKind::Expedite,
        };
        let request = tickets::request(task, kind, Some(&order.id));
        let has_wish =
            task.asked == WHEN || task.slot(slots::DATE).is_some() || names_a_time(&request.note);
        if kind == TicketKind::DeliveryTime && !has_wish {
            let question = Outcome::ask(self.phrase(task, "when")?, WHEN, Vec::new());
            return Ok(which::keep(question, &found));
        }
        let parcel = first_parcel(order, found.line.number, |parcel| !parcel.has_arrived());
        Ok(which::keep(
            self.propose(task, order, parcel, request).await?,
            &found,
        ))
    }

    pub(crate) async fn investigate(&self, task: &Task, orders: &[Order]) -> Answer {
        let detail = task.slot(slots::DETAIL);
        let says_delivered = detail == Some("not_received");
        let suspect = |parcel: &Parcel| parcel.has_arrived() == says_delivered;
        let fits = |order: &Order| order.parcels.iter().any(suspect);
        let found = match which::order(task, &self.policy, orders, fits) {
            Pick::One(found) | Pick::Unfit(found) => found,
            Pick::Several(found) => return self.ask_which(task, "which_problem", &found),
            Pick::NeverBought(found) => return self.ask_which(task, "never_bought", &found),
            Pick::None => return self.track(task, orders),
        };
        let (order, line) = (found.order, found.line.number);
        let Some(parcel) =
            first_parcel(order, line, suspect).or(first_parcel(order, line, |_| true))
        else {
            return self.reassure(task, order);
        };
        let kind = match parcel.trouble(&self.policy, task.now()) {
            Some(trouble) => trouble,
            None if parcel.has_arrived() => TicketKind::NotReceived,
            None if detail == Some("lost") => TicketKind::Lost,
            None => return self.reassure(task, order),
        };
        let request = tickets::request(task, kind, Some(&order.id));
        Ok(which::keep(
            self.propose(task, order, Some(parcel), request).await?,
            &found,
        ))
    }

    /// Nothing is wrong yet: says where the order is, and offers to hurry it.
    fn reassure(&self, task: &Task, order: &Order) -> Answer {
        let report = self.report(task, order)?;
        if !is_under_way(order) {
            return Ok(report);
        }
        let key = if order.status() == OrderStatus::Shipped {
            "moving"
        } else {
            "not_left"
        };
        let note = task.say(
            &self.texts,
            key,
            context! { days => self.policy.delivery.stalled_after_days },
        )?;
        let hurry = Command::start("shipment.expedite").with(slots::ORDER, &order.id);
        let report = report.show(|reply| reply.text = format!("{}\n{note}", reply.text));
        Ok(report.offer(vec![self.offer(task, "offer.hurry", hurry)?]))
    }

    async fn propose(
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
fn first_parcel(order: &Order, line: u32, such: impl Fn(&Parcel) -> bool) -> Option<&Parcel> {
    order
        .parcels
        .iter()
        .filter(|parcel| such(parcel))
        .min_by_key(|parcel| parcel.holds(line) == 0)
}

fn names_a_time(words: &str) -> bool {
    let words = text::normalize(words);
    let is_clock = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            && (word.ends_with("am") || word.ends_with("pm"))
    };
    TIMES_AND_PLACES.iter().any(|word| words.contains(word)) || text::words(&words).any(is_clock)
}

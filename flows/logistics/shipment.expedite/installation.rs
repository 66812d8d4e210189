//! Booking a visit to install something that the shopper has bought.

use protocol::bus::{Command, Outcome};
use resolver::orders::{Found, Pick};
use service::{Outcomes, Task, tools::ToolError};
use shop::{
    Line, Order, OrderStatus, Refusal,
    ticket::{Obstacle, Request, RequestedLine, TicketKind},
};
use text::context;
use tools::{
    cards, memory, slots,
    tickets::{self, OpenDeliveryTicket, QuoteTicket},
    which, wording,
};

use crate::{Answer, Logistics};

const INSTALL: &str = "install";
/// Keeps the flow on this errand, as a bare "Saturday" can set the detail of a delivery time.
const ERRAND: &str = "errand";

pub fn is_wanted(task: &Task) -> bool {
    [slots::DETAIL, ERRAND]
        .iter()
        .any(|slot| task.slot(slot) == Some(INSTALL))
}

impl Logistics {
    pub(super) async fn book_installation(&self, task: &Task, orders: &[Order]) -> Answer {
        let fits = |order: &Order, line: &Line| {
            order.status() != OrderStatus::Cancelled && self.policy.installation.covers(&line.item)
        };
        let outcome = match which::line(task, &self.purchases(task, orders).loosely(), fits) {
            Pick::One(found) | Pick::Unfit(found) => {
                which::keep(self.propose_installation(task, &found).await?, &found)
                    .remember(memory::LAST_ORDER, &found.order.id)
                    .show(|reply| reply.orders = vec![cards::order(found.order, task.language())])
            }
            Pick::Unclear(unclear) => self.ask_which(task, "installation.which", &unclear)?,
            Pick::None => self.not_installed(task, None)?,
        };
        Ok(outcome.keep(ERRAND, INSTALL))
    }

    async fn propose_installation(&self, task: &Task, found: &Found<'_>) -> Answer {
        let (order, goods) = (found.order, found.line.item.name(task.language()));
        let day = task.slot(slots::DATE).and_then(|day| day.parse().ok());
        let request = Request {
            items: vec![RequestedLine {
                line: found.line.number,
                ..RequestedLine::default()
            }],
            day,
            ..tickets::request(task, TicketKind::Installation, Some(&order.id))
        };
        match self.gate.call::<QuoteTicket>(task, request).await {
            Ok(terms) => {
                let today = self.policy.date(task.now());
                let values = context! {
                    goods,
                    order => order.id.as_str(),
                    day => day.map(|day| wording::day(day, today, task.language())),
                    arrived => order.line_status(found.line) == OrderStatus::Delivered,
                };
                let text = task.say(&self.texts, "propose.installation", values)?;
                let proposal = self.gate.propose::<OpenDeliveryTicket>(task, terms).await?;
                Ok(Outcome::propose(text, proposal))
            }
            Err(ToolError::Refused(Refusal::Ticket(Obstacle::WrongDay { days_ahead }))) => {
                let values = context! { goods, days_ahead };
                let text = task.say(&self.texts, "installation.when", values)?;
                Ok(Outcome::ask(text, slots::DATE, Vec::new()))
            }
            Err(ToolError::Refused(Refusal::Ticket(Obstacle::NotInstalled))) => {
                self.not_installed(task, Some(goods))
            }
            Err(ToolError::Refused(Refusal::Ticket(Obstacle::AlreadyAsked { ticket_id }))) => {
                let values = context! { goods, ticket => ticket_id };
                let text = task.say(&self.texts, "installation.in_the_way", values)?;
                let progress = which::about(Command::start("refund.status"), found);
                Ok(Outcome::done(text).then(progress))
            }
            Err(ToolError::Refused(_)) => self.report(task, order),
            Err(error) => Err(error.into()),
        }
    }

    fn not_installed(&self, task: &Task, goods: Option<String>) -> Answer {
        let text = task.say(&self.texts, "installation.not_offered", context! { goods })?;
        let person = self.offer(task, "offer.person", Command::person())?;
        Ok(Outcome::done(text).offer(vec![person]))
    }
}

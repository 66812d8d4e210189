//! Hurrying a delivery, or asking for a time or place.

mod installation;

use protocol::bus::Outcome;
use resolver::orders::Pick;
use service::{Outcomes, Task};
use shop::{Order, ticket::TicketKind};
use tools::{
    slots,
    tickets::{self},
    which,
};

use crate::{Answer, Logistics, requests::first_parcel, tracking::is_under_way};

pub async fn act(agent: &Logistics, task: &Task) -> Answer {
    if task.action == "apply" {
        return agent.open_ticket(task).await;
    }
    match &agent.orders(task).await?[..] {
        [] => agent.no_orders(task),
        orders if installation::is_wanted(task) => agent.book_installation(task, orders).await,
        orders => agent.expedite(task, orders).await,
    }
}

impl Logistics {
    async fn expedite(&self, task: &Task, orders: &[Order]) -> Answer {
        let found = match which::order(task, &self.purchases(task, orders), is_under_way) {
            Pick::One(found) => found,
            Pick::Unfit(found) => return self.report(task, found.order),
            Pick::Unclear(unclear) => return self.ask_which(task, "which", &unclear),
            Pick::None => return Ok(Outcome::done(self.phrase(task, "nothing_under_way")?)),
        };
        let order = found.order;
        let kind = match task.slot(slots::DETAIL) {
            Some("schedule") => TicketKind::DeliveryTime,
            _ => TicketKind::Expedite,
        };
        let request = tickets::request(task, kind, Some(&order.id));
        let wishes = [slots::WHEN, slots::DATE, slots::NOTE, slots::ADDRESS];
        let has_wish = wishes.iter().any(|slot| task.slot(slot).is_some());
        if kind == TicketKind::DeliveryTime && !has_wish {
            let question = Outcome::ask(self.phrase(task, "when")?, slots::WHEN, Vec::new());
            return Ok(which::keep(question.keep(slots::WHEN, "asked"), &found));
        }
        let parcel = first_parcel(order, found.line.number, |parcel| !parcel.has_arrived());
        Ok(which::keep(
            self.propose(task, order, parcel, request).await?,
            &found,
        ))
    }
}

//! Looking into a parcel that is stalled, lost or not received.

use protocol::bus::Command;
use resolver::orders::Pick;
use service::{Outcomes, Task, tools::ToolError};
use shop::{
    Order, OrderStatus, Parcel, Refusal,
    ticket::{Obstacle, Request, TicketKind},
};
use text::context;
use tools::{
    slots,
    tickets::{self, QuoteTicket},
    which,
};

use crate::{Answer, Logistics, requests::first_parcel, tracking::is_under_way};

pub async fn act(agent: &Logistics, task: &Task) -> Answer {
    if task.action == "apply" {
        return agent.open_ticket(task).await;
    }
    match &agent.orders(task).await?[..] {
        [] => agent.no_orders(task),
        orders => agent.investigate(task, orders).await,
    }
}

impl Logistics {
    async fn investigate(&self, task: &Task, orders: &[Order]) -> Answer {
        let detail = task.slot(slots::DETAIL);
        let says_delivered = detail == Some("not_received");
        let suspect = |parcel: &Parcel| parcel.has_arrived() == says_delivered;
        let fits = |order: &Order| order.parcels.iter().any(suspect);
        let found = match which::order(task, &self.purchases(task, orders), fits) {
            Pick::One(found) | Pick::Unfit(found) => found,
            Pick::Unclear(unclear) => return self.ask_which(task, "which_problem", &unclear),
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
            None if detail == Some("lost") || self.is_investigated(task, order, parcel).await => {
                TicketKind::Lost
            }
            None => return self.reassure(task, order),
        };
        let request = tickets::request(task, kind, Some(&order.id));
        Ok(which::keep(
            self.propose(task, order, Some(parcel), request).await?,
            &found,
        ))
    }

    async fn is_investigated(&self, task: &Task, order: &Order, parcel: &Parcel) -> bool {
        let request = Request {
            tracking_number: Some(parcel.tracking_number.clone()),
            ..tickets::request(task, TicketKind::Lost, Some(&order.id))
        };
        matches!(
            self.gate.call::<QuoteTicket>(task, request).await,
            Err(ToolError::Refused(Refusal::Ticket(
                Obstacle::AlreadyAsked { .. }
            )))
        )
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
}

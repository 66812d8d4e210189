//! Saying where an order is.

use service::Task;
use tools::{orders::GetOrder, slots, tickets};

use crate::{Answer, Logistics};

pub async fn act(agent: &Logistics, task: &Task) -> Answer {
    // An exact number needs none of the shopper's other orders.
    if let Some(id) = task.slot(slots::ORDER)
        && let Some(order) = agent.gate.call::<GetOrder>(task, id.into()).await?
    {
        return agent.report(task, &order);
    }
    let orders = agent.orders(task).await?;
    if let Some(outcome) = tickets::redirect(task, &orders) {
        return Ok(outcome);
    }
    match &orders[..] {
        [] => agent.no_orders(task),
        orders => agent.track(task, orders),
    }
}

//! Saying where an order is.

use service::Task;
use tools::{orders::GetOrder, slots};

use crate::{Answer, Logistics};

pub async fn act(agent: &Logistics, task: &Task) -> Answer {
    // An exact number needs none of the shopper's other orders.
    if let Some(id) = task.slot(slots::ORDER)
        && let Some(order) = agent.gate.call::<GetOrder>(task, id.into()).await?
    {
        return agent.report(task, &order);
    }
    match &agent.orders(task).await?[..] {
        [] => agent.no_orders(task),
        orders => agent.track(task, orders),
    }
}

//! Telling the shopper whether the merchant's warehouse knows of their change.

use serde_json::json;
use shop::{Order, OrderStatus};
use tools::{trade::ChangeProgress, wording};

use crate::errand::{Errand, Step};

/// Follows `text` with how far the changes to an order have come, or with no order those to the saved address.
pub async fn add_progress(
    errand: &Errand<'_>,
    order: Option<&Order>,
    text: String,
) -> Step<String> {
    // An outside shop takes each change itself.
    if errand.agent.outside {
        return Ok(text);
    }
    let order_id = order.map(|order| order.id.clone());
    let Some(progress) = errand.call::<ChangeProgress>(order_id).await? else {
        return Ok(text);
    };
    let values = json!({
        "progress": wording::code(progress),
        "cancelled": order.is_some_and(|order| order.status() == OrderStatus::Cancelled),
        "paid": order.is_some_and(|order| !order.sale.payments.is_empty()),
        "shipped": order.is_some_and(|order| !order.parcels.is_empty()),
    });
    let key = match order {
        Some(_) => "warehouse.order",
        None => "warehouse.saved_address",
    };
    let progress = errand.tell(key, values)?;
    Ok(format!("{text}\n{progress}").trim_end().into())
}

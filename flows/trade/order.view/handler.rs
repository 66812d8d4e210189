//! Listing orders, or showing one in full.

use protocol::bus::Outcome;
use resolver::orders::{Pick, Unclear};
use serde_json::json;
use service::Outcomes;
use shop::{Line, Order, OrderStatus};
use tools::{cards, memory, slots, tickets, which};

use crate::{
    errand::{Errand, Step},
    orders::{about, address, describe, list, not_found, payment_kind, purchases, start},
    warehouse,
};

const MAX_LISTED: usize = 10;

pub async fn act(errand: &Errand<'_>) -> Step {
    let orders = list(errand).await?;
    if let Some(outcome) = tickets::redirect(errand, &orders) {
        return Ok(outcome);
    }
    let points = which::points(errand);
    let wants_a_list = errand.slot(slots::DETAIL) == Some("list")
        && errand.slot(slots::ORDER).is_none()
        || errand.slot(slots::ALL).is_some();
    let unclear = match which::order(errand, &purchases(errand, &orders), |_| true) {
        Pick::One(found) if points || !wants_a_list => {
            let outcome = about(errand, found.order, in_full(errand, found.order).await)?;
            return Ok(outcome.keep(slots::DETAIL, ""));
        }
        Pick::Unclear(unclear) if points => unclear,
        _ => Unclear::default(),
    };
    let missing = unclear.missing.is_some();
    let filtered = !missing && !unclear.found.is_empty();
    let mut listed: Vec<&Order> = orders.iter().collect();
    listed
        .retain(|order| !filtered || unclear.found.iter().any(|found| found.order.id == order.id));
    let more = listed.len() > MAX_LISTED;
    listed.truncate(MAX_LISTED);

    let described = listed
        .iter()
        .map(|order| describe(errand, order))
        .collect::<Step<Vec<_>>>()?;
    let lead = not_found(errand, &unclear)?;
    let values = json!({"lead": lead, "orders": described, "more": more, "filtered": filtered});
    let ids: Vec<&str> = listed.iter().map(|order| order.id.as_str()).collect();
    let cards = listed
        .iter()
        .filter(|_| !missing)
        .map(|order| cards::order(order, errand.language()));
    let outcome = Outcome {
        unhelpful: missing,
        ..errand.done("order.list", values)?
    };
    let outcome = outcome
        .show(|reply| reply.orders = cards.collect())
        .remember(memory::SHOWN_ORDERS, json!(ids).to_string());
    Ok(match listed[..] {
        [only] => which::keep_order(outcome, only),
        _ => which::let_go(outcome),
    })
}

async fn in_full(errand: &Errand<'_>, order: &Order) -> Step {
    let sale = &order.sale;
    let saved = shop::Money::new(
        sale.lines.iter().map(Line::discount).sum(),
        sale.total.currency,
    );
    let values = json!({
        "order": describe(errand, order)?,
        "lines": errand.lines(&sale.lines),
        "saved": errand.price_if_any(saved),
        "shipping": errand.price_if_any(sale.shipping_tax.before(sale.shipping_fee)),
    "tax": errand.price_if_any(sale.tax()),
        "paid_with": sale.payments.last().map(|payment| payment_kind(errand, payment.kind)).transpose()?,
        "address": address(errand, &sale.address)?,
        "note": sale.note,
    });
    let text = errand.tell("order.full", values)?;
    let outcome = Outcome::done(warehouse::add_progress(errand, Some(order), text).await?);
    let next = match order.status() {
        OrderStatus::Unpaid => vec![errand.offer("pay", start("order.pay", order))?],
        OrderStatus::Shipped => vec![errand.offer("track", start("shipment.track", order))?],
        _ => return Ok(outcome),
    };
    Ok(outcome.offer(next))
}

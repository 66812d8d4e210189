//! Settling which order an errand is about, and describing it.

use protocol::bus::Command;
use resolver::orders::{Pick, Purchases, Reference, Unclear};
use serde_json::{Value, json};
use service::Outcomes;
use shop::{Address, Order, OrderStatus, PaymentKind};
use tools::{
    cards,
    orders::{ListOrders, Listing},
    selection::{self, Chosen, Selection},
    slots, which, wording,
};

use crate::errand::{Errand, Step, Stop};

pub async fn list(errand: &Errand<'_>) -> Step<Vec<Order>> {
    errand.call::<ListOrders>(Listing::for_task(errand)).await
}

pub fn purchases<'a>(errand: &Errand<'_>, orders: &'a [Order]) -> Purchases<'a> {
    which::purchases(errand, &errand.agent.policy, orders)
}

/// The one order that the shopper means, whether or not the errand fits it; `None` when they name
/// none and none fits. Anything less certain is a question.
pub fn meant<'a>(
    errand: &Errand<'_>,
    orders: &'a [Order],
    purpose: &str,
    fits: impl Fn(&Order) -> bool,
) -> Step<Option<&'a Order>> {
    let purchases = Purchases {
        binds: !selection::is_opening(errand),
        ..purchases(errand, orders)
    };
    let mut reference = which::reference(errand, &purchases);
    // In an answer about something else, a tax number or a company's name may be marked as a purchase.
    if !["", slots::ORDER].contains(&&*errand.asked) && purchases.named(&reference).is_err() {
        reference = Reference::default();
    }
    match purchases.order(&reference, fits) {
        Pick::One(found) | Pick::Unfit(found) => Ok(Some(found.order)),
        Pick::Unclear(unclear) => Err(ask_which(errand, purpose, &unclear)?.into()),
        Pick::None => Ok(None),
    }
}

/// The question is worded by `which.<purpose>`, unless it is about an item.
pub fn ask_which(errand: &Errand<'_>, purpose: &str, unclear: &Unclear<'_>) -> Step {
    let lead = not_found(errand, unclear)?;
    let text = match purpose {
        _ if unclear.found.is_empty() => lead,
        _ if unclear.by_order => errand.tell(&format!("which.{purpose}"), json!({"lead": lead}))?,
        _ => errand.tell(&format!("which.{purpose}_item"), json!({"lead": lead}))?,
    };
    Ok(which::ask(text, unclear, errand))
}

/// Empty unless they named something that is not theirs.
pub fn not_found(errand: &Errand<'_>, unclear: &Unclear<'_>) -> Step<String> {
    let lead = unclear
        .missing
        .as_ref()
        .map(|words| errand.tell("order.not_found", json!({"words": words})));
    Ok(lead.transpose()?.unwrap_or_default())
}

/// Stores the selection with a step about `chosen`, and says so if a proposal leaves other orders for later.
pub fn finish(
    errand: &Errand<'_>,
    selection: Selection<'_>,
    chosen: &[Chosen<'_>],
    step: Step,
) -> Step {
    let mut outcome = about(errand, chosen[0].found.order, step)?;
    if outcome.proposal.is_some() && selection.has_more(chosen) {
        outcome = errand.remark(Some(errand.phrase("order.more_to_come")?), Ok(outcome))?;
    }
    Ok(selection.keep(outcome, chosen))
}

/// Makes whatever a step answers be about `order`.
pub fn about(errand: &Errand<'_>, order: &Order, step: Step) -> Step {
    let outcome = match step {
        Err(stop @ Stop::Failed(_)) => return Err(stop),
        step => errand.conclude(step)?,
    };
    let card = cards::order(order, errand.language());
    Ok(which::keep_order(outcome, order).show(|reply| reply.orders = vec![card]))
}

pub fn start(flow: &str, order: &Order) -> Command {
    Command::start(flow).with(slots::ORDER, &order.id)
}

pub fn describe(errand: &Errand<'_>, order: &Order) -> Step<Value> {
    Ok(json!({
        "id": order.id,
        "goods": errand.goods(&order.sale.lines)?,
        "total": errand.price(order.sale.total),
        "state": order.status().code(),
        "status": errand.phrase(&format!("status.{}", order.status().code()))?,
        "date": errand.day(order.placed_at),
    }))
}

pub fn address(errand: &Errand<'_>, address: &Address) -> Step<String> {
    let contact = [&address.recipient, &address.phone]
        .map(String::as_str)
        .join(" ");
    errand.tell(
        "address",
        json!({"place": address.to_string(), "contact": contact.trim()}),
    )
}

pub fn payment_kind(errand: &Errand<'_>, kind: PaymentKind) -> Step<String> {
    errand.phrase(&format!("payment_kind.{}", wording::code(kind)))
}

/// Explains that an order can no longer be changed, and offers what is still possible.
pub fn too_late(errand: &Errand<'_>, order: &Order, key: &str) -> Step {
    let outcome = errand.done(key, json!({"order": describe(errand, order)?}))?;
    let person = || errand.offer("person", Command::person());
    Ok(match order.status() {
        OrderStatus::Shipped => outcome.offer(vec![
            errand.offer("track", start("shipment.track", order))?,
            person()?,
        ]),
        OrderStatus::Delivered => outcome.offer(vec![
            errand.offer("return", start("return.request", order))?,
            errand.offer("exchange", start("exchange.request", order))?,
        ]),
        _ => outcome,
    })
}

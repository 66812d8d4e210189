//! Settling which order an errand is about, and describing it.

use resolver::pick::{Found, Pick};
use protocol::bus::{Command, Outcome};
use serde_json::{Value, json};
use service::Outcomes;
use shop::{Address, Line, Order, OrderStatus, PaymentKind};
use text::pattern;
use tools::{
    cards, memory,
    orders::{ListOrders, Listing},
    slots, which, wording,
};

use crate::errand::{Errand, Step, Stop};

pub async fn list(errand: &Errand<'_>) -> Step<Vec<Order>> {
    errand.call::<ListOrders>(Listing::for_task(errand)).await
}

/// The one order that the shopper means, whether or not the errand fits it; `None` when they name
/// none and none fits. Anything less certain is a question, worded by `which.<purpose>`.
pub fn meant<'a>(
    errand: &Errand<'_>,
    orders: &'a [Order],
    purpose: &str,
    fits: impl Fn(&Order) -> bool,
) -> Step<Option<&'a Order>> {
    // Once it is settled, words in an address or a title must not be read as naming another.
    if let Some(order) = orders
        .iter()
        .find(|order| Some(order.id.as_str()) == errand.slot(slots::ORDER))
    {
        return Ok(Some(order));
    }
    let (found, lead) = match which::order(errand, &errand.agent.policy, orders, fits) {
        Pick::One(found) | Pick::Unfit(found) => return Ok(Some(found.order)),
        Pick::None => return Ok(None),
        Pick::Several(found) => (found, String::new()),
        Pick::NeverBought(found) => (found, errand.phrase("order.not_found")?),
    };
    if found.is_empty() {
        return Err(Outcome::done(lead).into());
    }
    let offer = |Found { order, .. }: &Found| {
        let label = format!("{} · {}", errand.goods(&order.sale.lines)?, order.id);
        Ok(Command::fill(slots::ORDER, &order.id).offered_as(label))
    };
    let offers = found
        .iter()
        .take(which::MAX_OFFERS)
        .map(offer)
        .collect::<Step<_>>()?;
    let question = errand.ask(
        &format!("which.{purpose}"),
        json!({"lead": lead}),
        slots::ORDER,
        offers,
    )?;
    Err(question
        .keep(slots::ORDER, "")
        .keep(slots::THING, "")
        .into())
}

/// The order just talked about, when the words name no subject: "make it XL", "I don't want it".
/// They are about that order even if the errand fits only another.
pub fn carried_on<'a>(errand: &'a Errand<'_>) -> Option<&'a str> {
    let names_a_subject =
        errand.thing().is_some() || pattern!(r"(?i)单|order").is_match(&errand.words());
    errand
        .recall(memory::LAST_ORDER)
        .filter(|_| !errand.text.is_empty() && !names_a_subject)
}

/// The order's only line, or the one that the shopper's words single out.
pub fn line_named<'a>(errand: &Errand<'_>, order: &'a Order) -> Option<&'a Line> {
    if let [only] = &order.sale.lines[..] {
        return Some(only);
    }
    match which::line(
        errand,
        &errand.agent.policy,
        std::slice::from_ref(order),
        |_, _| true,
    ) {
        Pick::One(found) => Some(found.line),
        _ => None,
    }
}

/// Makes whatever a step answers be about `order`.
pub fn about(errand: &Errand<'_>, order: &Order, step: Step) -> Step {
    let outcome = match step {
        Err(stop @ Stop::Failed(_)) => return Err(stop),
        step => errand.conclude(step)?,
    };
    Ok(outcome
        .show(|reply| reply.orders = vec![cards::order(order, errand.language())])
        .keep(slots::ORDER, &order.id)
        .remember(memory::LAST_ORDER, &order.id))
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

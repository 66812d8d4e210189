//! Listing orders, and settling which one an errand is about.

use matching::pick::{Found, Pick};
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

use crate::{
    errand::{Errand, Step, Stop},
    warehouse,
};

const MAX_LISTED: usize = 10;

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

pub async fn view(errand: &Errand<'_>) -> Step {
    let orders = list(errand).await?;
    let pointers = [
        slots::ORDER,
        slots::THING,
        slots::POSITION,
        slots::POINTS,
        slots::PAST_DATE,
    ];
    let points = pointers.iter().any(|slot| errand.slot(slot).is_some());
    let plural = pattern!(
        r"(?i)我的订单|所有|全部|哪些|列表|记录|历史|买[过了]?(什么|啥)|orders|history|\ball\b|what (did|have) i"
    );
    let status = status_asked_for(&errand.text);
    let (found, missing) = match which::order(errand, &errand.agent.policy, &orders, |_| true) {
        Pick::One(found) if points || status.is_none() && !plural.is_match(&errand.text) => {
            return about(errand, found.order, in_full(errand, found.order).await);
        }
        Pick::Several(found) if points => (found, false),
        pick => (Vec::<Found>::new(), matches!(pick, Pick::NeverBought(_))),
    };
    let mut listed: Vec<&Order> = orders.iter().collect();
    listed.retain(|order| found.is_empty() || found.iter().any(|found| found.order.id == order.id));
    listed.retain(|order| status.is_none_or(|status| order.status() == status));
    let more = listed.len() > MAX_LISTED;
    listed.truncate(MAX_LISTED);

    let described = listed
        .iter()
        .map(|order| describe(errand, order))
        .collect::<Step<Vec<_>>>()?;
    let lead = if missing {
        errand.phrase("order.not_found")?
    } else {
        String::new()
    };
    let values =
        json!({"lead": lead, "orders": described, "more": more, "filtered": status.is_some()});
    let ids: Vec<&str> = listed.iter().map(|order| order.id.as_str()).collect();
    let cards = listed
        .iter()
        .filter(|_| !missing)
        .map(|order| cards::order(order, errand.language()));
    Ok(errand
        .done("order.list", values)?
        .show(|reply| reply.orders = cards.collect())
        .remember(memory::SHOWN_ORDERS, json!(ids).to_string())
        .remember(
            memory::LAST_ORDER,
            if let [only] = ids[..] { only } else { "" },
        ))
}

fn status_asked_for(text: &str) -> Option<OrderStatus> {
    let statuses = [
        (
            pattern!(r"(?i)[待未没]有?(付款|支付)|unpaid"),
            OrderStatus::Unpaid,
        ),
        (
            pattern!(r"(?i)[待未没]有?发货|unshipped|n[o']t (been |yet )?shipped"),
            OrderStatus::Paid,
        ),
        (
            pattern!(r"(?i)已取消|取消[了过]?的|cancell?ed"),
            OrderStatus::Cancelled,
        ),
    ];
    statuses
        .into_iter()
        .find(|(words, _)| words.is_match(text))
        .map(|(_, status)| status)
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

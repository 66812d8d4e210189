//! Listing orders, or showing one in full.

use resolver::pick::{Found, Pick};
use protocol::bus::Outcome;
use serde_json::json;
use service::Outcomes;
use shop::{Line, Order, OrderStatus};
use text::pattern;
use tools::{cards, memory, slots, which};

use crate::{
    errand::{Errand, Step},
    orders::{about, address, describe, list, payment_kind, start},
    warehouse,
};

const MAX_LISTED: usize = 10;

pub async fn act(errand: &Errand<'_>) -> Step {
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

//! Cancelling an order, or one item of it.

use resolver::{
    pick::{self, Mention, Pick},
    wanted::{self, Units},
};
use protocol::bus::Command;
use serde_json::json;
use service::Outcomes;
use shop::{ItemChange, Line, Order, OrderChange};
use text::pattern;
use tools::{slots, which::MAX_OFFERS};

use crate::{
    basket, details,
    errand::{Errand, Step},
    orders, settling,
};

/// The slot for how many units of a line to cancel.
const UNITS: &str = "units";

pub async fn act(errand: &Errand<'_>) -> Step {
    match errand.action.as_str() {
        "apply" => settling::apply(errand, errand.agent.gate.consented(errand).await?).await,
        _ => propose(errand).await,
    }
}

async fn propose(errand: &Errand<'_>) -> Step {
    basket::claim(errand, "remove").await?;
    let orders = orders::list(errand).await?;
    let last = orders::carried_on(errand);
    let fits = |order: &Order| order.is_open() || last == Some(&order.id);
    let Some(order) = orders::meant(errand, &orders, "cancel", fits)? else {
        return errand.done("cancel.nothing", json!({}));
    };
    let step = if order.is_open() {
        match change(errand, order) {
            Ok(change) => settling::propose(errand, order, change).await,
            Err(question) => Err(question),
        }
    } else {
        orders::too_late(errand, order, "cancel.too_late")
    };
    let remark = also_named(errand, &orders)
        .filter(|_| order.is_open())
        .map(|closed| {
            errand.tell(
                "cancel.too_late",
                json!({"order": orders::describe(errand, closed)?}),
            )
        });
    orders::about(errand, order, errand.remark(remark.transpose()?, step))
}

/// An order that is named beside the one meant, and is past cancelling.
fn also_named<'a>(errand: &Errand<'_>, orders: &'a [Order]) -> Option<&'a Order> {
    let mention = Mention {
        text: &errand.text,
        ..Mention::default()
    };
    let lists =
        errand.thing().is_some() && pattern!(r"(?i)[和跟、]|还有|\band\b").is_match(&errand.text);
    match pick::order(orders, &mention, |_| true) {
        Pick::Several(named) if lists && named.len() < orders.len() => named
            .iter()
            .map(|found| found.order)
            .find(|order| !order.is_open()),
        _ => None,
    }
}

/// "Everything except the shirt" removes the other items.
fn all_but_one(errand: &Errand<'_>, order: &Order) -> Option<Vec<ItemChange>> {
    let spared = errand
        .slot(slots::NOT_THING)
        .filter(|_| errand.thing().is_none())?;
    let mention = Mention {
        text: spared,
        thing: Some(spared),
        ..Mention::default()
    };
    let Pick::One(kept) = pick::line(std::slice::from_ref(order), &mention, |_, _| true) else {
        return None;
    };
    let others = order
        .sale
        .lines
        .iter()
        .filter(|line| line.number != kept.line.number);
    let remove = |line: &Line| ItemChange {
        line: line.number,
        variant_id: line.item.variant_id.clone(),
        quantity: 0,
    };
    Some(others.map(remove).collect())
}

/// How many units of the line go. A count that could be read two ways is asked about.
fn units_to_cancel(errand: &Errand<'_>, line: &Line) -> Step<u32> {
    let read = |text| wanted::units(text, &line.item);
    let chosen = errand.slot(UNITS).and_then(|units| units.parse().ok());
    let is_answer = errand.asked == UNITS || chosen.is_some();
    let said = if is_answer {
        read(&errand.text)
    } else {
        errand.messages().rev().find_map(read)
    };
    match (said, chosen) {
        _ if line.quantity == 1 => Ok(1),
        (Some(Units::Plain(units) | Units::Fewer(units)), _) | (None, Some(units)) => Ok(units),
        (Some(Units::Bare(units) | Units::Doubtful(units)), _) if is_answer => Ok(units),
        (None, None) => Ok(line.quantity),
        (Some(_), _) => {
            let offer = |units: u32| {
                let label = errand.tell("cancel.units", json!({"units": units}))?;
                Ok(Command::fill(UNITS, units.to_string()).offered_as(label))
            };
            let offers = (1..=line.quantity).take(MAX_OFFERS).map(offer);
            let values = json!({"name": errand.name(&line.item), "quantity": line.quantity});
            let offers = offers.collect::<Step<_>>()?;
            let question = errand.ask("cancel.how_many", values, UNITS, offers)?;
            Err(question.keep(slots::LINE, line.number.to_string()).into())
        }
    }
}

/// Naming one of several items cancels that item alone, and a count only that many of it.
fn change(errand: &Errand<'_>, order: &Order) -> Step<OrderChange> {
    let items = |changes| OrderChange::Items {
        changes,
        settle_with: None,
    };
    if let Some(changes) = all_but_one(errand, order) {
        return Ok(items(changes));
    }
    let words = errand.words();
    // "Cancel the whole order" does not outlast a later "just the backpack".
    let thing = errand.slot(slots::THING).unwrap_or_default();
    let naming = errand
        .messages()
        .rfind(|text| text::normalize(text).contains(thing));
    let whole =
        pattern!(r"(?i)整|全|都|那[一个笔]?订?单|的订单|whole|entire|everything|order with")
            .is_match(naming.unwrap_or(&words));
    if let Some(line) = orders::line_named(errand, order).filter(|_| !thing.is_empty() && !whole) {
        let quantity = line.quantity.saturating_sub(units_to_cancel(errand, line)?);
        if order.sale.lines.len() > 1 || quantity > 0 {
            return Ok(items(vec![ItemChange {
                line: line.number,
                variant_id: line.item.variant_id.clone(),
                quantity,
            }]));
        }
    }
    Ok(OrderChange::Cancel {
        reason: details::cancel_reason(&words),
    })
}

//! Cancelling an order, or some of its items.

use protocol::bus::Command;
use resolver::Count;
use serde_json::json;
use service::Outcomes;
use shop::{CancelReason, ItemChange, OrderChange};
use tools::{
    selection::{self, Chosen, Grain, Selection},
    slots,
    which::MAX_OFFERS,
};

use crate::{
    basket,
    errand::{Errand, Step},
    orders, paying, settling,
};

pub async fn act(errand: &Errand<'_>) -> Step {
    match errand.action.as_str() {
        "apply" => settling::apply(errand, errand.agent.gate.consented(errand).await?).await,
        _ => propose(errand).await,
    }
}

async fn propose(errand: &Errand<'_>) -> Step {
    if selection::is_opening(errand) {
        basket::claim(errand, "remove").await?;
    }
    let orders = orders::list(errand).await?;
    let mut selection = Selection::new(
        errand,
        orders::purchases(errand, &orders),
        Grain::OrdersOrLines,
        &[],
    );
    let chosen = match selection.settle(|order, _| order.is_open()) {
        Ok(chosen) => chosen,
        Err(None) => return errand.done("cancel.nothing", json!({})),
        Err(Some(unclear)) => {
            let mut question = orders::ask_which(errand, "cancel", &unclear)?;
            if unclear.missing.is_none() && unclear.found.len() > 1 {
                question =
                    question.offer(vec![errand.offer("all", Command::fill(slots::ALL, "1"))?]);
            }
            return Ok(selection.keep(question, &[]));
        }
    };
    let order = chosen[0].found.order;
    if !order.is_open() {
        return orders::finish(
            errand,
            selection,
            &chosen,
            orders::too_late(errand, order, "cancel.too_late"),
        );
    }
    let mut changes = Vec::new();
    for one in chosen.chunks(1) {
        let line = one[0].found.line;
        let Some(units) = units_to_cancel(&one[0]) else {
            return orders::finish(errand, selection, one, ask_how_many(errand, &one[0]));
        };
        changes.push(ItemChange {
            line: line.number,
            variant_id: line.item.variant_id.clone(),
            quantity: line.quantity - units,
        });
    }
    let leaves_nothing =
        changes.len() == order.sale.lines.len() && changes.iter().all(|it| it.quantity == 0);
    let step = if leaves_nothing {
        let reason = match errand.slot(slots::REASON) {
            Some("mistake") => CancelReason::OrderedByMistake,
            _ => CancelReason::NoLongerNeeded,
        };
        settling::propose(errand, order, OrderChange::Cancel { reason }).await
    } else {
        paying::change_items(errand, order, changes).await
    };
    orders::finish(errand, selection, &chosen, step)
}

/// The whole line, unless they give a count. `None` for one that cannot be right.
fn units_to_cancel(chosen: &Chosen<'_>) -> Option<u32> {
    let bought = chosen.found.line.quantity;
    if bought == 1 || !chosen.is_counted() {
        return Some(bought);
    }
    chosen
        .count(bought)
        .map(Count::number)
        .filter(|units| (1..=bought).contains(units))
}

fn ask_how_many(errand: &Errand<'_>, chosen: &Chosen<'_>) -> Step {
    let line = chosen.found.line;
    let offer = |units: u32| {
        let label = errand.tell("cancel.units", json!({"units": units}))?;
        Ok(Command::fill(slots::HOW_MANY, units.to_string()).offered_as(label))
    };
    let offers = (1..=line.quantity).take(MAX_OFFERS).map(offer);
    let values = json!({"name": errand.name(&line.item), "quantity": line.quantity});
    errand.ask(
        "cancel.how_many",
        values,
        slots::HOW_MANY,
        offers.collect::<Step<_>>()?,
    )
}

//! Finding out what should change in an order.

mod items;

use protocol::bus::{Command, Outcome};
use serde_json::json;
use service::{Outcomes, tools::Tool};
use shop::{Line, Order, OrderChange, OrderStatus};
use tools::{
    order_change::{DefaultAddress, SaveAddress},
    selection::{self, Chosen, Grain, Selection},
    slots,
    trade::ViewCustomer,
    which,
};

use crate::{
    addressing, basket,
    errand::{Errand, Step},
    orders, paying, settling, warehouse,
};

const DETAILS: [&str; 4] = ["address", "items", "payment", "note"];
/// The detail for the saved address, which is no order's.
const SAVED: &str = "saved";
/// The items to change once the address has been. The address goes first, as changing items may close the order.
const THEN_ITEMS: &str = "then_items";

pub async fn act(errand: &Errand<'_>) -> Step {
    match errand.action.as_str() {
        "apply" => apply(errand).await,
        _ => propose(errand).await,
    }
}

async fn apply(errand: &Errand<'_>) -> Step {
    let operation = errand.agent.gate.consented(errand).await?;
    if operation.tool != SaveAddress::NAME {
        let outcome = settling::apply(errand, operation)
            .await?
            .keep(THEN_ITEMS, "");
        let items = errand.slot(THEN_ITEMS).map(|items| {
            let change = Command::start("order.change").with(slots::DETAIL, "items");
            change.with(slots::ITEMS, items).with(
                slots::PAYMENT,
                errand.slot(slots::PAYMENT).unwrap_or_default(),
            )
        });
        return Ok(items.into_iter().fold(outcome, Outcome::then));
    }
    let saved = errand.apply::<SaveAddress>().await?;
    let values = json!({"address": orders::address(errand, &saved.address)?});
    let text = errand.tell("changed.saved", values)?;
    Ok(Outcome::done(
        warehouse::add_progress(errand, None, text).await?,
    ))
}

async fn propose(errand: &Errand<'_>) -> Step {
    let detail = detail(errand);
    let step = match detail {
        Some(SAVED) => saved_address(errand).await,
        _ => change_orders(errand, detail).await,
    };
    let mut outcome = errand.conclude(step)?;
    outcome.slots.entry(THEN_ITEMS.into()).or_default();
    // What was given for another kind of change must not bring that back.
    if !matches!(detail, Some("payment" | "items")) && outcome.slots[THEN_ITEMS].is_empty() {
        outcome = outcome.keep(slots::PAYMENT, "");
    }
    if detail != Some("note") {
        outcome = outcome.keep(slots::NOTE, "");
    }
    Ok(outcome.keep(slots::DETAIL, detail.unwrap_or_default()))
}

/// An answer or a correction carries no detail, so its marks say what it changes.
fn detail<'a>(errand: &'a Errand<'_>) -> Option<&'a str> {
    let known = errand.slot(slots::DETAIL);
    let has = |marks: &[&str]| marks.iter().any(|mark| errand.slot(mark).is_some());
    let is_answer = !errand.asked.is_empty() && errand.asked != slots::DETAIL;
    let has_address = has(&[slots::ADDRESS, slots::ADDRESS_OF, protocol::slots::FORM]);
    match known {
        Some(SAVED) => known,
        Some("items") if has_address && !is_answer => Some("address"),
        Some(_) if is_answer || selection::is_opening(errand) => known,
        _ if has_address => Some("address"),
        Some("address") if has(&[slots::WANTED]) && has(&[slots::ADDS]) => known,
        _ if has(&[slots::WANTED]) => Some("items"),
        Some("items") => known,
        Some("address") if has(&[THEN_ITEMS]) => known,
        Some("payment") if has(&[slots::NOTE]) => Some("note"),
        _ if has(&[slots::PAYMENT]) => Some("payment"),
        _ if has(&[slots::NOTE]) => Some("note"),
        None if has(&[slots::HOW_MANY]) => Some("items"),
        _ => known,
    }
}

async fn change_orders(errand: &Errand<'_>, detail: Option<&str>) -> Step {
    let of_items = detail == Some("items");
    if of_items && selection::is_opening(errand) {
        basket::claim(errand, "").await?;
    }
    let orders = orders::list(errand).await?;
    let fits = |order: &Order, _: &Line| order.is_open();
    let purchases = orders::purchases(errand, &orders);
    // "Make it XL" is about the thing in hand even if that has arrived, and "change the address" is not.
    let (grain, purchases, products) = match of_items {
        true => (
            Grain::Variants,
            purchases,
            errand.products(which::product_ids(&orders, fits)).await?,
        ),
        false => (Grain::Orders, purchases.loosely(), Vec::new()),
    };
    let mut selection = Selection::new(errand, purchases, grain, &products);
    let chosen = match selection.settle(fits) {
        Ok(chosen) => chosen,
        Err(Some(unclear)) => {
            return Ok(selection.keep(orders::ask_which(errand, "change", &unclear)?, &[]));
        }
        Err(None) => return nothing_to_change(errand, detail),
    };
    let order = chosen[0].found.order;
    let step = match detail {
        _ if of_items && order.status() == OrderStatus::Delivered => {
            let exchange = Chosen::pass_on(Command::start("exchange.request"), &chosen)
                .with(
                    slots::PAYMENT,
                    errand.slot(slots::PAYMENT).unwrap_or_default(),
                )
                .with(
                    slots::REASON,
                    errand.slot(slots::REASON).unwrap_or_default(),
                );
            Ok(Outcome::done("").then(exchange.with_text(&errand.text)))
        }
        _ if !order.is_open() => orders::too_late(errand, order, "change.too_late"),
        Some("items") => return items::change(errand, selection, &chosen).await,
        Some("address") => change_address(errand, &chosen, &orders).await,
        Some("payment") => paying::change(errand, order).await,
        Some("note") => add_note(errand, order).await,
        _ => ask_what(errand, order),
    };
    orders::finish(errand, selection, &chosen, step)
}

fn nothing_to_change(errand: &Errand<'_>, detail: Option<&str>) -> Step {
    let outcome = errand.done("change.nothing", json!({}))?;
    if detail != Some("address") {
        return Ok(outcome);
    }
    let saved = Command::start("order.change").with(slots::DETAIL, SAVED);
    Ok(outcome.offer(vec![
        errand.offer("saved_address", saved.with_text(&errand.text))?,
    ]))
}

fn ask_what(errand: &Errand<'_>, order: &Order) -> Step {
    let offers = DETAILS.map(|detail| errand.offer(detail, Command::fill(slots::DETAIL, detail)));
    let values = json!({"order": orders::describe(errand, order)?});
    errand.ask(
        "change.ask_what",
        values,
        slots::DETAIL,
        offers.into_iter().collect::<Step<_>>()?,
    )
}

async fn change_address(errand: &Errand<'_>, chosen: &[Chosen<'_>], orders: &[Order]) -> Step {
    let order = chosen[0].found.order;
    let mut draft = addressing::changed(errand, &order.sale.address, &order.id, orders).await?;
    let address = draft.address.clone();
    let mut step = settling::propose(errand, order, OrderChange::Address { address }).await;
    let items = items::also_wanted(errand, chosen).await?;
    if !items.is_empty() {
        draft.forget_remark();
        let later = Chosen::pass_on(Command::default(), &items)
            .slots
            .remove(slots::ITEMS);
        let remark = errand.phrase("change.items_next")?;
        step = errand.remark(
            Some(remark),
            Ok(step?.keep(THEN_ITEMS, later.unwrap_or_default())),
        );
    }
    draft.kept_with(errand, step?)
}

async fn add_note(errand: &Errand<'_>, order: &Order) -> Step {
    let Some(note) = errand.marked_or_answered(slots::NOTE) else {
        return errand.ask("change.ask_note", json!({}), slots::NOTE, Vec::new());
    };
    let change = OrderChange::Note {
        note: note.replace('\n', " "),
    };
    Ok(settling::propose(errand, order, change)
        .await?
        .keep(slots::NOTE, note))
}

async fn saved_address(errand: &Errand<'_>) -> Step {
    errand.only_built_in()?;
    let old = errand
        .call::<ViewCustomer>(())
        .await?
        .address
        .unwrap_or_default();
    let draft = addressing::changed(errand, &old, "", &orders::list(errand).await?).await?;
    let address = draft.address.clone();
    let text = errand.tell(
        "change.propose_saved",
        json!({"address": orders::address(errand, &address)?}),
    )?;
    let proposed = errand.propose::<SaveAddress>(DefaultAddress { address }, text);
    draft.kept_with(errand, proposed.await?)
}

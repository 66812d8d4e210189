//! Finding out what should change in an order.

mod items;
mod paying;

use protocol::bus::{Command, Outcome};
use serde_json::json;
use service::{Outcomes, tools::Tool};
use shop::{Order, OrderChange, OrderStatus};
use text::pattern;
use tools::{
    order_change::{DefaultAddress, SaveAddress},
    slots,
    trade::ViewCustomer,
};

use crate::{
    addressing, basket,
    details::{self, AddressWords},
    errand::{Errand, Step},
    orders, settling, warehouse,
};

const DETAILS: [&str; 4] = ["address", "items", "payment", "note"];
/// Set when the saved address is meant, and no order's.
const SAVED: &str = "saved";

pub async fn act(errand: &Errand<'_>) -> Step {
    match errand.action.as_str() {
        "apply" => apply(errand).await,
        _ => propose(errand).await,
    }
}

async fn apply(errand: &Errand<'_>) -> Step {
    let operation = errand.agent.gate.consented(errand).await?;
    if operation.tool != SaveAddress::NAME {
        return settling::apply(errand, operation).await;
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
    let for_good =
        pattern!(r"(?i)默认|常用地址|以后|账[户号]|default|saved address|future|account|profile");
    if errand.slot(SAVED).is_some()
        || detail == Some("address") && for_good.is_match(&errand.words())
    {
        let outcome = errand.conclude(saved_address(errand).await)?;
        return Ok(outcome.keep(SAVED, "1"));
    }
    if detail == Some("items") {
        basket::claim(errand, "").await?;
    }
    let orders = orders::list(errand).await?;
    let last = orders::carried_on(errand).filter(|_| detail == Some("items"));
    let fits = |order: &Order| {
        order.is_open() || last == Some(&order.id) && order.status() == OrderStatus::Delivered
    };
    let Some(order) = orders::meant(errand, &orders, "change", fits)? else {
        let saved = Command::start("order.change")
            .with(SAVED, "1")
            .with_text(&errand.text);
        let offers = Vec::from_iter(
            (detail == Some("address")).then_some(errand.offer("saved_address", saved)?),
        );
        return Ok(errand.done("change.nothing", json!({}))?.offer(offers));
    };
    let outcome = orders::about(errand, order, change(errand, order, detail).await)?;
    Ok(outcome.keep(slots::DETAIL, detail.unwrap_or_default()))
}

/// What the latest words show outweighs the classifier's guess, and what was under way before.
fn detail<'a>(errand: &'a Errand<'_>) -> Option<&'a str> {
    let known = errand
        .slot(slots::DETAIL)
        .filter(|detail| DETAILS.contains(detail));
    let text = errand.text.as_str();
    let vague = pattern!(
        r"(?i)^\W*(我?[想要]*|帮我|可以|能)?(修改|更改|改)(一?下)?(我的)?订单(信息)?吗?\W*$|(change|modify|edit|amend|update) (my|an|the) order\W*$"
    );
    let shows = |words: &text::Regex| words.is_match(text);
    match known {
        _ if errand.asked == "note" => Some("note"),
        _ if errand.slot(protocol::slots::FORM).is_some() => Some("address"),
        _ if shows(pattern!(r"(?i)备注|留言|\bnote\b")) => Some("note"),
        _ if shows(pattern!(r"(?i)地址|收[件货]人|address|recipient")) => Some("address"),
        _ if AddressWords::read(text).shows_an_address() => Some("address"),
        _ if shows(pattern!(r"(?i)颜色|尺码|数量|colou?r|\bsize\b|quantity")) => {
            Some("items")
        }
        _ if shows(pattern!(r"(?i)(支付|付款)方式|payment")) => Some("payment"),
        _ if details::names_another_way_to_pay(text) => Some("payment"),
        _ if details::payment_kind(text).is_some() && known != Some("items") => Some("payment"),
        _ => known.filter(|_| !shows(vague)),
    }
}

async fn change(errand: &Errand<'_>, order: &Order, detail: Option<&str>) -> Step {
    let change = match detail {
        Some("items") if order.status() == OrderStatus::Delivered => {
            return Ok(Outcome::done("")
                .then(orders::start("exchange.request", order).with_text(errand.words())));
        }
        _ if !order.is_open() => return orders::too_late(errand, order, "change.too_late"),
        Some("address") => {
            let draft = addressing::changed(errand, &order.sale.address)?;
            let address = draft.address.clone();
            let step = settling::propose(errand, order, OrderChange::Address { address }).await;
            return draft.kept_with(errand, step?);
        }
        Some("items") => items::change(errand, order).await?,
        Some("payment") => paying::change(errand, order).await?,
        Some("note") => {
            let answer = Some(errand.text.trim()).filter(|_| errand.asked == "note");
            let Some(note) = answer.or(errand.messages().rev().find_map(details::note)) else {
                return errand.ask("change.ask_note", json!({}), "note", Vec::new());
            };
            OrderChange::Note { note: note.into() }
        }
        _ => {
            let offers =
                DETAILS.map(|detail| errand.offer(detail, Command::fill(slots::DETAIL, detail)));
            let values = json!({"order": orders::describe(errand, order)?});
            return errand.ask(
                "change.ask_what",
                values,
                slots::DETAIL,
                offers.into_iter().collect::<Step<_>>()?,
            );
        }
    };
    settling::propose(errand, order, change).await
}

async fn saved_address(errand: &Errand<'_>) -> Step {
    errand.only_built_in()?;
    let old = errand
        .call::<ViewCustomer>(())
        .await?
        .address
        .unwrap_or_default();
    let draft = addressing::changed(errand, &old)?;
    let address = draft.address.clone();
    let text = errand.tell(
        "change.propose_saved",
        json!({"address": orders::address(errand, &address)?}),
    )?;
    let proposed = errand.propose::<SaveAddress>(DefaultAddress { address }, text);
    draft.kept_with(errand, proposed.await?)
}

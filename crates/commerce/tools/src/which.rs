//! Which order or line a call is about, and the choices to offer when that is unclear.

use protocol::bus::{Command, Outcome};
use resolver::orders::{Found, Pick, Purchases, Reference, Unclear};
use serde_json::json;
use service::{Outcomes, Task};
use shop::{Line, Order, policy::Policy};

use crate::{
    memory,
    slots::{self, Mention},
    wording,
};

pub const MAX_OFFERS: usize = 8;
/// The id of the order or line that the flow has settled on.
pub(crate) const PICKED: &str = "picked";
/// The ids that an open "which?" is about, one to a line.
pub(crate) const OFFERED: &str = "offered";
const MAX_REMEMBERED: usize = 40;

pub fn purchases<'a>(task: &Task, policy: &Policy, orders: &'a [Order]) -> Purchases<'a> {
    let last = task.recall(memory::LAST_ORDER).unwrap_or_default();
    let mut lines = (orders.iter().filter(|order| order.id == last)).flat_map(Found::all_of);
    let in_focus = lines.find(|it| task.recall(memory::FOCUS) == Some(&it.line.item.product_id));
    let in_hand = task.slot(PICKED).map(String::from);
    Purchases {
        orders,
        now: task.now().to_zoned_datetime(policy.time_zone.clone()),
        in_hand: in_hand
            .or(in_focus.map(|it| it.id()))
            .unwrap_or(last.into()),
        binds: true,
        listed: task.recall_json(memory::SHOWN_ORDERS),
    }
}

/// What the message says of a purchase, for each item that it names or else once.
pub fn references(task: &Task) -> Vec<(Reference, Mention)> {
    let slot = |name| task.slot(name).unwrap_or_default().to_owned();
    let spared = slots::mentions(task, slots::NOT_ITEMS).into_iter();
    let spared = spared.map(|it| if it.words.is_empty() { it.id } else { it.words });
    let shared = Reference {
        number: task
            .slot(slots::ORDER)
            .map_or_else(|| slot(slots::NUMBER), String::from),
        which: slot(slots::WHICH_ORDER).replace('\n', " "),
        spared: spared.collect(),
        other: task.slot(slots::OTHER).is_some(),
        among: slot(OFFERED).lines().map(String::from).collect(),
        ..Reference::default()
    };
    let mut mentions = slots::mentions(task, slots::ITEMS);
    mentions.truncate(MAX_REMEMBERED);
    if mentions.is_empty() {
        mentions.push(Mention::default());
    }
    let refer = |mention: Mention| {
        let mut to = Reference {
            id: mention.id.clone(),
            item: mention.words.clone(),
            ..shared.clone()
        };
        if task.asked == slots::ORDER && !to.points() && task.slot(slots::ALL).is_none() {
            to.answer.clone_from(&task.text);
        }
        (to, mention)
    };
    mentions.into_iter().map(refer).collect()
}

/// For an errand about one thing: the first of those named that is theirs.
pub fn reference(task: &Task, purchases: &Purchases<'_>) -> Reference {
    let mut all = references(task);
    let known = all.iter().position(|(to, _)| purchases.named(to).is_ok());
    all.swap_remove(known.unwrap_or(0)).0
}

pub fn order<'a>(
    task: &Task,
    purchases: &Purchases<'a>,
    fits: impl Fn(&Order) -> bool,
) -> Pick<'a> {
    purchases.order(&reference(task, purchases), fits)
}

pub fn line<'a>(
    task: &Task,
    purchases: &Purchases<'a>,
    fits: impl Fn(&Order, &Line) -> bool,
) -> Pick<'a> {
    purchases.line(&reference(task, purchases), fits)
}

/// The distinct products of the lines that an errand fits, newest first.
pub fn product_ids(orders: &[Order], fits: impl Fn(&Order, &Line) -> bool) -> Vec<String> {
    let mut ids: Vec<String> = Vec::new();
    for Found { order, line } in orders.iter().flat_map(Found::all_of) {
        if fits(order, line) && !ids.contains(&line.item.product_id) {
            ids.push(line.item.product_id.clone());
        }
    }
    ids
}

/// Whether the message names a purchase, or turns to another.
pub fn points(task: &Task) -> bool {
    references(task).iter().any(|(to, _)| to.points())
}

/// Asks which of these is meant. With none to offer, the text is the whole answer.
pub fn ask(text: String, unclear: &Unclear<'_>, task: &Task) -> Outcome {
    let id = |found: &Found| match unclear.by_order {
        true => found.order.id.clone(),
        false => found.id(),
    };
    let offer = |found: &Found| {
        let label = match unclear.by_order {
            true => order_label(found.order, task),
            false => label(found, task),
        };
        Command::fill(slots::ITEMS, mention_of(id(found))).offered_as(label)
    };
    let found = &unclear.found[..unclear.found.len().min(MAX_REMEMBERED)];
    let outcome = match found {
        [] => Outcome::done(text),
        _ => Outcome::ask(
            text,
            slots::ORDER,
            found.iter().take(MAX_OFFERS).map(offer).collect(),
        )
        .keep(OFFERED, found.iter().map(id).collect::<Vec<_>>().join("\n"))
        .remember(memory::SHOWN_ORDERS, ids(found)),
    };
    Outcome {
        unhelpful: unclear.missing.is_some(),
        ..outcome
    }
}

/// Settles the flow on this line.
pub fn keep(outcome: Outcome, found: &Found<'_>) -> Outcome {
    outcome.keep(PICKED, found.id())
}

/// Settles the flow on this order.
pub fn keep_order(outcome: Outcome, order: &Order) -> Outcome {
    outcome
        .keep(PICKED, &order.id)
        .remember(memory::LAST_ORDER, &order.id)
}

/// Leaves no order in hand, as after a list of several.
pub fn let_go(outcome: Outcome) -> Outcome {
    outcome.keep(PICKED, "").remember(memory::LAST_ORDER, "")
}

/// The value of [`memory::SHOWN_ORDERS`] once these are offered.
pub fn ids(found: &[Found<'_>]) -> String {
    serde_json::Value::from_iter(found.iter().take(MAX_OFFERS).map(|found| &*found.order.id))
        .to_string()
}

/// The command, for this line.
pub fn about(command: Command, found: &Found<'_>) -> Command {
    command.with(slots::ITEMS, mention_of(found.id()))
}

fn mention_of(id: String) -> String {
    json!([Mention {
        id,
        ..Mention::default()
    }])
    .to_string()
}

pub fn label(found: &Found<'_>, task: &Task) -> String {
    format!(
        "{} · {}",
        found.line.item.name(task.language()),
        found.order.id
    )
}

pub fn order_label(order: &Order, task: &Task) -> String {
    let lines = &order.sale.lines;
    let first = lines.iter().take(2).map(|line| (&line.item, line.quantity));
    let more = if lines.len() > 2 { "…" } else { "" };
    format!(
        "{}{more} · {}",
        wording::items(first, task.language()),
        order.id
    )
}

//! Which order or line a call is about, and the choices to offer when that is unclear.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp, civil::Date};
use resolver::pick::{self, Found, Mention, Pick, Position};
use protocol::bus::{Command, Offer, Outcome};
use service::{Outcomes, Task};
use shop::{Line, Order, policy::Policy};

use crate::{memory, slots};

pub const MAX_OFFERS: usize = 8;
/// Loose ways to date a purchase, and between how many days ago they put it.
const ROUGH_DATES: [(&[&str], [i64; 2]); 2] = [
    (
        &[
            "上个月",
            "上月",
            "一个月",
            "last month",
            "a month",
            "weeks ago",
        ],
        [62, 14],
    ),
    (
        &[
            "上周",
            "上星期",
            "上个星期",
            "上礼拜",
            "last week",
            "a week ago",
        ],
        [14, 3],
    ),
];

pub fn order<'a>(
    task: &Task,
    policy: &Policy,
    orders: &'a [Order],
    fits: impl Fn(&Order) -> bool,
) -> Pick<'a> {
    settled(task, orders, |order, _| fits(order))
        .unwrap_or_else(|| pick::order(orders, &mention(task, policy, &shown(task)), fits))
}

pub fn line<'a>(
    task: &Task,
    policy: &Policy,
    orders: &'a [Order],
    fits: impl Fn(&Order, &Line) -> bool,
) -> Pick<'a> {
    settled(task, orders, &fits)
        .unwrap_or_else(|| pick::line(orders, &mention(task, policy, &shown(task)), fits))
}

/// Answers to a question about the slot [`slots::ORDER`].
pub fn offers(found: &[Found<'_>], task: &Task) -> Vec<Offer> {
    let offer =
        |found| about(Command::fill(slots::ORDER, ""), found).offered_as(label(found, task));
    found.iter().take(MAX_OFFERS).map(offer).collect()
}

/// Asks which of these is meant. With none to offer, the text is the whole answer.
pub fn ask(text: String, found: &[Found<'_>], task: &Task) -> Outcome {
    if found.is_empty() {
        return Outcome::done(text);
    }
    // What matched nothing must not spoil the answer.
    let question = Outcome::ask(text, slots::ORDER, offers(found, task)).keep(slots::THING, "");
    let same_order = found.len() > 1
        && found
            .iter()
            .all(|other| other.order.id == found[0].order.id);
    let question = question.keep(
        slots::ORDER,
        if same_order { &found[0].order.id } else { "" },
    );
    question.remember(memory::SHOWN_ORDERS, ids(found))
}

/// Settles the flow on this line.
pub fn keep(outcome: Outcome, found: &Found<'_>) -> Outcome {
    outcome
        .keep(slots::ORDER, &found.order.id)
        .keep(slots::LINE, found.line.number.to_string())
}

/// The value of [`memory::SHOWN_ORDERS`] once these are offered.
pub fn ids(found: &[Found<'_>]) -> String {
    serde_json::Value::from_iter(found.iter().take(MAX_OFFERS).map(|found| &*found.order.id))
        .to_string()
}

/// The command, for this line.
pub fn about(command: Command, found: &Found<'_>) -> Command {
    command
        .with(slots::ORDER, &found.order.id)
        .with(slots::LINE, found.line.number.to_string())
}

pub fn label(found: &Found<'_>, task: &Task) -> String {
    format!(
        "{} · {}",
        found.line.item.name(task.language()),
        found.order.id
    )
}

/// The line that a tap, or an earlier step of the flow, has put in the slots.
fn settled<'a>(
    task: &Task,
    orders: &'a [Order],
    fits: impl Fn(&Order, &Line) -> bool,
) -> Option<Pick<'a>> {
    let (number, id) = (
        task.slot(slots::LINE)?.parse().ok()?,
        task.slot(slots::ORDER)?,
    );
    let order = orders.iter().find(|order| order.id == id)?;
    let found = Found {
        order,
        line: order.line(number)?,
    };
    Some(if fits(order, found.line) {
        Pick::One(found)
    } else {
        Pick::Unfit(found)
    })
}

fn shown(task: &Task) -> Vec<String> {
    task.slot(slots::POSITION)
        .map(|_| task.recall_json(memory::SHOWN_ORDERS))
        .unwrap_or_default()
}

fn mention<'a>(task: &'a Task, policy: &Policy, shown: &'a [String]) -> Mention<'a> {
    let last_order = task.recall(memory::LAST_ORDER);
    let rejected = last_order.filter(|_| task.slot(slots::REJECTS).is_some());
    Mention {
        order_id: task.slot(slots::ORDER),
        text: &task.text,
        thing: task.slot(slots::THING),
        not_thing: task.slot(slots::NOT_THING),
        not_order: task.slot(slots::NOT_ORDER).or(rejected),
        position: task.slot(slots::POSITION).and_then(position),
        shown,
        during: task
            .slot(slots::PAST_DATE)
            .and_then(|date| whole_day(policy, date))
            .or_else(|| roughly_when(task)),
        // Once they have been asked which, the last one is no longer the obvious one.
        last_order: last_order.filter(|_| task.asked != slots::ORDER && rejected.is_none()),
        points_at_last: task.slot(slots::POINTS).is_some(),
    }
}

fn position(slot: &str) -> Option<Position> {
    match slot {
        "last" => Some(Position::Last),
        "newest" => Some(Position::Newest),
        "oldest" => Some(Position::Oldest),
        number => number.parse().ok().map(Position::Nth),
    }
}

fn whole_day(policy: &Policy, date: &str) -> Option<Range<Timestamp>> {
    let date: Date = date.parse().ok()?;
    let midnight = |date: Date| policy.time_zone.to_timestamp(date.into()).ok();
    Some(midnight(date)?..midnight(date.tomorrow().ok()?)?)
}

fn roughly_when(task: &Task) -> Option<Range<Timestamp>> {
    let plain = text::normalize(&task.text);
    let is_said = |words: &[&str]| words.iter().any(|word| plain.contains(word));
    let (_, days) = ROUGH_DATES.iter().find(|(words, _)| is_said(words))?;
    let [from, to] = days.map(|days| task.now() - SignedDuration::from_hours(24 * days));
    Some(from..to)
}

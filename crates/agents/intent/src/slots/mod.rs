//! The facts in a clause that travel with its command.

mod amounts;
#[cfg(test)]
mod fuzzing;

use std::collections::BTreeMap;

use jiff::civil::Date;
use text::dates;
pub use text::{answers::position, numbers::in_digits};
use tools::slots;

use crate::clause::Clause;
use crate::cues::Cue;
use crate::labels::{self, FIND, PROBLEM, is_shopping};
use crate::pattern;
use crate::vocabulary::{Naming, Thing};

/// Whether they say which order or product is meant.
pub fn refer_to_something(found: &BTreeMap<String, String>) -> bool {
    let references = [
        slots::ORDER,
        slots::PRODUCT,
        slots::THING,
        slots::NOT_THING,
        slots::POSITION,
        slots::REJECTS,
    ];
    references.iter().any(|&slot| found.contains_key(slot))
}

/// The slots of `clause`, read as words for the flow `intent`.
pub fn of(clause: &Clause, intent: &str, today: Date) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    let mut set = |slot: &str, value: Option<String>| {
        found.extend(value.map(|value| (slot.to_owned(), value)))
    };
    let flag = |cue| clause.cues.has(cue).then(|| "1".to_owned());
    let (plain, digits) = (&clause.plain.text, in_digits(&clause.plain.text));

    // Beside a long account of the fault, the one word that asks for a repair weighs too little.
    let wants_a_repair = intent == PROBLEM
        && !clause.cues.refuses(PROBLEM)
        && pattern!(r"\brepair(?:ed)?\b|[报维返送]修|修一下|修修").is_match(plain);
    let detail = wants_a_repair.then_some("repair").or(clause.detail(intent));
    set(slots::DETAIL, detail.map(String::from));
    if labels::is_about_an_order(intent) {
        set(slots::REASON, clause.reason.clone());
    }
    set(slots::ORDER, clause.plain.order.clone());
    set(slots::PRODUCT, clause.plain.product.clone());
    set(slots::THING, thing(clause).map(String::from));
    let excluded = clause
        .things
        .iter()
        .find(|thing| is_excluded(clause, thing));
    set(
        slots::NOT_THING,
        excluded.map(|thing| plain[thing.bytes.clone()].to_owned()),
    );
    set(slots::POSITION, place(clause, &digits, intent));
    let rejects = flag(Cue::Rejects).filter(|_| excluded.is_none());
    set(
        slots::POINTS,
        flag(Cue::Points).filter(|_| rejects.is_none() && thing(clause).is_none()),
    );
    set(slots::REJECTS, rejects);

    let dates = dates::dates(plain, today);
    set(slots::PAST_DATE, dates.past.map(|date| date.to_string()));
    set(slots::DATE, dates.future.map(|date| date.to_string()));
    if digits.contains(|c: char| c.is_ascii_digit()) {
        set(
            slots::QUANTITY,
            amounts::quantity(&digits).map(|count| count.to_string()),
        );
        if intent == FIND {
            let budget = amounts::budget(&digits);
            set(
                slots::BUDGET_MIN,
                budget.min.map(|amount| amount.to_string()),
            );
            set(
                slots::BUDGET_MAX,
                budget.max.map(|amount| amount.to_string()),
            );
        }
    }
    found
}

/// The product noun that the clause is about. In a compound such as "laptop bag" that is the last.
pub fn thing(clause: &Clause) -> Option<&str> {
    let is_about_an_order = labels::is_about_an_order(&clause.intent);
    let is_a_contact = |thing: &Thing| {
        let word = &clause.plain.text[thing.bytes.clone()];
        clause.intent == labels::CHANGE && matches!(word, "phone" | "电话" | "手机")
    };
    let is_wanted = |thing: &&Thing| {
        let is_a_detail = is_about_an_order && thing.naming == Naming::Part || is_a_contact(thing);
        !(is_excluded(clause, thing) || is_a_detail)
    };
    let mut wanted = clause.things.iter().filter(is_wanted);
    let first = wanted.next()?;
    let head = wanted.fold(first, |head, next| {
        let adjoins = clause.plain.text[head.bytes.end..next.bytes.start]
            .trim()
            .is_empty();
        if adjoins || head.naming == Naming::Name {
            next
        } else {
            head
        }
    });
    Some(&clause.plain.text[head.bytes.clone()])
}

fn is_excluded(clause: &Clause, thing: &Thing) -> bool {
    let gap = |end: usize| clause.plain.text.get(end..thing.bytes.start);
    let is_just_before = |end| gap(end).is_some_and(|gap| gap.trim().is_empty());
    clause
        .cues
        .places(Cue::Excludes)
        .any(|place| is_just_before(place.end))
}

fn place(clause: &Clause, digits: &str, intent: &str) -> Option<String> {
    let named = [
        (Cue::Last, "last"),
        (Cue::Newest, "newest"),
        (Cue::Oldest, "oldest"),
    ];
    // "The latest" among products is a wish, and "the latest on my parcel" is news.
    let applies = |cue| cue == Cue::Last || !is_shopping(intent) && !digits.contains("latest on");
    let by_name = || {
        named
            .into_iter()
            .find(|&(cue, _)| clause.cues.has(cue) && applies(cue))
    };
    position(digits)
        .map(|place| place.to_string())
        .or_else(|| by_name().map(|(_, name)| name.to_owned()))
}

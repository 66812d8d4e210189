//! Picking one of the offered choices in words.

use protocol::bus::{Command, Offer, command::Kind};
use tools::slots::{DETAIL, REASON};

use crate::{
    clause::Clause,
    context::Context,
    cues::{Cue, Cues},
    labels::*,
    slots,
};

/// The command of the offer that `clause` picks.
pub fn picked(clause: &Clause, context: &Context) -> Option<Command> {
    let offers = context.offers();
    if offers.is_empty() {
        return None;
    }
    let labels: Vec<_> = offers
        .iter()
        .map(|offer| text::normalize(&offer.label))
        .collect();
    let is_label = |label: &String| text::words(label).eq(text::words(&clause.plain.text));
    let index = labels
        .iter()
        .position(is_label)
        .or_else(|| by_number(clause, context));
    let index = index
        .or_else(|| by_yes_or_no(clause, &labels, context))
        .or_else(|| by_name(clause, &labels, context));
    offers.get(index?)?.command.clone()
}

/// Adds the slots of an offer to start the same flow, since the offer knows what it is about.
pub fn completed(wanted: Command, offers: &[Offer]) -> Command {
    let mut alike = offers
        .iter()
        .filter_map(|offer| offer.command.as_ref())
        .filter(|offered| {
            offered.kind() == Kind::Start
                && offered.name == wanted.name
                && offered
                    .slots
                    .get(DETAIL)
                    .is_none_or(|detail| Some(detail) == wanted.slots.get(DETAIL))
        });
    match (alike.next(), alike.next()) {
        (Some(offered), None) if !slots::refer_to_something(&wanted.slots) => {
            let mut slots = offered.slots.clone();
            slots.extend(wanted.slots);
            Command { slots, ..wanted }
        }
        _ => wanted,
    }
}

fn by_number(clause: &Clause, context: &Context) -> Option<usize> {
    let digits = slots::in_digits(&clause.plain.text);
    if let Some(number) = text::answers::bare_number(&digits) {
        return number.checked_sub(1);
    }
    // Beside a list of products, "the second one" is a product and not a next step.
    let is_about_products =
        context.question().is_none() && context.topic().is_some_and(is_shopping);
    if is_about_products || !is_an_answer(clause, context) {
        return None;
    }
    let last = || clause.cues.has(Cue::Last).then_some(context.offers().len());
    slots::position(&digits).or_else(last)?.checked_sub(1)
}

fn by_yes_or_no(clause: &Clause, labels: &[String], context: &Context) -> Option<usize> {
    let asks_if_faulty = context
        .question()
        .is_some_and(|question| question.slot == REASON);
    let is_pair = match labels {
        [first, second] => {
            asks_if_faulty
                || Cues::of(first).opens_with_yes() && Cues::of(second).has(Cue::Negation)
        }
        _ => false,
    };
    match clause.intent.as_str() {
        // "No problem" agrees to anything but a question about problems.
        YES if asks_if_faulty
            && ["没问题", "没有问题", "no problem"]
                .iter()
                .any(|no| clause.plain.text.contains(no)) =>
        {
            Some(1)
        }
        YES if is_pair || labels.len() == 1 => Some(0),
        NO if is_pair => Some(1),
        _ => None,
    }
}

/// The one label that has all of the message's telling words. Words left over may be more of the
/// answer, which only the flow can read.
fn by_name(clause: &Clause, labels: &[String], context: &Context) -> Option<usize> {
    let ordinary = [
        Cue::Polite,
        Cue::Points,
        Cue::Order,
        Cue::Definite,
        Cue::Agree,
        Cue::SameKind,
    ];
    let spans = clause
        .cues
        .spans
        .iter()
        .filter(|span| span.value.is_none_or(|jobs| !jobs.any(&ordinary)));
    let words: Vec<_> = spans
        .flat_map(|span| text::words(&clause.plain.text[span.bytes.clone()]))
        .collect();
    if words.is_empty() || context.question().is_none() && !is_an_answer(clause, context) {
        return None;
    }
    let has_all = |&index: &usize| {
        words
            .iter()
            .all(|&word| text::words(&labels[index]).any(|own| own == word))
    };
    let mut fitting = (0..labels.len()).filter(has_all);
    fitting.next().filter(|_| fitting.next().is_none())
}

fn is_an_answer(clause: &Clause, context: &Context) -> bool {
    (!clause.is_request() || context.active() == Some(&clause.intent) || clause.confidence < 0.6)
        && !clause
            .cues
            .any(&[Cue::Negation, Cue::Question, Cue::Excludes])
}

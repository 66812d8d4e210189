//! One request for several orders is an errand for each: "return the shirt and the lamp".

use protocol::bus::Command;
use protocol::bus::command::Kind;
use tools::slots::{NOT_THING, ORDER, THING};

use crate::clause::Clause;
use crate::cues::Cue;
use crate::labels::{INVOICE, RETURN, is_about_an_order};
use crate::pattern;
use crate::vocabulary::Naming;

/// The engine takes no more commands in a turn.
const MAX_ERRANDS: usize = 6;

pub fn errands(clause: &Clause, command: Command) -> Vec<Command> {
    // In "not this one, that one" only one is meant.
    let contrasts = clause.cues.any(&[
        Cue::Reservation,
        Cue::Suppose,
        Cue::Negation,
        Cue::Correction,
        Cue::Rejects,
    ]);
    if command.kind() != Kind::Start || !is_about_an_order(&command.name) || contrasts {
        return vec![command];
    }
    let plain = &clause.plain;
    if !plain.more_orders.is_empty() {
        let ids = plain
            .order
            .iter()
            .chain(&plain.more_orders)
            .take(MAX_ERRANDS);
        return ids.map(|id| command.clone().with(ORDER, id)).collect();
    }
    let things = listed(clause);
    // The other errands answer for several orders at once, or are about one thing and what it is used with.
    if !matches!(command.name.as_str(), RETURN | INVOICE) || things.len() < 2 {
        return vec![command];
    }
    let errand = |thing: &&str| {
        let others = Vec::from_iter(things.iter().copied().filter(|other| other != thing));
        let command = command.clone().with(THING, *thing);
        command.with(NOT_THING, others.join(", "))
    };
    things.iter().take(MAX_ERRANDS).map(errand).collect()
}

/// The kinds of product that it names, if nothing but "and" stands between them.
fn listed(clause: &Clause) -> Vec<&str> {
    let text = &clause.plain.text;
    let and = pattern!(r"^ ?(?:and|&|\+|、|,|和|跟|还有|以及) ?(?:the |my |那个|那件)?$");
    let is_a_list = clause
        .things
        .iter()
        .all(|thing| thing.naming == Naming::Kind)
        && clause
            .things
            .windows(2)
            .all(|pair| and.is_match(&text[pair[0].bytes.end..pair[1].bytes.start]));
    let things = clause.things.iter().filter(|_| is_a_list);
    things.map(|thing| &text[thing.bytes.clone()]).collect()
}

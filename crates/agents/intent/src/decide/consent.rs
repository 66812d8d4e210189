//! Whether words are plain, unconditional agreement to what was proposed.

use classifier::Example;
use foldhash::HashSet;

use crate::clause::{Clause, Reader};
use crate::context::Context;
use crate::cues::{Cue, Jobs};
use crate::labels::{LABEL, YES};

/// Words that only the examples of agreement have count when the classifier is this sure.
const YES_ABOVE: f32 = 0.7;

pub const RESERVATIONS: [Cue; 9] = [
    Cue::Condition,
    Cue::Contrast,
    Cue::Doubt,
    Cue::Suppose,
    Cue::Question,
    Cue::Preamble,
    Cue::Negation,
    Cue::Correction,
    Cue::Rejects,
];
const HARMLESS: [Cue; 6] = [
    Cue::Agree,
    Cue::Assent,
    Cue::Polite,
    Cue::Urge,
    Cue::Points,
    Cue::Order,
];

/// The words of the examples of agreement.
pub struct YesWords(HashSet<String>);

impl YesWords {
    pub fn learn(examples: &[Example]) -> Self {
        let agreeing = examples
            .iter()
            .filter(|example| example.labels[LABEL] == YES);
        Self(
            agreeing
                .flat_map(|example| text::words(&example.text))
                .map(String::from)
                .collect(),
        )
    }
}

/// Every word has to be agreement, politeness, or the name of the very thing proposed.
pub fn is_given(clause: &Clause, flow: &str, reader: Reader<'_>) -> bool {
    let cues = &clause.cues;
    if cues.any(&RESERVATIONS) || names_something_else(clause, reader.context) {
        return false;
    }
    let is_a_name = |at: usize| {
        clause.things.iter().any(|thing| thing.bytes.contains(&at))
            || clause.plain.order.is_some() && clause.plain.text[..at].ends_with('#')
    };
    let names_the_action = cues.actions().any(|named| named == flow);
    let fits = |jobs: &Jobs| {
        jobs.any(&HARMLESS)
            || names_the_action && jobs.any(&[Cue::Wish])
            || jobs
                .actions
                .iter()
                .chain(&jobs.restates)
                .any(|named| named == flow)
    };
    let is_all_understood = cues
        .spans
        .iter()
        .all(|span| span.value.is_some_and(fits) || is_a_name(span.bytes.start));
    // A bare "cancel" could mean the errand itself, and the whole request over again may be a repeat.
    let instructs = names_the_action
        && cues.has(Cue::Urge)
        && (clause.plain.text.ends_with('吧') || !cues.has(Cue::Order) && clause.things.is_empty());
    let is_only_yes = text::words(&clause.plain.text).all(|word| reader.yes_words.0.contains(word))
        && cues.actions().all(|named| named == flow)
        && clause.probability(YES) > YES_ABOVE;
    is_all_understood && (cues.any(&[Cue::Agree, Cue::Assent]) || instructs) || is_only_yes
}

/// Whether it names an order or a product that the proposal does not.
pub fn names_something_else(clause: &Clause, context: &Context) -> bool {
    let things = clause
        .things
        .iter()
        .map(|thing| &clause.plain.text[thing.bytes.clone()]);
    let mut names = things.chain(clause.plain.order.as_deref());
    names.any(|name| !is_proposed(name, context))
}

pub fn is_proposed(name: &str, context: &Context) -> bool {
    let proposal = text::normalize(&context.situation.proposal);
    proposal.contains(name.to_lowercase().trim_end_matches('s'))
}

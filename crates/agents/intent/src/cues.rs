//! The words of `words/cues.toml`, which have a fixed job in a message.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::{
    phrases::{Phrases, Span, listed},
    vocabulary::Thing,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    Plain,
    Agree,
    Polite,
    Wish,
    Urge,
    Asks,
    Order,
    Reservation,
    Suppose,
    General,
    Question,
    Compares,
    Negation,
    Forbids,
    Correction,
    Excludes,
    Rejects,
    Points,
    SameKind,
    Definite,
    Newest,
    Oldest,
    Last,
    Danger,
    Legal,
}

/// Everything that one phrase can do.
#[derive(Clone, Debug, Default)]
pub struct Jobs {
    cues: u32,
    /// The flows whose action it names.
    pub actions: Vec<String>,
    /// The flows whose request it restates in negative words.
    pub restates: Vec<String>,
}

impl Jobs {
    pub fn any(&self, cues: &[Cue]) -> bool {
        self.cues & bits(cues) != 0
    }
}

#[derive(Deserialize)]
struct File {
    actions: BTreeMap<String, String>,
    restatements: BTreeMap<String, String>,
    #[serde(flatten)]
    cues: BTreeMap<Cue, String>,
}

static PHRASES: LazyLock<Phrases<Jobs>> = LazyLock::new(|| {
    let file: File = toml::from_str(include_str!("../words/cues.toml")).expect("valid cues");
    let mut phrases = Phrases::<Jobs>::default();
    text::yes::yeses().for_each(|phrase| phrases.entry(phrase).cues |= bits(&[Cue::Agree]));
    for (cue, list) in &file.cues {
        listed(list).for_each(|phrase| phrases.entry(phrase).cues |= bits(&[*cue]));
    }
    for phrase in file
        .cues
        .get(&Cue::Forbids)
        .into_iter()
        .flat_map(|list| listed(list))
    {
        phrases.entry(phrase).cues |= bits(&[Cue::Negation]);
    }
    for (flow, list) in &file.actions {
        listed(list).for_each(|phrase| phrases.entry(phrase).actions.push(flow.clone()));
    }
    for (flow, list) in &file.restatements {
        listed(list).for_each(|phrase| phrases.entry(phrase).restates.push(flow.clone()));
    }
    phrases
});

/// The cues of one text.
#[derive(Clone, Debug)]
pub struct Cues {
    pub spans: Vec<Span<'static, Jobs>>,
    all: u32,
}

impl Cues {
    pub fn of(plain: &str) -> Self {
        let spans = PHRASES.spans(plain);
        let found = spans
            .iter()
            .filter_map(|span| span.value)
            .fold(0, |all, jobs| all | jobs.cues);
        let marked = if plain.contains('?') {
            bits(&[Cue::Question])
        } else {
            0
        };
        Self {
            spans,
            all: found | marked,
        }
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.any(&[cue])
    }

    pub fn any(&self, cues: &[Cue]) -> bool {
        self.all & bits(cues) != 0
    }

    /// The flows whose action directly follows a negative word, outside a question.
    pub fn refused(&self) -> impl Iterator<Item = &'static str> {
        let pairs = self.spans.windows(2).filter(|_| !self.has(Cue::Question));
        let after_no =
            pairs.filter(|pair| pair[0].value.is_some_and(|jobs| jobs.any(&[Cue::Forbids])));
        after_no
            .filter_map(|pair| pair[1].value)
            .flat_map(|jobs| &jobs.actions)
            .map(String::as_str)
    }

    pub fn refuses(&self, flow: &str) -> bool {
        self.refused().any(|refused| refused == flow)
    }

    pub fn restates(&self, flow: &str) -> bool {
        let jobs = self.spans.iter().filter_map(|span| span.value);
        jobs.flat_map(|jobs| &jobs.restates)
            .any(|named| named == flow)
    }

    /// Whether every word is in one of `things` or has one of the `allowed` jobs.
    pub fn only_name(&self, things: &[Thing], allowed: &[Cue]) -> bool {
        let fits = |span: &Span<Jobs>| {
            things
                .iter()
                .any(|thing| thing.bytes.contains(&span.bytes.start))
                || span.value.is_some_and(|jobs| jobs.any(allowed))
        };
        !things.is_empty() && self.spans.iter().all(fits)
    }

    pub fn opens_with_yes(&self) -> bool {
        let first = self.spans.first().and_then(|span| span.value);
        first.is_some_and(|jobs| jobs.any(&[Cue::Agree]))
    }

    pub fn places(&self, cue: Cue) -> impl Iterator<Item = &Range<usize>> {
        let has_cue = move |span: &&Span<Jobs>| span.value.is_some_and(|jobs| jobs.any(&[cue]));
        self.spans.iter().filter(has_cue).map(|span| &span.bytes)
    }

    /// The flows whose actions the text names, in its order.
    pub fn actions(&self) -> impl Iterator<Item = &'static str> {
        let jobs = self.spans.iter().filter_map(|span| span.value);
        jobs.flat_map(|jobs| &jobs.actions).map(String::as_str)
    }
}

fn bits(cues: &[Cue]) -> u32 {
    cues.iter().fold(0, |bits, &cue| bits | 1 << cue as u32)
}

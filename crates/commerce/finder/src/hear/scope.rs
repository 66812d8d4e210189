//! How far "not" and "for" reach in a clause.

use text::is_han;

use crate::lexicon::{Class, Term};

/// What follows one of these is the goods again.
const WANTING: &[&str] = &[
    "need",
    "want",
    "look",
    "show",
    "recommend",
    "buy",
    "get",
    "after",
    "买",
    "个",
    "看看",
    "挑",
    "找",
    "推",
];

/// A term, with what the words around it do to it.
pub(super) struct Word<'a> {
    pub(super) term: &'a Term,
    pub(super) said: &'a str,
    pub(super) negated: bool,
    /// It tells of the goods' purpose, as the phone does in "a charger for my phone".
    pub(super) aside: bool,
}

pub(super) fn words<'a>(text: &'a str, clause: &'a [Term]) -> Vec<Word<'a>> {
    let mut words: Vec<Word> = Vec::new();
    let (mut negating, mut just_negated, mut aside) = (false, false, false);
    for term in clause {
        let said = &text[term.span.clone()];
        let mut negated = false;
        match term.class {
            Class::Not => negating = true,
            Class::And => negating |= just_negated,
            Class::For => aside = true,
            // In 有卖轮椅的吗 it closes nothing.
            Class::Of
                if words.iter().any(|word| word.said == "卖")
                    && words.iter().all(|word| !word.term.class.is_goods()) => {}
            Class::Of => {
                // Chinese says what goods are for ahead of them, and closes it with 的.
                let described = words
                    .iter_mut()
                    .rev()
                    .take_while(|word| word.term.class != Class::Of);
                described.for_each(|word| {
                    word.aside |= word.term.class == Class::Unknown || said != "的"
                });
                aside = false;
            }
            Class::Filler if WANTING.iter().any(|verb| said.starts_with(verb)) => aside = false,
            Class::Others if said == "换个" => aside = false,
            Class::Filler | Class::Too | Class::Vague => {}
            _ => {
                negated = std::mem::take(&mut negating);
                just_negated = negated;
            }
        }
        words.push(Word {
            term,
            said,
            negated,
            aside,
        });
    }
    // 入耳式的不要: the refusal comes last.
    let refusal = words.iter().rposition(|word| {
        word.term.class == Class::Not
            && word.said.chars().count() > 1
            && word.said.starts_with(is_han)
    });
    if let Some(at) = refusal.filter(|_| negating) {
        let refused = words[..at]
            .iter_mut()
            .rev()
            .find(|word| word.term.class.is_quality() || word.term.class == Class::Brand);
        refused.into_iter().for_each(|word| word.negated = true);
    }
    words
}

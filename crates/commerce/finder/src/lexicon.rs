//! The word lists in `words/`, and the reading of a text through them.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Bound, Range};
use std::sync::{Arc, LazyLock};

use pinyin::ToPinyin;
use serde::{Deserialize, de::IntoDeserializer, de::value::Error};
use text::{Language, Localized, is_han};

const MAX_WORDS: usize = 300;
const FILES: [&str; 4] = [
    include_str!("../words/things.txt"),
    include_str!("../words/qualities.txt"),
    resolver::measures::WORDS,
    include_str!("../words/grammar.txt"),
];

static COMMON: LazyLock<Common> = LazyLock::new(Common::read);

/// The sections of the word lists, which explain them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Department,
    Thing,
    Part,
    Use,
    Taste,
    Feature,
    Colour,
    Brand,
    Measure,
    More,
    Less,
    Not,
    Too,
    Most,
    Least,
    For,
    Of,
    And,
    Vague,
    Others,
    Maker,
    Any,
    Filler,
    /// Punctuation that ends a clause.
    Stop,
    Unknown,
}

impl Class {
    pub fn is_goods(self) -> bool {
        matches!(self, Self::Thing | Self::Department)
    }

    pub(crate) fn is_quality(self) -> bool {
        matches!(self, Self::Use | Self::Taste | Self::Feature | Self::Colour)
    }
}

/// A word or phrase of a text. Synonyms and translations share an `id`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term {
    pub class: Class,
    pub id: Arc<str>,
    pub span: Range<usize>,
}

/// Phrases, spelt without their spaces and hyphens.
#[derive(Default)]
pub(crate) struct Lexicon(BTreeMap<String, (Class, Arc<str>)>);

impl Lexicon {
    /// The first meaning that a phrase is given stays.
    pub(crate) fn add(&mut self, phrase: &str, class: Class, id: &Arc<str>) {
        let key = key(phrase);
        if !key.is_empty() {
            self.0.entry(key).or_insert_with(|| (class, id.clone()));
        }
    }

    pub(crate) fn add_with_plural(&mut self, phrase: &str, class: Class, id: &Arc<str>) {
        self.add(phrase, class, id);
        if phrase.len() > 1 && phrase.ends_with(|c: char| c.is_ascii_alphabetic()) {
            let hisses = phrase.ends_with(['s', 'x', 'h']);
            self.add(
                &format!("{phrase}{}", if hisses { "es" } else { "s" }),
                class,
                id,
            );
        }
    }

    /// The meaning of the longest phrase that `words` start with, and its length in words.
    fn longest(&self, words: &[&str]) -> Option<(usize, &(Class, Arc<str>))> {
        let (mut spelt, mut found) = (String::new(), None);
        for (at, word) in words.iter().enumerate() {
            spelt.push_str(word);
            let from = (Bound::Included(spelt.as_str()), Bound::Unbounded);
            match self.0.range::<str, _>(from).next() {
                Some((phrase, meaning)) if *phrase == spelt => found = Some((at + 1, meaning)),
                Some((phrase, _)) if phrase.starts_with(&spelt) => {}
                _ => break,
            }
        }
        found
    }

    /// Reads normalised text through the common lists and these phrases.
    pub(crate) fn read(&self, text: &str) -> Vec<Term> {
        let start = |word: &str| text::range_in(text, word).start;
        let mut terms = Vec::new();
        let mut left = MAX_WORDS;
        for clause in clauses(text) {
            let words: Vec<&str> = text::words(clause).take(left).collect();
            left -= words.len();
            let mut rest = &words[..];
            while let Some(first) = rest.first() {
                let found = [self.longest(rest), COMMON.lexicon.longest(rest)];
                let found = found.into_iter().flatten().max_by_key(|found| found.0);
                let (length, (class, id)) = found.map_or_else(
                    || (1, (Class::Unknown, Arc::from(*first))),
                    |(length, meaning)| (length, meaning.clone()),
                );
                let last = rest[length - 1];
                let span = start(first)..start(last) + last.len();
                terms.push(Term { class, id, span });
                rest = &rest[length..];
            }
            if let Some(last) = terms.last().filter(|last| last.class != Class::Stop) {
                let (id, span) = (last.id.clone(), last.span.end..last.span.end);
                terms.push(Term {
                    class: Class::Stop,
                    id,
                    span,
                });
            }
        }
        join_unknown(text, terms)
    }
}

/// Reads normalised text through the common lists alone.
pub(crate) fn terms(text: &str) -> Vec<Term> {
    Lexicon::default().read(text)
}

fn clauses(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';', '!', '?', '。', '(', ')', '|', '\n'])
        .flat_map(|clause| clause.split(". "))
}

/// Joins unknown characters into words. One character that has a meaning alone, as 包 has, loses
/// it beside them, as in 荷包.
fn join_unknown(text: &str, terms: Vec<Term>) -> Vec<Term> {
    let han = |term: &Term| text[term.span.clone()].starts_with(is_han);
    let weak = |term: &Term| {
        let bound = matches!(
            term.class,
            Class::Thing | Class::Part | Class::More | Class::Less
        );
        let bound = bound || matches!(term.class, Class::Feature | Class::Not);
        term.class == Class::Unknown || bound && text[term.span.clone()].chars().count() == 1
    };
    let mut joined: Vec<Term> = Vec::with_capacity(terms.len());
    for term in terms {
        match joined.last_mut() {
            Some(last)
                if last.span.end == term.span.start
                    && [&*last, &term].iter().all(|t| han(t) && weak(t))
                    && [last.class, term.class].contains(&Class::Unknown) =>
            {
                last.span.end = term.span.end;
                (last.class, last.id) = (Class::Unknown, text[last.span.clone()].into());
            }
            _ => joined.push(term),
        }
    }
    joined
}

pub(crate) fn key(phrase: &str) -> String {
    text::words(&text::normalize(phrase)).collect()
}

struct Entry {
    class: Class,
    label: Localized,
    wider: Vec<Arc<str>>,
}

#[derive(Default)]
struct Common {
    lexicon: Lexicon,
    entries: HashMap<Arc<str>, Entry>,
}

impl Common {
    fn read() -> Self {
        let mut common = Self::default();
        let mut class = Class::Unknown;
        let mut derived = Vec::new();
        let lines = FILES.iter().flat_map(|file| file.lines());
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(section) = line.strip_prefix('[') {
                let name = section.trim_end_matches(']').into_deserializer();
                class = Result::<_, Error>::expect(Class::deserialize(name), "a known section");
                continue;
            }
            let (names, wider) = line.split_once(" < ").unwrap_or((line, ""));
            let (measure, names) = names
                .split_once(": ")
                .map_or((None, names), |(m, n)| (Some(m), n));
            let names: Vec<&str> = names.split(' ').collect();
            let id: Arc<str> = key(measure.unwrap_or(names[0])).into();
            for name in &names {
                common.lexicon.add(name, class, &id);
            }
            if measure.is_none() && (class as u8) <= Class::Measure as u8 {
                let zh = names.iter().find(|name| name.contains(is_han));
                let label = Localized::new(*zh.unwrap_or(&""), names[0].replace('_', " "));
                let wider = wider
                    .split_whitespace()
                    .map(|name| key(name).into())
                    .collect();
                common.entries.insert(
                    id.clone(),
                    Entry {
                        class,
                        label,
                        wider,
                    },
                );
                derived.extend(names.into_iter().map(|name| (name, class, id.clone())));
            }
        }
        // Last, so that no derived form hides a listed word.
        for (name, class, id) in derived {
            common.lexicon.add_with_plural(name, class, &id);
            common.lexicon.add(&format!("{name}'s"), class, &id);
            if class == Class::Thing && name.chars().all(is_han) && name.chars().count() > 1 {
                let sounds: String = name.to_pinyin().flatten().map(|p| p.plain()).collect();
                common.lexicon.add(&sounds, class, &id);
            }
        }
        common
    }
}

/// What a reply calls the term with this id.
pub fn label(id: &str, language: Language) -> &str {
    COMMON
        .entries
        .get(id)
        .map_or(id, |entry| entry.label.get(language))
}

pub(crate) fn class_of(id: &str) -> Option<Class> {
    COMMON.entries.get(id).map(|entry| entry.class)
}

/// The term itself, then every wider one, the nearest first.
pub(crate) fn with_wider(id: &Arc<str>) -> Vec<Arc<str>> {
    let mut all = vec![id.clone()];
    let mut at = 0;
    while let Some(next) = all.get(at) {
        all.extend(
            COMMON
                .entries
                .get(next)
                .map_or(&[][..], |entry| &entry.wider)
                .iter()
                .cloned(),
        );
        at += 1;
    }
    all
}

/// The kind of goods that a long word misses by one letter.
pub(crate) fn respell(word: &str) -> Option<Arc<str>> {
    let initial = word.get(..1).filter(|_| word.len() >= 6)?;
    let from = (Bound::Included(initial), Bound::Unbounded);
    let near = COMMON.lexicon.0.range::<str, _>(from);
    near.take_while(|(phrase, _)| phrase.starts_with(initial))
        .find(|(phrase, (class, _))| {
            *class == Class::Thing && strsim::osa_distance(phrase, word) == 1
        })
        .map(|(_, (_, id))| id.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(text: &str) -> String {
        let found = terms(text)
            .into_iter()
            .filter(|t| !matches!(t.class, Class::Filler | Class::Stop));
        found.map(|term| term.id).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn synonyms_translations_and_spellings_share_an_id() {
        for text in ["powerbanks", "a power-bank", "充电宝", "chong dian bao"] {
            assert_eq!(ids(text), "powerbanks", "{text}");
        }
        assert_eq!(ids("有没有荷包"), "荷包");
        assert_eq!(respell("hedphones").as_deref(), Some("earphones"));
    }

    #[test]
    fn every_wider_kind_is_listed() {
        for wider in COMMON.entries.values().flat_map(|entry| &entry.wider) {
            assert!(class_of(wider).is_some(), "{wider}");
        }
    }
}

//! The scorer: which of some candidates a few marked words mean. It knows no shop.

mod cover;
mod selector;
#[cfg(test)]
mod tests;
mod tokens;

use self::{cover::Cover, selector::Selector};

/// A thing that words may point at. Every text may be in any language.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    /// Matched whole, or by their last four characters or more.
    pub ids: Vec<String>,
    /// Its title in each language.
    pub names: Vec<String>,
    /// Other nouns for it: keywords and categories.
    pub kinds: Vec<String>,
    /// What tells it from others of its kind: brand, option values, state, town.
    pub traits: Vec<String>,
    /// Longer texts. They excuse an adjective, and never name the thing alone.
    pub about: Vec<String>,
    /// Its place in the list last shown, from 1.
    pub place: Option<usize>,
    /// Greater is newer.
    pub time: Option<i64>,
    pub price: Option<i64>,
}

/// Indices into the candidates, in their order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolved {
    One(usize),
    /// Two or more fit equally.
    Few(Vec<usize>),
    /// None is what the words name. `near` share some of the words, and may be offered.
    None {
        near: Vec<usize>,
    },
}

impl Resolved {
    pub fn among(found: Vec<usize>) -> Self {
        match found[..] {
            [] => Self::None { near: found },
            [only] => Self::One(only),
            _ => Self::Few(found),
        }
    }

    /// Those that fit.
    pub fn found(&self) -> &[usize] {
        match self {
            Self::One(only) => std::slice::from_ref(only),
            Self::Few(few) => few,
            Self::None { .. } => &[],
        }
    }

    /// Takes the nearest for found. For a whole sentence in answer to "which?", where most words name nothing.
    pub fn loosely(self) -> Self {
        match self {
            Self::None { near } => Self::among(near),
            found => found,
        }
    }
}

/// Whether the words could tell one thing from another, as "that one" and 那个东西 cannot.
pub fn names_something(words: &str) -> bool {
    !tokens::of(words).is_empty()
}

/// The candidates that `words` mean. Words that name nothing, such as "that one", fit all.
pub fn resolve(words: &str, candidates: &[Candidate]) -> Resolved {
    let plain = text::normalize(words);
    let (named, is_complete) = by_name(&plain, candidates);
    if let Some((selector, rest)) = Selector::find(&plain) {
        // "First Aid Kit" is a name, but a lone "2" after a list is a place, whatever the titles hold.
        let is_listed = candidates.iter().any(|it| it.place.is_some());
        if !is_complete || is_listed && !names_something(&rest) {
            return match by_name(&rest, candidates).0 {
                none @ Resolved::None { .. } => none,
                named => Resolved::among(selector.apply(named.found(), candidates)),
            };
        }
    }
    named
}

/// Also says whether those found account for every word.
fn by_name(words: &str, candidates: &[Candidate]) -> (Resolved, bool) {
    let said = tokens::of(words);
    if said.is_empty() {
        return (Resolved::among((0..candidates.len()).collect()), true);
    }
    let covers = cover::all(&said, candidates);
    let best = |passes: fn(&Cover) -> bool| -> Vec<usize> {
        let passing = || covers.iter().enumerate().filter(|(_, it)| passes(it));
        let top = passing().map(|(_, cover)| cover.score).max();
        passing()
            .filter(|(_, cover)| Some(cover.score) == top)
            .map(|(at, _)| at)
            .collect()
    };
    let found = best(|cover| cover.fits);
    match found.first() {
        Some(&at) => (Resolved::among(found), covers[at].is_complete),
        None => {
            let near = best(|cover| cover.is_near);
            (Resolved::None { near }, false)
        }
    }
}

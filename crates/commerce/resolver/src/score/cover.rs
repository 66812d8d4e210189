//! How much of what was said each candidate accounts for.

use std::ops::Range;

use super::{
    Candidate,
    tokens::{self, colour, is_chinese, is_typo, sound},
};

/// Runs of up to this many tokens are compared joined, so that "back pack" and "tshirt" need no rules.
const MAX_RUN: usize = 4;
const MIN_ID_ENDING: usize = 4;

// What a word is worth, by where it is found. A Han character is half a word.
const IN_ABOUT: u32 = 2;
const BY_LIKENESS: u32 = 6;
const IN_FULL: u32 = 10;
/// For saying what the thing is, so that "laptop" is the laptop before the laptop bag.
const NOUN_BONUS: u32 = 4;
/// For a whole title or id, so that "Buds Pro" is not also "Buds Pro Max".
const WHOLE_BONUS: u32 = 3;

pub(super) struct Cover {
    pub(super) score: u32,
    pub(super) fits: bool,
    pub(super) is_complete: bool,
    pub(super) is_near: bool,
}

type Tokens = Vec<String>;

struct Known {
    ids: Vec<String>,
    names: Vec<Tokens>,
    kinds: Vec<Tokens>,
    traits: Vec<Tokens>,
    about: Vec<Tokens>,
    colours: Vec<&'static str>,
}

pub(super) fn all(said: &[String], candidates: &[Candidate]) -> Vec<Cover> {
    let known: Vec<Known> = candidates.iter().map(Known::new).collect();
    let exact: Vec<Vec<u32>> = known.iter().map(|known| known.worth(said)).collect();
    // A word that some candidate has is not a misspelling of another's.
    let strange: Vec<bool> = (0..said.len())
        .map(|at| exact.iter().all(|worth| worth[at] == 0))
        .collect();
    let covers = known.iter().zip(exact).map(|(known, mut worth)| {
        for run in runs(said.len()).filter(|run| strange[run.clone()].contains(&true)) {
            if known.resembles(&said[run.clone()]) {
                raise(&mut worth[run], BY_LIKENESS);
            }
        }
        known.cover(said, &worth)
    });
    covers.collect()
}

impl Known {
    fn new(candidate: &Candidate) -> Self {
        let split = |texts: &[String]| -> Vec<Tokens> {
            let all = texts.iter().map(|text| tokens::of(text));
            all.filter(|tokens| !tokens.is_empty()).collect()
        };
        let (names, traits) = (split(&candidate.names), split(&candidate.traits));
        // 蓝 is a colour at the end of a value, and not in 蓝牙.
        let words = names.iter().chain(&traits).flatten();
        let colours = (words.filter(|word| !is_chinese(word)))
            .chain(traits.iter().filter_map(|value| value.last()))
            .filter_map(|word| colour(word));
        Self {
            ids: split(&candidate.ids).iter().map(|id| id.concat()).collect(),
            kinds: split(&candidate.kinds),
            about: split(&candidate.about),
            colours: colours.collect(),
            names,
            traits,
        }
    }

    fn nouns(&self) -> impl Iterator<Item = &Tokens> {
        self.names.iter().chain(&self.kinds)
    }

    /// What each token of `said` is worth as it is spelled.
    fn worth(&self, said: &[String]) -> Vec<u32> {
        let mut worth = vec![0; said.len()];
        for run in runs(said.len()) {
            let joined = said[run.clone()].concat();
            let is_id = |id: &String| {
                *id == joined || joined.len() >= MIN_ID_ENDING && id.ends_with(&joined)
            };
            // One Han character says too little, unless it is the noun that ends a name.
            let is_slight = run.len() == 1 && is_chinese(&joined);
            let has = |text: &Tokens| match is_slight {
                true => text.last() == Some(&joined),
                false => spells(text, &joined),
            };
            if self.nouns().chain(&self.traits).any(has)
                || self.ids.iter().any(is_id)
                || colour(&joined).is_some_and(|it| self.colours.contains(&it))
            {
                raise(&mut worth[run], IN_FULL);
            } else if !is_slight && self.about.iter().any(has) {
                raise(&mut worth[run], IN_ABOUT);
            }
        }
        worth
    }

    /// Whether `typed` is part of a name mistyped, in pinyin, or with a homophone.
    fn resembles(&self, typed: &[String]) -> bool {
        let heard = sound(typed);
        let is_latin = !typed.iter().any(|token| is_chinese(token));
        self.nouns().any(|noun| {
            runs(noun.len())
                .map(|run| &noun[run])
                .any(|part| match (part, typed) {
                    ([word], [typed]) => is_typo(typed, word, noun.last() == Some(word)),
                    ([first, _, ..], _) if is_chinese(first) => {
                        (is_latin || typed.iter().any(|it| part.contains(it)))
                            && sound(part) == heard
                    }
                    _ => false,
                })
        })
    }

    fn cover(&self, said: &[String], worth: &[u32]) -> Cover {
        let halves = |at: usize| if is_chinese(&said[at]) { 1 } else { 2 };
        let named: Vec<usize> = (0..said.len()).filter(|&at| worth[at] > IN_ABOUT).collect();
        let named_halves: u32 = named.iter().map(|&at| halves(at)).sum();
        let is_whole = self.names.iter().any(|name| spells(said, &name.concat()))
            || self.ids.iter().any(|id| spells(said, id));
        // A word that the candidate lacks names another thing: a Bronze Jug is no Oak Jug, nor a laptop bag a laptop.
        let is_excused = |at: usize| {
            let is_before_noun = named.last().is_some_and(|&last| at < last);
            let is_stray =
                at == 0 && halves(at) == 1 && worth.get(1) > Some(&0) && named_halves > 1;
            match colour(&said[at]) {
                _ if worth[at] > IN_ABOUT => true,
                Some(_) => self.colours.is_empty(),
                None => is_before_noun && (worth[at] > 0 || is_whole || is_stray),
            }
        };
        let says_noun = named.last().is_some_and(|&last| {
            let is_head = |noun: &Tokens| noun.last().is_some_and(|it| said[last].ends_with(it));
            self.nouns().any(is_head)
        });
        let words: u32 = (0..said.len()).map(|at| halves(at) * worth[at] / 2).sum();
        Cover {
            score: words + NOUN_BONUS * u32::from(says_noun) + WHOLE_BONUS * u32::from(is_whole),
            fits: !named.is_empty() && (0..said.len()).all(is_excused),
            is_complete: named.len() == said.len(),
            is_near: named_halves > 1,
        }
    }
}

fn runs(length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length)
        .flat_map(move |from| (from + 1..=length.min(from + MAX_RUN)).map(move |to| from..to))
}

/// Whether some run of whole tokens spells `joined`.
fn spells(tokens: &[String], joined: &str) -> bool {
    (0..tokens.len()).any(|from| {
        let rests = tokens[from..].iter().scan(joined, |rest, token| {
            *rest = rest.strip_prefix(token.as_str())?;
            Some(*rest)
        });
        rests.last() == Some("")
    })
}

fn raise(worth: &mut [u32], to: u32) {
    worth.iter_mut().for_each(|it| *it = to.max(*it));
}

//! The stretches of a clause that name one product.

use std::ops::Range;

use shop::Product;
use text::{is_han, normalize};

use super::{
    Seen, model_names,
    tokens::{Clause, codes, ids, nouns, stems},
};

/// The circle of the products that the conversation has not touched.
const CATALOGUE: usize = 3;
const ID_SCORE: f32 = 100.0;
/// A keyword or category is worth this much of a title's word.
const NOUN_SCORE: f32 = 0.9;
/// For two words that are neighbours in the title too.
const ADJACENT_BONUS: f32 = 0.25;

pub(super) struct Name<'a> {
    pub(super) product: &'a Product,
    /// How far the product is from the conversation, from 0.
    pub(super) circle: usize,
    pub(super) tokens: Range<usize>,
    /// About one a word.
    pub(super) score: f32,
    title_share: f32,
    has_brand: bool,
    /// Whether it says what kind of thing the product is.
    has_noun: bool,
}

impl Name<'_> {
    pub(super) fn is_whole_title(&self) -> bool {
        self.title_share >= 1.0 && self.tokens.len() > 1
    }

    /// Too particular to be said in passing.
    pub(super) fn is_exact(&self) -> bool {
        self.score >= ID_SCORE || self.score >= 1.8 && (self.has_brand || self.title_share >= 0.75)
    }

    /// "Wireless" is in many a title, and yet "is it wireless?" names nothing.
    pub(super) fn names_something(&self, clause: &Clause, seen: &Seen) -> bool {
        if self.has_noun || self.has_brand || self.is_exact() {
            return true;
        }
        let said: Vec<_> = self.tokens.clone().map(|at| clause.word(at)).collect();
        if ["one", "ones", "那", "这", "款"].contains(&clause.word(self.tokens.end))
            && said != ["quick"]
        {
            // "The green one" is a colour of what is being discussed before it is a green tea.
            let is_new_subject = seen.focus.is_none() && seen.shown.is_empty();
            return (self.circle < CATALOGUE || is_new_subject)
                && !seen.focus.is_some_and(|focus| comes_in(focus, &said));
        }
        if said.len() > 1 && model_names(self.product).contains(&said.join(" ")) {
            return true;
        }
        let is_model_name = said
            .iter()
            .any(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()))
            && !describes(self.product, &said)
            && !seen.focus.is_some_and(|focus| describes(focus, &said));
        // A model called "Go" is not meant by every "go".
        let stands_out = said != ["go"] && self.has_latin_in_chinese_title(&said);
        is_model_name && (self.circle < CATALOGUE || stands_out || said.len() > 1)
    }

    /// A Chinese title translates every word but the model's name.
    fn has_latin_in_chinese_title(&self, said: &[&str]) -> bool {
        let title = normalize(&self.product.title.zh);
        said.iter().all(|word| title.contains(word))
    }
}

fn comes_in(product: &Product, said: &[&str]) -> bool {
    let options = product.variants.iter().flat_map(|variant| &variant.options);
    let mut values = options
        .flat_map(|option| option.value.versions())
        .map(normalize);
    values.any(|value| said.iter().all(|word| value.contains(word)))
}

/// Whether the listing uses all of these words to describe the product.
fn describes(product: &Product, said: &[&str]) -> bool {
    let attributes = product.attributes.iter().flat_map(|a| [&a.name, &a.value]);
    let options = product
        .variants
        .iter()
        .flat_map(|v| &v.options)
        .map(|option| &option.value);
    let texts = attributes
        .chain(options)
        .chain([&product.description])
        .flat_map(|t| t.versions());
    let texts = texts.chain(product.tags.iter().map(String::as_str));
    let described = normalize(&texts.collect::<Vec<_>>().join(" "));
    said.iter().all(|word| described.contains(word))
}

pub(super) fn find<'a>(clause: &Clause, product: &'a Product, circle: usize) -> Vec<Name<'a>> {
    let blank = |tokens| Name {
        product,
        circle,
        tokens,
        score: 0.0,
        title_share: 0.0,
        has_brand: false,
        has_noun: false,
    };
    if let Some(bytes) = pasted_id(clause, product) {
        return vec![Name {
            score: ID_SCORE,
            ..blank(clause.tokens_within(bytes))
        }];
    }
    let brands: Vec<_> = product.brand.versions().map(stems).collect();
    let mut nouns: Vec<_> = nouns(product).map(stems).collect();
    let titles: Vec<_> = product.title.versions().map(stems).collect();
    nouns.extend(titles.iter().map(|title| head(title).to_vec()));
    let places = (0..clause.tokens.len()).filter(|&at| !clause.is_filler(at));
    let (places, said): (Vec<_>, Vec<_>) = places.map(|at| (at, &*clause.tokens[at].stem)).unzip();

    let mut names = Vec::new();
    for start in 0..said.len() {
        for title in &titles {
            let mut name = blank(0..0);
            let mut at = start;
            // The brand may be missing from the title, or be in the other language.
            let brand = longest_prefix(&brands, &said[at..]);
            let mut from = 0;
            if brand > 0 {
                name.has_brand = true;
                if next_run(title, &said[at..]).is_none_or(|run| run.len() < brand) {
                    name.score += weight(&said[at..at + brand]);
                    at += brand;
                }
            }
            while let Some(run) = next_run(&title[from..], &said[at..]) {
                let adjacent = from > 0 && run.start == 0;
                let joints = said[at + 1..at + run.len()]
                    .iter()
                    .filter(|w| !w.starts_with(is_han));
                name.score += weight(&said[at..at + run.len()])
                    + ADJACENT_BONUS * (joints.count() + usize::from(adjacent)) as f32;
                name.title_share += run.len() as f32 / title.len() as f32 + f32::EPSILON;
                (at, from) = (at + run.len(), from + run.end);
            }
            name.has_noun = (start..at).any(|i| longest_prefix(&nouns, &said[i..at]) > 0);
            let noun = longest_prefix(&nouns, &said[at..]);
            if noun > 0 && (!name.has_noun || name.has_brand) {
                name.score += NOUN_SCORE * weight(&said[at..at + noun]);
                name.has_noun = true;
                at += noun;
            }
            if at > start {
                name.tokens = places[start]..places[at - 1] + 1;
                names.push(name);
            }
        }
    }
    names
}

/// A plain word or a short number counts as an id only in a link.
fn pasted_id(clause: &Clause, product: &Product) -> Option<Range<usize>> {
    let text = &clause.text;
    let code = ids(product).find_map(|id| codes(text).find(|code| *code == id))?;
    let start = text::range_in(text, code).start;
    let is_outside = |c: char| !c.is_ascii_graphic();
    let from = text[..start].trim_end_matches(|c| !is_outside(c)).len();
    let to = text[start..]
        .find(is_outside)
        .map_or(text.len(), |length| start + length);
    let is_word = code.bytes().all(|b| b.is_ascii_alphabetic());
    let is_short_number = code.len() < 6 && code.bytes().all(|b| b.is_ascii_digit());
    (text[from..to].contains('/') || !(is_word || is_short_number)).then_some(from..to)
}

/// The end of a title says what the thing is: its last word, or its last two Han characters.
fn head(title: &[String]) -> &[String] {
    match title {
        [.., last] if last.starts_with(is_han) => &title[title.len().saturating_sub(2)..],
        [.., last] if last.starts_with(char::is_alphabetic) => &title[title.len() - 1..],
        _ => &[],
    }
}

fn weight(stems: &[&str]) -> f32 {
    stems
        .iter()
        .map(|stem| if stem.starts_with(is_han) { 0.5 } else { 1.0 })
        .sum()
}

fn longest_prefix(phrases: &[Vec<String>], said: &[&str]) -> usize {
    let fitting = phrases
        .iter()
        .filter(|phrase| common_length(phrase, said) == phrase.len());
    fitting.map(Vec::len).max().unwrap_or(0)
}

/// The longest stretch of `title` that `said` starts with. One character or letter is too little.
fn next_run(title: &[String], said: &[&str]) -> Option<Range<usize>> {
    let runs = (0..title.len())
        .rev()
        .map(|at| at..at + common_length(&title[at..], said));
    let run = runs.max_by_key(Range::len)?;
    let characters: usize = said[..run.len()]
        .iter()
        .map(|stem| stem.chars().count())
        .sum();
    (characters > 1).then_some(run)
}

fn common_length(phrase: &[String], said: &[&str]) -> usize {
    phrase.iter().zip(said).take_while(|(a, b)| a == *b).count()
}

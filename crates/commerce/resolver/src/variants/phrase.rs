//! What one marked phrase asks of a product's options.

use std::ops::Range;

use shop::{Attribute, Product};
use text::Localized;

use super::tokens::{Kind, Token, plain, tokens};
use crate::measures::{Degree, lists};

const DENIALS: &str = "no not non none without don't false 不 无 没 非 否";
const AFFIRMATIONS: &str = "yes true 是 有";
const SAME: &[&str] = &[
    "same",
    "identical",
    "一样",
    "同款",
    "同样",
    "相同",
    "原来",
    "不变",
];
/// After these a value is a degree: "too small" asks for anything but a small.
const GRADING: &str = "too less more 太 更 最";

pub(super) type Axis<'a> = Vec<&'a Attribute>;

#[derive(Debug, Default)]
pub(super) struct Phrase<'a> {
    /// A variant must have one option of each.
    pub needs: Vec<Vec<&'a Attribute>>,
    /// Options that are named with no value: "another colour".
    pub open: Vec<usize>,
    pub degree: Option<Degree>,
    pub same: bool,
    /// A colour, size or amount that the product does not come in.
    pub foreign: Option<String>,
    /// A value was taken for one that is only like it.
    pub doubtful: bool,
    /// The listing says this of every variant.
    pub given: bool,
}

/// The tokens that name one value.
struct Hit<'a> {
    axis: usize,
    option: &'a Attribute,
    at: Range<usize>,
    whole: bool,
}

fn spellings(text: &Localized) -> Vec<Vec<Token>> {
    text.versions().map(|text| tokens(&plain(text))).collect()
}

fn is_denial(option: &Attribute) -> bool {
    let mut values = spellings(&option.value).into_iter();
    values.any(|value| {
        value
            .first()
            .is_some_and(|first| lists(DENIALS, &first.word))
    })
}

/// Whether the words are only the name of an option that needs a value, or a denial that is no value.
pub(super) fn is_half(words: &str, axes: &[Axis<'_>]) -> bool {
    let said = spelt(&tokens(&plain(words)));
    let is = |text: &Localized| spellings(text).iter().any(|own| spelt(own) == said);
    let is_a_name = |axis: &Axis| is(&axis[0].name) && !axis.iter().any(|option| is_denial(option));
    axes.iter().any(is_a_name)
        || lists(DENIALS, &said) && !axes.iter().flatten().any(|option| is(&option.value))
}

fn spelt(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.word.as_str()).collect()
}

/// Each run of `said` that is `name` or a telling part of it, and whether it is the whole.
fn runs(said: &[Token], name: &[Token]) -> Vec<(Range<usize>, bool)> {
    let mut found = Vec::new();
    let is_wordy = !name.iter().any(Token::is_numeric);
    for start in 0..said.len() {
        for from in 0..name.len() {
            let pairs = said[start..].iter().zip(&name[from..]);
            let run = &name[from..from + pairs.take_while(|(a, b)| a.is(b)).count()];
            // "Cups" is no part of "4 cups" without its number.
            let tells = (run.len() > 1 || run.iter().any(Token::is_telling))
                && (is_wordy || run.iter().any(Token::is_numeric));
            if tells || !run.is_empty() && run.len() == name.len() {
                found.push((start..start + run.len(), run.len() == name.len()));
            }
        }
        // "Wifi" and "hard shell".
        let ends = start + 1..=said.len().min(start + 2);
        let joined = ends.filter(|&end| is_wordy && spelt(&said[start..end]) == spelt(name));
        found.extend(joined.map(|end| (start..end, true)));
    }
    found
}

fn hits<'a>(said: &[Token], axes: &[Axis<'a>]) -> Vec<Hit<'a>> {
    let mut hits = Vec::new();
    for (axis, options) in axes.iter().enumerate() {
        let name = spellings(&options[0].name).concat();
        for &option in options {
            for value in spellings(&option.value) {
                let is_bare = |row| matches!(&value[..], [only] if lists(row, &only.word));
                // A "no" among other words is seldom the value of that name.
                if said.len() > 1 && (is_bare(DENIALS) || is_bare(AFFIRMATIONS)) {
                    continue;
                }
                let found = runs(said, &value).into_iter();
                let found = found.filter(|(at, whole)| {
                    let run = &said[at.clone()];
                    let is_the_name = run.iter().all(|word| name.iter().any(|own| own.is(word)));
                    // "Medium" may be a brightness, and "M" may not.
                    let is_lettered =
                        |token: &Token| token.kind == Kind::Size && token.bytes.len() == 1;
                    (*whole || !is_denial(option) && !is_the_name)
                        && (!is_lettered(&run[0])
                            || value.iter().any(is_lettered)
                            || super::is_size(options))
                        && !(at.start > 0 && lists(GRADING, &said[at.start - 1].word))
                });
                hits.extend(found.map(|(at, whole)| Hit {
                    axis,
                    option,
                    at,
                    whole,
                }));
            }
        }
    }
    hits
}

/// Mends the words that miss a word of the options by one letter.
fn respell(said: &mut [Token], axes: &[Axis<'_>]) {
    let options = axes.iter().flatten();
    let texts = options.flat_map(|option| [&option.name, &option.value]);
    let known: Vec<Token> = texts.flat_map(spellings).flatten().collect();
    for token in said.iter_mut().filter(|token| token.kind == Kind::Word) {
        let near = known.iter().find(|known| {
            known.word.len().min(token.word.len()) >= 4
                && known.word.chars().next() == token.word.chars().next()
                && strsim::osa_distance(&known.word, &token.word) == 1
        });
        if let Some(near) = near {
            (token.word, token.kind) = (near.word.clone(), near.kind);
        }
    }
}

impl<'a> Phrase<'a> {
    pub fn read(words: &str, product: &Product, axes: &[Axis<'a>]) -> Self {
        let text = plain(words);
        let mut said = tokens(&text);
        let exact = Self::of(&text, &said, product, axes);
        if exact.says_something() {
            return exact;
        }
        respell(&mut said, axes);
        Self::of(&text, &said, product, axes)
    }

    /// For words that are mostly about something else, where a near miss is no typo.
    pub fn read_exactly(words: &str, product: &Product, axes: &[Axis<'a>]) -> Self {
        let text = plain(words);
        Self::of(&text, &tokens(&text), product, axes)
    }

    fn says_something(&self) -> bool {
        !(self.needs.is_empty() && self.open.is_empty())
            || self.degree.is_some()
            || self.foreign.is_some()
            || self.same
            || self.given
    }

    fn of(text: &str, said: &[Token], product: &Product, axes: &[Axis<'a>]) -> Self {
        let mut phrase = Self {
            same: SAME.iter().any(|same| text.contains(same)) && !text.contains("不一样"),
            ..Self::default()
        };
        // How many words of each option's name are said.
        let naming: Vec<usize> = axes
            .iter()
            .map(|axis| {
                let found = spellings(&axis[0].name)
                    .into_iter()
                    .flat_map(|name| runs(said, &name));
                found
                    .map(|(at, whole)| at.len() + usize::from(whole))
                    .max()
                    .unwrap_or(0)
            })
            .collect();
        let mut hits = hits(said, axes);
        let mut left: Vec<&Token> = said.iter().collect();
        let mut rest = text.to_owned();
        let mut valued = Vec::new();
        let rank = |hit: &Hit| (hit.at.len(), naming[hit.axis], hit.whole);
        while let Some(best) = hits.iter().max_by_key(|hit| rank(hit)) {
            let (at, top, whole) = (best.at.clone(), rank(best), best.whole);
            let tied = hits.iter().filter(|hit| hit.at == at && rank(hit) == top);
            let mut need: Vec<&Attribute> = tied.clone().map(|hit| hit.option).collect();
            need.dedup();
            let its_axes: Vec<usize> = tied.map(|hit| hit.axis).collect();
            let before = &said[at.start.saturating_sub(2)..at.start];
            let denies = |token: &Token| {
                lists(DENIALS, &token.word) && !text[token.bytes.end..].starts_with(',')
            };
            if before.iter().any(denies) && !need.iter().any(|option| is_denial(option)) {
                let all = its_axes.iter().flat_map(|&axis| &axes[axis]);
                need = all
                    .copied()
                    .filter(|option| !need.contains(option))
                    .collect();
            }
            // "Light blue" is not the dark blue.
            let is_qualified = before.last().is_some_and(|word| {
                word.kind == Kind::Word && word.word.len() > 3 && word.word.is_ascii()
            });
            phrase.doubtful |= !whole && is_qualified && said[at.start].kind == Kind::Colour;
            let bytes = said[at.start].bytes.start..said[at.end - 1].bytes.end;
            left.retain(|token| !bytes.contains(&token.bytes.start));
            rest.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
            hits.retain(|hit| hit.at.end <= at.start || at.end <= hit.at.start);
            phrase.needs.push(need);
            valued.extend(its_axes);
        }
        phrase.degree = Degree::read(&rest);
        let listing = product.attributes.iter().map(|attribute| &attribute.value);
        let listing: Vec<Token> = listing
            .chain([&product.title])
            .flat_map(spellings)
            .flatten()
            .collect();
        let title: Vec<Token> = spellings(&product.title).concat();
        let is_in = |own: &[Token], token: &Token| own.iter().any(|own| token.is(own));
        phrase.given = !said.is_empty() && said.iter().all(|token| is_in(&listing, token));

        let most = (0..axes.len()).map(|axis| naming[axis]).max().unwrap_or(0);
        let named = (0..axes.len()).filter(|&axis| most > 0 && naming[axis] == most);
        let named: Vec<usize> = named.collect();
        let is_bare = !named.iter().any(|axis| valued.contains(axis)) && phrase.degree.is_none();
        for &axis in named.iter().filter(|_| is_bare && !phrase.same) {
            let denied = left.iter().any(|token| lists(DENIALS, &token.word));
            if axes[axis].iter().any(|option| is_denial(option)) {
                let all = axes[axis].iter().copied();
                phrase
                    .needs
                    .push(all.filter(|option| is_denial(option) == denied).collect());
            } else if valued.is_empty() {
                phrase.open.push(axis);
            }
        }
        if phrase.same && valued.is_empty() {
            phrase.open = named.clone();
        }

        let is_foreign = |token: &&&Token| match token.kind {
            Kind::Word => false,
            _ if is_in(&title, token) => false,
            Kind::Colour => {
                axes.iter().any(|axis| super::is_colour(axis)) || !is_in(&listing, token)
            }
            Kind::Size => phrase.degree.is_none() && axes.iter().any(|axis| super::is_size(axis)),
            Kind::Quantity(_) => !is_in(&listing, token),
            Kind::Number => phrase.degree.is_none() && (said.len() == 1 || is_bare && most > 0),
        };
        let foreign = left.iter().find(is_foreign);
        phrase.foreign = foreign.map(|token| text[token.bytes.clone()].to_owned());
        phrase
    }
}

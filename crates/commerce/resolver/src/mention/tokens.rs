//! A clause as the tokens that names are matched on, and the terms that find products by name.

use std::ops::Range;

use shop::Product;
use text::{is_han, normalize, stem, words};

const MAX_TOKENS: usize = 120;
/// May stand inside a name without being part of it: 云雀那个耳机, "the pen by Acme".
const FILLERS: &[&str] = &[
    "的", "那", "这", "个", "款", "a", "an", "the", "of", "for", "with", "and", "by", "in",
];
const PRONOUNS: &[&str] = &[
    "it", "it's", "its", "they", "them", "they're", "their", "它",
];
const DEMONSTRATIVES: &[&str] = &["this", "that", "these", "those", "这", "那"];
const DETERMINERS: &[&str] = &[
    "the", "this", "that", "these", "those", "your", "my", "about",
];
/// A noun after one of these is something that the subject is used with.
const LINKS: &[&str] = &[
    "with", "to", "fit", "hold", "charge", "include", "support", "into", "as",
];
/// The last character of what usually leads up to the subject: 请问, 那个, 你们家, 我买的.
const LEAD_INS: &str = "个款的那这件台双只条把们家下问说是看绍解道我好亲啊";
const ALL: &[&str] = &[
    "they all",
    "they both",
    "all of them",
    "any of them",
    "both of them",
    "each of them",
    "either of them",
    "which of them",
    "these all",
    "这几",
    "这些都",
    "它们",
    "两个都",
    "三个都",
    "哪个有",
    "哪款",
];
const PURCHASES: &[&str] = &[
    "bought",
    "i ordered",
    "purchased",
    "my order",
    "买的",
    "买过",
    "买了",
    "收到的",
    "上次",
];

pub(super) struct Clause {
    pub(super) text: String,
    pub(super) tokens: Vec<Token>,
}

pub(super) struct Token {
    pub(super) stem: String,
    pub(super) bytes: Range<usize>,
}

impl Clause {
    pub(super) fn new(clause: &str) -> Self {
        let text = normalize(clause);
        let tokens = words(&text).take(MAX_TOKENS).map(|word| Token {
            stem: stem(word).into_owned(),
            bytes: text::range_in(&text, word),
        });
        Self {
            tokens: tokens.collect(),
            text,
        }
    }

    /// The word at `at` as it was typed, or nothing past the end.
    pub(super) fn word(&self, at: usize) -> &str {
        self.tokens
            .get(at)
            .map_or("", |token| &self.text[token.bytes.clone()])
    }

    pub(super) fn is_filler(&self, at: usize) -> bool {
        let is_a_measure = at > 0
            && ["那", "这"].contains(&self.word(at - 1))
            && ["件", "双", "条", "只", "副", "台"].contains(&self.word(at))
            && self.word(at + 1) != "灯";
        is_a_measure || FILLERS.contains(&self.word(at))
    }

    pub(super) fn tokens_within(&self, bytes: Range<usize>) -> Range<usize> {
        let before = |byte| {
            self.tokens
                .partition_point(|token| token.bytes.start < byte)
        };
        before(bytes.start)..before(bytes.end)
    }

    pub(super) fn speaks_of_a_purchase(&self) -> bool {
        PURCHASES.iter().any(|phrase| self.text.contains(phrase))
    }

    pub(super) fn speaks_of_all(&self) -> bool {
        ALL.iter().any(|phrase| self.text.contains(phrase))
    }

    /// Whether the clause is about these tokens, rather than about something used with them.
    pub(super) fn is_subject(&self, tokens: &Range<usize>, exact_name: bool) -> bool {
        let before: Vec<&str> = (0..tokens.start).map(|at| self.word(at)).collect();
        let near = before.len().saturating_sub(3);
        if before.iter().any(|word| PRONOUNS.contains(word)) {
            return false;
        }
        let Some(last) = before.last().filter(|_| !exact_name) else {
            return true;
        };
        if before[..near]
            .iter()
            .any(|word| DEMONSTRATIVES.contains(word))
        {
            return false;
        }
        if last.starts_with(is_han) {
            return LEAD_INS.contains(last);
        }
        let determiner = (near..before.len())
            .rev()
            .find(|&at| DETERMINERS.contains(&before[at]));
        determiner.is_some_and(|at| at == 0 || !LINKS.contains(&before[at - 1]))
    }

    pub(super) fn without(&self, spans: impl IntoIterator<Item = Range<usize>>) -> String {
        let mut rest = self.text.clone();
        for span in spans.into_iter().filter(|span| !span.is_empty()) {
            let bytes = self.tokens[span.start].bytes.start..self.tokens[span.end - 1].bytes.end;
            rest.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
        }
        rest.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// The stems of a title, brand or keyword, without fillers.
pub(super) fn stems(name: &str) -> Vec<String> {
    let name = normalize(name);
    words(&name)
        .filter(|word| !FILLERS.contains(word))
        .map(|word| stem(word).into())
        .collect()
}

/// What a product is called by, apart from its title and brand.
pub(super) fn nouns(product: &Product) -> impl Iterator<Item = &str> {
    product
        .keywords
        .iter()
        .map(String::as_str)
        .chain(product.category.versions())
}

/// The product's and its variants' ids, as they would stand in a normalised clause.
pub(super) fn ids(product: &Product) -> impl Iterator<Item = String> {
    let variants = product.variants.iter().map(|variant| &variant.id);
    std::iter::once(&product.id)
        .chain(variants)
        .map(|id| normalize(id))
}

/// The stretches of a clause that could be an id, alone or in a link.
pub(super) fn codes(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    parts.filter(|part| part.len() >= 3)
}

/// The terms under which a back end files a product for `Catalogue::products_named`.
pub fn product_terms(product: &Product) -> Vec<String> {
    let names = product
        .title
        .versions()
        .chain(product.brand.versions())
        .chain(nouns(product));
    let mut terms: Vec<String> = ids(product).collect();
    for stems in names.map(stems) {
        terms.extend(pairs(&stems));
        let alone = stems.len() == 1;
        terms.extend(
            stems
                .into_iter()
                .filter(|stem| alone || !stem.starts_with(is_han)),
        );
    }
    distinct(terms)
}

/// The terms to look a clause up by.
pub fn clause_terms(clause: &str) -> Vec<String> {
    let mut terms = stems(clause);
    terms.truncate(MAX_TOKENS);
    terms.extend(pairs(&terms).collect::<Vec<_>>());
    terms.extend(
        codes(&normalize(clause))
            .take(MAX_TOKENS)
            .map(str::to_owned),
    );
    distinct(terms)
}

fn pairs(stems: &[String]) -> impl Iterator<Item = String> {
    stems.windows(2).map(|pair| pair.join(" "))
}

fn distinct(mut terms: Vec<String>) -> Vec<String> {
    terms.sort_unstable();
    terms.dedup();
    terms
}

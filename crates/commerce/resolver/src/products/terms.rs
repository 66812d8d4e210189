//! The terms by which a back end finds the candidates for a name. They are stored, so a change needs a new index.

use shop::Product;
use text::{is_han, normalize, stem, words};

const MAX_TOKENS: usize = 120;
/// May stand inside a name without being part of it: 云雀那个耳机, "the pen by Acme".
const FILLERS: &[&str] = &[
    "的", "那", "这", "个", "款", "a", "an", "the", "of", "for", "with", "and", "by", "in",
];

/// The stems of a title, brand or keyword, without fillers.
fn stems(name: &str) -> Vec<String> {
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

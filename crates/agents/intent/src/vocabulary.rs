//! The words that name products: everyday ones, and the catalogue's.

use std::ops::Range;

use serde::Deserialize;
use shop::Product;

use crate::phrases::{Phrases, listed};

/// In rising order of precedence, for a phrase that is several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// A brand, a model's name or a whole title.
    #[default]
    Name,
    /// A noun, such as "kettle".
    Kind,
    /// A noun that may also be a part of something else.
    Part,
    Lookalike,
}

/// A place in a text that names a product.
#[derive(Clone, Debug)]
pub struct Thing {
    pub bytes: Range<usize>,
    pub naming: Naming,
}

#[derive(Clone, Debug)]
pub struct ProductWords(Phrases<Naming>);

#[derive(Deserialize)]
struct File {
    kinds: String,
    parts: String,
    lookalikes: String,
}

impl Default for ProductWords {
    fn default() -> Self {
        let file: File = toml::from_str(include_str!("../words/things.toml")).expect("valid words");
        let mut vocabulary = Self(Phrases::default());
        listed(&file.kinds).for_each(|kind| vocabulary.add_kind(kind));
        listed(&file.parts).for_each(|part| vocabulary.add(part, Naming::Part));
        listed(&file.lookalikes).for_each(|phrase| vocabulary.add(phrase, Naming::Lookalike));
        vocabulary
    }
}

impl ProductWords {
    /// Words are never forgotten, since a product that is no longer sold can still be returned.
    pub fn learn(&mut self, product: &Product) {
        for name in product.brand.versions().chain(product.title.versions()) {
            self.add(name, Naming::Name);
        }
        for model in resolver::mention::model_names(product) {
            self.add(&model, Naming::Name);
        }
        let keywords = product.keywords.iter().map(String::as_str);
        keywords
            .chain(product.category.versions())
            .for_each(|kind| self.add_kind(kind));
    }

    fn add_kind(&mut self, kind: &str) {
        self.add(kind, Naming::Kind);
        if kind.is_ascii() {
            match kind.strip_suffix('s') {
                Some(singular) => self.add(singular, Naming::Kind),
                None => self.add(&format!("{kind}s"), Naming::Kind),
            }
        }
    }

    fn add(&mut self, phrase: &str, naming: Naming) {
        let known = self.0.entry(phrase);
        *known = naming.max(*known);
    }

    pub(crate) fn things(&self, plain: &str) -> Vec<Thing> {
        let spans = self.0.spans(plain).into_iter();
        let named = spans.filter_map(|span| {
            Some(Thing {
                naming: *span.value?,
                bytes: span.bytes,
            })
        });
        // After a number, a single character counts packets or pots.
        let is_a_measure = |thing: &Thing| {
            plain[thing.bytes.clone()].chars().count() == 1
                && plain[..thing.bytes.start].ends_with(|c: char| {
                    c.is_ascii_digit() || "一两二三四五六七八九十几半每".contains(c)
                })
        };
        named
            .filter(|thing| thing.naming != Naming::Lookalike && !is_a_measure(thing))
            .collect()
    }
}

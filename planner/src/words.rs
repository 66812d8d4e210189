//! The words of `words.toml`, in messages and in guides' tags.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use itinerary::{Category, Pace, Taste, Tier};
use money::Currency;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use text::{
    numbers::in_digits,
    phrases::{Phrases, listed},
};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Word {
    Taste(Taste),
    Pace(Pace),
    Company(Company),
    Tier(Tier),
    Category(Category),
    Currency(Currency),
    Season(String),
    Diet(Diet),
    Role(Role),
}

impl Word {
    pub fn currency(&self) -> Option<Currency> {
        match self {
            Self::Currency(currency) => Some(*currency),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Diet {
    Vegetarian,
    Halal,
    Mild,
    Allergy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Company {
    Alone,
    Partner,
    Parents,
    Elder,
    Child,
    Friend,
    /// Somebody who cannot walk far, and may be any of the others.
    Frail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Not,
    NotAfter,
    But,
    Plain,
    Indoor,
    Outdoor,
    Morning,
    Afternoon,
    Elsewhere,
}

/// For normalised text, with its numbers in words or in digits.
pub static WORDS: LazyLock<Phrases<Vec<Word>>> = LazyLock::new(|| {
    let tables: BTreeMap<String, BTreeMap<String, String>> =
        toml::from_str(include_str!("../words.toml")).expect("valid words");
    let mut phrases = Phrases::<Vec<Word>>::default();
    for (table, lists) in &tables {
        for (key, list) in lists {
            let word: Word =
                serde_json::from_value(serde_json::json!({ table: key })).expect("a known word");
            for phrase in listed(list) {
                for spelling in BTreeSet::from([phrase.into(), in_digits(phrase)]) {
                    phrases.entry(&spelling).push(word.clone());
                }
            }
        }
    }
    phrases
});

pub fn words_in(text: &str) -> impl Iterator<Item = &'static Word> + use<> {
    WORDS
        .spans(text)
        .into_iter()
        .filter_map(|span| span.value)
        .flatten()
}

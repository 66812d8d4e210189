//! The messages that both sides are sent.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Work {
    Tracking,
    Mixed,
    /// The mix's product searches alone.
    Search,
    /// Questions that the documents answer.
    Policy,
}

/// A demo customer.
#[derive(Deserialize)]
pub struct Customer {
    pub token: String,
    /// Order ids by their demo names.
    pub orders: BTreeMap<String, String>,
}

/// A message, and what a right answer to it is about.
pub struct Message<'a> {
    pub work: Work,
    pub text: String,
    pub intents: &'a [String],
    pub order: &'a str,
}

#[derive(Deserialize)]
struct Kind {
    share: u32,
    intents: Vec<String>,
    orders: Vec<String>,
    en: Vec<String>,
    zh: Vec<String>,
}

#[derive(Deserialize)]
struct Kinds {
    kinds: Vec<Kind>,
}

#[derive(Deserialize)]
struct Words {
    openings: Vec<String>,
    endings: Vec<String>,
    items: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Languages {
    en: Words,
    zh: Words,
}

pub struct Workload {
    work: Work,
    kinds: Vec<Kind>,
    words: Languages,
}

impl Workload {
    pub fn new(work: Work) -> Result<Self> {
        let Kinds { mut kinds } = toml::from_str(match work {
            Work::Tracking => include_str!("../messages/tracking.toml"),
            Work::Mixed | Work::Search => include_str!("../messages/mixed.toml"),
            Work::Policy => include_str!("../messages/policy.toml"),
        })?;
        kinds.retain(|kind| work != Work::Search || kind.intents == ["product.find"]);
        let words = toml::from_str(include_str!("../messages/words.toml"))?;
        Ok(Self { work, kinds, words })
    }

    pub fn message<'a>(
        &'a self,
        customer: &'a Customer,
        chinese: bool,
        rng: &mut StdRng,
    ) -> Result<Message<'a>> {
        let kind = self.kinds.choose_weighted(rng, |kind| kind.share)?;
        let (sentences, words) = match chinese {
            true => (&kind.zh, &self.words.zh),
            false => (&kind.en, &self.words.en),
        };
        let budget = rng.random_range(10..200) * 10;
        let mut pick = |list: &'a [String]| list.choose(rng).context("a list of words is empty");
        let name = pick(&kind.orders)?;
        let order = customer.orders.get(name);
        let order = order.with_context(|| format!("a demo customer has no `{name}` order"))?;
        let sentence = pick(sentences)?
            .replace("{order}", order)
            .replace("{item}", &words.items[name])
            .replace("{budget}", &budget.to_string());
        Ok(Message {
            work: self.work,
            text: format!(
                "{}{sentence}{}",
                pick(&words.openings)?,
                pick(&words.endings)?
            ),
            intents: &kind.intents,
            order,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, fs, path::Path};

    use rand::SeedableRng;

    use super::*;

    fn letters(text: &str) -> String {
        let letters = text.chars().filter(|c| c.is_alphanumeric());
        letters.flat_map(char::to_lowercase).collect()
    }

    fn training_sentences(folder: &Path, into: &mut BTreeSet<String>) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                training_sentences(&path, into);
            } else if path.extension().is_some_and(|extension| extension == "csv") {
                // The text is followed by three labels.
                let rows = fs::read_to_string(path).unwrap();
                into.extend(
                    rows.lines()
                        .filter_map(|row| Some(letters(row.rsplitn(4, ',').nth(3)?))),
                );
            }
        }
    }

    #[test]
    fn no_mixed_sentence_is_a_training_example() {
        let mut trained = BTreeSet::new();
        for folder in ["../../flows", "../../crates/agents/intent/examples"] {
            training_sentences(Path::new(folder), &mut trained);
        }
        assert!(trained.len() > 100);
        let Workload { kinds, words, .. } = Workload::new(Work::Mixed).unwrap();
        for kind in &kinds {
            for (sentences, words) in [(&kind.en, &words.en), (&kind.zh, &words.zh)] {
                for (sentence, item) in sentences
                    .iter()
                    .flat_map(|s| words.items.values().map(move |i| (s, i)))
                {
                    let sentence = sentence.replace("{item}", item);
                    assert!(!trained.contains(&letters(&sentence)), "{sentence}");
                }
            }
        }
    }

    #[test]
    fn messages_are_filled_in_and_seldom_repeat() {
        let workload = Workload::new(Work::Mixed).unwrap();
        let names = workload.words.en.items.keys();
        let customer = Customer {
            token: String::new(),
            orders: names
                .map(|name| (name.clone(), name.to_uppercase()))
                .collect(),
        };
        let rng = &mut StdRng::seed_from_u64(1);
        let texts: BTreeSet<_> = (0..1000)
            .map(|turn| {
                workload
                    .message(&customer, turn % 2 == 0, rng)
                    .unwrap()
                    .text
            })
            .collect();
        assert!(texts.len() > 900);
        assert!(texts.iter().all(|text| !text.contains('{')));
    }
}

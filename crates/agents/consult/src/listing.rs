//! Answers from one product's listing: specifications, FAQ, description and reviews.

use std::sync::{Arc, Mutex, PoisonError};

use hashlink::LruCache;
use resolver::variants;
use retrieval::{Document, Field, Index};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shop::Product;
use text::{Language, Localized, sentences, width};

use crate::question::{Certainty, Question};
use crate::topics::Topics;

/// Of each kind. It bounds the encoding that a product's first question waits for.
const MAX_FACTS: usize = 30;
const MAX_FACT_CHARS: usize = 400;
const MAX_CACHED: usize = 500;
const MAX_QUOTED: usize = 2;
/// A second fact is quoted when it scores this share of the first.
const RUNNER_UP: f32 = 0.85;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Specification,
    Faq,
    Description,
    /// A buyer's opinion, and always quoted as one.
    Review,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Fact {
    pub source: Source,
    /// The specification's name or the FAQ's question.
    pub label: String,
    pub text: String,
}

impl Fact {
    /// Keeps the first 400 characters of each.
    pub fn new(source: Source, label: &str, text: &str) -> Self {
        let start = |text: &str| text.chars().take(MAX_FACT_CHARS).collect();
        Self {
            source,
            label: start(label),
            text: start(text),
        }
    }
}

struct Entry {
    id: String,
    fact: Fact,
    label_topics: Topics,
}

impl Document for Entry {
    fn id(&self) -> &str {
        &self.id
    }

    fn fields(&self) -> Vec<Field<'_>> {
        vec![
            Field::new(&self.fact.label, 2.0),
            Field::new(self.label_topics.as_words(), 3.0),
            Field::new(&self.fact.text, 1.0),
            Field::new(Topics::of(&self.fact.text).as_words(), 1.0),
        ]
    }

    fn pieces(&self) -> Vec<String> {
        let Fact {
            source,
            label,
            text,
        } = &self.fact;
        match source {
            Source::Specification if !label.is_empty() => vec![format!("{label}: {text}")],
            Source::Faq => vec![label.clone(), text.clone()],
            _ => vec![text.clone()],
        }
    }
}

/// The facts of one product in one language, searchable.
pub(crate) struct Listing {
    facts: Vec<Fact>,
    index: Index<Entry>,
}

impl Listing {
    pub(crate) fn new(facts: Vec<Fact>) -> Self {
        let entries = facts.iter().enumerate().map(|(at, fact)| Entry {
            id: format!("{at:03}"),
            label_topics: Topics::of(&fact.label),
            fact: fact.clone(),
        });
        Self {
            index: entries.collect(),
            facts,
        }
    }

    /// Does nothing once the vectors are there. Until then the listing is searched by words.
    pub(crate) async fn encode(&self, encoder: &encoder::Encoder) -> Result<(), encoder::Error> {
        if self.index.waiting() == 0 {
            Ok(())
        } else {
            self.index.encode(encoder).await
        }
    }

    /// The facts that best answer `question`.
    pub(crate) fn answer(&self, question: &Question) -> (Certainty, Vec<Fact>) {
        let mut hits = self.index.search(&question.query, 10, |_| true);
        for hit in &mut hits {
            hit.score +=
                prior(&hit.document.fact) + question.label_bonus(&hit.document.label_topics);
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        let Some(best) = hits.first() else {
            return (Certainty::Unrelated, Vec::new());
        };
        let mut certainty = question.certainty(best, &best.document.label_topics);
        // "Does a 16-inch laptop fit?" is at least near "Laptop sleeve".
        if best.document.fact.source == Source::Specification
            && question.shares_a_word_with(&best.document.label_topics)
        {
            certainty = certainty.max(Certainty::Near);
        }
        let runners_up = hits[1..].iter().filter(|hit| {
            hit.score >= RUNNER_UP * best.score
                && (hit.document.fact.source != Source::Review
                    || best.document.fact.source == Source::Review)
                && question.certainty(hit, &hit.document.label_topics) == Certainty::Answers
        });
        let quoted = std::iter::once(best).chain(runners_up).take(MAX_QUOTED);
        (
            certainty,
            quoted.map(|hit| hit.document.fact.clone()).collect(),
        )
    }
}

/// Recently used listings, with their vectors.
pub(crate) struct Listings(Mutex<LruCache<(String, Language), Arc<Listing>>>);

impl Default for Listings {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MAX_CACHED)))
    }
}

impl Listings {
    pub(crate) fn get(&self, product: &Product, language: Language) -> Arc<Listing> {
        let (key, facts) = ((product.id.clone(), language), facts(product, language));
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(listing) = cached.get(&key).filter(|listing| listing.facts == facts) {
            return listing.clone();
        }
        let listing = Arc::new(Listing::new(facts));
        cached.insert(key, listing.clone());
        listing
    }
}

/// What was written to answer questions beats what was written to sell.
fn prior(fact: &Fact) -> f32 {
    let source = match fact.source {
        Source::Specification | Source::Faq => 0.1,
        Source::Review => 0.0,
        Source::Description => -0.2,
    };
    source
        - if fact.text.contains(['?', '？']) {
            0.4
        } else {
            0.0
        }
}

pub(crate) fn facts(product: &Product, language: Language) -> Vec<Fact> {
    let pair = |source, label: &Localized, text: &Localized| {
        Fact::new(source, label.get(language), text.get(language))
    };
    let brand = pair(
        Source::Specification,
        &Localized::new("品牌", "Brand"),
        &product.brand,
    );
    let attributes = product
        .attributes
        .iter()
        .map(|a| pair(Source::Specification, &a.name, &a.value));
    // Colours and sizes are asked about as stock, and would only distract from "does the colour fade?".
    let mut options = variants::axes(product);
    options.retain(|axis| !variants::is_colour(axis) && !variants::is_size(axis));
    let options = options.iter().map(|axis| {
        let values: Vec<_> = axis
            .iter()
            .map(|option| option.value.get(language))
            .collect();
        Fact::new(
            Source::Specification,
            axis[0].name.get(language),
            &values.join(" / "),
        )
    });
    let faq = product
        .faq
        .iter()
        .map(|faq| pair(Source::Faq, &faq.question, &faq.answer));
    let description = sentences(product.description.get(language)).filter(|text| width(text) > 3);
    let description = description.map(|sentence| Fact::new(Source::Description, "", sentence));
    let reviews = product
        .reviews
        .iter()
        .map(|r| Fact::new(Source::Review, "", r.text.get(language)));
    let all = (attributes
        .chain(options)
        .take(MAX_FACTS)
        .chain([brand])
        .chain(faq.take(MAX_FACTS)))
    .chain(description.take(MAX_FACTS))
    .chain(reviews.take(MAX_FACTS));
    all.filter(|fact| !fact.text.is_empty()).collect()
}

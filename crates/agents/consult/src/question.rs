//! A shopper's question, ready to search with, and how sure an answer to it is.

use encoder::Encoder;
use retrieval::{Hit, Query, keywords};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::topics::Topics;

const LABEL_BONUS: f32 = 0.7;

pub struct Question {
    topics: Topics,
    pub(crate) query: Query,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    Unrelated,
    /// On the subject, but it may not say what was asked. The reply admits that.
    Near,
    Answers,
}

impl Question {
    /// Without a vector the search is by words.
    pub fn new(text: &str, vector: Option<&[f32]>, encoder: &Encoder) -> Self {
        let all_topics = Topics::of(text);
        let topics = all_topics.leading();
        let mut query = Query::new(&format!("{} {}", topics.as_words(), topics.rest), vector)
            .with_emphasis(&topics.as_words())
            .with_hints(&format!("{} {text}", all_topics.as_words()));
        if let (Some(_), Ok(model)) = (vector, encoder.model()) {
            query = query.aligned(text, model);
        }
        Self { topics, query }
    }

    /// Whether `label` has all of the question's topics, and the question has no other words.
    pub(crate) fn is_only_about(&self, label: &str) -> bool {
        self.topics.share_in(&Topics::of(label)) >= 1.0 && keywords(&self.topics.rest).is_empty()
    }

    /// Whether the question has topics, and `label` has just those.
    pub(crate) fn is_headed_by(&self, label: &Topics) -> bool {
        self.topics.share_in(label) >= 1.0 && label.leading().share_in(&self.topics) >= 1.0
    }

    pub(crate) fn shares_a_word_with(&self, label: &Topics) -> bool {
        let words = keywords(&self.topics.rest);
        keywords(&label.rest)
            .iter()
            .any(|word| word.chars().count() > 1 && words.contains(word))
    }

    /// What a hit gains when its label, a heading or an attribute's name, is on the question's topics.
    pub(crate) fn label_bonus(&self, label: &Topics) -> f32 {
        // A label that names other topics too is about a special case: return postage, not postage.
        let exactness = 0.5 + 0.5 * label.leading().share_in(&self.topics);
        LABEL_BONUS * self.topics.share_in(label) * exactness
    }

    /// A shared topic is not enough here: "cancel my subscription" is not answered by how to cancel an order.
    pub(crate) fn is_surely_answered_by<D>(&self, hit: &Hit<D>, label: &Topics) -> bool {
        let Some(meaning) = hit
            .similarity
            .zip(hit.alignment)
            .map(|(s, a)| (s + a) / 2.0)
        else {
            return hit.coverage >= 0.95;
        };
        meaning >= 0.78
            || meaning >= 0.62 && hit.coverage >= 0.75
            || self.is_headed_by(label) && (meaning >= 0.64 || hit.coverage >= 0.7)
    }

    pub(crate) fn certainty<D>(&self, hit: &Hit<D>, label: &Topics) -> Certainty {
        let on_topic = self.topics.share_in(label) > 0.0;
        // With no vectors, meaning is taken to be middling and the words decide.
        let meaning = hit
            .similarity
            .zip(hit.alignment)
            .map_or(0.45, |(s, a)| (s + a) / 2.0);
        if hit.coverage >= 0.68
            || meaning >= 0.72 && (self.topics.is_empty() || hit.coverage > 0.0)
            || on_topic && meaning >= 0.52
            || hit.coverage >= 0.55 && meaning >= 0.6
        {
            Certainty::Answers
        } else if on_topic || hit.coverage + meaning >= 0.9 {
            Certainty::Near
        } else {
            Certainty::Unrelated
        }
    }
}

/// Whether `text` asks for nothing in particular: "what about it", 介绍一下.
pub(crate) fn is_general(topics: &Topics) -> bool {
    (topics.is_empty() || topics.has("overview")) && keywords(&topics.rest).is_empty()
}

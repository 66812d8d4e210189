//! Scores the code that answers shoppers on labelled sets.

use std::sync::Arc;

use encoder::Encoder;
use knowledge::{Chunk, Revision};
use retrieval::Index;
use serde::{Deserialize, Serialize};
use text::{Language, is_han};

use crate::listing::{Fact, Listing};
use crate::passage::{self, Passage};
use crate::question::{Certainty, Question};

#[derive(Debug, Deserialize)]
pub struct LabelledPassage {
    pub id: String,
    pub text: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LabelledQuestion {
    pub text: String,
    pub passage_id: String,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Recall {
    pub recall_at1: f64,
    pub recall_at3: f64,
}

/// A question about a product, and each fact of its listing with whether it answers in full.
pub struct ProductQuestion {
    pub text: String,
    pub facts: Vec<(Fact, bool)>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answering {
    /// Among the questions that some fact answers, however sure the agent was.
    pub top_fact_answers: f64,
    /// The shares of questions to which the agent says that it has no exact answer.
    pub declines_unanswerable: f64,
    pub declines_answerable: f64,
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// An encoder that is not ready leaves the search to words, as it does in service.
pub async fn retrieval(
    passages: Vec<LabelledPassage>,
    questions: &[LabelledQuestion],
    encoder: &Encoder,
) -> Result<Recall, encoder::Error> {
    let passages =
        passages
            .into_iter()
            .zip(0..)
            .map(|(LabelledPassage { id: document, text }, id)| {
                let revision = Revision {
                    id,
                    document,
                    number: 1,
                    title: String::new(),
                };
                Passage::new(
                    Arc::new(revision),
                    0,
                    Chunk {
                        headings: Vec::new(),
                        text,
                        page: None,
                    },
                )
            });
    let index: Index<Passage> = passages.collect();
    if encoder.model().is_ok() {
        index.encode(encoder).await?;
    }
    let mut ranks = Vec::new();
    for LabelledQuestion { text, passage_id } in questions {
        let language = if text.contains(is_han) {
            Language::Zh
        } else {
            Language::En
        };
        let vector = encoder.query(text).await.ok();
        let question = Question::new(text, vector.as_deref(), encoder);
        let hits = passage::search(&index, &question, language, |_| true);
        ranks.extend(
            hits.iter()
                .position(|hit| hit.document.revision.document == *passage_id),
        );
    }
    let recall = |at| {
        share(
            ranks.iter().filter(|&&rank| rank < at).count(),
            questions.len(),
        )
    };
    Ok(Recall {
        recall_at1: recall(1),
        recall_at3: recall(3),
    })
}

pub async fn answers(
    questions: Vec<ProductQuestion>,
    encoder: &Encoder,
) -> Result<Answering, encoder::Error> {
    // Counts for the unanswerable questions, and for the answerable.
    let (mut asked, mut declined, mut right) = ([0; 2], [0; 2], 0);
    for ProductQuestion { text, mut facts } in questions {
        // A file's order can betray its labels, and ties are broken by order.
        facts.sort_by(|(a, _), (b, _)| a.text.cmp(&b.text));
        let listing = Listing::new(facts.iter().map(|(fact, _)| fact.clone()).collect());
        if encoder.model().is_ok() {
            listing.encode(encoder).await?;
        }
        let vector = encoder.query(&text).await.ok();
        let question = Question::new(&text, vector.as_deref(), encoder);
        let (certainty, quoted) = listing.answer(&question);
        let answerable = usize::from(facts.iter().any(|(_, answers)| *answers));
        asked[answerable] += 1;
        declined[answerable] += usize::from(certainty != Certainty::Answers);
        right += usize::from(
            facts
                .iter()
                .any(|(fact, answers)| *answers && quoted.first() == Some(fact)),
        );
    }
    Ok(Answering {
        top_fact_answers: share(right, asked[1]),
        declines_unanswerable: share(declined[0], asked[0]),
        declines_answerable: share(declined[1], asked[1]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn recall_counts_first_places_and_misses() {
        let passages = [
            ("tea", "Green tea keeps a year"),
            ("pot", "A tea pot"),
            ("cup", "茶杯"),
        ];
        let passages = passages.map(|(id, text)| LabelledPassage {
            id: id.into(),
            text: text.into(),
        });
        let questions = [
            ("green tea", "tea"),
            ("green tea", "pot"),
            ("茶杯", "cup"),
            ("rice", "cup"),
        ]
        .map(|(text, id)| LabelledQuestion {
            text: text.into(),
            passage_id: id.into(),
        });
        let recall = retrieval(passages.into(), &questions, &Encoder::off())
            .await
            .unwrap();
        assert_eq!(
            recall,
            Recall {
                recall_at1: 0.5,
                recall_at3: 0.75
            }
        );
    }
}

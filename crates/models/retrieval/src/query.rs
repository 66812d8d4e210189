//! A question to an index, and how well a document answers it.

use std::sync::Arc;

use encoder::Model;

use crate::Vector;
use crate::alignment::Aligner;
use crate::lexical::WordMatch;
use crate::terms::{self, QueryTerm};

/// What a perfect BM25 score and a perfect alignment are worth beside a cosine of 1.
const WORD_WEIGHT: f32 = 2.0;
const ALIGNMENT_WEIGHT: f32 = 1.2;

/// Analysed once, so that it can be put to several indexes.
#[derive(Clone)]
pub struct Query {
    pub(crate) terms: Vec<QueryTerm>,
    pub(crate) vector: Option<Vector>,
    pub(crate) aligner: Option<Aligner>,
}

impl Query {
    /// Without a vector the search is BM25 alone.
    pub fn new(text: &str, vector: Option<&[f32]>) -> Self {
        Self {
            terms: Vec::new(),
            vector: vector.map(Vector::new),
            aligner: None,
        }
        .and(text, 1.0, 1.0)
    }

    /// Adds words that raise a document's score, and that its coverage does not depend on.
    pub fn with_hints(self, text: &str) -> Self {
        self.and(text, 0.5, 0.0)
    }

    /// Makes these words count three times in the score, and no more than before in the coverage.
    pub fn with_emphasis(self, text: &str) -> Self {
        self.and(text, 3.0, 0.0)
    }

    /// A term that comes twice keeps its greater weights.
    fn and(mut self, text: &str, importance: f32, covers: f32) -> Self {
        terms::for_each_term(text, |found| {
            let (importance, covers) = (importance * found.importance, covers * found.covers);
            self.terms.push(QueryTerm {
                importance,
                covers,
                ..found
            });
        });
        self.terms.sort_unstable_by_key(|found| found.term);
        self.terms.dedup_by(|again, kept| {
            if again.term == kept.term {
                kept.importance = kept.importance.max(again.importance);
                kept.covers = kept.covers.max(again.covers);
            }
            again.term == kept.term
        });
        self
    }

    /// Ranks the best ten again by how well their words line up with those of `text`. It costs
    /// under a millisecond for short documents, and helps most across languages.
    pub fn aligned(self, text: &str, model: Arc<Model>) -> Self {
        Self {
            aligner: Aligner::new(text, model),
            ..self
        }
    }

    /// Searches with a vector that the index already holds, such as a product's own.
    pub fn with_vector(self, vector: Vector) -> Self {
        Self {
            vector: Some(vector),
            ..self
        }
    }
}

/// Every number is absolute: none depends on how the other documents scored.
#[derive(Debug)]
pub struct Hit<D> {
    pub document: Arc<D>,
    /// Words and meaning together, from about 0 to 2, and up to 1.2 more when aligned.
    /// Hits come in this order.
    pub score: f32,
    /// The share of the query's words that the document has, rare words counting more.
    pub coverage: f32,
    /// The cosine to the document's nearest vector, if both sides have one.
    pub similarity: Option<f32>,
    /// The share of the query's words that have a near synonym or translation in the document.
    pub alignment: Option<f32>,
}

impl<D> Hit<D> {
    pub(crate) fn new(document: Arc<D>, words: WordMatch, similarity: Option<f32>) -> Self {
        let score = WORD_WEIGHT * words.bm25 + similarity.unwrap_or(0.0);
        Self {
            document,
            score,
            coverage: words.coverage,
            similarity,
            alignment: None,
        }
    }

    pub(crate) fn align(&mut self, alignment: f32) {
        self.alignment = Some(alignment);
        self.score += ALIGNMENT_WEIGHT * alignment;
    }
}

//! Searching: one pass over the whole index, and then any number of filtered choices from it.

use super::{Index, State};
use crate::alignment::Gains;
use crate::best_first::best_first;
use crate::dense::Nearness;
use crate::document::bounded_pieces;
use crate::lexical::WordMatch;
use crate::{Document, Hit, Query};

/// How many documents each first pass hands on for exact scoring.
const HANDED_ON: usize = 200;
/// An index of no more documents scores them all.
pub(super) const SMALL: usize = 1000;
const ALIGNED: usize = 10;

/// How near every document is to a query. It holds no lock, so a document that changes meanwhile keeps its old place.
pub struct Survey<'a, D> {
    index: &'a Index<D>,
    query: Query,
    words: Vec<WordMatch>,
    meaning: Option<Nearness>,
}

impl<D: Document> Index<D> {
    pub fn survey(&self, query: Query) -> Survey<'_, D> {
        let state = self.read();
        let nearness = |vector| state.dense.nearness(vector, state.entries.len());
        Survey {
            index: self,
            words: state.lexical.score(&query.terms),
            meaning: query.vector.as_ref().map(nearness),
            query,
        }
    }
}

impl<D: Document> Survey<'_, D> {
    /// The best `limit` documents among those that `accept` lets through, best first.
    pub fn best(&self, limit: usize, accept: impl Fn(&D) -> bool) -> Vec<Hit<D>> {
        let state = self.index.read();
        let slots = self.candidates(&state, limit, &accept).into_iter();
        let mut hits = Vec::from_iter(slots.filter_map(|slot| self.hit(&state, slot)));
        let order = |a: &Hit<D>, b: &Hit<D>| {
            b.score
                .total_cmp(&a.score)
                .then_with(|| a.document.id().cmp(b.document.id()))
        };
        hits.sort_unstable_by(order);
        if let Some(aligner) = &self.query.aligner {
            let mut gains = Gains::default();
            for hit in hits.iter_mut().take(ALIGNED) {
                if let Some(entry) = state.entry(state.slots[hit.document.id()]) {
                    let tokenize = || aligner.tokenize(&bounded_pieces(&*entry.document));
                    hit.align(aligner.score(entry.tokens.get_or_init(tokenize), &mut gains));
                }
            }
            hits.sort_by(order);
        }
        hits.truncate(limit);
        hits
    }

    fn candidates(&self, state: &State<D>, limit: usize, accept: &dyn Fn(&D) -> bool) -> Vec<u32> {
        let accepted = |&slot: &u32| state.entry(slot).is_some_and(|e| accept(&e.document));
        // Positive floats order as their bits do.
        let by_words = best_first(&self.words, |found| found.bm25.to_bits());
        let mut slots = Vec::from_iter(by_words.filter(accepted).take(HANDED_ON.max(limit)));
        if let Some(meaning) = &self.meaning {
            // A narrow filter would be put to every document. That is worth it only if the words have found nothing.
            let far = slots.is_empty().then(|| meaning.far());
            let count = if state.slots.len() <= SMALL {
                SMALL
            } else {
                HANDED_ON
            };
            let by_meaning = meaning.near().chain(far.into_iter().flatten());
            slots.extend(by_meaning.filter(accepted).take(count.max(limit)));
            slots.sort_unstable();
            slots.dedup();
        }
        slots
    }

    fn hit(&self, state: &State<D>, slot: u32) -> Option<Hit<D>> {
        let entry = state.entry(slot)?;
        let similarity = self.query.vector.as_ref().and_then(|wanted| {
            let rows = entry.pieces.iter().filter_map(|&(_, row)| row);
            state.dense.best_cosine(rows, wanted)
        });
        let words = self.words[slot as usize];
        Some(Hit::new(entry.document.clone(), words, similarity))
    }
}

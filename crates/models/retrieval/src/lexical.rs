//! BM25 over an inverted index that takes exact removals.

use foldhash::HashMap;

use crate::terms::{QueryTerm, Term};

const SATURATION: f32 = 1.0;
const LENGTH_PENALTY: f32 = 0.75;
/// Weighted counts are stored in eighths, up to 255.
const STEPS: f32 = 8.0;
pub(crate) const MAX_SLOTS: usize = 1 << 24;

/// A slot in the upper 24 bits and a count in the lower 8, so that postings sort by slot.
type Posting = u32;

#[derive(Default)]
pub(crate) struct Lexical {
    postings: HashMap<Term, Vec<Posting>>,
    lengths: Vec<u32>,
    total_length: u64,
    documents: usize,
}

/// Both are shares of the query's whole weight, so they mean the same in every index.
#[derive(Clone, Copy, Default)]
pub(crate) struct WordMatch {
    pub(crate) bm25: f32,
    pub(crate) coverage: f32,
}

impl Lexical {
    pub(crate) fn insert(&mut self, slot: u32, counts: &HashMap<Term, f32>) {
        let mut length = 0;
        for (&term, count) in counts {
            let steps = (count * STEPS).round().clamp(1.0, 255.0) as u32;
            let list = self.postings.entry(term).or_default();
            list.insert(
                list.partition_point(|posting| posting >> 8 < slot),
                slot << 8 | steps,
            );
            length += steps;
        }
        self.lengths
            .resize(self.lengths.len().max(slot as usize + 1), 0);
        self.lengths[slot as usize] = length;
        self.total_length += u64::from(length);
        self.documents += 1;
    }

    /// `counts` are those that the slot was inserted with.
    pub(crate) fn remove(&mut self, slot: u32, counts: &HashMap<Term, f32>) {
        for term in counts.keys() {
            let Some(list) = self.postings.get_mut(term) else {
                continue;
            };
            if let Ok(at) = list.binary_search_by_key(&slot, |posting| posting >> 8) {
                list.remove(at);
            }
            if list.is_empty() {
                self.postings.remove(term);
            }
        }
        self.total_length -= u64::from(self.lengths[slot as usize]);
        self.documents -= 1;
    }

    /// Every slot's match. A term that no document has counts as the rarest, so a question in the
    /// other language scores little here and leaves the ranking to the vectors.
    pub(crate) fn score(&self, query: &[QueryTerm]) -> Vec<WordMatch> {
        let lists = query.iter().map(|wanted| {
            let list = self
                .postings
                .get(&wanted.term)
                .map_or(&[][..], Vec::as_slice);
            let rarity = self.rarity(list.len());
            (list, wanted.importance * rarity, wanted.covers * rarity)
        });
        let whole: f32 = lists.clone().map(|(_, weight, _)| weight).sum();
        let required: f32 = lists.clone().map(|(.., required)| required).sum();
        let floor = STEPS * SATURATION * (1.0 - LENGTH_PENALTY);
        let slope = STEPS * SATURATION * LENGTH_PENALTY * self.documents as f32
            / self.total_length.max(1) as f32;
        let mut matches = vec![WordMatch::default(); self.lengths.len()];
        for (list, weight, covers) in lists {
            let (share, covers) = (weight / whole, covers / required.max(f32::MIN_POSITIVE));
            for posting in list {
                let (slot, count) = ((posting >> 8) as usize, (posting & 255) as f32);
                let found = &mut matches[slot];
                found.bm25 += share * count / (count + floor + slope * self.lengths[slot] as f32);
                found.coverage += covers;
            }
        }
        matches
    }

    fn rarity(&self, holders: usize) -> f32 {
        ((self.documents as f32 + 1.0) / (holders.max(1) as f32 - 0.5))
            .ln()
            .max(0.01)
    }
}

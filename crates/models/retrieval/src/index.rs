//! The index: documents, their words and their vectors behind one lock.

mod survey;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use encoder::Encoder;
use foldhash::HashMap;

use crate::alignment::Tokens;
use crate::dense::Dense;
use crate::document::{MAX_PIECES, bounded_pieces, term_counts};
use crate::lexical::{Lexical, MAX_SLOTS};
use crate::{ContentHash, Document, Hit, Piece, Query, Vector};

pub use self::survey::Survey;

/// Holds up to 16 million documents. Share it in an `Arc`: every method takes `&self`.
pub struct Index<D>(RwLock<State<D>>);

struct State<D> {
    entries: Vec<Option<Entry<D>>>,
    slots: HashMap<Box<str>, u32>,
    free: Vec<u32>,
    /// Slots with a piece that has no vector yet.
    waiting: BTreeSet<u32>,
    lexical: Lexical,
    dense: Dense,
}

struct Entry<D> {
    document: Arc<D>,
    /// Each piece, and the row of its vector.
    pieces: Box<[(ContentHash, Option<u32>)]>,
    /// From the first time that it is aligned.
    tokens: OnceLock<Tokens>,
}

/// A text that a document needs a vector for.
pub(crate) struct MissingVector {
    pub(crate) slot: u32,
    pub(crate) hash: ContentHash,
    pub(crate) text: String,
}

impl<D> Default for Index<D> {
    fn default() -> Self {
        Self(RwLock::new(State {
            entries: Vec::new(),
            slots: HashMap::default(),
            free: Vec::new(),
            waiting: BTreeSet::new(),
            lexical: Lexical::default(),
            dense: Dense::default(),
        }))
    }
}

impl<D: Document> FromIterator<D> for Index<D> {
    fn from_iter<I: IntoIterator<Item = D>>(documents: I) -> Self {
        let index = Self::default();
        documents
            .into_iter()
            .for_each(|document| index.upsert(document));
        index
    }
}

impl<D: Document> Index<D> {
    /// Adds a document or replaces the one with its id. Unchanged pieces keep their vectors.
    pub fn upsert(&self, document: D) {
        let counts = term_counts(&document);
        let mut pieces: Box<[_]> = bounded_pieces(&document)
            .iter()
            .map(|piece| (ContentHash::of(piece), None))
            .collect();
        let state = &mut *self.write();
        let slot = state.slots.get(document.id()).copied().unwrap_or_else(|| {
            let slot = state.vacant_slot();
            state.slots.insert(document.id().into(), slot);
            slot
        });
        if let Some(mut old) = state.entries[slot as usize].take() {
            for (hash, row) in &mut pieces {
                let same = old
                    .pieces
                    .iter_mut()
                    .find(|old| old.0 == *hash && old.1.is_some());
                *row = same.and_then(|(_, row)| row.take());
            }
            state.forget(slot, &old);
        }
        if pieces.iter().any(|(_, row)| row.is_none()) {
            state.waiting.insert(slot);
        }
        state.lexical.insert(slot, &counts);
        state.entries[slot as usize] = Some(Entry {
            document: Arc::new(document),
            pieces,
            tokens: OnceLock::new(),
        });
    }

    pub fn remove(&self, id: &str) {
        let state = &mut *self.write();
        let Some(slot) = state.slots.remove(id) else {
            return;
        };
        if let Some(old) = state.entries[slot as usize].take() {
            state.forget(slot, &old);
        }
        state.free.push(slot);
    }

    pub fn get(&self, id: &str) -> Option<Arc<D>> {
        let state = self.read();
        Some(state.entry(*state.slots.get(id)?)?.document.clone())
    }

    pub fn len(&self) -> usize {
        self.read().slots.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The vector of a document's first piece, to search for its like or to compare two results.
    pub fn vector(&self, id: &str) -> Option<Vector> {
        let state = self.read();
        let &(_, row) = state.entry(*state.slots.get(id)?)?.pieces.first()?;
        Some(state.dense.get(row?).clone())
    }

    /// The best `limit` documents among those that `accept` lets through, best first.
    pub fn search(&self, query: &Query, limit: usize, accept: impl Fn(&D) -> bool) -> Vec<Hit<D>> {
        self.survey(query.clone()).best(limit, accept)
    }

    /// A document's pieces, the one that best answers `query` first.
    pub fn rank_pieces(&self, id: &str, query: &Query) -> Vec<Hit<Piece>> {
        let pieces = Index::<Piece>::default();
        let state = self.read();
        let Some(entry) = state.slots.get(id).and_then(|&slot| state.entry(slot)) else {
            return Vec::new();
        };
        for text in bounded_pieces(&*entry.document) {
            pieces.upsert(Piece(text));
        }
        let wanted = pieces.wanted(0, usize::MAX);
        pieces.attach(wanted.iter().filter_map(|piece| {
            let &(_, row) = entry.pieces.iter().find(|(hash, _)| *hash == piece.hash)?;
            Some((piece, state.dense.get(row?).clone()))
        }));
        drop(state);
        pieces.search(query, MAX_PIECES, |_| true)
    }

    /// Gives every waiting piece its vector here and now, for an index too small or short-lived
    /// for the queue. `encode` returns one vector for each text.
    pub fn encode_with(&self, encode: impl FnOnce(&[&str]) -> Vec<Vector>) {
        let wanted = self.wanted(0, usize::MAX);
        let texts: Vec<&str> = wanted.iter().map(|piece| piece.text.as_str()).collect();
        self.attach(wanted.iter().zip(encode(&texts)));
    }

    /// As [`Self::encode_with`], behind the encoder's live queries.
    pub async fn encode(&self, encoder: &Encoder) -> Result<(), encoder::Error> {
        let wanted = self.wanted(0, usize::MAX);
        let texts: Vec<&str> = wanted.iter().map(|piece| piece.text.as_str()).collect();
        let vectors = Vector::encode(encoder, &texts).await?;
        self.attach(wanted.iter().zip(vectors));
        Ok(())
    }

    /// How many documents still lack a vector.
    pub fn waiting(&self) -> usize {
        self.read().waiting.len()
    }

    /// The texts that still lack a vector.
    pub fn missing<C: FromIterator<ContentHash>>(&self) -> C {
        self.wanted(0, usize::MAX)
            .into_iter()
            .map(|piece| piece.hash)
            .collect()
    }

    /// Every piece's, whether or not it has a vector yet.
    pub(crate) fn hashes(&self) -> Vec<ContentHash> {
        let state = self.read();
        let pieces = state.entries.iter().flatten().flat_map(|e| &e.pieces);
        pieces.map(|&(hash, _)| hash).collect()
    }

    /// The pieces without a vector of up to `documents` documents, from slot `from` on.
    pub(crate) fn wanted(&self, from: u32, documents: usize) -> Vec<MissingVector> {
        let state = self.read();
        let mut wanted = Vec::new();
        for &slot in state.waiting.range(from..).take(documents) {
            let Some(entry) = state.entry(slot) else {
                continue;
            };
            let pieces = entry.pieces.iter().zip(entry.document.pieces());
            let bare = pieces.filter(|((_, row), _)| row.is_none());
            wanted.extend(bare.map(|(&(hash, _), text)| MissingVector { slot, hash, text }));
        }
        wanted
    }

    /// A vector whose document has changed meanwhile is dropped.
    pub(crate) fn attach<'a>(&self, found: impl IntoIterator<Item = (&'a MissingVector, Vector)>) {
        let state = &mut *self.write();
        for (wanted, vector) in found {
            let Some(entry) = &mut state.entries[wanted.slot as usize] else {
                continue;
            };
            if let Some(piece) = entry.pieces.iter_mut().find(|p| **p == (wanted.hash, None)) {
                piece.1 = Some(state.dense.insert(wanted.slot, vector));
            }
            if entry.pieces.iter().all(|(_, row)| row.is_some()) {
                state.waiting.remove(&wanted.slot);
            }
        }
    }

    fn read(&self) -> RwLockReadGuard<'_, State<D>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, State<D>> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<D: Document> State<D> {
    fn entry(&self, slot: u32) -> Option<&Entry<D>> {
        self.entries[slot as usize].as_ref()
    }

    fn vacant_slot(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            assert!(
                self.entries.len() < MAX_SLOTS,
                "an index holds {MAX_SLOTS} documents"
            );
            self.entries.push(None);
            self.entries.len() as u32 - 1
        })
    }

    fn forget(&mut self, slot: u32, entry: &Entry<D>) {
        self.lexical.remove(slot, &term_counts(&*entry.document));
        entry
            .pieces
            .iter()
            .filter_map(|&(_, row)| row)
            .for_each(|row| self.dense.remove(row));
        self.waiting.remove(&slot);
    }
}

#[cfg(test)]
mod tests;

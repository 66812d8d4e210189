//! What an index holds.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::terms::{self, Term};

pub(crate) const MAX_PIECES: usize = 64;

/// Something to find. Each method gives the same answer every time it is called on a value.
pub trait Document {
    fn id(&self) -> &str;
    /// The texts whose words are searched.
    fn fields(&self) -> Vec<Field<'_>>;
    /// The texts that get a vector each, a sentence or so long: see [`crate::pieces`].
    /// The first 64 count.
    fn pieces(&self) -> Vec<String>;
}

#[derive(Debug, PartialEq)]
pub struct Field<'a> {
    text: Cow<'a, str>,
    weight: f32,
}

impl<'a> Field<'a> {
    /// Each word of `text` counts `weight` times.
    pub fn new(text: impl Into<Cow<'a, str>>, weight: f32) -> Self {
        Self {
            text: text.into(),
            weight,
        }
    }
}

/// One piece of a document, as a document of its own.
#[derive(Debug)]
pub struct Piece(pub String);

impl Document for Piece {
    fn id(&self) -> &str {
        &self.0
    }

    fn fields(&self) -> Vec<Field<'_>> {
        vec![Field::new(&self.0, 1.0)]
    }

    fn pieces(&self) -> Vec<String> {
        vec![self.0.clone()]
    }
}

pub(crate) fn bounded_pieces(document: &impl Document) -> Vec<String> {
    let mut pieces = document.pieces();
    pieces.truncate(MAX_PIECES);
    pieces
}

pub(crate) fn term_counts(document: &impl Document) -> HashMap<Term, f32> {
    let mut counts = HashMap::default();
    for field in document.fields() {
        terms::count(&field.text, field.weight, &mut counts);
    }
    counts
}

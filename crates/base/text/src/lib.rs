//! Normalising, segmenting and masking text, and the reply texts.

mod language;
pub mod mask;
mod normalize;
mod sentences;
mod words;

pub use language::{Language, Localized, is_han};
pub use normalize::normalize;
pub use sentences::{pieces, sentences, short_spans, width};
pub use words::{range_in, stem, terms, words};

mod replies;
pub use minijinja::{Value, context, value::Serde};
pub use replies::{TextError, Texts};

//! Text as people type it, and the reply texts: normalising, segmenting and masking; numbers, dates and short answers.

pub mod answers;
pub mod dates;
mod language;
pub mod mask;
mod normalize;
pub mod numbers;
mod patterns;
pub mod phrases;
mod replies;
mod sentences;
pub mod split;
mod words;
pub mod yes;

pub use language::{Language, Localized, is_han};
pub use minijinja::{Value, context, value::Serde};
pub use normalize::normalize;
#[doc(hidden)]
pub use patterns::compile;
pub use regex::Regex;
pub use replies::{TextError, Texts};
pub use sentences::{pieces, sentences, short_spans, width};
pub use words::{range_in, stem, terms, words};

//! The intent agent: reads a shopper's message once, and turns the reading into commands from a closed set.
//!
//! A reader says what the words ask for and which of them matter. Code decides what that means for the conversation.

mod agent;
mod commands;
mod examples;
mod labels;
mod language;
mod learning;
mod lessons;
mod model_reader;
mod ngrams;
mod plain;
mod scene;
mod understanding;

pub use agent::run;
pub use examples::{ExamplesError, merchants_examples};
pub use ngrams::Lexicon;
pub use scene::Scene;
pub use understanding::{Understanding, Understood, tuning};
